"""One file as passages."""

import io
import os
import zipfile
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path, PurePath
from typing import NamedTuple

from aurora_cot.core.errors import InputError, MissingExtra
from aurora_cot.core.state import Passage
from aurora_cot.knowledge.documents.contents import (
    LARGEST_FILE,
    LARGEST_TEXT,
    Contents,
    Unreadable,
    check_size,
    check_text,
)
from aurora_cot.knowledge.documents.passages import cited, cut
from aurora_cot.knowledge.splitting import printable


class Document(NamedTuple):
    name: str
    passages: list[Passage]
    """In reading order."""
    problem: str = ""
    """What was left out, and why."""


class _Format(NamedTuple):
    module: str
    function: str
    packed: bool = False
    needs: tuple[str, ...] = ()
    """The packages of the `documents` extra that its reader imports."""


_FORMATS = {
    suffix: kind
    for suffixes, kind in {
        ".txt .rst": _Format("text", "read_text"),
        ".md .markdown .mdx": _Format("text", "read_markdown"),
        ".html .htm": _Format("text", "read_html"),
        ".csv .tsv": _Format("sheets", "read_csv"),
        ".xlsx .xlsm": _Format("excel", "read_excel", True),
        ".docx": _Format("word", "read_word", True, ("mammoth", "lxml")),
        ".pptx": _Format("slides", "read_slides", True, ("pptx", "mammoth")),
        ".pdf": _Format("pdf", "read_pdf", True, ("pdfplumber", "mammoth")),
    }.items()
    for suffix in suffixes.split()
}

SUFFIXES = tuple(_FORMATS)

# Someone who puts one of these in the folder expects it to be read, and must be told it is not.
UNREAD = (".doc", ".epub", ".numbers", ".odp", ".ods", ".odt", ".pages", ".ppt", ".rtf", ".xls")


def read_document(file: str | os.PathLike[str], content: bytes | None = None) -> Document:
    """The passages of the file at a path, or of these bytes under that name. It blocks.

    Raises InputError where nothing can be read, and MissingExtra.
    """
    path = Path(file)
    name = printable(path.name)
    try:
        pieces, problem = read(path, content)
    except OSError as error:
        pieces, problem = [], str(error.strerror)
    if not pieces:
        raise InputError(f"Cannot read {name}: {problem}.")
    source = printable(str(path.resolve() if content is None else file))
    return Document(name, [cited(piece, name, source) for piece in pieces], problem)


def read(path: Path, content: bytes | None = None) -> Contents:
    """A section for each passage.

    Raises OSError or MissingExtra where a later try may succeed with the same file.
    """
    try:
        kind = _format(path)
        largest = LARGEST_FILE if kind.packed else LARGEST_TEXT
        check_size(path.stat().st_size if content is None else len(content), largest)
        sections, problem = _parse(kind, path.read_bytes() if content is None else content)
        check_text(sum(len(section.text) for section in sections))
    except Unreadable as error:
        return Contents([], str(error))
    if pieces := cut(sections):
        return Contents(pieces, problem)
    return Contents([], "no text found" + "; if it is scanned, run OCR on it" * bool(kind.needs))


def _format(path: PurePath) -> _Format:
    kind = _FORMATS.get(path.suffix.lower())
    if kind is None:
        raise Unreadable("this format is not read; save it as PDF, docx, xlsx, pptx, HTML or text")
    if not all(map(find_spec, kind.needs)):
        raise MissingExtra(f"Reading a {path.suffix.lower()} file", "documents")
    return kind


def _parse(kind: _Format, content: bytes) -> Contents:
    reader = getattr(import_module(f"{__package__}.readers.{kind.module}"), kind.function)
    try:
        if kind.packed and content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                check_size(sum(member.file_size for member in archive.infolist()), LARGEST_FILE)
        contents: Contents = reader(content)
    except Unreadable:
        raise
    except Exception as error:  # parsers raise all kinds on a broken file
        raise Unreadable(f"damaged or protected by a password ({type(error).__name__})") from error
    return contents
