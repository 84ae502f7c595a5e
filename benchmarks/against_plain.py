"""Measures preset `auto` beside one plain call, on public questions or on public reading sets.

    python -m benchmarks.against_plain questions --data FOLDER    # stop at any time
    python -m benchmarks.against_plain reading --data FOLDER
    python -m benchmarks.against_plain wiki --data FOLDER --source WIKI_URL

The data folder holds the publishers' files, named as below. Each set is a saved run under --runs,
from which the same command goes on, with a larger --limit too; its report.html has the traces.
Under --replies, a call that both methods make is made once, and the times mean nothing.
"""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import chain, zip_longest
from pathlib import Path

import click

from aurora_cot.batch.job import Job
from aurora_cot.batch.runner import Runner
from aurora_cot.cli import batch, running, terminal
from aurora_cot.core.errors import AuroraError, InputError
from aurora_cot.evaluation.evaluate import run_methods
from aurora_cot.evaluation.examples import Example
from aurora_cot.evaluation.measures import compare
from aurora_cot.evaluation.methods import parse_method
from aurora_cot.evaluation.publishers import Published, read_canary, read_published
from aurora_cot.evaluation.report import headline, write_report
from aurora_cot.evaluation.saved import REPORT, Manifest, Sample, SavedRun, open_run
from aurora_cot.evaluation.scorecard import MethodCard, Scorecard, score
from aurora_cot.evaluation.splits import Split, select
from aurora_cot.graph.setup import Setup
from aurora_cot.storage.home import folder
from benchmarks.kept_replies import kept_in
from benchmarks.paper_results import Results, recipe, row_of

# By table: each set's files, and how many of its questions are asked.
TABLES = {
    "questions": {
        "GSM8K": ("gsm8k.jsonl", 50),
        "MATH": ("math500.jsonl", 50),
        "BBH": ("bbh/*.json", 50),
        "NQ": ("nq_open.jsonl", 50),
    },
    "languages": {"MGSM": ("mgsm_*.tsv", 60)},
    "reading": {
        "HotpotQA": ("hotpotqa.json", 100),
        "MuSiQue": ("musique.jsonl", 100),
        "SQuAD 2.0": ("squad2.json", 100),
        "TAT-QA": ("tatqa.json", 100),
    },
    "wiki": {"StrategyQA": ("strategyqa.json", 100)},
}


def draw(files: Sequence[Sequence[Example]], sample: Sample, setup: Setup) -> Manifest:
    """Evenly from each file, such as BBH's tasks. A larger limit begins with a smaller one's."""
    pool = setup.deps().demos.pool_questions()
    drawn = [select(each, sample.split, limit=sample.limit, pool=pool).examples for each in files]
    mixed = list(filter(None, chain.from_iterable(zip_longest(*drawn))))[: sample.limit]
    examples = [each.model_copy(update={"number": n}) for n, each in enumerate(mixed, 1)]
    return Manifest(sample=sample, types=dict(setup.deps().types), examples=examples)


def read_set(dataset: str, files: Sequence[Path]) -> list[Published]:
    published = [read_published(file) for file in files]
    if not (sets := [each for each in published if each]) or len(sets) < len(files):
        raise InputError(f"The publisher's files of {dataset} are missing or changed.")
    return sets


def first_questions(data: Path, limit: int, split: Split = "report") -> list[tuple[str, Example]]:
    """Those of the table `questions`. The sets take turns, so that a run cut off is still a mix."""
    drawn = []
    for dataset, (pattern, _) in TABLES["questions"].items():
        files = [each.examples for each in read_set(dataset, sorted(data.glob(pattern)))]
        manifest = draw(files, Sample(dataset=dataset, split=split, limit=limit), Setup())
        drawn += [(dataset, example) for example in manifest.examples]
    return sorted(drawn, key=lambda each: each[1].number)


def measure(
    files: Sequence[Path], sample: Sample, setup: Setup, method: str, runner: Runner, out: Path
) -> Scorecard:
    sets = read_set(sample.dataset, files)
    if pages := sets[0].pooled_folder():
        setup = setup.model_copy(update={"sources": (str(pages),)})
    manifest = draw([each.examples for each in sets], sample, setup)
    methods = [parse_method("plain"), parse_method(method)]
    with open_run(out, manifest, overwrite=False) as run:
        job = Job(setup.graph(), setup.settings)
        for label, summary in running.run(run_methods(run, methods, job, runner)).items():
            batch.report(summary, run.output(label), runner)
            if summary.stopped:
                raise AuroraError(summary.stopped)
        card = score([run], labels=[each.label for each in methods])
        write_report(card, out / REPORT)
    return card


