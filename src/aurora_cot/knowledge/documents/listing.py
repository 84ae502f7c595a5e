"""The documents that a folder holds now."""

import hashlib
import os
import stat
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from aurora_cot.core.errors import AuroraError
from aurora_cot.documents.formats import SUFFIXES
from aurora_cot.documents.limits import LARGEST_FILE
from aurora_cot.storage.digest import digest

MOST_FILES = 50_000

# Someone who puts one of these in the folder expects it to be read, and must be told it is not.
_EXPECTED = ".doc .epub .heic .key .mbox .msg .numbers .odp .ods .odt .pages .ppt .rtf .xls"
_LISTED = (*SUFFIXES, *_EXPECTED.split())
_NOT_DOCUMENTS = (".", "~$", "__MACOSX", "node_modules", "Thumbs.db", "desktop.ini")


class Listing(NamedTuple):
    """Each file is named by its path within the folder."""

    stamps: dict[str, str]
    """For each file, something that changes when it does."""
    problems: dict[str, str]
    others: set[str]
    """The files of other formats, such as programs and archives."""


def list_documents(root: Path) -> Listing:
    listing = Listing({}, {}, set())
    pending, seen = [""], set()
    while pending:
        folder = pending.pop()
        try:
            if (real := (root / folder).resolve()) not in seen:  # links can form a loop
                seen.add(real)
                pending += _list_one(root, folder, listing)
        except OSError as error:
            if not folder:
                raise AuroraError(f"Cannot read {root}: {error.strerror}.") from error
            listing.problems[folder] = str(error.strerror)
        if len(listing.stamps) > MOST_FILES or len(seen) > MOST_FILES:
            raise AuroraError(f"{root} holds over {MOST_FILES:,} files; choose a smaller folder.")
    return listing


def folder_digest(root: Path) -> str:
    """Changes with the documents' names and bytes, but not when they are touched or copied."""
    stamps = list_documents(root).stamps
    read = [name for name in stamps if name.lower().endswith(SUFFIXES)]
    return digest({name: _file_digest(root / name, stamps[name]) for name in read})


@lru_cache(maxsize=MOST_FILES)
def _file_digest(path: Path, stamp: str) -> str:
    """The stamp only keys the cache."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            return "too large"
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"


def _list_one(root: Path, folder: str, listing: Listing) -> list[str]:
    """Add one folder's files to the listing, and return its subfolders."""
    subfolders = []
    with os.scandir(root / folder) as entries:
        for entry in entries:
            if entry.name.startswith(_NOT_DOCUMENTS):
                continue
            name = folder + entry.name
            try:
                if entry.is_dir():
                    subfolders.append(name + "/")
                elif name.lower().endswith(_LISTED) and stat.S_ISREG((s := entry.stat()).st_mode):
                    # ctime too, because copying and unpacking tools put the old mtime back.
                    listing.stamps[name] = f"{s.st_size} {s.st_mtime_ns} {s.st_ctime_ns}"
                elif len(listing.others) < MOST_FILES:
                    listing.others.add(name)
            except OSError as error:
                listing.problems[name] = str(error.strerror)
    return sorted(subfolders, reverse=True)
