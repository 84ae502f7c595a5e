"""A folder's stored index: one SQLite file of passages and their vectors.

It is brought up to date in small transactions under a lock, so a killed build goes on where it
stopped and a second process waits for the first. A vector is keyed by its text and its embedder, so
only new text is ever embedded, and another embedder's vectors are never used.
"""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from aurora_cot.core.errors import AuroraError, MissingExtra
from aurora_cot.documents import passages_of
from aurora_cot.documents.blocks import Contents
from aurora_cot.documents.formats import has_ocr
from aurora_cot.documents.reading import cited, passages_from, read
from aurora_cot.knowledge.documents.listing import Listing
from aurora_cot.knowledge.documents.snapshot import Snapshot
from aurora_cot.knowledge.ranking import in_context
from aurora_cot.models import embedder
from aurora_cot.runtime import progress
from aurora_cot.storage import home
from aurora_cot.storage.private import FILE, private_file
from aurora_cot.text.passages import printable

VERSION = 5
"""Raise it when a reader changes: the files are then read again, and the vectors are kept."""

_SCHEMA = f"""
BEGIN;
DROP TABLE IF EXISTS files;
CREATE TABLE files (name BLOB PRIMARY KEY, stamp TEXT, problem TEXT, passages TEXT, about TEXT);
CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB);
PRAGMA user_version = {VERSION};
COMMIT;
"""
_FILES_A_COMMIT = 64
_BATCH = 16  # a question waits for the embedder while it works on one
_FIRST_REPORT = 10.0
_NOT_DAMAGE = ("SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY")

_Rows = dict[bytes, list[int]]
"""For the key of each vector, the passages that have it."""


def index_path(root: Path) -> Path:
    return home.folder("documents") / f"{hashlib.sha256(bytes(root)).hexdigest()[:16]}.sqlite"


def update(root: Path, listing: Listing) -> Generator[Snapshot | None, None, None]:
    """Make the index match these files, in small steps between which the caller may stop.

    Now and then a step yields all that the index holds so far. The vectors of the last such are
    filled in by the steps that follow it.
    """
    path = index_path(root)
    lock = FileLock(path.with_suffix(".lock"), mode=FILE)
    try:
        try:
            held = lock.acquire(timeout=2)
        except Timeout:
            progress.notice(f"Waiting for another process to finish indexing {root}.")
            held = lock.acquire()
        with held:
            try:
                yield from _update(path, root, listing)
            except (sqlite3.DatabaseError, ValueError, TypeError) as error:
                if getattr(error, "sqlite_errorname", "").startswith(_NOT_DAMAGE):
                    raise
                progress.notice(f"The index of {root} was damaged, so it is being built again.")
                path.unlink()
                yield from _update(path, root, listing)
    except (OSError, sqlite3.Error) as error:
        raise AuroraError(
            f"Cannot write the index {path} ({error}); free some disk space, "
            "or set AURORA_HOME to a writable folder."
        ) from error


def _update(path: Path, root: Path, listing: Listing) -> Iterator[Snapshot | None]:
    with closing(sqlite3.connect(private_file(path))) as db:
        db.execute("PRAGMA secure_delete = ON")  # a removed file's text must not linger
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise AuroraError(
                f"The index {path} was made by a newer aurora-cot; upgrade, or delete that file."
            )
        if version < VERSION:
            db.executescript(_SCHEMA)
        yield from _read_files(db, root, listing)
        snapshot, rows = _stored(db, root, listing)
        yield snapshot
        yield from _embed(db, snapshot, rows)


def _read_files(db: sqlite3.Connection, root: Path, listing: Listing) -> Iterator[Snapshot | None]:
    stamps = listing.stamps
    # Names are stored as bytes, because not every file's name is valid Unicode.
    known = {os.fsdecode(n): stamp for n, stamp in db.execute("SELECT name, stamp FROM files")}
    same = {n for n, stamp in stamps.items() if known.get(n) in (stamp, _with_ocr(stamp))}
    db.executemany("DELETE FROM files WHERE name = ?", zip(map(os.fsencode, known.keys() - same)))
    changed = [name for name in stamps if name not in same]
    start, due = time.monotonic(), _FIRST_REPORT
    try:
        with progress.bar(f"Reading {root.name}", len(changed), "file") as bar:
            for count, name in enumerate(changed, start=1):
                row = os.fsencode(name), *_read(root / name, stamps[name])
                db.execute("INSERT INTO files VALUES (?, ?, ?, ?, ?)", row)
                bar.update()
                # A report costs as much as the index is large, so each comes twice as late.
                if report := (spent := time.monotonic() - start) > due:
                    due = 2 * spent
                if report or count % _FILES_A_COMMIT == 0:
                    db.commit()
                yield _stored(db, root, listing)[0] if report else None
    finally:
        db.commit()


def _read(path: Path, stamp: str) -> tuple[str, str, str, str]:
    try:
        blocks, problem, about = read(path)
    except MissingExtra as error:
        blocks, problem, about = Contents([], str(error).rstrip("."))
    except OSError as error:
        stamp = ""  # so that it is tried again next time
        blocks, problem, about = Contents([], str(error.strerror))
    pieces = json.dumps([cited(piece) for piece in passages_of(blocks)])
    return _with_ocr(stamp) if problem else stamp, problem, pieces, json.dumps(dict(about))


def _with_ocr(stamp: str) -> str:
    """A file that could not be read is tried again once OCR is installed."""
    return f"{stamp} {'with' if has_ocr() else 'without'} OCR"


def _stored(db: sqlite3.Connection, root: Path, listing: Listing) -> tuple[Snapshot, _Rows]:
    passages, files, search = [], {}, embedder.for_search()
    query = "SELECT name, problem, passages, about FROM files ORDER BY name"
    for raw, problem, pieces, about in db.execute(query):
        files[os.fsdecode(raw)] = problem
        name = printable(os.fsdecode(raw))
        passages += passages_from(json.loads(pieces), name, str(root / name), json.loads(about))
    rows: _Rows = {}
    for row, passage in enumerate(passages):
        key = hashlib.sha256(f"{search.name}\n{in_context(passage)}".encode()).digest()[:16]
        rows.setdefault(key, []).append(row)
    vectors = np.zeros((len(passages), search.dimensions), np.float32)
    for key, stored in db.execute("SELECT key, vector FROM vectors"):
        for row in rows.get(key, ()):
            vectors[row] = vector = np.frombuffer(stored, dtype="<f4")
            if not abs(vector @ vector - 1) < 1e-3:
                raise ValueError("a stored vector is not of unit length")
    return Snapshot(root, listing, files, passages, vectors), rows


def _embed(db: sqlite3.Connection, snapshot: Snapshot, rows: _Rows) -> Iterator[None]:
    """Store the vectors that are missing, and fill them in where they stand as zeros."""
    stored = {key for (key,) in db.execute("SELECT key FROM vectors")}
    new = {
        key: in_context(snapshot.passages[at[0]]) for key, at in rows.items() if key not in stored
    }
    order, search = list(new), embedder.for_search()
    with progress.bar("Indexing", len(order), "passage") as bar:
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            vectors = search.passages([new[key] for key in batch]).astype("<f4")
            with db:
                for key, vector in zip(batch, vectors, strict=True):
                    db.execute("INSERT INTO vectors VALUES (?, ?)", (key, vector.tobytes()))
                    snapshot.vectors[rows[key]] = vector
            bar.update(len(batch))
            yield
    with db:
        db.executemany("DELETE FROM vectors WHERE key = ?", zip(stored - rows.keys()))
