"""What the claims add up to: the reply as it will be read, its citations, or a refusal."""

from collections.abc import Sequence

from aurora_cot.core.state import Candidate, CheckedClaim, Passage, Refusal, Update
from aurora_cot.nodes.check.state import (
    CheckState,
    Item,
    claim_of,
    finding_of,
    rests_on_passages,
    supported,
    verdict,
)
from aurora_cot.nodes.research.report import CALCULATION
from aurora_cot.nodes.run import Run
from aurora_cot.text.words import terms
from aurora_cot.verifiers.base import ELLIPSIS
from aurora_cot.verifiers.marks import is_json, mark, without_citations


def conclude(state: CheckState, run: Run) -> Update:
    items = state["items"]
    answer = next((item for item in items if item["is_answer"]), None)
    own = any(passage.get("own") for passage in state["passages"])
    relies = rests_on_passages(state, run.plan.sources_only)
    # What the verifier failed stays failed if the second opinion is lost.
    failed = [
        item
        for item in items
        if verdict(item) != "supported" and (finding_of(item)["score"] or not item["unchecked"])
    ]
    faulted = [item for item in failed if relies or verdict(item) == "contradicted"]
    refusal = None if state["given"] else _refusal(answer, state, run)
    if not refusal:
        _warn(faulted, state, run)
    stands = own and not (answer and not supported(answer))
    asserts = any(not claim_of(item).silence for item in items)
    return {
        "candidate": _as_read(faulted, state, run),
        "answer_claims": [_as_reported(item) for item in items],
        "grounded": own and asserts and all(map(supported, items)),
        "grounded_in": _citations(state) if stands else [],
        "refusal": refusal,
    }


def _as_reported(item: Item) -> CheckedClaim:
    finding = finding_of(item)
    if item["unchecked"] and finding["verdict"] == "supported":
        return {**finding, "verdict": "unsupported"}
    return finding


def _refusal(answer: Item | None, state: CheckState, run: Run) -> Refusal | None:
    winner, strict = state["candidate"], run.plan.sources_only
    if strict and winner["declined"] > state["votes"].get(winner["answer"], 1):
        return state["silence"]
    deciding = [answer] if answer else [i for i in state["items"] if not claim_of(i).silence]
    if not deciding or any(verdict(item) == "supported" for item in deciding):
        return None
    if strict and any(item["unchecked"] for item in deciding):
        reason = "I could not check the answer against the documents. Please try again."
        return Refusal(status="unchecked", reason=reason)
    for item in deciding if strict or not run.settings.guess else ():
        passage, quote = finding_of(item)["passage"], finding_of(item)["quote"]
        is_ours = passage and passage["source"] == CALCULATION
        if verdict(item) == "contradicted" and quote and not is_ours:
            reason = f"I could not confirm an answer. The documents say: “{quote}”"
            return Refusal(status="contradicted", reason=reason)
    return state["silence"] if strict and not (answer and _is_inferred(answer, state)) else None


def _is_inferred(answer: Item, state: CheckState) -> bool:
    """Whether supported steps lead to a short answer, though no passage states it.

    They must join several passages, or choose between things that the question names, and most
    samples must have come to it.
    """
    steps = [item for item in state["items"] if item is not answer]
    text, question = claim_of(answer).text, state["question"]
    chosen = " or " in question and text.casefold() in question.casefold()
    known = {term for passage in state["passages"] for term in terms(passage["text"])}
    return (
        not state["candidate"].get("natural")
        and state["candidate"]["agreement"] > 0.5
        and len(_citations(state)) > (0 if chosen else 1)
        and all(verdict(item) != "contradicted" for item in steps)
        and known.issuperset(terms(text))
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
    """With each failed claim marked, and a citation where it is the check's to give."""
    winner = state["candidate"]
    text = winner["text"]
    if state["given"] or is_json(text):  # a mark would break JSON
        return winner
    placed = [(item["span"], item) for item in state["items"] if item["span"]]
    for (start, end), item in sorted(placed, key=lambda pair: pair[0], reverse=True):
        claim = _cited(text[start:end], item) if run.is_weak_reader else text[start:end]
        if item in faulted:
            claim = mark(claim, finding_of(item)["verdict"])
        text = text[:start] + claim + text[end:]
    if run.kind.format.whole_reply and not winner.get("natural"):
        return {**winner, "text": text, "answer": text.strip()}
    return {**winner, "text": text}


def _cited(claim: str, item: Item) -> str:
    lacks_one = supported(item) and not without_citations(claim)[1]
    passage = finding_of(item)["passage"] if lacks_one else None
    return f"{claim} [{passage['number']}]" if passage and "number" in passage else claim


def _citations(state: CheckState) -> list[Passage]:
    """The passages that support a claim, the answer's first, each with its deciding sentence."""
    cited: dict[tuple[str, str], Passage] = {}
    for item in sorted(filter(supported, state["items"]), key=lambda item: not item["is_answer"]):
        finding = finding_of(item)
        if not (first := finding["passage"]):
            continue
        # A claim that joins several passages quotes each.
        for quote in (finding["quote"] or "").split(ELLIPSIS):
            passage = next((p for p in (first, *state["passages"]) if quote in p["text"]), first)
            if passage.get("own"):
                quoted: Passage = {**passage, "quote": quote} if quote else passage
                cited.setdefault((passage["source"], passage["text"]), quoted)
    return list(cited.values())
