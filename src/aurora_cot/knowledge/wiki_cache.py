"""What the processes of one user share about wikis: replies, and when each was last asked."""

import json
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from functools import cache
from typing import Any, TypeVar

from aurora_cot.core.errors import AuroraError
from aurora_cot.storage import home
from aurora_cot.storage.private import private_file

MINUTE = 62.0
"""A little over, since a request arrives later than it was counted."""

_SCHEMA = """
CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, expires REAL, reply BLOB);
CREATE INDEX IF NOT EXISTS expiry ON replies (expires);
CREATE TABLE IF NOT EXISTS turns (site TEXT, at REAL);
"""

T = TypeVar("T")

_lock = threading.Lock()


def recall(key: str) -> Any:
    """What was kept under the key, or None. Everything here blocks."""
    query = "SELECT reply FROM replies WHERE key = ? AND expires > ?"
    found = _transact(lambda db: db.execute(query, (key, time.time())).fetchone())
    with suppress(zlib.error):
        return found and json.loads(zlib.decompress(found[0]))
    return None


def keep(key: str, reply: object, seconds: float) -> None:
    packed = zlib.compress(json.dumps(reply).encode())

    def write(db: sqlite3.Connection) -> None:
        db.execute("DELETE FROM replies WHERE expires <= ?", [time.time()])
        db.execute("REPLACE INTO replies VALUES (?, ?, ?)", (key, time.time() + seconds, packed))

    _transact(write)


def take_turn(site: str, requests: int, a_minute: int, patience: float) -> float | None:
    """Book some requests, and return the seconds until they may go; or None if that is too long."""

    def book(db: sqlite3.Connection) -> float | None:
        now = time.time()
        # A turn far in the future is left from before the clock was put back.
        db.execute("DELETE FROM turns WHERE at < ? OR at > ?", (now - MINUTE, now + 3 * MINUTE))
        query = "SELECT at FROM turns WHERE site = ? ORDER BY at DESC LIMIT 1 OFFSET ?"
        oldest = db.execute(query, (site, a_minute - requests)).fetchone()
        at = max(now, oldest[0] + MINUTE) if oldest else now
        if at - now > patience:
            return None
        db.executemany("INSERT INTO turns VALUES (?, ?)", [(site, at)] * requests)
        return at - now

    return _transact(book)


def _transact(work: Callable[[sqlite3.Connection], T]) -> T:
    """A question is not lost to its cache: without the file, this process keeps its own."""
    with _lock:
        try:
            path = home.folder("wikis") / "cache.sqlite"
            with closing(sqlite3.connect(private_file(path))) as db:
                return _within(db, work)
        except (AuroraError, OSError, sqlite3.OperationalError):
            pass
        except sqlite3.DatabaseError:  # damaged
            with suppress(OSError):
                path.unlink()
        return _within(_in_memory(), work)


def _within(db: sqlite3.Connection, work: Callable[[sqlite3.Connection], T]) -> T:
    db.executescript(_SCHEMA)
    with db:
        return work(db)


@cache
def _in_memory() -> sqlite3.Connection:
    return sqlite3.connect(":memory:", check_same_thread=False)
