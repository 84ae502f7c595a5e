"""Room for files of gigabytes, checked before the work and not after it."""

import shutil
from pathlib import Path

from aurora_cot.core.errors import ModelError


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
