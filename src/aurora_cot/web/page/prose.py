"""A model's text in marked stretches. The marks are ours, and the text itself stays text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from markdown_it import MarkdownIt

Stretches = Iterator[tuple[str, str]]
Pieces = list[tuple[str, int | None]]
"""A text in pieces, each with the index of the claim that it makes, if it makes one."""

_LONGEST_COMPARISON = 2000
_BRACKETS = r"\[[^\[\]\n]{1,30}\]"
"""What may be a citation, such as [1] or [doc 2]."""

# Single asterisks and underscores are left alone, since in arithmetic they are not emphasis.
_MARKS = re.compile(
    r"^[ \t]*```[\w+#-]*[ \t]*\n(?P<program>(?s:.*?))(?:\n?[ \t]*```\n*|\Z)"
    r"|`(?P<code>[^`\n]+)`"
    r"|(?<![\w)*])\*\*(?P<strong>[^\s*](?:[^*\n]*[^\s*])?)\*\*(?![\w(])"
    r"|^#{2,6} +(?P<heading>.+)"
    rf"|(?P<citation>{_BRACKETS})",
    re.MULTILINE,
)
_TABLES = MarkdownIt("zero").enable(["table", "fence"])


class Block(NamedTuple):
    """Running text, or a table's rows of cells."""

    pieces: Pieces
    rows: list[list[Pieces]]


def formatted(text: str) -> Stretches:
    """Stretches marked 'program', 'code', 'strong', 'heading', 'citation' or 'plain'."""
    start = 0
    for match in _MARKS.finditer(text):
        mark = str(match.lastgroup)
        yield "plain", text[start : match.start()]
        yield mark, match[mark]
        start = match.end()
    yield "plain", text[start:]


def laid_out(text: str, claims: Sequence[Mapping[str, Any]] = ()) -> tuple[list[Block], list[int]]:
    """The text with each claim in its place, and the indexes of the claims that have none."""
    unplaced = {number: claim["text"] for number, claim in enumerate(claims)}
    blocks = [
        Block(_placed(part, unplaced), [])
        if isinstance(part, str)
        else Block([], [_placed_in_row(row, unplaced if n else {}) for n, row in enumerate(part)])
        for part in _parts(text)
        if part
    ]
    return blocks, list(unplaced)


def in_one_line(text: str) -> str:
    """For a list, which has no room for a table."""
    parts = (p if isinstance(p, str) else "; ".join(map(", ".join, p)) for p in _parts(text))
    return " ".join(" ".join(parts).split())


def _parts(text: str) -> Iterator[str | list[list[str]]]:
    """The text between its Markdown tables, and each table's cells."""
    lines, done = text.split("\n"), 0
    rows: list[list[str]] | None = None
    for token in _TABLES.parse(text.replace("\r", " ")) if "|" in text else ():
        if token.type == "table_open" and token.map:
            yield "\n".join(lines[done : token.map[0]]).strip("\n")
            rows, done = [], token.map[1]
        elif rows is None:
            continue
        elif token.type == "tr_open" and token.map and "|" not in lines[token.map[0]]:
            # Markdown takes a line of prose straight after a table for one more row.
            done = token.map[0]
            yield rows
            rows = None
        elif token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(token.content)
        elif token.type == "table_close":
            yield rows
            rows = None
    yield "\n".join(lines[done:]).strip("\n")


def _placed_in_row(cells: list[str], unplaced: dict[int, str]) -> list[Pieces]:
    """A claim that holds all of a row's cells is marked at its end."""
    words = [cell.strip("* ") for cell in cells]
    whole = [n for n, claim in unplaced.items() if any(words) and all(w in claim for w in words)]
    for number in whole:
        del unplaced[number]
    row = [_placed(cell, unplaced) for cell in cells]
    row[-1] += [("", number) for number in whole]
    return row


def _placed(text: str, unplaced: dict[int, str]) -> Pieces:
    pieces: Pieces = []
    start = last = 0
    programs = [match.span() for match in _MARKS.finditer(text) if match.lastgroup == "program"]
    for number, claim in list(unplaced.items()):
        # A sentence may hold the claim before it, such as its opening "Yes", and gets the rest.
        for match in _pattern(claim).finditer(text, last):
            if match.end() > start and not any(a <= match.start() < b for a, b in programs):
                last = max(match.start(), start)
                pieces += [(text[start:last], None), (text[last : match.end()], number)]
                start = match.end()
                del unplaced[number]
                break
    return [piece for piece in (*pieces, (text[start:], None)) if piece[0]]


def _pattern(claim: str) -> re.Pattern[str]:
    """The claim with or without citations and bold type, but not within a longer word or number."""
    words = re.findall(r"\w+|\S", re.sub(rf"{_BRACKETS}|\*\*", "", claim)) or [claim]
    said = rf"(?:\s|\*\*|{_BRACKETS})*".join(map(re.escape, words))
    return re.compile(
        rf"(?:\*\*)?(?<![a-zA-Z\d]){said}(?![a-zA-Z\d]|[.,]\d)(?:\*\*)?(?: ?{_BRACKETS})* *"
    )


def changes(before: str, after: str) -> Stretches:
    """The words of both texts, in stretches marked 'kept', 'removed' or 'added'."""
    old, new = (re.findall(r"\S+\s*", f"{text.strip()} ") for text in (before, after))
    for same, was, now in _compared(old, new):
        marked = [("kept", now)] if same else [("removed", was), ("added", now)]
        yield from ((mark, "".join(words)) for mark, words in marked if words)


def _compared(old: list[str], new: list[str]) -> Iterator[tuple[bool, list[str], list[str]]]:
    was, now = ([word.strip() for word in words[:_LONGEST_COMPARISON]] for words in (old, new))
    i = j = 0
    for a, b, size in SequenceMatcher(None, was, now).get_matching_blocks():
        # A word or two that a rewritten sentence happens to share would only chop it up.
        if size > 2 or (size and (a == b == 0 or (a + size, b + size) == (len(old), len(new)))):
            yield False, old[i:a], new[j:b]
            i, j = a + size, b + size
            yield True, old[a:i], new[b:j]
    yield False, old[i:], new[j:]
