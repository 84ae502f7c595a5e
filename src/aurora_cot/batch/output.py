"""A batch's output file, and the guards against mixing it with, or writing over, other work.

At every moment the file is the start of the journal's lines in input order. So a kill needs no
repair, and a file that is anything else was changed by someone and must be left alone.
"""

import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from aurora_cot.batch.identity import conflicts
from aurora_cot.batch.journal import END, Journal, journal_path
from aurora_cot.core.errors import AuroraError, InputError
from aurora_cot.storage.private import private_file

WAY_OUT = "name another output, or pass --overwrite to start over"
_DAMAGED = (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)


class Output:
    def __init__(self, file: BinaryIO, journal: Journal) -> None:
        self.journal = journal
        self._file = file
        self._next = 0
        self._size = 0

    def rewind(self, position: int) -> None:
        """Make the file end just before this position, the first whose line may change."""
        self._file.seek(0)
        kept = 0
        for line in self.journal.lines(0, position):
            if self._file.read(len(line)) != line:
                self._file.seek(kept)
                self._file.write(line)
            kept += len(line)
        if self._file.read(1):
            self._file.truncate(kept)
        self._next, self._size = position, kept

    def write_up_to(self, position: int = END) -> None:
        """Add the lines before this position, which must not change afterwards."""
        self._file.seek(self._size)  # A write that met a full disk may have got part of the way.
        self._file.writelines(self.journal.lines(self._next, position))
        self._file.flush()
        self._next, self._size = position, self._file.tell()


@contextmanager
def open_output(
    out: Path,
    identity: Mapping[str, Any],
    header: bytes,
    overwrite: bool,
    extends: Callable[[str], bool],
) -> Iterator[Output]:
    """Lock the output for one batch. A deleted output is taken as a wish to start over.

    `extends` tells whether today's input is an earlier one with rows added.
    """
    path = out.resolve()
    if not overwrite and path.is_file() and not journal_path(path).exists():
        _check_is_empty(path)
    with journal_for(out, overwrite) as journal:
        if overwrite or not path.exists() or not _can_go_on(path, journal, identity, extends):
            path.unlink(missing_ok=True)
            journal.start_over(identity, header)
            private_file(path)
        with path.open("r+b") as file:
            yield Output(file, journal)


@contextmanager
def journal_for(out: Path, overwrite: bool) -> Iterator[Journal]:
    """An output's journal, locked. A fault of the disk while it is open is put into words."""
    if not out.parent.is_dir() or out.is_dir():
        raise InputError(f"Cannot write {out}: name a file in a folder that exists.")
    try:
        with closing(_open_journal(out.resolve(), overwrite)) as journal:
            yield journal
    except (OSError, sqlite3.Error) as error:
        raise _explain(out, error) from error


def _open_journal(out: Path, overwrite: bool) -> Journal:
    try:
        return Journal(journal_path(out))
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in _DAMAGED or (out.exists() and not overwrite):
            raise
    journal_path(out).unlink()
    return Journal(journal_path(out))


def _can_go_on(
    out: Path, journal: Journal, identity: Mapping[str, Any], extends: Callable[[str], bool]
) -> bool:
    """False where starting over loses nothing. Raises where it would."""
    earlier = journal.identity()
    if earlier is None:
        _check_is_empty(out)
        return False
    if grown := earlier["input"] != identity["input"] and extends(earlier["input"]):
        earlier["input"] = identity["input"]
    answered = journal.count("done", "degraded")
    if (differences := conflicts(earlier, identity)) and answered:
        raise InputError(
            f"{out} was made from other input or settings ({'; '.join(differences[:4])}); "
            f"{WAY_OUT}."
        )
    _check_is_unchanged(out, journal)
    if grown:
        journal.amend(earlier)
    return bool(answered) or earlier.items() >= identity.items()


def _check_is_empty(out: Path) -> None:
    if out.exists() and out.stat().st_size:
        raise InputError(f"{out} exists, and no journal beside it says what made it; {WAY_OUT}.")


def _check_is_unchanged(out: Path, journal: Journal) -> None:
    with out.open("rb") as file:
        for line in journal.lines():
            if (found := file.read(len(line))) != line:
                if line.startswith(found):
                    return
                file.seek(-len(found), os.SEEK_CUR)
                break
        if not file.readline().endswith(b"\n"):  # Nothing is left, or only a torn last line.
            return
    raise InputError(
        f"{out} was changed after the batch wrote it; keep a copy and empty the file to have it "
        "written again at no cost, or pass --overwrite to start over."
    )


def _explain(out: Path, error: OSError | sqlite3.Error) -> AuroraError:
    code = getattr(error, "sqlite_errorcode", None)
    if code == sqlite3.SQLITE_BUSY:
        return InputError(f"Another batch is writing {out}; wait for it, or name another output.")
    if code in _DAMAGED:
        return InputError(f"{journal_path(out)} is damaged; delete it, and {WAY_OUT}.")
    cause = error.strerror if isinstance(error, OSError) else error
    return AuroraError(
        f"Cannot write {out} ({cause}); see that its disk has room, its folder is writable and "
        "no other program has it open, then run the same command to go on."
    )
