"""Where stored state lives, and how a file gets there whole."""

import os
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path

from platformdirs import user_data_path

from aurora_cot.core.errors import AuroraError
from aurora_cot.storage.private import FOLDER, close_to_others, private_file, private_folder

USERS_TEXT = (
    *("documents", "evaluations", "pools", "demonstrations"),
    *("vectors", "classifiers", "wikis"),
)
"""The folders that hold users' text, or what was derived from it. The two databases do too."""

_DATABASES = ("checkpoints.sqlite", "store.sqlite")
_OUR_NAMES = (
    *(*USERS_TEXT, "calibration", "engine", "locks", "storage.lock"),
    *(name + side for name in _DATABASES for side in ("", "-wal", "-shm", "-journal")),
)
# AURORA_HOME may name a folder with a "documents" of the user's own, which is not ours to touch.
_INDEX_FILES = "[0-9a-f]" * 16 + ".*"


def home() -> Path:
    """The folder of all stored state. It may not exist yet."""
    chosen = os.environ.get("AURORA_HOME")
    return Path(chosen).expanduser() if chosen else user_data_path("aurora-cot", appauthor=False)


def folder(*parts: str) -> Path:
    """A private folder under the home, created if need be."""
    path = home()
    try:
        path.mkdir(FOLDER, parents=True, exist_ok=True)
        _close_home(path)
        for part in parts:
            path = private_folder(path / part)
    except OSError as error:
        raise AuroraError(
            f"Cannot create {path} ({error.strerror}); set AURORA_HOME to a writable folder."
        ) from error
    return path


def empty_folder(name: str) -> None:
    """Delete all that we keep in one of the home's folders."""
    for path in list(_kept_in(home() / name)):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def write_whole(path: Path, content: str | bytes, *, private: bool = True) -> None:
    """Replace a file so that a kill or a full disk leaves either the old text or the new."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        if private:
            private_file(draft)
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise AuroraError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if draft.exists():
            draft.unlink()


def _close_home(root: Path) -> None:
    """Close what was made under a loose umask. A folder that others use too, like /tmp, is left."""
    entries = list(root.iterdir())
    ours = [entry for entry in entries if entry.name in _OUR_NAMES]
    if len(ours) == len(entries) or not os.environ.get("AURORA_HOME"):
        close_to_others(root)
    for entry in ours:
        if close_to_others(entry):
            _close_within(entry)


def _close_within(place: Path) -> None:
    for path in _kept_in(place):
        if not path.is_symlink():
            close_to_others(path)
            _close_within(path)


def _kept_in(place: Path) -> Iterator[Path]:
    return place.glob(_INDEX_FILES if place == home() / "documents" else "*")
