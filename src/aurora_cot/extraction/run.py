"""Runs the graph on each file that is new or changed.

A file's place in the batch's journal is a digest of its name and bytes, so that adding or
deleting one moves no other. The output is written from the journal whenever a run ends.
"""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from aurora_cot.batch.identity import conflicts
from aurora_cot.batch.job import Job
from aurora_cot.batch.journal import Journal
from aurora_cot.batch.lines import JsonLines
from aurora_cot.batch.output import WAY_OUT, journal_for
from aurora_cot.batch.run import BatchRun, Summary
from aurora_cot.batch.runner import Runner
from aurora_cot.core.errors import InputError, MissingExtra
from aurora_cot.documents import read_document
from aurora_cot.documents.limits import LARGEST_FILE
from aurora_cot.extraction.review import review_page, review_path
from aurora_cot.extraction.tables import writer_for
from aurora_cot.knowledge.documents.listing import list_documents
from aurora_cot.planning.question_types import FALLBACK_TYPE
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.storage.digest import digest
from aurora_cot.storage.home import write_whole
from aurora_cot.tables import Row
from aurora_cot.text.passages import printable

REQUEST = "Fill in the fields."

_KEPT = ("answer_value", "answer_fields", "answer_status", "confidence", "degraded", "usage")


async def extract_files(
    paths: Sequence[Path], out: Path, job: Job, runner: Runner
) -> tuple[list[dict[str, Any]], Summary]:
    write = writer_for(out)
    files = await in_thread(lambda: _listed(paths, besides=(out, review_path(out))))
    places = await in_thread(lambda: {_place(name, path): name for name, path in files.items()})
    identity = json.loads(json.dumps(await runner.describe(job)))

    async def ask(row: Row) -> dict[str, Any]:
        return await _extract(row.question, files[row.question], job)

    with journal_for(out, runner.overwrite) as journal:
        _begin(journal, out, identity, places, runner.overwrite)
        asked = [Row(place, name) for place, name in places.items()]
        run = BatchRun(
            [*places], asked, ask, journal, JsonLines(), runner.redo_degraded, runner.token_budget
        )
        try:
            summary = await run.finish(1, lambda: runner.start(job), "Extracting", "file")
        finally:
            rows = _rows(journal, places)
            content = write(rows, job.fields)
            _write(out, content, journal)
            write_whole(review_path(out), review_page(rows, out))
    return rows, summary


async def _extract(name: str, path: Path, job: Job) -> dict[str, Any]:
    try:
        document = await in_thread(lambda: read_document(path))
    except MissingExtra as error:
        raise InputError(str(error)) from error  # it says nothing of the other files
    passages = [{**passage, "source": name} for passage in document.passages]
    request = job.request(Row(0, REQUEST, FALLBACK_TYPE)) | {"question_documents": passages}
    result = await job.invoke(request)
    warnings = [*filter(None, [document.problem]), *result["warnings"]]
    return {key: result[key] for key in _KEPT} | {"warnings": warnings}


def _listed(paths: Sequence[Path], besides: Sequence[Path]) -> dict[str, Path]:
    """By the name that each goes by: its path as it was given."""
    found: list[Path] = []
    for path in paths:
        if path.is_dir():
            listing = list_documents(path)
            found += [path / name for name in sorted({*listing.stamps, *listing.problems})]
        elif not path.exists():
            raise InputError(f"There is no file or folder named {str(path)!r}.")
        else:
            found.append(path)
    ours = {os.path.realpath(path) for path in besides}
    distinct = {os.path.realpath(path): path for path in found}
    # Nor is an earlier extraction's output a document.
    files = [path for real, path in distinct.items() if real not in ours and not _is_output(path)]
    if not files:
        raise InputError(f"There are no documents in {', '.join(map(str, paths))}.")
    return {printable(path.as_posix()): path for path in files}


def _is_output(path: Path) -> bool:
    made_for = path.name.removesuffix(".review.html")
    return path.with_name(f"{made_for}.journal").exists()


def _place(name: str, path: Path) -> int:
    content = ""
    with suppress(OSError):  # reading it will name the cause
        if path.stat().st_size <= LARGEST_FILE:
            with path.open("rb") as file:
                content = hashlib.file_digest(file, "sha256").hexdigest()
    return 1 + int(digest([name, content])[:12], 16)


def _begin(
    journal: Journal,
    out: Path,
    identity: dict[str, Any],
    places: Mapping[int, str],
    overwrite: bool,
) -> None:
    """Raises rather than lose what was paid for, or what a reviewer has typed."""
    earlier = journal.identity() or {}
    written = earlier.pop("written", [])
    if not overwrite and {*_digests(out)} - {*written}:
        raise InputError(
            f"{out} holds work that this command did not write; rename it to keep it (finished "
            f"files then cost nothing again), {WAY_OUT}."
        )
    if overwrite or not earlier or not journal.count("done", "degraded"):
        journal.start_over(identity | {"written": _digests(out)}, b"{}")
    elif differences := conflicts(earlier, identity):
        raise InputError(f"{out} was made with other settings ({differences[0]}); {WAY_OUT}.")
    for record in [*map(json.loads, journal.lines(1))]:
        if record and record["row"] not in places:  # a file that is gone leaves no text behind
            journal.record(record["row"], "failed", 0, b"{}")


def _rows(journal: Journal, places: Mapping[int, str]) -> list[dict[str, Any]]:
    rows = []
    for place, name in places.items():
        if record := json.loads(next(journal.lines(place, place + 1), b"{}")):
            del record["row"], record["question"]
            failed: dict[str, Any] = {
                "answer_value": None,
                "answer_fields": {},
                "answer_status": "failed",
            }
            rows.append({"file": name, **failed, **record})
    return rows


def _write(out: Path, content: bytes, journal: Journal) -> None:
    """Both digests are recorded first, since a kill may leave either file."""
    before, identity = _digests(out), journal.identity() or {}
    if {*before} - {*identity["written"]}:
        raise InputError(f"{out} was changed during the run; rename it, and run this again.")
    journal.amend(identity | {"written": [*before, hashlib.sha256(content).hexdigest()]})
    write_whole(out, content)


def _digests(out: Path) -> list[str]:
    """That of the output, if it holds anything."""
    content = out.read_bytes() if out.exists() else b""
    return [hashlib.sha256(content).hexdigest()] if content else []
