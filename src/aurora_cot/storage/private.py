"""Files and folders that only their owner can read, whatever the umask."""

import stat
from contextlib import suppress
from pathlib import Path

FILE, FOLDER = 0o600, 0o700

_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def private_file(path: Path) -> Path:
    """Create it empty, or close an existing one to others. SQLite's side files copy its mode."""
    # Never opened if it exists: closing it again would drop this process's SQLite locks on it.
    with suppress(FileExistsError):
        path.touch(FILE, exist_ok=False)
    close_to_others(path)
    return path


def private_folder(path: Path) -> Path:
    """Create it, or close an existing one to others. Any new parents follow the umask."""
    path.mkdir(FOLDER, parents=True, exist_ok=True)
    close_to_others(path)
    return path


def close_to_others(path: Path) -> bool:
    """Whether it was open to them. Some disks have no modes, and only an owner may change one."""
    with suppress(OSError):
        if (mode := path.stat().st_mode) & _OTHERS:
            path.chmod(stat.S_IMODE(mode) & ~_OTHERS)
            return True
    return False
