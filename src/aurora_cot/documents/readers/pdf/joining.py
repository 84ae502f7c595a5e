"""How the lines of a sentence join."""

import re
from collections.abc import Iterable
from unicodedata import east_asian_width

from aurora_cot.documents import marks
from aurora_cot.documents.readers.pdf.page import Word
from aurora_cot.documents.readers.plain import LIST_LABEL

_BREAK = "\ufde2"
_BROKEN = re.compile(rf"(\w+(?:-\w+)*)[-‐]{_BREAK}(\w+)")
_COMPOUNDING = {"all", "cross", "full", "half", "high", "long", "low", "non", "self", "short"}
_COMPOUNDING |= {"third", "well", "twenty", "thirty", "forty", "fifty", "sixty", "ninety"}
_COMPOUNDING |= {"seventy", "eighty"}


def run_on(first: str, second: str) -> str:
    """Joins two lines of a sentence. A hyphen between them is left for `Spelling` to judge."""
    if not first or not second:
        return first + second
    spaceless = all(
        east_asian_width(letter) in "WF" and not "가" <= letter <= "힣"
        for letter in (first[-1], second[0])
    )
    if first.endswith(("\xad", "—")) or spaceless:
        return first + second
    if (
        first[-1] in "-‐"
        and first[-2:-1].isalnum()
        and not second.startswith(("and ", "or ", "to "))
    ):
        return first + _BREAK + second
    return f"{first} {second}"


def is_unfinished(first: str, second: str) -> bool:
    """Whether the second text goes on with the first one's sentence."""
    ended = marks.bare(first).endswith((".", "!", "?", ":"))
    return not ended and second[:1].islower() and not LIST_LABEL.fullmatch(second.split()[0])


class Spelling:
    """Tells a hyphen that a line's end made from one that belongs, by the document's own words."""

    def __init__(self, words: Iterable[Word]) -> None:
        texts = {word.text.lower() for word in words}
        self._known = {found for text in texts for found in re.findall(r"\w+(?:-\w+)*-?", text)}

    def mended(self, text: str) -> str:
        return _BROKEN.sub(self._join, text).replace(_BREAK, "")

    def _join(self, found: re.Match[str]) -> str:
        head, tail = found[1], found[2]
        whole, hyphened = head + tail, f"{head}-{tail}"
        if hyphened.lower() in self._known:
            return hyphened
        if whole.lower() in self._known:
            return whole
        is_word = whole.isalpha() and (tail.islower() or whole.isupper())
        stands_alone = len(head) > 3 and len(tail) > 3 and head.lower() in self._known
        return (
            whole if is_word and not stands_alone and head.lower() not in _COMPOUNDING else hyphened
        )
