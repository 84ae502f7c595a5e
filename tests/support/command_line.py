"""Runs `aurora`: within the test's process, which is quick, or as a process of its own."""

import subprocess
import sys
import time
from contextlib import contextmanager

from click.testing import CliRunner

from aurora_cot.cli import main

COMMAND = [sys.executable, "-m", "aurora_cot"]
RATIONALE = "Six boxes of seven pens make 6 * 7 = 42 pens in all. The answer is 42."


def pens(prompt):
    return "arithmetic" if prompt.endswith("Type:") else RATIONALE


def flags(server, demonstrations="none", preset="paper"):
    model = ["--model", "openai:scripted", "--base-url", server.url]
    return [*model, "--preset", preset, "--source", "none", "--demonstrations", demonstrations]


def aurora(*arguments, exit_code=0):
    outcome = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert outcome.exit_code == exit_code, outcome.stderr
    return outcome


@contextmanager
def started(*arguments, **options):
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, *arguments], encoding="utf-8", **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


def finished(*arguments, exit_code=0, **options):
    """The standard output and standard error of a real process."""
    with started(*arguments, **options) as process:
        out, err = process.communicate()
    assert process.returncode == exit_code, err
    return out, err


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
