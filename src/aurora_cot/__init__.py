"""AuRoRA as a LangGraph graph: an answer you can check, at a cost you can see.

The names below are the whole public interface. They load on first use, so that `aurora --help`
does not wait for LangGraph.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from aurora_cot.answers import AnswerFormat
    from aurora_cot.core.errors import AuroraError, InputError
    from aurora_cot.core.settings import Settings
    from aurora_cot.evaluation.api import calibrate, evaluate
    from aurora_cot.extraction import extract
    from aurora_cot.graph.builder import build_graph
    from aurora_cot.graph.hosting import as_chat, as_tool
    from aurora_cot.graph.middleware import CheckMiddleware
    from aurora_cot.planning.question_types import QuestionType, extract_answer
    from aurora_cot.planning.recipe import Recipe
    from aurora_cot.verifiers import Verifier

__all__ = [
    "AnswerFormat",
    "AuroraError",
    "CheckMiddleware",
    "InputError",
    "QuestionType",
    "Recipe",
    "Settings",
    "Verifier",
    "as_chat",
    "as_tool",
    "build_graph",
    "calibrate",
    "evaluate",
    "extract",
    "extract_answer",
]

_HOMES = {
    "AnswerFormat": "answers",
    "AuroraError": "core.errors",
    "CheckMiddleware": "graph.middleware",
    "InputError": "core.errors",
    "QuestionType": "planning.question_types",
    "Recipe": "planning.recipe",
    "Settings": "core.settings",
    "Verifier": "verifiers",
    "as_chat": "graph.hosting",
    "as_tool": "graph.hosting",
    "build_graph": "graph.builder",
    "calibrate": "evaluation.api",
    "evaluate": "evaluation.api",
    "extract": "extraction",
    "extract_answer": "planning.question_types",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
