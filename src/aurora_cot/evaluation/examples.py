"""A question with what is known about it. The graph never sees its answers or its type."""

from typing import Any

from pydantic import BaseModel, ConfigDict

from aurora_cot.planning.question_types import (
    BUILT_IN_TYPES,
    FALLBACK_TYPE,
    FormatChoice,
    QuestionType,
)

GENERAL_FORMAT = BUILT_IN_TYPES[FALLBACK_TYPE].format.name
"""For a gold answer that fits no narrower format."""


class Example(BaseModel):
    model_config = ConfigDict(frozen=True)

    number: int
    """Its place in the dataset, from 1."""
    question: str
    gold: str | None
    """The right answer, normalised; None where the right response is to decline."""
    answer_format: FormatChoice
    labels: tuple[str, ...] = ()
    question_type: str | None = None
    """The type that identification should find, where the dataset says."""
    documents: tuple[Any, ...] = ()
    instructions: str | None = None
    """These two reach the graph with the question."""
    references: tuple[str, ...] = ()
    """Every answer that the publisher accepts, as written. With these, F1 is measured too."""
    supporting: tuple[str, ...] = ()
    """The names of the files that the answer rests on."""
    ordered: bool = False
    """The gold is a sequence of words or brackets, and only the same sequence is right."""

    @property
    def kind(self) -> QuestionType:
        """How to read and compare answers to it, whatever type the graph took it for."""
        return QuestionType(
            name="gold",
            description="the gold answer's format",
            answer_format=self.answer_format,
            labels=self.labels,
        )
