"""Where stored state lives, and how a file gets there whole."""

import os
import uuid
from pathlib import Path

from platformdirs import user_data_path

from aurora_cot.core.errors import AuroraError


def home() -> Path:
    """The folder of all stored state. It may not exist yet."""
    chosen = os.environ.get("AURORA_HOME")
    return Path(chosen).expanduser() if chosen else user_data_path("aurora-cot", appauthor=False)


def folder(*parts: str) -> Path:
    """A folder under the home, created if need be."""
    path = home().joinpath(*parts)
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise AuroraError(
            f"Cannot create {path} ({error.strerror}); set AURORA_HOME to a writable folder."
        ) from error
    return path


def write_whole(path: Path, text: str) -> None:
    """Replace a file so that a kill or a full disk leaves either the old text or the new."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise AuroraError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if draft.exists():
            draft.unlink()
