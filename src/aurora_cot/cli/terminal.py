"""Writing to a terminal, which must never obey what a model or a file wrote."""

import io
import json
import logging
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from rich.console import Console

# Control codes but tab and line feed, and the marks that reverse the direction of a line.
_COMMANDS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """The text with each character that a terminal would act on spelled out, as in `\\x1b`."""
    return _COMMANDS.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def say(message: str) -> None:
    """One line of progress, on standard error."""
    click.echo(plain(message), err=True)


def print_json(value: object) -> None:
    """One line of ASCII, which every console and pipe carries unchanged."""
    click.echo(json.dumps(value))


def is_interactive() -> bool:
    """Whether a person would see a prompt and could reply to it."""
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def console(stderr: bool = False) -> "Console":
    """A rich console that reads no markup. Pass others' text through `plain` first."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


@contextmanager
def attached(debug: bool) -> Iterator[None]:
    """Show our notices, and the libraries' own chatter only when debugging."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    handler = _Notices()
    if not debug:
        handler.addFilter(logging.Filter("aurora_cot"))
    logging.root.addHandler(handler)
    try:
        with warnings.catch_warnings():
            if not debug:
                warnings.showwarning = lambda *args, **kwargs: None
            yield
    finally:
        logging.root.removeHandler(handler)


def drop_unwritable_output() -> None:
    """Keep Python from reporting a full disk a second time, as it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(self.format(record))
