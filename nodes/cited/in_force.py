"""A document that has been replaced bears a claim out only as history. It blocks."""

from collections.abc import Sequence

from aurora_cot.core.state import CheckedClaim, Passage, Refusal, State, Update
from aurora_cot.knowledge.editions import name_of
from aurora_cot.knowledge.source import document_of
from aurora_cot.text.words import terms
from aurora_cot.verifiers import Claim
from aurora_cot.verifiers.local import LocalVerifier


def held_to_current(state: State) -> Update:
    """Claims that rest on a replaced document are checked again, against those in force."""
    passages, claims = state["knowledge"]["passages"], state["answer_claims"]
    replaced = [passage for passage in passages if "replaced_by" in passage]
    old = set(map(document_of, replaced))
    stale = [c for c in claims if c["passage"] and document_of(c["passage"]) in old]
    current = [passage for passage in passages if document_of(passage) not in old]
    if not (stale and state["candidate"]) or _gives_both(
        state["candidate"]["text"], replaced, current
    ):
        return {}
    again = LocalVerifier().check([Claim(c["text"], state["question"]) for c in stale], current)
    renewed = {claim["text"]: claim for claim in again}
    update: Update = {"answer_claims": [renewed.get(claim["text"], claim) for claim in claims]}
    if failed := [claim for claim in again if claim["verdict"] != "supported"]:
        return update | {"refusal": _out_of_date(failed[0], replaced[0])}
    cited = [p for p in state["grounded_in"] if document_of(p) not in old]
    cited += [{**c["passage"], "quote": c["quote"] or ""} for c in again if c["passage"]]
    return update | {"grounded_in": list({p["text"]: p for p in cited}.values())}


def _gives_both(reply: str, replaced: Sequence[Passage], current: Sequence[Passage]) -> bool:
    """Whether the reply has a figure that only the newer document's text gives."""
    names = {passage["replaced_by"] for passage in replaced}
    newer = terms(" ".join(p["text"] for p in current if name_of(p) in names))
    older = terms(" ".join([*names, *(passage["text"] for passage in replaced)]))
    return any(not term.isalpha() for term in set(terms(reply)) & set(newer) - set(older))


def _out_of_date(claim: CheckedClaim, old: Passage) -> Refusal:
    reason = f"The answer that was found is out of date: {old['replaced_by']} applies now"
    return Refusal(
        status="contradicted",
        reason=f"{reason}, and says: “{claim['quote']}”" if claim["quote"] else f"{reason}.",
    )
