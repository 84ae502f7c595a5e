"""`aurora eval`: measure methods on a file with gold answers, or look at saved runs again."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from aurora_cot.cli import batch
from aurora_cot.cli.options import Command, documents_option, instructions_option, setup_options
from aurora_cot.cli.terminal import console, plain, print_json, say
from aurora_cot.core.errors import InputError

if TYPE_CHECKING:
    from aurora_cot.batch.runner import Runner
    from aurora_cot.evaluation.fitting import Calibration, Limit
    from aurora_cot.evaluation.graders import Grader
    from aurora_cot.evaluation.methods import Method
    from aurora_cot.evaluation.saved import Manifest, SavedRun
    from aurora_cot.evaluation.scorecard import Scorecard
    from aurora_cot.evaluation.splits import Split
    from aurora_cot.graph.setup import Setup
    from aurora_cot.tables import TableOptions

_FOR_SAVED_RUNS = {"paths", "reread", "report", "calibrate", "max_error", "probability", "as_json"}
_FOR_SAVED_RUNS |= {"grader", "grader_base_url"}


@dataclass(frozen=True)
class _Wanted:
    """What to do with the answers, once they are in."""

    report: Path | None
    as_json: bool
    calibrate: bool
    limit: "Limit | None"
    reread: bool
    grader: "Grader | None"


def _unless_saved(command: Command) -> Command:
    """Deal with saved runs here, before the flags of a model and its sources are looked at."""

    @functools.wraps(command)
    def choose(paths: tuple[Path, ...], **flags: Any) -> None:
        wanted = _take_wanted(flags)
        if all(path.is_dir() for path in paths):
            from aurora_cot.evaluation.saved import SavedRun

            _refuse_flags_of_a_new_run(click.get_current_context())
            _conclude([SavedRun.load(path) for path in dict.fromkeys(paths)], wanted)
        elif len(paths) > 1:
            raise InputError("Name one file of questions, or only folders of saved runs.")
        elif wanted.reread:
            raise InputError("--reread is for a saved run; name its folder in place of the file.")
        else:
            if not any(map(flags.get, ("sources", "documents", "server", "question_column"))):
                flags["sources"] = _sources_of(paths[0])
            command(file=paths[0], wanted=wanted, **flags)

    return choose


@click.command("eval")
@click.argument(
    "paths",
    metavar="FILE | RUN...",
    nargs=-1,
    required=True,
    type=click.Path(exists=True, path_type=Path),
)
@click.option(
    "-m",
    "--method",
    "names",
    metavar="NAME[:SETTING=VALUE,...]",
    multiple=True,
    help="plain, zero-shot, zero-shot-cot, auto-cot, self-prompting, gem-cot, critic, "
    "verify-and-edit, mcr, self-consistency, maths-demonstrations, paper or auto; repeatable. "
    "By default, the preset.",
)
@click.option(
    "--grader",
    metavar="MODEL | FILE.py:NAME",
    help="A chat model or a function that says whether an answer is right.",
)
@click.option("--grader-base-url", metavar="URL", help="The grading model's address.")
@click.option(
    "--split",
    type=click.Choice(["all", "tune", "report"]),
    default="all",
    help="All questions (the default), or one of two fixed halves.",
)
@click.option("--limit", type=click.IntRange(1), metavar="N", help="A seeded subset of this size.")
@click.option("--seed", type=int, default=0, help="Which subset --limit takes; 0 by default.")
@click.option(
    "-o",
    "--output",
    "out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to save the run in; by default one under AURORA_HOME.",
)
@click.option(
    "--report",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The HTML file to write; by default report.html in the run's folder.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@click.option("--calibrate", is_flag=True, help="Fit confidence to the results, and store the fit.")
@click.option(
    "--max-error",
    type=float,
    metavar="0..1",
    help="Calibrate, and find the --min-confidence at which at most this share is wrong.",
)
@click.option(
    "--probability", type=float, metavar="0..1", help="How sure that must be; 0.9 by default."
)
@click.option("--reread", is_flag=True, help="Read a saved run's rationales and vote again.")
@_unless_saved
@instructions_option
@documents_option
@batch.table_options
@batch.runner_options
@setup_options
def command(
    file: Path,
    names: tuple[str, ...],
    split: "Split",
    limit: int | None,
    seed: int,
    out: Path | None,
    wanted: _Wanted,
    instructions: str | None,
    documents: tuple[Path, ...],
    table: "TableOptions",
    runner: "Runner",
    setup: "Setup",
    question_type: str | None,
) -> None:
    """Measure methods on FILE: a table of questions and answers, or a published benchmark.

    However it ends, the same command goes on from there. Given the folders of saved runs instead,
    it scores and compares them without calling a model.
    """
    from aurora_cot.cli.running import run
    from aurora_cot.evaluation import fitting
    from aurora_cot.evaluation.datasets import read_examples
    from aurora_cot.evaluation.evaluate import plan_run, run_methods
    from aurora_cot.evaluation.publishers import read_canary
    from aurora_cot.evaluation.saved import Sample, open_run

    job = batch.job_of(setup, question_type, instructions, documents)
    methods, deps = _methods(names, setup), setup.deps()
    sample = Sample(
        dataset=file.name, split=split, limit=limit, seed=seed, canary=read_canary(file)
    )
    manifest = plan_run(read_examples(file, table, deps.types, question_type), sample, deps)
    if wanted.calibrate:
        if runner.server:
            raise InputError(fitting.ON_A_SERVER)
        if setup.escalate_to:
            raise InputError(fitting.ESCALATED)
        fitting.check_can_calibrate(manifest.sample, len(manifest.examples), wanted.limit)
    out = out or _default_folder(manifest, runner.server or deps.model.identity)
    with open_run(out, manifest, overwrite=runner.overwrite) as saved:
        if wanted.limit and not runner.overwrite:  # before the rest is paid for
            for method in methods:
                fitting.check_one_recipe(saved, method.label)
        summaries = run(run_methods(saved, methods, job, runner), batch.resume_hint(runner))
        for label, summary in summaries.items():
            batch.report(summary, saved.output(label), runner)
        if all(summary.complete for summary in summaries.values()):
            _conclude([saved], wanted)
            return
        if any(summary.done for summary in summaries.values()):
            _present([saved], wanted, {})
        click.get_current_context().exit(1)


def _take_wanted(flags: dict[str, Any]) -> _Wanted:
    from aurora_cot.evaluation.fitting import Limit
    from aurora_cot.evaluation.graders import grader_of

    report, max_error, probability = map(flags.pop, ("report", "max_error", "probability"))
    if report and (report.suffix.lower() not in (".html", ".htm") or not report.parent.is_dir()):
        raise InputError(f"Cannot write {report}: name an .html file in a folder that exists.")
    if max_error is None and probability is not None:
        raise InputError("--probability goes with --max-error.")
    limit = None
    if max_error is not None:
        limit = Limit(max_error) if probability is None else Limit(max_error, probability)
    calibrate, reread = flags.pop("calibrate") or bool(limit), flags.pop("reread")
    if calibrate and reread:
        raise InputError("Calibration fits the votes as they were cast; leave out --reread.")
    grader = grader_of(flags.pop("grader"), flags.pop("grader_base_url"))
    return _Wanted(report, flags.pop("as_json"), calibrate, limit, reread, grader)


def _sources_of(file: Path) -> tuple[str, ...]:
    """A reading set brings its own documents, so no other source is the default for it."""
    from aurora_cot.evaluation.publishers import read_published

    if published := read_published(file):
        if folder := published.pooled_folder():
            say(f"Source: the file's {len(published.pages):,} pages, pooled in {folder}.")
            return (str(folder),)
        if any(example.documents for example in published.examples):
            return ("none",)
    return ()


def _methods(names: Sequence[str], setup: "Setup") -> list["Method"]:
    from aurora_cot.evaluation.methods import parse_method

    flags = setup.settings.model_dump(exclude_unset=True)
    if flags.pop("preset", None) or not names:
        names = [*names, setup.settings.preset]
    return list({m.label: m for m in (parse_method(name, flags) for name in names)}.values())


def _default_folder(manifest: "Manifest", answerer: str) -> Path:
    from aurora_cot.storage.digest import digest
    from aurora_cot.storage.home import folder

    key = digest([answerer, [(each.number, each.question) for each in manifest.examples]])
    return folder("evaluations", f"{Path(manifest.sample.dataset).stem[:40]}-{key[:8]}")


def _refuse_flags_of_a_new_run(context: click.Context) -> None:
    for parameter in context.command.params:
        typed = context.get_parameter_source(parameter.name or "") is ParameterSource.COMMANDLINE
        if typed and parameter.name not in _FOR_SAVED_RUNS:
            raise InputError(f"{parameter.opts[-1]} does not apply to a saved run; leave it out.")


def _conclude(runs: Sequence["SavedRun"], wanted: _Wanted) -> None:
    from aurora_cot.evaluation.fitting import calibrate

    found: dict[str, Calibration] = {}
    try:
        if wanted.calibrate:
            found = calibrate(runs, wanted.limit, grader=wanted.grader)
    finally:  # the figures were paid for, even if they are too few to fit
        _present(runs, wanted, found)
    if wanted.limit and all(each.threshold is None for each in found.values()):
        click.get_current_context().exit(1)


def _present(runs: Sequence["SavedRun"], wanted: _Wanted, found: dict[str, "Calibration"]) -> None:
    from aurora_cot.evaluation.report import write_report
    from aurora_cot.evaluation.saved import REPORT, SUMMARY
    from aurora_cot.evaluation.scorecard import score
    from aurora_cot.storage.home import write_whole

    card = score(runs, read_again=wanted.reread, grader=wanted.grader)
    if not card.methods:
        raise InputError("No question has been answered yet; run the evaluation first.")
    if len(card.methods) > 1 and not card.comparisons:
        say("These runs share no question, so there is no paired comparison.")
    figures = card.model_dump()
    card.calibrations = [f"{k}: {it}" if len(found) > 1 else str(it) for k, it in found.items()]
    if wanted.limit:
        card.max_error = wanted.limit.max_error
        figures["thresholds"] = {
            label: {key: getattr(each, key) for key in ("threshold", "coverage", "error")}
            for label, each in found.items()
        }
    if wanted.as_json:
        print_json(figures)
    else:
        _print_tables(card)
    reports = [wanted.report] if wanted.report else []
    if len(runs) == 1:
        write_whole(runs[0].folder / SUMMARY, f"{json.dumps(figures, indent=1)}\n")
        reports.append(runs[0].folder / REPORT)
    write_report(card, *reports)
    for warning in card.warnings:
        say(warning)
    say(f"Report: {reports[0]}" if reports else "--report FILE.html adds plots and traces.")
    for outcome in card.calibrations:
        say(outcome)


def _print_tables(card: "Scorecard") -> None:
    from rich import box
    from rich.table import Table

    from aurora_cot.evaluation import overview

    screen = console()
    if not screen.is_terminal:
        screen.width = 200  # a pipe has no width, and a folded figure cannot be searched for
    screen.print(plain(overview.headline(card)), style="bold", soft_wrap=True)
    for sample in card.samples:
        screen.print(plain(overview.describe(sample)))
    if card.grader:
        screen.print(plain(f"Graded by {card.grader}."))
    parts = overview.accuracy, overview.comparisons, overview.cost, overview.steps
    for data in (part(card) for part in (*parts, overview.confidence)):
        if not data.rows:
            continue
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for heading in data.header:
            is_name = heading in ("method", "against")
            table.add_column(heading, justify="left" if is_name else "right", overflow="fold")
        for row in data.rows:
            table.add_row(*map(plain, row))
        screen.print(f"\n{data.title}", style="bold")
        screen.print(table)
