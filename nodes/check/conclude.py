"""What the claims add up to: the reply as it will be read, its citations, or a refusal."""

from collections.abc import Sequence

from aurora_cot.core.state import Candidate, CheckedClaim, Passage, Refusal, Update
from aurora_cot.nodes.check.state import (
    CheckState,
    Item,
    claim_of,
    rests_on_passages,
    supported,
    verdict,
)
from aurora_cot.nodes.run import Run
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.verifiers.claims import is_json, mark, stated
from aurora_cot.verifiers.evidence import evidence_in


async def conclude(state: CheckState, run: Run) -> Update:
    return await in_thread(lambda: _conclude(state, run))


def _conclude(state: CheckState, run: Run) -> Update:
    items = state["items"]
    answer = next((item for item in items if item["is_answer"]), None)
    own = any(passage.get("own") for passage in state["passages"])
    relies = rests_on_passages(state, run.plan.sources_only)
    failed = [item for item in items if not supported(item) and not item["unchecked"]]
    faulted = [item for item in failed if relies or verdict(item) == "contradicted"]
    refusal = _refusal(answer, state) if run.plan.sources_only else None
    if not refusal:
        _warn(faulted, state, run)
    stands = own and not (answer and not supported(answer))
    return {
        "candidate": _as_read(faulted, state, run),
        "answer_claims": [_finding(item) for item in items],
        "grounded": own and bool(items) and all(map(supported, items)),
        "grounded_in": _citations(state) if stands else [],
        "refusal": refusal,
    }


def _finding(item: Item) -> CheckedClaim:
    finding = item["finding"]
    assert finding
    if item["unchecked"] and finding["verdict"] == "supported":
        return {**finding, "verdict": "unsupported"}
    return finding


def _refusal(answer: Item | None, state: CheckState) -> Refusal | None:
    items, winner = state["items"], state["candidate"]
    if winner["declined"] > state["votes"].get(winner["answer"], 1):
        return state["silence"]
    deciding = [answer] if answer else items
    if not deciding or any(verdict(item) == "supported" for item in deciding):
        return None
    if any(item["unchecked"] for item in deciding):
        reason = "The answer could not be checked against your sources, and guessing is off."
        return Refusal(status="unchecked", reason=reason)
    for item in deciding:
        if verdict(item) == "contradicted" and (quote := _finding(item)["quote"]):
            reason = f"The answer is withheld, because your sources contradict it: “{quote}”"
            return Refusal(status="contradicted", reason=reason)
    return None if answer and _is_inferred(answer, state) else state["silence"]


def _is_inferred(answer: Item, state: CheckState) -> bool:
    """Whether supported steps lead to it, though no passage states it.

    They must join several passages, or choose between things that the question names, and most
    samples must have come to it.
    """
    steps = [item for item in state["items"] if item is not answer]
    text, question = claim_of(answer).text, state["question"]
    chosen = " or " in question and text.casefold() in question.casefold()
    return (
        state["candidate"]["agreement"] > 0.5
        and len(_citations(state)) > (0 if chosen else 1)
        and all(verdict(item) != "contradicted" for item in steps)
        and evidence_in(state["passages"]).mentions(text, names=True)
    )


def _warn(faulted: Sequence[Item], state: CheckState, run: Run) -> None:
    count, own = len(state["items"]), run.plan.own_sources
    if state["given"] and not own:
        run.warn("There were no documents, so the answer was checked against the model's own.")
    if state["given"] and not count:
        run.warn("The answer makes no claim that could be checked.")
    if unchecked := sum(item["unchecked"] for item in state["items"]):
        run.warn(f"{unchecked} of the answer's {count} claims could not be checked.")
    if faulted:
        against = "Your sources" if own else "The model's own answers"
        run.warn(f"{against} do not support {len(faulted)} of the answer's {count} claims.")


def _as_read(faulted: Sequence[Item], state: CheckState, run: Run) -> Candidate:
    """With each revised claim in its place, and each failed one marked."""
    winner = state["candidate"]
    text = winner["text"]
    if state["given"] or is_json(text):  # a mark would break JSON
        return winner
    placed = [(item["span"], item) for item in state["items"] if item["span"]]
    for (start, end), item in sorted(placed, key=lambda pair: pair[0], reverse=True):
        sentence = text[start:end] if item["is_answer"] else claim_of(item).text
        if item in faulted:
            sentence = mark(sentence, _finding(item)["verdict"])
        text = text[:start] + sentence + text[end:]
    if run.kind.format.whole_reply:
        return {**winner, "text": text, "answer": text.strip()}
    return {**winner, "text": text}


def _citations(state: CheckState) -> list[Passage]:
    """The passages that support a claim, the answer's first, each with its deciding sentence."""
    cited: dict[tuple[str, str], Passage] = {}
    for item in sorted(filter(supported, state["items"]), key=lambda item: not item["is_answer"]):
        finding = _finding(item)
        if not finding["passage"]:
            continue
        # A claim quotes one passage, but may join it with another.
        joined = evidence_in(state["passages"]).needed_for(
            stated(claim_of(item))[0], finding["passage"]
        )
        for passage, quote in [(finding["passage"], finding["quote"]), *joined]:
            quoted: Passage = {**passage, "quote": quote} if quote else passage
            if passage.get("own"):
                cited.setdefault((passage["source"], passage["text"]), quoted)
    return list(cited.values())
