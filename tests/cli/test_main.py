import inspect
import os
import pkgutil
import subprocess
import sys
from itertools import chain

import click
import pytest

from aurora_cot.cli import main
from tests.support.command_line import aurora, finished

HELP_THEN_MODULES = """
import sys
from aurora_cot.cli import main

for command in ["", *main.list_commands(None), "demos import"]:
    main([*command.split(), "--help"], standalone_mode=False)
print(*sys.modules, file=sys.stderr)
"""


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-c", HELP_THEN_MODULES]
    outcome = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--question-column" in outcome.stdout
    heavy = {"langchain_core", "langgraph", "numpy", "pydantic", "rich", "torch"}
    assert not heavy & set(outcome.stderr.split())


def leaves(command):
    is_group = isinstance(command, click.Group)
    return [*chain(*map(leaves, command.commands.values()))] if is_group else [command]


@pytest.mark.parametrize("command", leaves(main), ids=lambda command: command.name)
def test_a_command_names_a_function_that_takes_its_flags(command, monkeypatch):
    resolve, bound = pkgutil.resolve_name, []

    def signature_of(name):
        return lambda **given: bound.append(inspect.signature(resolve(name)).bind(**given))

    monkeypatch.setattr(pkgutil, "resolve_name", signature_of)
    command.callback(**{flag.name: None for flag in command.params})
    assert bound


def test_the_version_is_the_package_s():
    assert aurora("--version").stdout.startswith("aurora, version 0.")


@pytest.fixture
def broken_command(monkeypatch):
    def fail(**flags):
        raise KeyError("odd")

    monkeypatch.setattr("aurora_cot.cli.ask.ask", fail)


def test_a_bug_is_one_sentence(broken_command):
    outcome = aurora("ask", "Why?", exit_code=1)
    assert outcome.stderr == (
        "Error: Unexpected KeyError ('odd'); set AURORA_DEBUG=1 to see where.\n"
    )


def test_debugging_lets_the_traceback_through(broken_command, monkeypatch):
    monkeypatch.setenv("AURORA_DEBUG", "1")
    with pytest.raises(KeyError):
        main(["ask", "Why?"])


def test_a_closed_pipe_ends_the_command_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    _, err = finished("demos", "show", "open", stdout=writer, exit_code=1)
    os.close(writer)
    assert err == ""


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_to_a_full_disk_is_one_sentence():
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        _, err = finished("demos", "show", "open", stdout=full, exit_code=1)
    assert err == "Error: No space left on device.\n"
