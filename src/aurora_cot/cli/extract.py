"""`aurora extract`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from aurora_cot.cli.batch import job_of, report, resume_hint, runner_of
from aurora_cot.cli.given import setup_of
from aurora_cot.cli.running import run
from aurora_cot.cli.terminal import say
from aurora_cot.core.errors import InputError
from aurora_cot.extraction.cells import cells_of, is_doubtful
from aurora_cot.extraction.fields import schema_of
from aurora_cot.extraction.review import review_path
from aurora_cot.extraction.run import extract_files


def extract(paths: Sequence[Path], output: Path, field: Sequence[str], **flags: Any) -> None:
    if flags["source"]:
        raise InputError("Each file is its own source; give the folder in place of --source.")
    setup, runner = setup_of(flags), runner_of(flags)
    chosen = {"response_format": schema_of(field, setup.response_format), "sources": ("none",)}
    job = job_of(setup.model_copy(update=chosen), flags)
    rows, summary = run(extract_files(paths, output, job, runner), resume_hint(runner))
    report(summary, output, runner, "files extracted")
    doubtful = sum(is_doubtful(cell.verdict) for row in rows for cell in cells_of(row).values())
    review = review_path(output)
    say(f"Cells to look at: {doubtful:,}. Each value is shown in its source in {review}.")
    sys.exit(0 if summary.complete else 1)
