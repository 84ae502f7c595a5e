"""`aurora extract`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from aurora_cot.cli.batch import job_of, report, resume_hint, runner_options
from aurora_cot.cli.options import instructions_option, setup_options
from aurora_cot.cli.terminal import say
from aurora_cot.core.errors import InputError

if TYPE_CHECKING:
    from aurora_cot.batch.runner import Runner
    from aurora_cot.graph.setup import Setup


@click.command("extract")
@click.argument(
    "paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path)
)
@click.option(
    "-o",
    "--output",
    "out",
    required=True,
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where the rows go: an .xlsx, .csv or .jsonl file.",
)
@click.option(
    "--field",
    "fields",
    multiple=True,
    metavar='"NAME (KIND): MEANING"',
    help="A column to fill; repeatable. KIND, if given, is text, number, date, yes/no, list, "
    "or labels such as lease|sale.",
)
@instructions_option
@partial(runner_options, server=False)
@setup_options
def command(
    paths: tuple[Path, ...],
    out: Path,
    fields: tuple[str, ...],
    instructions: str | None,
    runner: "Runner",
    setup: "Setup",
    question_type: str | None,
) -> None:
    """Fill in the same fields from each file and folder in PATH, a row a file.

    Name the fields with --field or --response-format. Run again, it does only new or changed files.
    """
    from aurora_cot.cli.running import run
    from aurora_cot.extraction.cells import cells_of, is_doubtful
    from aurora_cot.extraction.fields import schema_of
    from aurora_cot.extraction.review import review_path
    from aurora_cot.extraction.run import extract_files

    context = click.get_current_context()
    if context.params["sources"]:
        raise InputError("Each file is its own source; give the folder in place of --source.")
    chosen = {"response_format": schema_of(fields, setup.response_format), "sources": ("none",)}
    job = job_of(setup.model_copy(update=chosen), question_type, instructions, ())
    rows, summary = run(extract_files(paths, out, job, runner), resume_hint(runner))
    report(summary, out, runner, "files extracted")
    doubtful = sum(is_doubtful(cell.verdict) for row in rows for cell in cells_of(row).values())
    say(f"Cells to look at: {doubtful:,}. Each value is shown in its source in {review_path(out)}.")
    if not summary.complete:
        context.exit(1)
