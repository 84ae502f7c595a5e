"""Text into short passages: every word of one is paid for in several prompts."""

import re
import textwrap
from collections.abc import Iterator
from itertools import pairwise

from aurora_cot.text.sentences import stops

WIKI_WORDS = 40
DOCUMENT_WORDS = 80

_LONGEST_SENTENCE = 80
_CHARACTERS_A_WORD = 10
_UNPRINTABLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_CLAUSE_NUMBER = re.compile(r"\W*(?:\w+ )?(?:[\d.]+|[a-z]|[ivxIVX]+)\.")
_ROW_END = re.compile(r"(?<=[.!?])(?=\n)")


def split(text: str, words: int) -> list[str]:
    """Passages of up to so many words, or of one sentence, cut at the most natural places.

    Blank lines part the text's paragraphs; a row of a table or an item of a list is one line.
    """
    several = length(text) > words
    passages: list[str] = []
    current = ""
    for paragraph in re.split(r"\n\s*\n", printable(text)):
        if not paragraph.strip():
            continue
        # A short paragraph, such as a question in a FAQ, belongs with the next.
        if several and length(current) >= words / 3:
            passages.append(current)
            current = ""
        for piece in _rows(paragraph, words):
            if current.strip() and length(current + piece) > words:
                passages.append(current)
                current = ""
            current += piece
    return [_tidy(passage) for passage in [*passages, current] if any(map(str.isalnum, passage))]


def printable(text: str) -> str:
    """Without control codes, or the lone surrogates of odd file names and PDF fonts."""
    return _UNPRINTABLE.sub(" ", text)


def _rows(paragraph: str, words: int) -> Iterator[str]:
    rows = _ROW_END.split("\n" + paragraph.strip())
    for row in rows:
        if len(rows) > 1 and length(row) <= words:
            yield row
        else:
            yield from pieces(row)


def pieces(text: str) -> Iterator[str]:
    """Each sentence with the space before it, so that none is lost. A long one comes in parts."""
    found = [text[start:end] for start, end in pairwise([0, *stops(text), len(text)])]
    if _CLAUSE_NUMBER.fullmatch(found[0]):
        found[:2] = ["".join(found[:2])]
    for sentence in found:
        if length(sentence) <= _LONGEST_SENTENCE:
            yield sentence
            continue
        for line in sentence.splitlines():
            if length(line) <= _LONGEST_SENTENCE:
                yield "\n" + line
            else:
                yield from (" " + part for part in textwrap.wrap(line, 2 * _LONGEST_SENTENCE - 1))


def length(text: str) -> float:
    """In words; a script without spaces, or a blob, is measured by its characters."""
    words = text.split()
    return max(len(words), sum(map(len, words)) / _CHARACTERS_A_WORD)


def _tidy(passage: str) -> str:
    return "\n".join(" ".join(line.split()) for line in passage.splitlines() if line.strip())
