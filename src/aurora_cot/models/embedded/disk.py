"""How files of gigabytes get onto the disk: if there is room, by one process, and whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from aurora_cot.core.errors import ModelError
from aurora_cot.runtime import progress


class NoRoom(ModelError):
    """The disk is too full."""


def readable_size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"


def require_room(folder: Path, size: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if shutil.disk_usage(folder).free < size:
        raise NoRoom(
            f"The model needs {readable_size(size)} in {folder}, and the disk has less; "
            "free some space or set HF_HOME to a folder on another disk."
        )


@contextmanager
def only_writer(path: Path) -> Iterator[None]:
    """Keep other processes from making this path. One may have made it while we waited."""
    from filelock import FileLock, Timeout

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{path}.lock")
        try:
            held = lock.acquire(blocking=False)
        except Timeout:
            progress.notice(f"Waiting for another process that is preparing {path.name}.")
            held = lock.acquire()
        with held:
            yield
    except OSError as error:
        raise ModelError(
            f"Cannot store the model ({error.strerror or error}); "
            "set HF_HOME to a writable folder with room for it."
        ) from error


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Where to make a file or folder, which takes this path once all of it is on the disk."""
    aside = Path(f"{path}.part")
    shutil.rmtree(aside, ignore_errors=True)  # a killed writer's, which takes up room
    aside.mkdir()
    try:
        yield aside / path.name
        for written in filter(Path.is_file, aside.rglob("*")):
            with written.open("r+b") as file:
                os.fsync(file.fileno())
        shutil.rmtree(path, ignore_errors=True)  # a damaged folder
        (aside / path.name).replace(path)
    finally:
        shutil.rmtree(aside, ignore_errors=True)
