"""What the research is given, keeps between its steps, and hands back."""

import operator
from typing import Annotated, NotRequired

from typing_extensions import TypedDict

from aurora_cot.core.state import Context, Entry, Knowledge, Passage


class Request(Context):
    documents: list[Passage]
    to_check: str | None


class Outcome(TypedDict):
    knowledge: Knowledge
    retrieved: bool
    ledger: Annotated[list[Entry], operator.add]


class Research(Request, Outcome):
    recalled: NotRequired[str]
    terms: NotRequired[list[str]]
    """What a wiki is asked for."""
    missing: NotRequired[str]
    """The next search, as the model worded it. Empty when there is to be none."""
    done: NotRequired[bool]
    """Whether the last search makes another pointless."""
