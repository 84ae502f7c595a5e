"""Reading and comparing answers as a question type's format would."""

from collections.abc import Sequence
from typing import Protocol

from aurora_cot.answers.formats import AnswerFormat, find_format


class Kind(Protocol):
    """A question's type, of which only the format matters here."""

    @property
    def format(self) -> AnswerFormat: ...


def read_answer(text: str, kind: Kind, question: str = "", *, finished: bool = True) -> str | None:
    """A reply that is not `finished` was cut off, so only a fully stated answer counts."""
    return kind.format.read(text, question, finished=finished)


def read_value(value: str, kind: Kind, question: str = "") -> str | None:
    """Normalise a bare value, such as a gold answer or what a program printed."""
    return kind.format.normalise(value, question)


def same_answer(a: str, b: str, kind: Kind, question: str = "") -> bool:
    """Whether two normalised answers have the same value."""
    return a == b or kind.format.same(a, b, question)


def misfit(replies: Sequence[str], kind: Kind, question: str = "") -> bool:
    """Whether most of the replies that give an answer give one that the type cannot hold."""
    general = find_format("any")
    unread = [reply for reply in replies if kind.format.read(reply, question) is None]
    misfits = sum(general.read(reply, question) is not None for reply in unread)
    return misfits > len(replies) - len(unread)
