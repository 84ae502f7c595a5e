"""`aurora eval`: measure methods on a file with gold answers, or look at saved runs again."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich import box
from rich.table import Table

from aurora_cot.cli import batch
from aurora_cot.cli.commands import SCORING
from aurora_cot.cli.given import Flags, setup_of, typed
from aurora_cot.cli.running import run
from aurora_cot.cli.terminal import console, plain, print_json, say
from aurora_cot.core.errors import InputError
from aurora_cot.core.settings import Settings
from aurora_cot.evaluation import fitting
from aurora_cot.evaluation.datasets import read_examples
from aurora_cot.evaluation.evaluate import plan_run, run_methods
from aurora_cot.evaluation.graders import grader_of
from aurora_cot.evaluation.methods import Method, parse_method
from aurora_cot.evaluation.publishers import read_canary, read_published
from aurora_cot.evaluation.report import headline, tables, write_report
from aurora_cot.evaluation.saved import REPORT, SUMMARY, Manifest, Sample, SavedRun, open_run
from aurora_cot.evaluation.scorecard import Scorecard, score
from aurora_cot.storage.digest import digest
from aurora_cot.storage.home import folder, write_whole


def evaluate(paths: Sequence[Path], **flags: Any) -> None:
    scoring = _Scoring(flags)
    if all(path.is_dir() for path in paths):
        if others := [flag.opts[-1] for flag in typed() if flag not in SCORING]:
            raise InputError(f"{others[0]} does not apply to a saved run; leave it out.")
        scoring.conclude([SavedRun.load(path) for path in dict.fromkeys(paths)])
    elif len(paths) > 1:
        raise InputError("Name one file of questions, or only folders of saved runs.")
    elif flags["reread"]:
        raise InputError("--reread is for a saved run; name its folder in place of the file.")
    else:
        if not any(map(flags.get, ("source", "document", "server", "question_column"))):
            flags["source"] = _sources_of(paths[0])
        _measure(paths[0], flags, scoring)


def _measure(file: Path, flags: Flags, scoring: "_Scoring") -> None:
    setup, runner = setup_of(flags), batch.runner_of(flags)
    job, deps = batch.job_of(setup, flags), setup.deps()
    methods = _methods(flags["method"], setup.settings)
    subset = {name: flags[name] for name in ("split", "limit", "seed")}
    sample = Sample(dataset=file.name, canary=read_canary(file), **subset)
    examples = read_examples(file, batch.table_of(flags), deps.types, flags["type"])
    manifest = plan_run(examples, sample, deps)
    if scoring.calibrate:
        if runner.server or setup.escalate_to:
            raise InputError(fitting.ON_A_SERVER if runner.server else fitting.ESCALATED)
        fitting.check_can_calibrate(manifest.sample, len(manifest.examples), scoring.limit)
    out = flags["output"] or _default_folder(manifest, runner.server or deps.model.identity)
    with open_run(out, manifest, overwrite=runner.overwrite) as saved:
        if scoring.limit and not runner.overwrite:  # before the rest is paid for
            for method in methods:
                fitting.check_one_recipe(saved, method.label)
        summaries = run(run_methods(saved, methods, job, runner), batch.resume_hint(runner))
        for label, summary in summaries.items():
            batch.report(summary, saved.output(label), runner)
        if all(summary.complete for summary in summaries.values()):
            scoring.conclude([saved])
            return
        if any(summary.done for summary in summaries.values()):
            scoring.present([saved], {})
        sys.exit(1)


def _sources_of(file: Path) -> tuple[str, ...]:
    """A reading set brings its own documents, so no other source is the default for it."""
    if published := read_published(file):
        if folder := published.pooled_folder():
            say(f"Source: the file's {len(published.pages):,} pages, pooled in {folder}.")
            return (str(folder),)
        if any(example.documents for example in published.examples):
            return ("none",)
    return ()


def _methods(names: Sequence[str], settings: Settings) -> list[Method]:
    given = settings.model_dump(exclude_unset=True)
    if given.pop("preset", None) or not names:
        names = [*names, settings.preset]
    return list({m.label: m for m in (parse_method(name, given) for name in names)}.values())


def _default_folder(manifest: Manifest, answerer: str) -> Path:
    key = digest([answerer, [(each.number, each.question) for each in manifest.examples]])
    return folder("evaluations", f"{Path(manifest.sample.dataset).stem[:40]}-{key[:8]}")


class _Scoring:
    """What to do with the answers, once they are in."""

    def __init__(self, flags: Flags) -> None:
        report, max_error, probability = flags["report"], flags["max_error"], flags["probability"]
        if report and not (report.suffix.lower() in (".html", ".htm") and report.parent.is_dir()):
            raise InputError(f"Cannot write {report}: name an .html file in a folder that exists.")
        if max_error is None and probability is not None:
            raise InputError("--probability goes with --max-error.")
        sure = () if probability is None else (probability,)
        self.limit = None if max_error is None else fitting.Limit(max_error, *sure)
        self.calibrate = flags["calibrate"] or bool(self.limit)
        if self.calibrate and flags["reread"]:
            raise InputError("Calibration fits the votes as they were cast; leave out --reread.")
        self._grader = grader_of(flags["grader"], flags["grader_base_url"])
        self._flags = flags

    def conclude(self, runs: Sequence[SavedRun]) -> None:
        found: dict[str, fitting.Calibration] = {}
        try:
            if self.calibrate:
                found = fitting.calibrate(runs, self.limit, grader=self._grader)
        finally:  # the figures were paid for, even if they are too few to fit
            self.present(runs, found)
        if self.limit and all(each.threshold is None for each in found.values()):
            sys.exit(1)

    def present(self, runs: Sequence[SavedRun], found: dict[str, fitting.Calibration]) -> None:
        card = score(runs, read_again=self._flags["reread"], grader=self._grader)
        if not card.methods:
            raise InputError("No question has been answered yet; run the evaluation first.")
        if len(card.methods) > 1 and not card.comparisons:
            say("These runs share no question, so there is no paired comparison.")
        figures = card.model_dump()
        card.calibrations = [f"{k}: {it}" if len(found) > 1 else str(it) for k, it in found.items()]
        if self.limit:
            card.max_error = self.limit.max_error
            figures["thresholds"] = {
                label: {key: getattr(each, key) for key in ("threshold", "coverage", "error")}
                for label, each in found.items()
            }
        if self._flags["as_json"]:
            print_json(figures)
        else:
            _print_tables(card)
        reports = [self._flags["report"]] if self._flags["report"] else []
        if len(runs) == 1:
            write_whole(runs[0].folder / SUMMARY, f"{json.dumps(figures, indent=1)}\n")
            reports.append(runs[0].folder / REPORT)
        write_report(card, *reports)
        for warning in card.warnings:
            say(warning)
        say(f"Report: {reports[0]}" if reports else "--report FILE.html adds plots and traces.")
        for outcome in card.calibrations:
            say(outcome)


def _print_tables(card: Scorecard) -> None:
    screen = console()
    if not screen.is_terminal:
        screen.width = 200  # a pipe has no width, and a folded figure cannot be searched for
    screen.print(plain(headline(card)), style="bold", soft_wrap=True)
    for sample in card.samples:
        screen.print(plain(str(sample)))
    if card.grader:
        screen.print(plain(f"Graded by {card.grader}."))
    for data in tables(card).values():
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
