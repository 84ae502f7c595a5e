"""`aurora check`."""

import re
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from aurora_cot.cli.batch import table_options
from aurora_cot.cli.options import json_option, read_documents, setup_options
from aurora_cot.core.errors import InputError

if TYPE_CHECKING:
    from aurora_cot.graph.setup import Setup
    from aurora_cot.tables import TableOptions

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_NAMES_A_TABLE = re.compile(r"\S+\.(?:csv|tsv|xlsx|jsonl?)", re.IGNORECASE)
_NAMES_A_TEXT = re.compile(r"\S+\.(?:txt|md)", re.IGNORECASE)


@click.command("check")
@click.argument("answer", required=False)
@click.option("--question", default="", metavar="TEXT", help="What the answer replies to.")
@click.option(
    "--document",
    "documents",
    type=_FILE,
    multiple=True,
    help="A file to check against; repeatable.",
)
@click.option("--file", type=_FILE, help="A table of answers, with their questions and documents.")
@json_option
@table_options
@partial(setup_options, default_source="none")
def command(
    answer: str | None,
    question: str,
    documents: tuple[Path, ...],
    file: Path | None,
    as_json: bool,
    table: "TableOptions",
    setup: "Setup",
    question_type: str | None,
) -> None:
    """Check ANSWER claim by claim, whoever wrote it. With - it is read from standard input.

    It is checked against each --document and --source, or with neither, against the model's own
    answers to the --question. The exit code is 0 if every claim is supported, 3 if one is not,
    2 for bad input, and 1 if the check could not be made.
    """
    if (answer is None) == (file is None):
        raise InputError("Give either an answer to check, or --file with a table of them.")
    if answer and _NAMES_A_TABLE.fullmatch(answer):
        raise InputError(f"To check the answers in a file, give --file {answer}.")
    if answer and _NAMES_A_TEXT.fullmatch(answer):
        raise InputError(f"To check the text of a file, give: aurora check - < {answer}")

    from aurora_cot.cli.checking import Checking
    from aurora_cot.cli.running import run

    checking = Checking(setup, question, question_type, read_documents(documents), as_json)
    if file:
        work = checking.table(file, table)
    else:
        work = checking.one(sys.stdin.read() if answer == "-" else answer or "")
    click.get_current_context().exit(run(work, "Run the same command to start again."))
