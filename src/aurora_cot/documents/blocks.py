"""What every file is read into."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

Kind = Literal["heading", "paragraph", "item", "row", "record"]


class Block(NamedTuple):
    """A heading, a paragraph, an item of a list, a row of a table or a record of JSON."""

    text: str
    """An item opens with its number or "- ". A row or a record names each of its values."""
    kind: Kind = "paragraph"
    level: int = 0
    """How deeply a heading or an item is nested. Only the order of the levels counts."""
    lead: str = ""
    """What introduces an item or a row: "Not allowed:", a caption, the item that it is under."""
    cells: tuple[tuple[str, str], ...] = ()
    """The names and values of a row or a record. A column with no header has no name."""
    notes: tuple[tuple[str, str], ...] = ()
    """The label and text of each footnote, to which the text refers as "[note 1]"."""
    heading: str = ""
    """The headings that it stands under, as "Leave > Sick days"."""
    page: int = 0
    slide: int = 0
    sheet: str = ""

    @property
    def place(self) -> dict[str, str | int]:
        """Those of its heading, page, slide and sheet that it has."""
        names = "heading", "page", "slide", "sheet"
        return {name: value for name in names if (value := getattr(self, name))}

    @property
    def location(self) -> str:
        """Its place in words: "page 3", "sheet Prices", or else its headings."""
        numbered = (f"{name} {value}" for name, value in self.place.items() if name != "heading")
        return next(numbered, self.heading)

    @property
    def in_full(self) -> str:
        """With its lead and its footnotes, so that it reads rightly alone."""
        notes = (f"Note {label}: {text}" for label, text in self.notes)
        return "\n".join(filter(None, [self.lead, self.text, *notes]))


BREAK = Block("", "row")
"""Keeps the line before it from being taken for the lead of a list after it."""


class Contents(NamedTuple):
    """What a reader gives back."""

    blocks: list[Block]
    problem: str = ""
    """What was left out, and why."""
    about: Mapping[str, str] = {}
    """What the file states of itself, such as its date, version or sender."""
