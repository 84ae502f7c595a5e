"""Runs that between them pass every node of each release. Any release can import this."""

from typing import NamedTuple

from langchain_core.runnables import RunnableLambda
from langgraph.graph import START, StateGraph
from typing_extensions import TypedDict

from aurora_cot import Settings, build_graph

SHELF = "Kettles may be returned within 45 days."
DAYS = f"{SHELF} The answer is 45 days."
RETURNS = "How long do I have to return a kettle?"
FOLLOW_UP = {
    "question": "How long do I have to return it?",
    "earlier_turns": [{"role": "user", "content": "I bought a kettle."}],
}
PENS = {"question": "How many pens are in 6 boxes of 7?", "question_type": "arithmetic"}
SUM = "6 * 7 = 42. The answer is 42."
PROGRAM = "```python\nprint(6 * 7)\n```"
PAPER = {"preset": "paper", "demonstrations": "none", "samples": 2}
PLAIN = PAPER | {"evidence": "never"}
PEN_COUNT = {"type": "object", "properties": {"pens": {"type": "integer"}}, "required": ["pens"]}


class Scene(NamedTuple):
    asked: dict
    settings: dict
    replies: dict
    """By step. A list is gone through in order, and its last reply then stands."""
    answer: str
    shelf: bool = False
    hosted: bool = False
    options: dict = {}  # noqa: RUF012
    first_release: bool = False
    """Whether 7f2a425 could run it."""


_TOLD = {"restate": RETURNS, "identify": "open", "verify": "yes", "judge": "true", "default": DAYS}
_EVERY_STEP = PAPER | {"baseline": True, "confirm": True}

SCENES = {
    "paper": Scene(FOLLOW_UP, _EVERY_STEP, _TOLD, "45 days", shelf=True, first_release=True),
    "hosted": Scene(
        {"question": RETURNS}, _EVERY_STEP, _TOLD, "45 days", True, True, first_release=True
    ),
    "shelf": Scene(
        {"question": RETURNS, "question_type": "open"},
        {"guess": False},
        _TOLD,
        "45 days",
        shelf=True,
        first_release=True,
    ),
    "programs": Scene(
        PENS,
        PLAIN | {"programs": True},
        {"sample": ["```python\nprint(6 * seven)\n```", PROGRAM], "default": PROGRAM},
        "42",
        first_release=True,
    ),
    "tie": Scene(
        PENS,
        PLAIN | {"arbitrate": True},
        {"sample": ["The answer is 41.", SUM], "default": SUM},
        "42",
        first_release=True,
    ),
    "outage": Scene(PENS, PLAIN, {"sample": [None, None, SUM]}, "42", first_release=True),
    "doubt": Scene(
        PENS,
        PLAIN | {"appraise": True, "review_below": 1.0, "escalate_below": 1.0},
        {"appraise": "yes", "default": SUM},
        "42",
        options={"escalate_to": True},
    ),
    "typed": Scene(
        PENS,
        PLAIN,
        {"sample": "There are 42 pens.", "default": '{"pens": 42}'},
        "42",
        options={"response_format": PEN_COUNT},
    ),
    "misfit": Scene(
        {"question": "Which is larger, a lake or a pond?"},
        {"identification": "model", "demonstrations": "none"},
        {"identify": "commonsense-verify", "default": "Lakes are larger. The answer is a lake."},
        "lake",
    ),
    "checking": Scene(
        {"answer_to_check": SHELF, "question_documents": [SHELF]}, {}, _TOLD, "45 days"
    ),
}


class Host(TypedDict):
    question: str
    answer: str | None
    usage: dict


def build(scene, model, checkpointer):
    shelf = [RunnableLambda(lambda _: [SHELF], name="shelf")] if scene.shelf else []
    settings = Settings(**{k: v for k, v in scene.settings.items() if k in Settings.model_fields})
    options = scene.options | ({"escalate_to": model} if "escalate_to" in scene.options else {})
    graph = build_graph(model, shelf, None if scene.hosted else checkpointer, settings, **options)
    if not scene.hosted:
        return graph
    return (
        StateGraph(Host).add_node("aurora", graph).add_edge(START, "aurora").compile(checkpointer)
    )
