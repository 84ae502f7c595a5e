"""`aurora prepare`, and those `aurora demos` commands that call a model or open the store."""

import asyncio
import random
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from aurora_cot.cli.batch import table_of
from aurora_cot.cli.demos import print_entries
from aurora_cot.cli.feedback import stored_runs
from aurora_cot.cli.given import setup_of, with_settings
from aurora_cot.cli.running import run
from aurora_cot.cli.terminal import say
from aurora_cot.core.errors import AuroraError, InputError
from aurora_cot.core.state import Passage
from aurora_cot.demo_store import growth
from aurora_cot.demo_store.growth import question_key
from aurora_cot.demo_store.pools import PoolEntry, load_entries
from aurora_cot.demo_store.self_prompting import write_entry
from aurora_cot.graph.setup import Setup
from aurora_cot.knowledge.documents import Folder
from aurora_cot.nodes.begin import MAX_QUESTION_CHARACTERS, check_question
from aurora_cot.nodes.prompts import answer_form, quote
from aurora_cot.planning.question_types import QuestionType, find_type
from aurora_cot.planning.types_file import known_types
from aurora_cot.presenter import count
from aurora_cot.runtime import progress
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.storage.text import storable
from aurora_cot.tables import Row, read_rows

_Imports = dict[str, tuple[list[PoolEntry], list[str]]]
"""By type, the entries that came with an answer, and the questions that did not."""

_AT_ONCE = 4
_TRIES_AN_ENTRY = 3
_QUESTIONS_TO_AVOID = 8


def prepare(**flags: Any) -> None:
    run(setup_of(flags).prepare(flags["type"]))
    click.echo("Ready.")


def rebuild(**flags: Any) -> None:
    setup = setup_of(flags, ("none",))
    # Left to itself, preset auto would print the pool's own.
    setup = with_settings(setup, demonstrations=setup.settings.demonstrations or "built")

    async def work() -> None:
        for name in [flags["type"]] if flags["type"] else setup.deps().types:
            setup.deps().demos.forget(name)
            built = await setup.demonstrations(name)
            click.echo(f"{name}: {count(len(built), 'demonstration')}\n")
            print_entries(built)

    run(work())


def import_table(file: Path, **flags: Any) -> None:
    setup = setup_of(flags, ("none",))
    types, rows = setup.deps().types, list(read_rows(file, table_of(flags)))
    imports = _sort_rows(file, rows, flags["type"], types)
    pool = re.sub(r"\W+", "-", file.stem.lower()).strip("-")[:60] or "table"
    for name, (answered, _) in imports.items():
        growth.add_entries(name, pool, "imported", answered)

    async def solve_the_rest() -> None:
        for name, (answered, unanswered) in imports.items():
            if answered:
                click.echo(f"{name}: imported {count(len(answered), 'question')} with answers.")
            known = _known(types[name])
            if new := {key: q for q in unanswered if (key := question_key(q)) not in known}:
                kept = await _solve(setup, types[name], new.values(), f"{pool}-solved")
                asked = count(len(new), "question")
                click.echo(f"{name}: of {asked} with no answer, kept {kept} whose samples agree.")
            elif not answered:
                click.echo(f"{name}: the pool already holds these questions.")
            if bare := sum(not entry.rationale for entry in answered):
                say(f"{bare:,} came with no rationale, and serve only with --demonstrations built.")

    run(solve_the_rest())


def write(wanted: int, **flags: Any) -> None:
    setup, name = setup_of(flags, ("none",)), flags["type"]
    if name is None:
        raise InputError("Name the type to write questions for, with --type.")
    hint = "What was written is kept; run the command again to add more."
    if not (written := run(_write_pool(setup, setup.deps().types[name], wanted), hint)):
        raise AuroraError(
            "The model wrote no new question that it then answered the same way; "
            "try a fuller description of the type, or another --model."
        )
    print_entries(map(dict, written))
    click.echo(f"{name}: added {len(written)} of {wanted}, marked model-written.")


def grow(type_name: str | None, dry_run: bool, types: Path | None) -> None:
    """A visitor's run replaces no entry."""
    kinds = known_types(types)
    chosen = kinds.values() if type_name is None else [find_type(type_name, kinds)]
    agreed = [stored.result for stored in run(stored_runs()) if stored.verdict == "agree"]
    grown = False
    for kind in chosen:
        known, entries = _known(kind), growth.entries_from_agreed(agreed, kind)
        if new := [entry for entry in entries if question_key(entry.question) not in known]:
            grown = True
            if not dry_run:
                growth.add_entries(kind.name, "grown", "model-written, marked Agree", new)
            print_entries(map(dict, new))
            verb = "would add" if dry_run else "added"
            click.echo(f"{kind.name}: {verb} {count(len(new), 'run')}.")
    if not grown:
        click.echo("No run that is marked Agree has a new question of a known type.")


