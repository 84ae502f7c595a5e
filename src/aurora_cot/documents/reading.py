"""One file, or one string, as blocks and passages."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, cast

from aurora_cot.core.errors import InputError
from aurora_cot.core.state import Passage
from aurora_cot.documents import limits
from aurora_cot.documents.blocks import Block, Contents
from aurora_cot.documents.formats import PICTURE, format_of, parse
from aurora_cot.documents.passages import passages_of
from aurora_cot.documents.placing import placed
from aurora_cot.documents.readers.plain import plain_blocks
from aurora_cot.text.passages import printable

_MARKDOWN = re.compile(r"^#{1,6} \S|^[ |:]*-+[ :]*\|[-| :]*\r?$|<(?i:table)\b", re.MULTILINE)
_NO_TEXT = "it holds no text"
_MOST_STATED = 12
_LONGEST_STATED = 200


class Document(NamedTuple):
    name: str
    passages: list[Passage]
    """Its blocks in runs of about 80 words, each of which can be understood alone."""
    problem: str
    """What was left out, and why."""
    blocks: list[Block]
    """In reading order."""
    about: Mapping[str, str]
    """What it states of itself: `document_title`, front matter, an email's sender and date."""


def read_document(file: str | os.PathLike[str], content: bytes | None = None) -> Document:
    """The file at a path, or these bytes under that name. It blocks.

    Raises InputError where nothing can be read, and MissingExtra.
    """
    path = Path(file)
    name = printable(path.name)
    try:
        blocks, problem, about = read(path, content)
    except OSError as error:
        blocks, problem, about = Contents([], str(error.strerror))
    if not (pieces := passages_of(blocks)):
        raise InputError(f"Cannot read {name}: {problem or _NO_TEXT}.")
    source = printable(str(path.resolve() if content is None else file))
    passages = passages_from(map(cited, pieces), name, source, about)
    return Document(name, passages, problem, blocks, about)


def read(path: Path, content: bytes | None = None) -> Contents:
    """Raises OSError or MissingExtra where a later try may succeed with the same file."""
    try:
        known = format_of(path.name)
        if content is None:
            limits.check_size(path.stat().st_size, known.largest)
            content = path.read_bytes()
        blocks, problem, about = parse(known, content)
        limits.check_blocks(len(blocks))
        limits.check_text(sum(len(block.text) for block in blocks))
    except limits.Unreadable as error:
        return Contents([], str(error))
    blocks = placed(blocks)
    if not blocks and known.kind != PICTURE:  # of which most are not meant to be read
        problem = problem or _NO_TEXT
    return Contents(blocks, problem, briefly(about))


def blocks_of(text: str, suffix: str | None = None) -> list[Block]:
    """A string, as a file with that suffix is read, or else as JSON, Markdown or plain text.

    The items and rows in a passage's text come back as blocks of their own.
    """
    if suffix is None and text.lstrip().startswith(("{", "[")):
        suffix = ".json"
    elif suffix is None and text.lstrip()[:14].lower().startswith(("<!doctype html", "<html")):
        suffix = ".html"
    for tried in filter(None, [suffix, _MARKDOWN.search(text) and ".md"]):
        with suppress(limits.Unreadable):
            content = printable(text).encode("utf-8-sig")
            return placed(parse(format_of(f"text{tried}"), content).blocks)
    return placed(plain_blocks(text))


def briefly(stated: Mapping[str, object]) -> dict[str, str]:
    """The first few short values, since every passage of the document carries them to the model."""
    plain = {
        printable(str(name))[:_LONGEST_STATED]: " ".join(printable(str(value)).split())
        for name, value in stated.items()
        if not isinstance(value, Mapping | list | tuple | bytes | None)
    }
    short = [(name, value) for name, value in plain.items() if 0 < len(value) <= _LONGEST_STATED]
    return dict(short[:_MOST_STATED])


def cited(piece: Block) -> dict[str, Any]:
    """What a passage says of itself."""
    location = {"location": piece.location} if piece.place else {}
    return {"text": piece.text, **piece.place, **location}


def passages_from(
    pieces: Iterable[dict[str, Any]], name: str, source: str, about: Mapping[str, str]
) -> list[Passage]:
    """The `cited` pieces of one file. `name` is its name within its folder."""
    title = PurePosixPath(name).stem.replace("_", " ")
    shared = {"title": title, "source": source, "own": True, "file": name}
    shared |= {"metadata": dict(about)} if about else {}
    return [cast(Passage, piece | shared) for piece in pieces]
