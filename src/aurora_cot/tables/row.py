"""A question with what the user's file says about it, and the options for reading that file."""

import ast
import json
import re
import warnings
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from aurora_cot.core.errors import InputError
from aurora_cot.documents.decoding import without_debris
from aurora_cot.tables.headings import simplify

_QUOTED = re.compile(r"""('(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")(\s+(?=['"]))?""")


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


def as_text(value: Any) -> str:
    """A cell or a JSON value as a model should read it."""
    if isinstance(value, list) and len(value) == 1:
        return as_text(value[0])
    if value is None or isinstance(value, str):
        return without_debris(value or "").strip()
    return json.dumps(value, ensure_ascii=False, default=str)


def as_list(cell: str) -> Any:
    """A list or a dict that a cell holds as JSON, or as Python and pandas write one; or None."""
    if not (text := cell.strip()).startswith(("[", "{")):
        return None
    with suppress(ValueError, RecursionError):
        return json.loads(text)
    # pandas writes a NumPy array with no commas, and Python would join its strings into one.
    text = _QUOTED.sub(lambda found: found[1] + ", " * (found[2] is not None), text)
    with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        with warnings.catch_warnings(action="ignore"):
            found = ast.literal_eval(text)
        return json.loads(json.dumps(found))
    return None
