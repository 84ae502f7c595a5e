"""What the check is given, what it works on, and what it gives back."""

import operator
from typing import Annotated, Any

from typing_extensions import TypedDict

from aurora_cot.core.state import Candidate, CheckedClaim, Context, Entry, Passage, Refusal
from aurora_cot.verifiers import Claim


class Item(TypedDict):
    """One claim on its way through the check."""

    claim: dict[str, Any]
    """A `Claim`, as a checkpoint can hold it."""
    span: list[int] | None
    """Where it stands in the reply."""
    is_answer: bool
    """It decides whether the reply is withheld."""
    finding: CheckedClaim | None
    unchecked: bool
    """What should have decided it failed."""


def claim_of(item: Item) -> Claim:
    return Claim(**item["claim"])


class Request(Context):
    candidate: Candidate
    passages: list[Passage]
    unread: list[Passage]
    """The rest of the question's own documents."""
    given: bool
    """The answer was written elsewhere, so it is neither changed nor withheld."""
    votes: dict[str, int]
    may_spend: bool
    """Whether the budget and the plan allow a second opinion."""
    silence: Refusal
    """What to say if the passages do not give the answer."""


class Outcome(TypedDict):
    candidate: Candidate
    answer_claims: list[CheckedClaim]
    grounded: bool
    grounded_in: list[Passage]
    refusal: Refusal | None
    ledger: Annotated[list[Entry], operator.add]


class CheckState(Request):
    items: list[Item]


def finding_of(item: Item) -> CheckedClaim:
    assert item["finding"]
    return item["finding"]


def supported(item: Item) -> bool:
    return verdict(item) == "supported" and not item["unchecked"]


def verdict(item: Item) -> str | None:
    return item["finding"] and item["finding"]["verdict"]


def rests_on_passages(state: CheckState, sources_only: bool) -> bool:
    """A reply that never drew on the passages is not at fault for each thing that they omit."""
    facts = (item for item in state["items"] if not claim_of(item).silence)
    return sources_only or state["given"] or any(map(supported, facts))
