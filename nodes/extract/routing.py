"""Which calls are made next. After the first, only doubtful fields are asked for."""

import json
from collections import Counter
from collections.abc import Sequence

from langgraph.types import Send

from aurora_cot.answers import settled
from aurora_cot.confidence.signals import laplace
from aurora_cot.nodes.escalate import voices_needed
from aurora_cot.nodes.extract import locating
from aurora_cot.nodes.extract.election import deciding, support
from aurora_cot.nodes.extract.select import in_pieces, list_room, opening, words_in
from aurora_cot.nodes.extract.state import Extraction, Filling, Leaf, Reading, Task
from aurora_cot.nodes.run import Inquiry
from aurora_cot.nodes.typed_output.schema import Schema

Route = str | list[Send]

_WAVE = 2
_PASSAGES_AGAIN = 3
_FEW_PLACES, _FEW_ITEMS = 2, 4


def after_select(state: Extraction, inquiry: Inquiry) -> Route:
    samples = _most_samples(state, inquiry)
    if inquiry.plan.stop_early:  # the check, where there is one, says more than a second sample
        samples = min(samples, 1 if state["checked"] else _WAVE)
    return _send("sample", state["due"] * samples, state, inquiry) or "conclude"


def after_gather(state: Extraction, inquiry: Inquiry) -> Route:
    unfit = [each for each in state["fillings"] if each["values"] is None and not each["final"]]
    return [Send("fill", _task(each, state, inquiry)) for each in unfit] or "verify"


def after_verify(state: Extraction, inquiry: Inquiry) -> Route:
    purposes = {filling["purpose"] for filling in state["fillings"]}
    if inquiry.over_budget or "escalate" in purposes:
        return "conclude"
    due: list[Reading] = []
    if purposes == {"first"}:
        due = _whole(state, inquiry) if state["checked"] else _another_wave(state, inquiry)
    if not due and "again" not in purposes and _most_samples(state, inquiry) > 1:
        due = _again(state)
    if due:
        return _send("sample", due, state, inquiry)
    return _send("escalate", _for_the_stronger(state, inquiry), state, inquiry) or "conclude"


def _most_samples(state: Extraction, inquiry: Inquiry) -> int:
    """No two samples of a piece of writing agree."""
    writes = inquiry.deps.types[state["kind"]].format.whole_reply
    if state["checked"] and inquiry.plan.stop_early:
        return inquiry.settings.samples or _WAVE
    if writes and inquiry.deps.response_format.is_free_text:
        return inquiry.settings.samples or 1
    return inquiry.plan.samples


def _another_wave(state: Extraction, inquiry: Inquiry) -> list[Reading]:
    votes = [pair for pair in support(state, state["values"]).values() if not pair[0].is_prose]
    fitted = any(filling["values"] is not None for filling in state["fillings"])
    if fitted and all(settled({"for": v.votes, "against": n - v.votes}) for v, n in votes):
        return []
    return state["due"] * min(_WAVE, _most_samples(state, inquiry) - len(state["fillings"]))


def _whole(state: Extraction, inquiry: Inquiry) -> list[Reading]:
    """All the text in pieces, for each list that the first reading did not find in one place."""
    passages, words = state["passages"], list_room(inquiry)
    if words_in(passages) <= words:
        return []
    lists = inquiry.deps.response_format.lists
    return list(in_pieces([n for n in lists if not _is_in_one_place(n, state)], passages, words))


def _is_in_one_place(name: str, state: Extraction) -> bool:
    passages = state["passages"]
    items = [leaf["value"] for leaf in _of(name, state["leaves"]) if leaf["quote"]]
    held = [{n for n, p in enumerate(passages) if locating.spans(v, p["text"])} for v in items]
    read = {number for filling in deciding(state, name) for number in filling["passages"]}
    places = [each & read for each in held if each & read]
    if not state["best"]:  # all of it was read
        return len({min(each) for each in places}) <= _FEW_PLACES
    if not places:
        return False
    ends = {*opening(passages), len(passages) - 1}
    together = len(places) > 1 and set.intersection(*places)
    # Those whom a document is about open it and recur, even if the model adds a stray name.
    recurring = sum(len(each) > 1 and bool(each & ends) for each in held)
    if len(items) <= _FEW_ITEMS and (together or 2 * recurring >= len(places)):
        return True
    return all(each & ends for each in places)


