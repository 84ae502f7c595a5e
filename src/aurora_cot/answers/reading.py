"""Reading and comparing answers as a question type's format would."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from aurora_cot.answers.formats import find_format

if TYPE_CHECKING:
    from aurora_cot.planning.question_types import QuestionType


def extract_answer(
    text: str, question_type: "str | QuestionType", question: str = ""
) -> str | None:
    """The normalised answer of a model's reply, or None when it names no single answer.

    With the question, a choice is also recognised by its text, and one not on offer is refused.
    """
    # A type holds its format, so that module imports this package.
    from aurora_cot.planning.question_types import QuestionType, find_type

    kind = question_type if isinstance(question_type, QuestionType) else find_type(question_type)
    return read_answer(text, kind, question)


def read_answer(
    text: str, kind: "QuestionType", question: str = "", *, finished: bool = True
) -> str | None:
    """A reply that is not `finished` was cut off, so only a fully stated answer counts."""
    return kind.format.read(text, question, finished=finished)


def read_value(value: str, kind: "QuestionType", question: str = "") -> str | None:
    """Normalise a bare value, such as a gold answer or what a program printed."""
    return kind.format.normalise(value, question)


def same_answer(a: str, b: str, kind: "QuestionType", question: str = "") -> bool:
    """Whether two normalised answers have the same value."""
    return a == b or kind.format.same(a, b, question)


def misfit(replies: Sequence[str], kind: "QuestionType", question: str = "") -> bool:
    """Whether most of the replies that give an answer give one that the type cannot hold."""
    general = find_format("any")
    unread = [reply for reply in replies if kind.format.read(reply, question) is None]
    misfits = sum(general.read(reply, question) is not None for reply in unread)
    return misfits > len(replies) - len(unread)
