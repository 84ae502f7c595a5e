"""What the research is given, keeps between its steps, and hands back."""

import operator
from typing import Annotated, NotRequired

from typing_extensions import TypedDict

from aurora_cot.core.state import Context, Entry, Knowledge, Passage


class Request(Context):
    documents: list[Passage]
    to_check: str | None
    knowledge: Knowledge
    doubted: NotRequired[str]
    """For a second look: the reply that is in doubt, or nothing if it declined."""


class Outcome(TypedDict):
    knowledge: Knowledge
    retrieved: bool
    ledger: Annotated[list[Entry], operator.add]


class Research(Request, Outcome):
    recalled: NotRequired[str]
    terms: NotRequired[list[str]]
    """What a wiki is asked for."""
