"""A question with what the user's file says about it, and the options for reading that file."""

from dataclasses import dataclass, field
from typing import Any

from aurora_cot.core.errors import InputError
from aurora_cot.tables.headings import simplify


@dataclass(frozen=True)
class Row:
    number: int
    """From 1, counting questions only."""
    question: str
    """With its choices, where they had columns of their own. Empty if the user left it so."""
    question_type: str | None = None
    answer: str | None = None
    columns: dict[str, Any] = field(default_factory=dict)
    """Every column but the question's, under the user's own headings."""

    def column(self, name: str) -> Any:
        """The value under a heading, however the user spelled that, or None."""
        wanted = simplify(name)
        return next((v for heading, v in self.columns.items() if simplify(heading) == wanted), None)


@dataclass(frozen=True)
class TableOptions:
    """What settles a file that can be read in more than one way."""

    question_column: str | None = None
    answer_column: str | None = None
    delimiter: str | None = None
    encoding: str | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise InputError(f"--delimiter takes one character or 'tab', not {self.delimiter!r}.")


class Unreadable(Exception):
    """Why a file cannot be read, worded to follow its name."""


class NoHeader(Unreadable):
    """No line names the column that was looked for."""
