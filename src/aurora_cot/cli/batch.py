"""`aurora batch`, and the flags that it shares with the other commands that read a table."""

import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from aurora_cot.cli.options import (
    Command,
    documents_option,
    instructions_option,
    read_documents,
    setup_options,
)
from aurora_cot.cli.terminal import say
from aurora_cot.core.errors import InputError

if TYPE_CHECKING:
    from aurora_cot.batch.job import Job
    from aurora_cot.batch.run import Summary
    from aurora_cot.batch.runner import Runner
    from aurora_cot.graph.setup import Setup
    from aurora_cot.tables import TableOptions

_TABLE_OPTIONS = (
    click.option("--question-column", metavar="HEADING", help="The column of questions."),
    click.option("--answer-column", metavar="HEADING", help="The column of known answers."),
    click.option("--delimiter", metavar="CHARACTER|tab", help="What separates the cells."),
    click.option("--encoding", metavar="NAME", help="For text not in UTF-8, UTF-16 or cp1252."),
    click.option("--sheet", metavar="NAME", help="The workbook's sheet of questions."),
)

_RUNNER_OPTIONS = (
    click.option(
        "--concurrency",
        type=click.IntRange(1, 1000),
        metavar="N",
        help="Questions at once: by default 4, or as many as fill the embedded model.",
    ),
    click.option(
        "--total-token-budget",
        type=click.IntRange(1),
        metavar="N",
        help="Start no more questions once the output has cost this many tokens.",
    ),
    click.option(
        "--redo-degraded", is_flag=True, help="Ask again where a call or source was lost."
    ),
    click.option("--overwrite", is_flag=True, help="Discard the output and start over."),
    click.option("--server", metavar="URL", help="Run the questions on an Agent Server."),
)

_BOUND_BY_A_SERVER = (
    "model",
    "base_url",
    "timeout",
    "max_tokens",
    "extra_body",
    "share_requests",
    "escalate_to",
    "escalate_base_url",
    "sources",
    "types_file",
    "prompts_file",
    "response_format",
)


def table_options(command: Command) -> Command:
    """Add the flags that settle an ambiguous file. The command is called with `table`."""

    @functools.wraps(command)
    def with_table(**flags: Any) -> Any:
        from aurora_cot.tables import TableOptions

        names = ("question_column", "answer_column", "delimiter", "encoding", "sheet")
        given = {name: flags.pop(name) for name in names}
        if given["delimiter"] in ("tab", "\\t"):
            given["delimiter"] = "\t"
        return command(table=TableOptions(**given), **flags)

    return _with(_TABLE_OPTIONS, with_table)


def runner_options(command: Command, *, server: bool = True) -> Command:
    """Add the flags on how a batch is run. The command is called with `runner`.

    It goes above `setup_options`.
    """

    @functools.wraps(command)
    def with_runner(**flags: Any) -> Any:
        from aurora_cot.batch.runner import Runner

        names = ("concurrency", "redo_degraded", "overwrite", "server")
        given = {name: flags.pop(name, None) for name in names}
        if given["server"] is not None:
            _refuse_what_a_server_binds(click.get_current_context())
            flags["sources"] = ("none",)  # or this side would announce Wikipedia
        runner = Runner(token_budget=flags.pop("total_token_budget"), **given)
        return command(runner=runner, **flags)

    return _with(_RUNNER_OPTIONS if server else _RUNNER_OPTIONS[:-1], with_runner)


def job_of(
    setup: "Setup", question_type: str | None, instructions: str | None, documents: Sequence[Path]
) -> "Job":
    from aurora_cot.batch.job import Job

    if setup.settings.review_below:
        raise InputError(
            "A file of questions cannot pause for a review; leave out --review-below, and look at "
            "the rows whose confidence is low, or withhold them with --min-confidence."
        )
    given = read_documents(documents)
    return Job(setup.graph(), setup.settings, question_type, instructions, given)


def resume_hint(runner: "Runner") -> str:
    return f"Run the same command{' without --overwrite' if runner.overwrite else ''} to go on."


def report(
    summary: "Summary", out: Path, runner: "Runner", rows: str = "questions answered"
) -> None:
    """Say how a batch stands, and what to do about the rest."""
    total = summary.done + summary.failed + summary.left
    tokens = "tokens unknown" if summary.tokens is None else f"{summary.tokens:,} tokens"
    say(f"{summary.done:,} of {total:,} {rows} in {out} ({tokens}).")
    if reasons := summary.unanswered:
        listed = ", ".join(f"{n:,} {why.replace('_', ' ')}" for why, n in reasons.items())
        say(f"Of the {summary.asked:,} just asked, some give no answer but a reason: {listed}.")
    if summary.degraded:
        say(f"{summary.degraded:,} degraded by a lost call or source; --redo-degraded asks again.")
    if summary.failed:
        say(f"{summary.failed:,} failed; their rows hold the errors, and are asked again.")
    if summary.stopped:
        say(f"Stopped with {summary.left:,} not asked. {summary.stopped}")
    if not summary.complete:
        say(resume_hint(runner))


def _with(options: Sequence[Callable[[Command], Command]], command: Command) -> Command:
    for option in reversed(options):
        command = option(command)
    return command


def _refuse_what_a_server_binds(context: click.Context) -> None:
    for parameter in context.command.params:
        typed = context.get_parameter_source(parameter.name or "") is ParameterSource.COMMANDLINE
        if typed and parameter.name in _BOUND_BY_A_SERVER:
            raise InputError(
                f"{parameter.opts[0]} cannot go with --server, which has its own; leave it out."
            )


@click.command("batch")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    "out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where the results go: a .jsonl or .csv file.",
)
@instructions_option
@documents_option
@table_options
@runner_options
@setup_options
def command(
    file: Path,
    out: Path,
    instructions: str | None,
    documents: tuple[Path, ...],
    table: "TableOptions",
    runner: "Runner",
    setup: "Setup",
    question_type: str | None,
) -> None:
    """Answer each question in FILE: CSV, TSV, xlsx, JSON, JSON Lines, or text with one a line.

    However a batch ends, the same command goes on from there.
    """
    from aurora_cot.cli.running import run
    from aurora_cot.tables import read_rows

    if out.exists() and out.samefile(file):
        raise InputError(f"{out} is the file of questions; name another output.")
    job = job_of(setup, question_type, instructions, documents)
    work = runner.run(lambda: read_rows(file, table), out, job)
    summary = run(work, resume_hint(runner))
    report(summary, out, runner)
    if not summary.complete:
        click.get_current_context().exit(1)
