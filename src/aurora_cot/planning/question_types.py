"""Question types as data: the paper's five, four for all else, and any that a user adds."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, PlainValidator, model_validator

from aurora_cot.answers import formats
from aurora_cot.core.errors import InputError
from aurora_cot.core.settings import Evidence

FALLBACK_TYPE = "open"


def _known_format(chosen: object) -> str | formats.AnswerFormat:
    if isinstance(chosen, str):
        if chosen in formats.NAMES:
            return chosen
    elif isinstance(chosen, formats.AnswerFormat) and not isinstance(chosen, type):
        return chosen
    raise ValueError(
        f"{chosen!r} should be one of {', '.join(map(repr, formats.NAMES))} or, from Python, "
        "an instance of a subclass of AnswerFormat that has a name and an instruction"
    )


FormatChoice = Annotated[
    str | formats.AnswerFormat,
    PlainValidator(_known_format, json_schema_input_type=str),
    PlainSerializer(lambda chosen: getattr(chosen, "name", chosen), return_type=str),
]
"""A built-in format's name, or a format object, which is saved as its name."""
AnswerFormat = FormatChoice


class QuestionType(BaseModel):
    """A kind of question, and how to answer it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(pattern=r"^[a-z][a-z0-9_-]{0,39}$")
    description: str = Field(min_length=1, description="What tells it apart, for identification.")
    answer_format: FormatChoice = "text"
    labels: tuple[str, ...] = Field(
        default=(), description="The possible answers, for format 'label'."
    )
    k: int = Field(default=8, ge=0, le=32, description="How many demonstrations the model sees.")
    pool: Path | None = Field(
        default=None, description="A file of solved questions to choose them from."
    )
    factual: bool = Field(
        default=True, description="Whether the answer turns on facts outside the text."
    )
    programs: bool = Field(default=False, description="Whether preset 'auto' asks for programs.")
    evidence: Evidence = Field(default="first", description="When preset 'auto' consults a wiki.")

    @model_validator(mode="after")
    def _labels_fit_the_format(self) -> Self:
        formats.find_format(self.answer_format, self.labels)
        return self

    @property
    def format(self) -> formats.AnswerFormat:
        return formats.find_format(self.answer_format, self.labels)


BUILT_IN_TYPES: Mapping[str, QuestionType] = {
    kind.name: kind
    for kind in (
        QuestionType(
            name="arithmetic",
            description="a calculation or word problem, worked out from the numbers it gives",
            answer_format="number",
            factual=False,
            evidence="never",
        ),
        QuestionType(
            name="commonsense-mc",
            description="a question that lists choices to pick from",
            answer_format="choice",
            k=7,
            evidence="never",
        ),
        QuestionType(
            name="commonsense-verify",
            description="a yes-or-no question about the world",
            answer_format="yes-no",
            k=6,
        ),
        QuestionType(
            name="symbolic-coin",
            description="a yes-or-no puzzle that follows a coin or other thing through changes",
            answer_format="yes-no",
            factual=False,
            evidence="never",
        ),
        QuestionType(
            name="symbolic-letter",
            description="a puzzle that picks, joins or reorders the letters of words",
            answer_format="letters",
            k=4,
            factual=False,
            evidence="never",
            programs=True,
        ),
        QuestionType(
            name=FALLBACK_TYPE,
            description="any other question, answered by a name or a few words",
            answer_format="any",
        ),
        QuestionType(
            name="reasoning",
            description="any other problem, puzzle or pasted text that holds all its answer needs",
            answer_format="any",
            k=0,
            factual=False,
            evidence="never",
        ),
        QuestionType(
            name="long-form",
            description="a request to write, explain, summarise, compare, translate or code",
            answer_format="long",
            k=0,
            evidence="never",
        ),
        QuestionType(
            name="small-talk",
            description="a greeting, thanks or a remark to the assistant, with nothing to find out",
            answer_format="long",
            k=0,
            factual=False,
            evidence="never",
        ),
    )
}


def find_type(name: object, types: Mapping[str, QuestionType] = BUILT_IN_TYPES) -> QuestionType:
    if isinstance(name, str) and name in types:
        return types[name]
    raise InputError(f"Unknown question type {name!r}; choose one of: {', '.join(types)}.")


def extract_answer(text: str, question_type: str | QuestionType, question: str = "") -> str | None:
    """The normalised answer of a model's reply, or None when it names no single answer.

    With the question, a choice is also recognised by its text, and one not on offer is refused.
    """
    kind = question_type if isinstance(question_type, QuestionType) else find_type(question_type)
    return kind.format.read(text, question)
