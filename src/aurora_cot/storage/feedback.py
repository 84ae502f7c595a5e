"""Runs that a person chose to keep, each with their verdict, in any LangGraph store."""

import hashlib
import json
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, get_args

from langgraph.store.base import BaseStore, Item

from aurora_cot.core.errors import InputError
from aurora_cot.storage.database import all_items
from aurora_cot.storage.digest import digest
from aurora_cot.storage.migrations import check_version
from aurora_cot.storage.migrations.results import upgraded_result

VERSION = 1

Verdict = Literal["agree", "disagree", "uncertain"]

_RUNS = ("aurora", "runs")
_INPUTS = ("question_documents", "answer_instructions")


@dataclass(frozen=True)
class StoredRun:
    id: str
    result: dict[str, Any]
    verdict: Verdict | None
    created: datetime
    correction: str | None = None
    """The right answer, where a person who disagreed gave it."""
    inputs: dict[str, Any] = field(default_factory=dict)
    """The `question_documents` and `answer_instructions` that it was asked with, if kept."""
    progress: dict[str, Any] | None = None
    """What the page needs to go on with the run. None once nothing is left to do."""


async def keep_run(
    store: BaseStore,
    owner: str,
    result: Mapping[str, Any],
    verdict: Verdict | None = None,
    run_id: str | None = None,
    *,
    correction: str | None = None,
    inputs: Mapping[str, Any] | None = None,
    progress: dict[str, Any] | None = None,
) -> str:
    """Store a result and return its id. The id of one of the owner's runs replaces that run."""
    if verdict not in (*get_args(Verdict), None):
        raise InputError(f"A verdict is agree, disagree or uncertain, not {verdict!r}.")
    earlier = await get_run(store, owner, run_id) if run_id else None
    inputs = dict(inputs or (earlier.inputs if earlier else {}))
    record = {
        "version": VERSION,
        "created": (earlier.created if earlier else datetime.now(UTC)).isoformat(),
        "verdict": verdict,
        "unfinished": progress is not None,
        # As text, because Postgres's JSON type refuses a NUL, which a model may write.
        "result": json.dumps(dict(result)),
        "judged": json.dumps({"correction": correction, "inputs": inputs}),
        "progress": json.dumps(progress),
    }
    run_id = run_id or uuid.uuid4().hex
    await store.aput(_namespace(owner), run_id, record, index=False)
    return run_id


async def keep_review(
    store: BaseStore, owner: str, result: Mapping[str, Any], run_id: str, asked: Mapping[str, Any]
) -> None:
    """Store a reviewed result as a verdict on the answer that its reviewer was shown."""
    review = result["answer_review"]
    await keep_run(
        store,
        owner,
        {**result, "answer": review["proposed"]} if review["verdict"] == "reject" else result,
        "agree" if review["verdict"] == "accept" else "disagree",
        run_id,
        correction=result["answer"] if review["verdict"] == "correct" else None,
        inputs={key: asked[key] for key in _INPUTS if asked.get(key)},
    )


async def get_run(store: BaseStore, owner: str, run_id: str) -> StoredRun | None:
    item = await store.aget(_namespace(owner), run_id)
    return _read(item) if item else None


async def list_runs(store: BaseStore, owner: str, *, unfinished: bool = False) -> list[StoredRun]:
    """One owner's runs, newest first: all of them, or only those with `progress`."""
    return await _list(store, _namespace(owner), {"unfinished": True} if unfinished else None)


async def list_all_runs(store: BaseStore) -> list[StoredRun]:
    """Everyone's runs, newest first. For the operator only."""
    return await _list(store, _RUNS)


async def delete_run(store: BaseStore, owner: str, run_id: str) -> None:
    await store.adelete(_namespace(owner), run_id)


def as_examples(runs: Iterable[StoredRun]) -> list[dict[str, Any]]:
    """Rows for `evaluate` and `calibrate`. Of several verdicts on a question, the newest stands."""
    examples = {}
    for run in sorted(runs, key=lambda run: run.created):
        answer, asked = run.result.get("answer"), {"question": run.result["question"], **run.inputs}
        answer = answer or (run.result.get("answer_review") or {}).get("proposed")
        if run.correction or run.verdict == "agree":
            examples[digest(asked)] = asked | {"answer": run.correction or answer or "unanswerable"}
        elif run.verdict == "disagree" and answer is not None:
            examples[digest(asked)] = asked | {"rejected_answer": answer}
    return list(examples.values())


def _namespace(owner: str) -> tuple[str, ...]:
    # Hashed: an owner's name may be the secret of a browser, or hold what a namespace may not.
    return (*_RUNS, hashlib.sha256(owner.encode(errors="surrogatepass")).hexdigest())


async def _list(
    store: BaseStore, namespace: tuple[str, ...], having: dict[str, Any] | None = None
) -> list[StoredRun]:
    runs = map(_read, await all_items(store, namespace, having))
    return sorted(runs, key=lambda run: run.created, reverse=True)


def _read(item: Item) -> StoredRun:
    record = item.value
    check_version(record.get("version"), VERSION, f"The stored run {item.key}")
    created = datetime.fromisoformat(record["created"])
    judged = json.loads(record.get("judged", "{}"))
    result = upgraded_result(json.loads(record["result"]))
    progress = json.loads(record.get("progress", "null"))
    return StoredRun(item.key, result, record["verdict"], created, **judged, progress=progress)
