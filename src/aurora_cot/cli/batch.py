"""`aurora batch`, and what it shares with the other commands that go through a file."""

import sys
from pathlib import Path
from typing import Any

from aurora_cot.batch.job import Job
from aurora_cot.batch.run import Summary
from aurora_cot.batch.runner import Runner
from aurora_cot.cli.flags import TABLE
from aurora_cot.cli.given import Flags, read_documents, setup_of, values_of
from aurora_cot.cli.running import run
from aurora_cot.cli.terminal import say
from aurora_cot.core.errors import InputError
from aurora_cot.graph.setup import Setup
from aurora_cot.tables import TableOptions, read_rows


def batch(file: Path, output: Path, **flags: Any) -> None:
    if output.exists() and output.samefile(file):
        raise InputError(f"{output} is the file of questions; name another output.")
    table, runner, job = table_of(flags), runner_of(flags), job_of(setup_of(flags), flags)
    summary = run(runner.run(lambda: read_rows(file, table), output, job), resume_hint(runner))
    report(summary, output, runner)
    sys.exit(0 if summary.complete else 1)


def table_of(flags: Flags) -> TableOptions:
    tab = {"delimiter": "\t"} if flags["delimiter"] in ("tab", "\\t") else {}
    return TableOptions(**values_of(TABLE, flags) | tab)


def runner_of(flags: Flags) -> Runner:
    names = "concurrency", "redo_degraded", "overwrite"
    given = {name: flags[name] for name in names}
    return Runner(server=flags.get("server"), token_budget=flags["total_token_budget"], **given)


def job_of(setup: Setup, flags: Flags) -> Job:
    if setup.settings.review_below:
        raise InputError(
            "A file of questions cannot pause for a review; leave out --review-below, and look at "
            "the rows whose confidence is low, or withhold them with --min-confidence."
        )
    documents = read_documents(flags.get("document", ()))
    return Job(setup.graph(), setup.settings, flags["type"], flags["instructions"], documents)


def resume_hint(runner: Runner) -> str:
    return f"Run the same command{' without --overwrite' if runner.overwrite else ''} to go on."


def report(summary: Summary, out: Path, runner: Runner, rows: str = "questions answered") -> None:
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
