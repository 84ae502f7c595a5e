"""What the extraction is given, keeps between its steps, and hands back."""

import operator
from typing import Annotated, Any, Literal, NotRequired

from typing_extensions import TypedDict

from aurora_cot.answers.fields import Path
from aurora_cot.core.state import (
    Candidate,
    CheckedClaim,
    CheckedField,
    Context,
    Entry,
    Knowledge,
    Passage,
    Rationale,
    Refusal,
)


class Reading(TypedDict):
    """One call's work: which fields to fill, from which passages."""

    fields: list[str]
    passages: list[int]
    """Places in the state's `passages`."""
    purpose: Literal["first", "whole", "again", "escalate"]
    """In the order in which they can come. A field's latest readings replace its earlier ones."""
    doubt: NotRequired[str]
    """What was wrong with the values that are asked for again."""


class Filling(Reading):
    index: int
    text: str
    values: dict[str, Any] | None
    """By field. None if the reply did not fit, and then `fault` says why."""
    fault: str
    final: bool
    """Whether it is past repair."""
    chances: dict[str, float]
    """The probability with which the model wrote each value, by the value's JSON."""


class Task(Context):
    filling: Filling
    passages: list[Passage]
    checked: bool
    repeat: int
    """How many calls before this one had the same reading."""


class Leaf(CheckedField):
    """One value that holds no others."""

    path: Path
    claim: str
    unfounded: bool
    """It is contradicted or made up, and is not to be delivered."""
    instead: NotRequired["Leaf"]
    """The label or flag that the text does support."""


def _by_index(fillings: list[Filling], newer: list[Filling]) -> list[Filling]:
    return list({each["index"]: each for each in (*fillings, *newer)}.values())


class Request(Context):
    documents: list[Passage]


class Outcome(TypedDict):
    candidate: Candidate | None
    refusal: Refusal | None
    answered_by: Literal["model", "escalation", "reviewer"]
    answer_fields: dict[str, CheckedField]
    answer_claims: list[CheckedClaim]
    field_agreement: dict[str, float]
    votes: dict[str, int]
    tie: bool
    rationales: list[Rationale]
    knowledge: Knowledge
    grounded: bool
    grounded_in: list[Passage]
    ledger: Annotated[list[Entry], operator.add]


class Extraction(Request, Outcome):
    passages: list[Passage]
    """The text, in reading order."""
    checked: bool
    """Whether the values are to come from that text, and are checked against it."""
    best: dict[str, list[int]]
    """Each field's likeliest passages, where there are too many for one reading."""
    due: list[Reading]
    fillings: Annotated[list[Filling], _by_index]
    values: dict[str, Any]
    leaves: list[Leaf]
