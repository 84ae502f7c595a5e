"""Documents that a caller hands over, with a question or from a retriever, as passages."""

import json
from collections.abc import Iterator, Mapping
from pathlib import PureWindowsPath
from typing import Any, cast

from langchain_core.documents import Document
from pydantic_core import to_jsonable_python

from aurora_cot.core.errors import InputError
from aurora_cot.core.state import Passage
from aurora_cot.documents import blocks_of, passages_of
from aurora_cot.documents.limits import Unreadable
from aurora_cot.documents.reading import briefly
from aurora_cot.text.passages import printable

MOST_DOCUMENTS = 10_000
MOST_CHARACTERS = 2_000_000
MOST_METADATA = 20_000
"""Bytes of JSON a document: each of its passages carries a copy."""

_PLACES = {"file": str, "page": int, "slide": int, "sheet": str, "heading": str}
_CITED = {"id", "title", "source", "location", "own"}
_FORMS = 'a string, a LangChain Document or {"text": ..., "id": ..., "title": ..., "source": ...}'


def read_question_documents(given: object) -> list[Passage]:
    """A question's own documents as passages, in reading order. It blocks."""
    if given is None:
        return []
    items = [given] if isinstance(given, str | Mapping | Document) else given
    if not isinstance(items, list | tuple):
        raise InputError(f"question_documents must be a list, not {type(given).__name__}.")
    if len(items) > MOST_DOCUMENTS:
        raise InputError(
            f"There are {len(items):,} question_documents, and the most is {MOST_DOCUMENTS:,}; "
            "put them in a folder, and name that as a source."
        )
    documents = [_document(item, number) for number, item in enumerate(items, start=1)]
    if (size := sum(len(document.page_content) for document in documents)) > MOST_CHARACTERS:
        raise InputError(
            f"The question_documents hold {size:,} characters, and the most is "
            f"{MOST_CHARACTERS:,}; put them in a folder, and name that as a source."
        )
    passages = [p for n, document in enumerate(documents, start=1) for p in _read(document, n)]
    if documents and not passages:
        raise InputError("The question_documents hold no text.")
    return passages


def passages_in(document: Document, fallback: str) -> list[Passage]:
    """Its text is read as a file's is. `fallback` is its source, if it names none."""
    cited = _cited_as(document, fallback)
    if stated := briefly({k: v for k, v in document.metadata.items() if k not in _CITED}):
        cited["metadata"] = stated
    try:
        pieces = passages_of(blocks_of(document.page_content))
    except Unreadable as error:
        raise InputError(f"Cannot read {cited['title']}: {error}.") from error
    passages = []
    for piece in pieces:
        passage = cited | {"text": piece.text}
        if piece.heading:
            heading = " > ".join(filter(None, [cited.get("heading"), piece.heading]))
            passage |= {"heading": heading, "location": cited.get("location", heading)}
        passages.append(passage)
    return passages


def _cited_as(document: Document, fallback: str) -> Passage:
    """A passage without text, that says where the document's passages are from."""
    metadata = document.metadata
    source = _first(document, "source", "url") or fallback
    title = _first(document, "title") or PureWindowsPath(source).name or source
    places = {key: metadata[key] for key in _PLACES if type(metadata.get(key)) is _PLACES[key]}
    # LangChain's PDF loaders count pages from 0, and say how many there are.
    counted = "location" not in metadata and metadata.keys() & {"total_pages", "page_label"}
    if "page" in places and (counted or not places["page"]):
        places["page"] += 1
    passage = cast(Passage, {"text": "", "title": title, "source": source, "own": True, **places})
    label = _first(document, "page_label", "page_number")
    page = label or places.get("page") or _first(document, "page")
    if location := _first(document, "location") or (page and f"page {page}"):
        passage["location"] = location
    if identifier := document.id or _first(document, "id"):
        passage["id"] = identifier
    return passage


def _document(item: object, number: int) -> Document:
    if isinstance(item, Document):
        return item
    if isinstance(item, str):
        return Document(item)
    if not isinstance(item, Mapping):
        kind = type(item).__name__
        raise InputError(f"Question document {number} cannot be of type {kind}; give {_FORMS}.")
    fields = {str(key): value for key, value in item.items()}
    text = fields.pop("text" if "text" in fields else "page_content", None)
    if not isinstance(text, str):
        raise InputError(f"Question document {number} has no string as its text; give {_FORMS}.")
    metadata = fields.pop("metadata", None) or {}
    if not isinstance(metadata, Mapping):
        raise InputError(f"The metadata of question document {number} must be a mapping.")
    stated = {key: value for key, value in fields.items() if value is not None}
    return Document(text, metadata={**metadata, **stated})


def _read(document: Document, number: int) -> Iterator[Passage]:
    name = document.id or _first(document, "id", "title") or f"document {number}"
    rest = _as_json({k: v for k, v in document.metadata.items() if k not in _CITED}, number)
    for passage in passages_in(document, name):
        yield {**passage, "metadata": rest} if rest else passage


def _as_json(metadata: dict[str, Any], number: int) -> dict[str, Any]:
    """A checkpoint and a reply over HTTP must both be able to hold it."""
    try:
        plain = to_jsonable_python(metadata, fallback=str, bytes_mode="base64", inf_nan_mode="null")
        size = len(json.dumps(plain, ensure_ascii=False).encode())
    except ValueError as error:
        raise InputError(
            f"The metadata of question document {number} cannot be written as JSON: {error}."
        ) from error
    if size > MOST_METADATA:
        raise InputError(
            f"The metadata of question document {number} takes {size:,} bytes, "
            f"and the most is {MOST_METADATA:,}."
        )
    return dict(plain)


def _first(document: Document, *keys: str) -> str:
    values = (document.metadata.get(key) for key in keys)
    return next((printable(str(value)) for value in values if value not in (None, "")), "")
