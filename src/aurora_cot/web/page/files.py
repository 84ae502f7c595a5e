"""Files dropped beside a question.

The server reads a file and hands its text back. The page sends that with the question, so the
server holds a file's text only inside its owner's run.
"""

import asyncio
from collections.abc import Sequence
from itertools import chain, count
from os.path import splitext
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel

from aurora_cot.core.errors import InputError, MissingExtra
from aurora_cot.documents import read_document
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.web.visitors import explain

MAX_FILES = 10
MAX_CHARACTERS = 500_000
"""In all of a question's files."""
READERS_AT_ONCE = 2

router = APIRouter(prefix="/page")


class Excerpt(BaseModel):
    text: str
    location: str = ""
    heading: str | None = None
    page: int | None = None
    slide: int | None = None
    sheet: str | None = None
    metadata: dict[str, str] | None = None
    """What the file states of itself."""


class File(BaseModel):
    name: str
    passages: list[Excerpt]
    problem: str = ""
    """What was left out, and why."""

    def documents(self) -> list[dict[str, Any]]:
        names = dict.fromkeys(("title", "source", "file"), self.name)
        return [passage.model_dump(exclude_none=True) | names for passage in self.passages]


def named_apart(files: list[File]) -> list[File]:
    """A second "a.md" becomes "a (2).md", so that each citation leads to one file."""
    named: dict[str, File] = {}
    for file in files:
        stem, suffix = splitext(file.name)  # noqa: PTH122 (a name is no path)
        others = (f"{stem} ({number}){suffix}" for number in count(2))
        name = next(name for name in chain([file.name], others) if name not in named)
        named[name] = file.model_copy(update={"name": name})
    return list(named.values())


def check_files(files: Sequence[File]) -> None:
    if len(files) > MAX_FILES:
        raise InputError(f"A question can have {MAX_FILES} files; remove some.")
    size = sum(len(passage.text) for file in files for passage in file.passages)
    if size > MAX_CHARACTERS:
        raise InputError(
            f"There are {size:,} characters in {', '.join(file.name for file in files)}, and a "
            f"question's files may hold {MAX_CHARACTERS:,}; add only the part that matters."
        )


@router.post("/files")
async def read(request: Request, name: Annotated[str, Query(max_length=255)]) -> File:
    content = await request.body()
    readers: asyncio.Semaphore = request.app.state.readers
    async with readers:
        try:
            document = await in_thread(lambda: read_document(name, content))
        except MissingExtra as error:
            explain(error)
            raise InputError(
                f"This server cannot read pictures or scans, such as {name}."
            ) from None
    file = File.model_validate(document, from_attributes=True)
    check_files([file])
    return file