def publish(run: SavedRun, setup: Setup, method: str, results: Path, note: str) -> None:
    """Its rows, without their text, for `dspy_baseline` to be paired with on any machine."""
    sample = run.manifest.sample
    for each in map(parse_method, ("plain", method)):
        rows = Results.of(results, str(sample.split), each.label)
        rows.begin(recipe(setup, each), {"concurrency": None, "note": note}, "stop")
        for example, result in run.results(each.label):
            if not rows.has(sample.dataset, example.number, redo_degraded=False):
                rows.add(sample.dataset, row_of(example, result))


def table(cards: dict[str, Scorecard]) -> Iterator[str]:
    yield "| set | questions | plain | ours | points (95% interval) | time | tokens generated |"
    yield "| --- " * 7 + "|"
    pooled: dict[str, dict[str, bool]] = {"plain": {}, "ours": {}}
    for name, card in cards.items():
        plain, ours = card.methods.values()
        gap = card.comparisons[0].difference
        time = _times(ours.cost.seconds, plain.cost.seconds)
        tokens = _times(ours.cost.output_tokens, plain.cost.output_tokens)
        yield f"| {name} | {gap.n} | {_cell(plain)} | {_cell(ours)} | {gap} | {time} | {tokens} |"
        for marks, method in zip(pooled.values(), (plain, ours), strict=True):
            marks |= {f"{name} {question}": right for question, right in method.marks.items()}
    gap = compare(pooled)[0].difference
    shares = " | ".join(f"{100 * sum(m.values()) / len(m):.1f}" for m in pooled.values())
    yield f"| all | {gap.n} | {shares} | {gap} | | |"


def _cell(method: MethodCard) -> str:
    rates = {
        "": method.answered_right,
        "declined ": method.declined,
        "found ": method.found_evidence,
    }
    parts = [f"{name}{100 * rate.value:.1f}" for name, rate in rates.items() if rate]
    return ", ".join(parts if method.f1 is None else [*parts, f"F1 {100 * method.f1:.1f}"])


def _times(ours: float | None, plain: float | None) -> str:
    return f"{ours / plain:.1f} times" if ours and plain else "unknown"


_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("name", type=click.Choice(list(TABLES)))
@click.option("--data", type=_FOLDER, required=True, help="The folder of the publishers' files.")
@click.option("--model", default="local")
@click.option("--base-url")
@click.option("--source", help="A MediaWiki URL, for the wiki table alone.")
@click.option("--method", default="auto", help="Ours, as for aurora eval.")
@click.option("--split", type=click.Choice(["report", "tune"]), default="report")
@click.option("--limit", type=click.IntRange(1), help="Questions a set, in place of the usual.")
@click.option("--only", metavar="SET", multiple=True, help="Just this set; repeatable.")
@click.option("--concurrency", type=click.IntRange(1), help="As for aurora eval.")
@click.option("--runs", type=_FOLDER, help="Where to save; by default under AURORA_HOME.")
@click.option("--replies", type=click.Path(dir_okay=False, path_type=Path), help="A file to keep.")
@click.option("--results", type=_FOLDER, help="Where to add the rows that may be committed.")
@click.option("--note", default="", help="The hardware and server, recorded beside those rows.")
def main(
    name: str,
    data: Path,
    model: str,
    base_url: str | None,
    source: str | None,
    method: str,
    split: Split,
    limit: int | None,
    only: Sequence[str],
    concurrency: int | None,
    runs: Path | None,
    replies: Path | None,
    results: Path | None,
    note: str,
) -> None:
    sets = TABLES[name]
    if set(only) - sets.keys():
        raise click.BadParameter(f"choose from {', '.join(sets)}", param_hint="--only")
    if (name == "wiki") != bool(source):
        raise click.BadParameter("the wiki table needs one, and no other", param_hint="--source")
    setup = Setup(model=model, base_url=base_url, sources=(source,) if source else ())
    runner, cards = Runner(concurrency), {}
    try:
        with terminal.attached(debug=False), kept_in(replies) if replies else nullcontext():
            for dataset in only or sets:
                pattern, usual = sets[dataset]
                files = sorted(data.glob(pattern))
                canary = read_canary(files[0]) if files else None
                sample = Sample(dataset=dataset, split=split, limit=limit or usual, canary=canary)
                out = (runs or folder("evaluations")) / f"{dataset}-{split}"
                cards[dataset] = measure(files, sample, setup, method, runner, out)
                terminal.say(f"{dataset}: {headline(cards[dataset])}")
                if results:
                    publish(SavedRun.load(out), setup, method, results, note)
    except AuroraError as error:
        raise click.ClickException(str(error)) from error
    click.echo("\n".join(table(cards)))


if __name__ == "__main__":
    main()