def _again(state: Extraction) -> list[Reading]:
    """An item that was made up is dropped unasked, as is any from a list of many pieces."""
    wrong = [
        leaf
        for leaf in state["leaves"]
        if leaf["unfounded"]
        and (leaf["verdict"] == "contradicted" or all(isinstance(s, str) for s in leaf["path"]))
        and deciding(state, str(leaf["path"][0]))[0]["purpose"] == "first"
    ]
    if not (names := [*dict.fromkeys(str(leaf["path"][0]) for leaf in wrong)]):
        return []
    passages = {n for name in names for n in state["best"].get(name, [])[:_PASSAGES_AGAIN]}
    passages |= {leaf["passage"]["number"] - 1 for leaf in wrong if leaf["passage"]}
    passages |= {*opening(state["passages"])} if state["best"] else {*state["due"][0]["passages"]}
    doubt = " ".join(map(_doubt, wrong))
    return [Reading(fields=names, passages=sorted(passages), purpose="again", doubt=doubt)]


def _doubt(leaf: Leaf) -> str:
    said = f"It gave {json.dumps(leaf['value'], ensure_ascii=False)} for {leaf['path'][-1]}"
    if leaf["verdict"] == "contradicted" and leaf["quote"]:
        return f"{said}, but the text says {json.dumps(leaf['quote'], ensure_ascii=False)}."
    return f"{said}, which the text does not give."


def _for_the_stronger(state: Extraction, inquiry: Inquiry) -> list[Reading]:
    schema: Schema = inquiry.deps.response_format
    below = inquiry.settings.escalate_below

    def is_doubtful(name: str) -> bool:
        if state["checked"]:
            scores = [leaf["score"] for leaf in _of(name, state["leaves"])]
        else:
            votes = support(state, state["values"]).values()
            scores = [laplace(vote.votes, n) for vote, n in votes if not vote.is_prose]
        return not deciding(state, name) or min(scores, default=1) < below

    if not inquiry.deps.escalation:
        return []
    doubtful, due = [*filter(is_doubtful, schema.fields)], {}
    for name in doubtful:
        read = [f for f in state["fillings"] if name in f["fields"] and f["purpose"] != "again"]
        for filling in [f for f in read if f["purpose"] == "whole"] or read[:1]:
            passages = filling["passages"]
            names = [each for each in filling["fields"] if each in doubtful]
            due[str((names, passages))] = Reading(
                fields=names, passages=passages, purpose="escalate"
            )
    return [*due.values()] * (1 if state["checked"] else voices_needed(inquiry))


def _of(name: str, leaves: Sequence[Leaf]) -> list[Leaf]:
    return [leaf for leaf in leaves if leaf["path"][0] == name]


def _send(step: str, due: Sequence[Reading], state: Extraction, inquiry: Inquiry) -> list[Send]:
    def key(reading: Reading) -> str:
        return str([reading["purpose"], reading["fields"], reading["passages"]])

    made, sends = Counter(map(key, state["fillings"])), []
    for index, reading in enumerate(due, len(state["fillings"])):
        blank = {"index": index, "text": "", "values": None, "fault": "", "final": False}
        filling: Filling = {**reading, **blank, "chances": {}}  # type: ignore[typeddict-item]
        sends.append(Send(step, _task(filling, state, inquiry, made[key(reading)])))
        made[key(reading)] += 1
    return sends


def _task(filling: Filling, state: Extraction, inquiry: Inquiry, repeat: int = 0) -> Task:
    passages = [state["passages"][number] for number in filling["passages"]]
    return Task(
        **inquiry.context,
        filling=filling,
        passages=passages,
        checked=state["checked"],
        repeat=repeat,
    )
