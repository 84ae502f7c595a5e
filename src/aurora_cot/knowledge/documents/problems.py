"""Telling the user of files that could not be read: once, and when a question names one."""

import threading
from collections import defaultdict
from contextlib import suppress
from pathlib import Path, PurePosixPath

from aurora_cot.core.errors import AuroraError
from aurora_cot.knowledge.documents.index import index_path
from aurora_cot.knowledge.splitting import printable
from aurora_cot.storage import home
from aurora_cot.storage.digest import digest
from aurora_cot.words import keywords

_MOST_NAMED = 20

_lock = threading.Lock()


def described(root: Path, problems: dict[str, str]) -> list[str]:
    by_cause = defaultdict(list)
    for name, cause in sorted(problems.items()):
        by_cause[cause.rstrip(".")].append(printable(name))
    warnings = []
    for cause, names in by_cause.items():
        more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        named = ", ".join(names[:_MOST_NAMED]) + more
        warnings.append(f"Could not read all of {named} in {root}: {cause}.")
    return warnings


def worth_telling(
    root: Path, problems: dict[str, str], stamps: dict[str, str], question: str
) -> dict[str, str]:
    """What was told is kept beside the index, since each command is a process of its own."""
    if not problems:
        return {}
    keys = {name: digest([name, stamps.get(name), cause]) for name, cause in problems.items()}
    path, told = index_path(root).with_suffix(".told"), set()
    with _lock:
        with suppress(OSError, ValueError):
            told = set(path.read_text(encoding="utf-8").split())
        if not told.issuperset(keys.values()):
            with suppress(AuroraError):
                home.write_whole(path, "\n".join(keys.values()))
    asked = _words(question)
    return {n: cause for n, cause in problems.items() if keys[n] not in told or _named(n, asked)}


def _named(name: str, asked: set[str]) -> bool:
    words = _words(PurePosixPath(name).stem)
    return bool(words) and words <= asked


def _words(text: str) -> set[str]:
    return set(keywords(text.translate(str.maketrans("_-.", "   "))))
