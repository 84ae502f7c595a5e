"""`aurora ask`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from aurora_cot.cli.options import (
    documents_option,
    instructions_option,
    json_option,
    read_documents,
    setup_options,
)
from aurora_cot.core.errors import InputError

if TYPE_CHECKING:
    from aurora_cot.graph.setup import Setup


def _question(context: click.Context, parameter: click.Parameter, question: str) -> str:
    if question == "-":
        question = sys.stdin.read().strip()
    if not question.strip():
        raise InputError('The question is empty; try aurora ask "What is 12 times 4?".')
    return question


@click.command("ask")
@click.argument("question", callback=_question)
@click.option("--yes", "-y", is_flag=True, help="Accept the proposed type without asking.")
@click.option("--pause", is_flag=True, help="Stop at the proposed type and print the thread's id.")
@instructions_option
@documents_option
@json_option
@setup_options
def command(
    question: str,
    yes: bool,
    pause: bool,
    instructions: str | None,
    documents: tuple[Path, ...],
    as_json: bool,
    setup: "Setup",
    question_type: str | None,
) -> None:
    """Answer QUESTION, showing each step as it finishes. With - it is read from standard input.

    On a terminal it asks you to confirm the question's type first.
    """
    from aurora_cot.cli.answering import Answering
    from aurora_cot.cli.running import run
    from aurora_cot.cli.terminal import is_interactive

    if pause and (yes or question_type):
        raise InputError(f"{'--yes' if yes else '--type'} skips the pause; leave out one of them.")
    confirm = pause or (is_interactive() and not yes)
    setup = setup.model_copy(
        update={"settings": setup.settings.model_copy(update={"confirm": confirm})}
    )
    answering = Answering(as_json, pause)
    given = {"answer_instructions": instructions, "question_documents": read_documents(documents)}
    request: dict[str, Any] = {"question": question, "question_type": question_type}
    request |= {key: value for key, value in given.items() if value}
    run(answering.start(setup, request), answering.hint)
