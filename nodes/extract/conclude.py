"""The value that is delivered, without what the text does not bear out, and all that backs it."""

import json
from collections import Counter
from typing import Any

from aurora_cot.answers import fields
from aurora_cot.answers.fields import Path
from aurora_cot.confidence.signals import laplace
from aurora_cot.core.state import (
    Candidate,
    CheckedClaim,
    CheckedField,
    Knowledge,
    Passage,
    Refusal,
    Update,
)
from aurora_cot.nodes.extract.election import deciding, in_order, support
from aurora_cot.nodes.extract.state import Extraction, Filling, Leaf
from aurora_cot.nodes.run import Run
from aurora_cot.nodes.typed_output.schema import Schema, reasoning_in

_NOT_GIVEN = CheckedField(value=None, verdict="unsupported", score=0.0, quote=None, passage=None)


def conclude(state: Extraction, run: Run) -> Update:
    schema: Schema = run.deps.response_format
    fillings = in_order(state)
    read = sorted({n for each in fillings if each["values"] is not None for n in each["passages"]})
    knowledge = Knowledge(model="", passages=[state["passages"][n] for n in read], refined="")
    said = [{"text": f["text"], "answer": _answer_of(f, schema)} for f in fillings if f["text"]]
    update: Update = {"knowledge": knowledge, "rationales": said, "candidate": None}
    if refusal := _nothing_to_deliver(state, run):
        return update | {"refusal": refusal}
    _warn_of_unread(state, len(read), run)
    if any(each["purpose"] == "escalate" and each["values"] is not None for each in fillings):
        update["answered_by"] = "escalation"

    values, leaves = _pruned(state["values"], state["leaves"], schema, run)
    answer = schema.text_of(schema.join(values))
    votes = support(state, state["values"])
    # The whole is as doubtful as its weakest field. Prose counts only where there is no other.
    decisive = [pair for pair in votes.values() if not pair[0].is_prose] or [*votes.values()]
    backing, voices = min(
        ((v.votes, n) for v, n in decisive), key=lambda p: laplace(*p), default=(1, 1)
    )
    tie = any(vote.tie for vote, _ in decisive)
    agreement, text = laplace(backing, voices), answer
    if leaves and (run.plan.check or run.plan.sources_only):
        # A null in the place of a wrong value is as likely right as not.
        weakest = min(0.5 if leaf["value"] is None else leaf["score"] for leaf in leaves)
        agreement = round(weakest * backing / voices, 4)
    if not state["checked"]:
        text = f"{reasoning_in(_nearest(values, fillings))}\n\nThe answer is {answer}".strip()
    others = Counter(each["answer"] for each in said if each["answer"] and not state["best"])
    return update | {
        "candidate": Candidate(
            answer=answer,
            text=text,
            value=json.loads(answer),
            agreement=min(agreement, 0.5) if tie else agreement,
            declined=0,
        ),
        "refusal": _refusal(leaves, run),
        "votes": {answer: backing}
        | {a: n for a, n in others.items() if not schema.same(a, answer)},
        "tie": tie,
        "field_agreement": {path: round(v.votes / n, 4) for path, (v, n) in votes.items()},
        **(_findings(values, leaves, run) if state["checked"] else {}),
    }


def _answer_of(filling: Filling, schema: Schema) -> str | None:
    values = filling["values"]
    return None if values is None else json.dumps(schema.join(values), ensure_ascii=False)


def _nearest(values: dict[str, Any], fillings: list[Filling]) -> str:
    def likeness(filling: Filling) -> int:
        return sum(vote.votes for vote in fields.votes_for(values, [filling["values"]]).values())

    return max((each for each in fillings if each["values"] is not None), key=likeness)["text"]


def _nothing_to_deliver(state: Extraction, run: Run) -> Refusal | None:
    if not state["fillings"]:
        if any(entry["degraded"] for entry in state["ledger"]):
            return Refusal(status="source_failed", reason="A source could not be read.")
        return Refusal(status="not_in_sources", reason="The documents do not give these fields.")
    schema = run.deps.response_format
    fault = schema.fault(schema.join(state["values"]))
    if all(filling["values"] is None for filling in state["fillings"]):
        fault = in_order(state)[0]["fault"]
    reason = f"No reply fitted the schema ({fault})."
    return Refusal(status="invalid_output", reason=reason) if fault else None


def _warn_of_unread(state: Extraction, read: int, run: Run) -> None:
    if not state["best"]:
        return
    if read < len(state["passages"]):
        run.warn(f"The {read} likeliest of {len(state['passages'])} passages were read.")
    for name in run.deps.response_format.fields:
        readings = deciding(state, name)
        given = {n for each in readings if each["values"] is not None for n in each["passages"]}
        if not readings or any({*each["passages"]} - given for each in readings):
            run.warn(f"Part of the text went unread for {name or 'the list'}.", degraded=True)


