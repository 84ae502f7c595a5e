"""The work of those `aurora demos` commands that call a model or open the store."""

import asyncio
import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from aurora_cot.core.errors import InputError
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
from aurora_cot.runtime import progress
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.storage.database import open_storage
from aurora_cot.storage.feedback import list_all_runs
from aurora_cot.storage.text import storable
from aurora_cot.tables import Row

_AT_ONCE = 4
_TRIES_AN_ENTRY = 3
_QUESTIONS_TO_AVOID = 8


@dataclass
class Import:
    """What came of one type's rows."""

    answered: list[PoolEntry] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)
    solved: int = 0


async def import_rows(
    setup: Setup, file: Path, rows: Sequence[Row], type_name: str | None
) -> dict[str, Import]:
    types = setup.deps().types
    imports = _sort_rows(file, rows, type_name, types)
    name = re.sub(r"\W+", "-", file.stem.lower()).strip("-")[:60] or "table"
    for type_name, work in imports.items():
        growth.add_entries(type_name, name, "imported", work.answered)
    for type_name, work in imports.items():
        kind = types[type_name]
        known = _known(kind)
        new = {question_key(question): question for question in work.unanswered}
        work.unanswered = [question for key, question in new.items() if key not in known]
        work.solved = await _solve(setup, kind, work.unanswered, f"{name}-solved")
    return imports


async def write_pool(setup: Setup, kind: QuestionType, wanted: int) -> list[PoolEntry]:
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


async def agreed_entries(kinds: Sequence[QuestionType]) -> dict[str, list[PoolEntry]]:
    """By type, what the runs marked Agree would add. A visitor's run replaces no entry."""
    async with open_storage() as storage:
        runs = await list_all_runs(storage.store)
    results = [run.result for run in runs if run.verdict == "agree"]
    additions = {}
    for kind in kinds:
        known = _known(kind)
        entries = growth.entries_from_agreed(results, kind)
        if new := [entry for entry in entries if question_key(entry.question) not in known]:
            additions[kind.name] = new
    return additions


def _known(kind: QuestionType) -> set[str]:
    return {question_key(entry.question) for entry in load_entries(kind)}


def _sort_rows(
    file: Path, rows: Sequence[Row], type_name: str | None, types: Mapping[str, QuestionType]
) -> dict[str, Import]:
    """Every row is checked before anything is stored or paid for."""
    imports: dict[str, Import] = {}
    for row in rows:
        try:
            if not row.question:
                raise InputError("it is empty")
            check_question(row.question)
            if not (name := row.question_type or type_name):
                raise InputError("it has no type; give one with --type")
            kind = find_type(name, types)
            work = imports.setdefault(name, Import())
            if row.answer is None:
                work.unanswered.append(row.question)
            else:
                work.answered.append(_checked(growth.entry_from_row(row, kind)))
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


async def _solve(setup: Setup, kind: QuestionType, questions: Sequence[str], name: str) -> int:
    """Zero-shot-CoT with a vote. Each kept answer is stored at once, so a stop loses little."""
    if not questions:
        return 0
    settings = setup.settings
    choices = {
        "demonstrations": settings.demonstrations or "none",
        "evidence": settings.evidence or ("first" if setup.deps().sources else "never"),
        # Under either preset: two samples that agree are too weak a label for a pool.
        "samples": settings.samples or 5,
        "stop_early": bool(settings.stop_early),
        "programs": False,
        "confirm": False,
    }
    graph = setup.model_copy(update={"settings": settings.model_copy(update=choices)}).graph()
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
