"""The record, beside a batch's output, of what made it and of every finished row.

A row is stored here the moment it finishes, in whatever order, so a kill loses none. SQLite gives
whole writes, look-ups without a growing index in memory, and a lock that dies with its process.
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

from aurora_cot.core.errors import InputError
from aurora_cot.storage.private import private_file

VERSION = 1
END = 2**63 - 1

Status = Literal["done", "degraded", "failed"]


def journal_path(out: Path) -> Path:
    return out.with_name(f"{out.name}.journal")


class Journal:
    """Holds each line of the output by its position: 0 for the header, then the rows from 1."""

    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(private_file(path), timeout=0, isolation_level=None)
        try:
            self._db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT;")
            self._version: int = self._db.execute("PRAGMA user_version").fetchone()[0]
            if self._version > VERSION:
                raise InputError(
                    f"{path} was written by a newer aurora-cot; upgrade, or name another output."
                )
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    def identity(self) -> dict[str, Any] | None:
        """What made the rows, or None if the journal is new."""
        if not self._version:
            return None
        identity: dict[str, Any] = json.loads(self._db.execute("SELECT * FROM batch").fetchone()[0])
        return identity

    def start_over(self, identity: Mapping[str, Any], header: bytes) -> None:
        with self._db:
            self._db.execute("BEGIN")
            for statement in (
                "PRAGMA secure_delete = ON",
                "DROP TABLE IF EXISTS batch",
                "DROP TABLE IF EXISTS lines",
                "CREATE TABLE batch (identity TEXT)",
                "CREATE TABLE lines (position INTEGER PRIMARY KEY, status, tokens, line)",
                f"PRAGMA user_version = {VERSION}",
            ):
                self._db.execute(statement)
            self._db.execute("INSERT INTO batch VALUES (?)", (json.dumps(identity),))
            self._db.execute("INSERT INTO lines VALUES (0, 'header', 0, ?)", (header,))
        self._version = VERSION

    def amend(self, identity: Mapping[str, Any]) -> None:
        self._db.execute("UPDATE batch SET identity = ?", (json.dumps(identity),))

    def record(self, position: int, status: Status, tokens: int | None, line: bytes) -> None:
        """Store a row. One that is asked again adds its tokens to those already spent on it."""
        self._db.execute(
            "INSERT INTO lines VALUES (?, ?, ?, ?) ON CONFLICT (position) DO UPDATE SET "
            "status = excluded.status, tokens = tokens + excluded.tokens, line = excluded.line",
            (position, status, tokens, line),
        )

    def status(self, position: int) -> Status | None:
        query = "SELECT status FROM lines WHERE position = ?"
        found = self._db.execute(query, (position,)).fetchone()
        return found[0] if found else None

    def lines(self, start: int = 0, stop: int = END) -> Iterator[bytes]:
        query = "SELECT line FROM lines WHERE position >= ? AND position < ? ORDER BY position"
        return (line for (line,) in self._db.execute(query, (start, stop)))

    def count(self, *statuses: Status) -> int:
        counts = dict(self._db.execute("SELECT status, count(*) FROM lines GROUP BY status"))
        return sum(counts.get(status, 0) for status in statuses)

    def tokens(self) -> int | None:
        """None if the model's server left any row's unreported."""
        query = "SELECT sum(tokens), count(*) - count(tokens) FROM lines"
        total, unknown = self._db.execute(query).fetchone()
        return None if unknown else int(total)