def _pruned(
    values: dict[str, Any], leaves: list[Leaf], schema: Schema, run: Run
) -> tuple[dict[str, Any], list[Leaf]]:
    """An unfounded value that the schema cannot do without stays, and is still `unfounded`."""
    kept: list[Leaf] = []
    gone: Path | None = None
    for leaf in reversed(leaves):  # so that dropping an item moves none that is yet to be seen
        path = leaf["path"]
        if gone and path[: len(gone)] == gone:
            continue
        if not leaf["unfounded"] or leaf["value"] is None:
            kept.append(leaf)
            continue
        name = fields.name_of_item(values, path)
        start = fields.item_of(path) if name and name[0] == path else path
        cut, without = _without(values, start, schema)
        if "instead" in leaf and cut != path:
            values = fields.replaced(values, path, leaf["instead"]["value"])
            kept.append(leaf["instead"])
        elif not cut:
            kept.append(leaf)
        elif isinstance(cut[-1], int):
            run.warn(
                f"“{leaf['value']}” was left out of its list, as the text does not bear it out."
            )
            values, gone = without, cut
            kept = [_moved_up(each, cut) for each in kept if each["path"][: len(cut)] != cut]
        else:
            values, gone = without, cut
            kept = [each for each in kept if each["path"][: len(cut)] != cut]
            kept.append(leaf | {"path": cut, "value": None})
    return values, kept[::-1]


def _without(values: dict[str, Any], path: Path, schema: Schema) -> tuple[Path, dict[str, Any]]:
    """The least that the schema can do without, from this path upwards, and what is then left."""
    while path:
        trials = [fields.replaced(values, path, None)] if isinstance(path[-1], str) else []
        for trial in [*trials, fields.removed(values, path)]:
            if not schema.fault(value := schema.join(trial)):
                # A class's default might put the very value back.
                written = [*fields.leaves(schema.split(json.loads(schema.text_of(value))))]
                if isinstance(path[-1], int) or all(v is None for p, v in written if p == path):
                    return path, trial
        path = path[:-1]
    return [], values


def _moved_up(leaf: Leaf, dropped: Path) -> Leaf:
    path, depth = [*leaf["path"]], len(dropped) - 1
    if path[:depth] == dropped[:depth]:
        path[depth] = int(path[depth]) - 1
    return leaf | {"path": path}


def _refusal(leaves: list[Leaf], run: Run) -> Refusal | None:
    for leaf in leaves:
        if leaf["unfounded"] and leaf["value"] is not None:
            needed = f"The schema requires {fields.named(leaf['path']) or 'a value'}"
            if leaf["verdict"] == "contradicted":
                reason = f"{needed}, and the text contradicts the value found: “{leaf['quote']}”"
                return Refusal(status="contradicted", reason=reason)
            if run.plan.sources_only:
                reason = f"{needed}, which the documents do not give."
                return Refusal(status="not_in_sources", reason=reason)
    return None


def _findings(values: dict[str, Any], leaves: list[Leaf], run: Run) -> Update:
    checked = {fields.named(path): _NOT_GIVEN.copy() for path, _ in fields.leaves(values)}
    claims: list[CheckedClaim] = []
    cited: dict[tuple[int, str | None], Passage] = {}
    refused = _refusal(leaves, run)
    for leaf in leaves:
        verdict, score, quote, passage = (
            leaf["verdict"],
            leaf["score"],
            leaf["quote"],
            leaf["passage"],
        )
        value = None if refused and leaf["unfounded"] else leaf["value"]
        if value is None and verdict != "contradicted":
            checked[fields.named(leaf["path"])] = _NOT_GIVEN.copy()
            continue
        found: Any = {"verdict": verdict, "score": score, "quote": quote, "passage": passage}
        checked[fields.named(leaf["path"])] = {"value": value} | found
        claims.append({"text": leaf["claim"]} | found)
        if verdict == "supported" and passage and passage.get("own"):
            cited[passage.get("number", 0), quote] = passage | {"quote": quote or ""}
    doubtful = [
        name for name, f in checked.items() if f["verdict"] != "supported" and f != _NOT_GIVEN
    ]
    if doubtful and (run.plan.check or run.plan.sources_only):
        run.warn(f"The text does not plainly support {', '.join(doubtful[:10]) or 'the value'}.")
    return {
        "answer_fields": checked,
        "answer_claims": claims,
        "grounded": bool(cited) and not doubtful,
        "grounded_in": [*cited.values()],
    }
