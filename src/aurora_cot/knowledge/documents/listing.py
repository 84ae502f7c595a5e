"""The documents that a folder holds now."""

import hashlib
import os
import stat
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from aurora_cot.core.errors import AuroraError
from aurora_cot.knowledge.documents.contents import LARGEST_FILE
from aurora_cot.knowledge.documents.reading import SUFFIXES, UNREAD
from aurora_cot.storage.digest import digest

MOST_FILES = 50_000

_LISTED = SUFFIXES + UNREAD
_NOT_DOCUMENTS = (".", "~$", "__MACOSX", "node_modules")


class Listing(NamedTuple):
    """Both are keyed by the path within the folder."""

    stamps: dict[str, str]
    """For each file, something that changes when it does."""
    problems: dict[str, str]


def list_documents(root: Path) -> Listing:
    listing = Listing({}, {})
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
            except OSError as error:
                listing.problems[name] = str(error.strerror)
    return sorted(subfolders, reverse=True)