async def _write_pool(setup: Setup, kind: QuestionType, wanted: int) -> list[PoolEntry]:
    """Up to so many new entries, from the folders among the sources or else the description."""
    model, form = setup.deps().model, answer_form(kind)
    await model.start()
    passages = await in_thread(lambda: _passages(setup))
    known = _known(kind)
    written: list[PoolEntry] = []
    tried, most = 0, wanted * _TRIES_AN_ENTRY
    with progress.bar(f"Writing {kind.name} questions", wanted, "question") as bar:
        while size := min(_AT_ONCE, wanted - len(written), most - tried):
            turns = range(tried, tried + size)
            quoted = [quote([passages[n % len(passages)]]) if passages else "" for n in turns]
            avoid = [entry.question for entry in written[-_QUESTIONS_TO_AVOID:]]
            made = await asyncio.gather(*(write_entry(model, kind, form, q, avoid) for q in quoted))
            by_key = {question_key(entry.question): entry for entry in made if entry}
            new = [entry for key, entry in by_key.items() if key not in known]
            growth.add_entries(kind.name, "written", "model-written", new)
            known |= by_key.keys()
            written += new
            tried += size
            bar.update(len(new))
    return written


def _known(kind: QuestionType) -> set[str]:
    return {question_key(entry.question) for entry in load_entries(kind)}


def _sort_rows(
    file: Path, rows: Sequence[Row], type_name: str | None, types: Mapping[str, QuestionType]
) -> _Imports:
    """Every row is checked before anything is stored or paid for."""
    imports: _Imports = {}
    for row in rows:
        try:
            if not row.question:
                raise InputError("it is empty")
            check_question(row.question)
            if not (name := row.question_type or type_name):
                raise InputError("it has no type; give one with --type")
            kind = find_type(name, types)
            answered, unanswered = imports.setdefault(name, ([], []))
            if row.answer is None:
                unanswered.append(row.question)
            else:
                answered.append(_checked(growth.entry_from_row(row, kind)))
        except InputError as error:
            raise InputError(f"{file}, question {row.number}: {str(error).rstrip('.')}.") from error
    return imports


def _checked(entry: PoolEntry) -> PoolEntry:
    """A demonstration goes into the prompt of every question of its type."""
    for name, text in (("answer", entry.answer), ("rationale", entry.rationale)):
        if len(text) > MAX_QUESTION_CHARACTERS:
            raise InputError(f"its {name} is over {MAX_QUESTION_CHARACTERS:,} characters long")
        if storable(text) != text:
            raise InputError(f"its {name} holds bytes that are not valid text")
    return entry


async def _solve(setup: Setup, kind: QuestionType, questions: Collection[str], name: str) -> int:
    """Zero-shot-CoT with a vote. Each kept answer is stored at once, so a stop loses little."""
    settings = setup.settings
    graph = with_settings(
        setup,
        demonstrations=settings.demonstrations or "none",
        evidence=settings.evidence or ("first" if setup.deps().sources else "never"),
        # Under either preset: two samples that agree are too weak a label for a pool.
        samples=settings.samples or 5,
        stop_early=bool(settings.stop_early),
        programs=False,
        confirm=False,
    ).graph()
    solved = 0
    with progress.bar(f"Solving {kind.name} questions", len(questions), "question") as bar:
        for question in questions:
            result = await graph.ainvoke({"question": question, "question_type": kind.name})
            entry = growth.entry_from_result(result, kind)
            if entry and growth.samples_agree(result, kind):
                growth.add_entries(kind.name, name, "model-labelled", [entry])
                solved += 1
            bar.update()
    return solved


def _passages(setup: Setup) -> list[Passage]:
    passages: list[Passage] = []
    for root in filter(Path.is_absolute, map(Path, setup.deps().sources.names)):
        snapshot = Folder(root).refresh()
        if not snapshot.passages:
            raise InputError(snapshot.warnings[-1])
        for warning in snapshot.warnings:
            progress.notice(warning)
        passages += snapshot.passages
    random.shuffle(passages)
    return passages
