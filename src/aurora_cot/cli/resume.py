"""`aurora resume`."""

import click

from aurora_cot.cli.options import json_option, read_extra_body
from aurora_cot.core.errors import InputError


@click.command("resume")
@click.argument("thread_id", metavar="ID")
@click.option("--type", "question_type", metavar="TYPE", help="Correct the proposed type.")
@click.option("--accept", is_flag=True, help="Give the answer that waits for a review.")
@click.option("--correct", metavar="ANSWER", help="Give this answer in its place.")
@click.option("--reject", is_flag=True, help="Withhold it.")
@json_option
@click.option("--base-url", metavar="URL", help="Needed only if the run's held a key.")
@click.option("--escalate-base-url", metavar="URL", help="Likewise.")
@click.option("--extra-body", metavar="JSON", help="Likewise.")
@click.option("--source", "sources", metavar="SOURCE", multiple=True, help="Likewise; repeatable.")
def command(
    thread_id: str,
    question_type: str | None,
    accept: bool,
    correct: str | None,
    reject: bool,
    as_json: bool,
    base_url: str | None,
    escalate_base_url: str | None,
    extra_body: str | None,
    sources: tuple[str, ...],
) -> None:
    """Go on with the paused, stopped or failed run ID, or print a finished one's result.

    The run keeps its own model, sources and settings, and no finished step is paid for again.
    """
    from aurora_cot.cli.answering import Answering
    from aurora_cot.cli.running import run

    flags = {"accept": accept, "correct": correct is not None, "reject": reject}
    chosen = [name for name, is_given in flags.items() if is_given]
    if len(chosen) > 1:
        raise InputError("Give only one of --accept, --correct and --reject.")
    verdict = {"verdict": chosen[0], "answer": correct or ""} if chosen else None
    again = {
        "base_url": base_url,
        "escalate_base_url": escalate_base_url,
        "extra_body": extra_body and read_extra_body(extra_body),
        "sources": sources,
    }
    given = {name: value for name, value in again.items() if value}
    answering = Answering(as_json, pause=False)
    run(answering.resume(thread_id.strip(), question_type, verdict, given), answering.hint)
