"""How much of a file is read. Each limit is checked before the work that it bounds."""

import io
import zipfile

LARGEST_FILE = 100_000_000
LARGEST_TEXT = 10_000_000
MOST_BLOCKS = 200_000
MOST_CELLS = 2_000_000
MOST_TAGS = 3_000_000
MOST_PAGES = 2_000


class Unreadable(Exception):
    """Why a file cannot be read, worded to follow its name."""


def check_size(size: int, largest: int, what: str = "it is") -> None:
    if size > largest:
        raise Unreadable(f"{what} over the limit of {largest / 1e6:g} MB; split it")


def check_count(count: int, most: int, things: str) -> None:
    if count > most:
        raise Unreadable(f"it is over the limit of {most:,} {things}; split it")


def check_text(characters: int) -> None:
    check_size(characters, LARGEST_TEXT, "its text, with each table value named, is")


def check_blocks(count: int) -> None:
    check_count(count, MOST_BLOCKS, "paragraphs and rows")


def check_cells(count: int) -> None:
    check_count(count, MOST_CELLS, "cells")


def check_markup(markup: bytes) -> None:
    """Counting tags takes a hundredth of the time and memory that parsing them would."""
    ends = b"</p>", b"</li>", b"</tr>", b"</w:p>", b"</a:p>", b"</row>"
    check_blocks(max(map(markup.count, ends)))
    check_cells(cells := markup.count(b"</c>"))
    check_count(markup.count(b"<") - 4 * cells, MOST_TAGS, "tags")


def check_unpacked(content: bytes, largest: int) -> None:
    """An Office file is a zip of XML, which may unpack to a thousand times its size."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(sum(part.file_size for part in archive.infolist()), largest, "it unpacks to")


def xml_in(content: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b"".join(archive.read(name) for name in archive.namelist() if name.endswith(".xml"))


def some_of(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers[:10])) + (" and more" if len(numbers) > 10 else "")
