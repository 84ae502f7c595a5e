"""The checkpointer and the store: in SQLite under the home, or in Postgres for several machines."""

import asyncio
import os
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import aiosqlite
from filelock import AsyncFileLock, FileLock, Timeout
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.store.base import BaseStore, Op, Result, SearchItem
from langgraph.store.sqlite import AsyncSqliteStore

from aurora_cot.core.errors import AuroraError, InputError, MissingExtra
from aurora_cot.storage.digest import digest
from aurora_cot.storage.home import folder, home
from aurora_cot.storage.migrations import check_version
from aurora_cot.storage.migrations.store import upgrade_store
from aurora_cot.storage.private import FILE, private_file

VERSION = 1

_WAIT_SECONDS = 30
_CONNECT_SECONDS = 10
_SETUP_LOCK = int.from_bytes(b"aurora")
_PAGE = 500
_POSTGRES_TABLES = "checkpoints, checkpoint_blobs, checkpoint_writes, store"

Saver = BaseCheckpointSaver[Any]


@dataclass(frozen=True)
class Storage:
    checkpointer: Saver
    store: BaseStore
    lock_thread: Callable[[str], AbstractAsyncContextManager[Saver]]
    """Keeps every other process from running a thread, and gives the checkpointer to run it with.

    It raises if the thread is taken. The lock dies with its process.
    """
    erase_deleted: Callable[[], Awaitable[None]]
    """Writes the database's files anew, so that nothing which was deleted lingers in them."""

    async def delete_thread(self, thread_id: str) -> None:
        await self.checkpointer.adelete_thread(thread_id)
        if isinstance(self.checkpointer, AsyncSqliteSaver):
            await _empty_log(self.checkpointer)


@asynccontextmanager
async def open_storage() -> AsyncIterator[Storage]:
    """A database's failure, on opening or within the block, is raised as an AuroraError."""
    url = os.environ.get("AURORA_DATABASE_URL")
    async with _postgres(url) if url else open_sqlite() as storage:
        await upgrade_store(storage.store)
        yield storage


async def all_items(
    store: BaseStore, namespace: tuple[str, ...], having: dict[str, Any] | None = None
) -> list[SearchItem]:
    """Everything under a namespace, where one search stops at its limit."""
    # A larger limit, not an offset: pages shift when another process writes between them.
    limit = _PAGE
    while len(items := await store.asearch(namespace, filter=having, limit=limit)) == limit:
        limit *= 8
    return items


def _taken(thread_id: str) -> AuroraError:
    return AuroraError(
        f"Another process is running thread {thread_id}; "
        f"when that has ended, `aurora resume {thread_id}` goes on or prints the result."
    )


def lock_file(thread_id: str) -> Path:
    return home() / "locks" / digest(thread_id)


async def _empty_log(checkpointer: AsyncSqliteSaver) -> bool:
    """A deleted row is overwritten in the file, but stays in its write-ahead log until this."""
    async with checkpointer.lock:
        [(busy, *_)] = await checkpointer.conn.execute_fetchall("PRAGMA wal_checkpoint(TRUNCATE)")
    return not busy


class _SqliteStore(AsyncSqliteStore):
    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        try:
            return await super().abatch(ops)
        except sqlite3.Error as error:
            # A COMMIT that fails leaves its transaction open, and every later BEGIN would fail.
            async with self.lock:
                await self.conn.rollback()
            raise _explain_sqlite(error, home()) from error


@asynccontextmanager
async def open_sqlite() -> AsyncIterator[Storage]:
    """The home's own databases, even if Postgres has since taken their place."""

    @asynccontextmanager
    async def lock_thread(thread_id: str) -> AsyncIterator[Saver]:
        folder("locks")
        try:
            held = FileLock(lock_file(thread_id), timeout=0, mode=FILE).acquire()
        except Timeout:
            raise _taken(thread_id) from None
        with held:
            yield checkpointer

    async def erase_deleted() -> None:
        for connection in (threads, kept):
            await connection.executescript("VACUUM")
        if not await _empty_log(checkpointer):
            raise _locked(home)

    async def let_go() -> None:
        """A write that was cancelled before its commit would keep the file locked, even closed."""
        async with checkpointer.lock:
            await threads.rollback()
            await threads.close()

    home = folder()
    async with AsyncExitStack() as stack:
        try:
            # LangGraph's migrations fail when two processes run them at once.
            async with AsyncFileLock(home / "storage.lock", timeout=_WAIT_SECONDS, mode=FILE):
                threads = await stack.enter_async_context(_connect(home / "checkpoints.sqlite"))
                # A file of its own, with no write-ahead log in which a deleted run would linger.
                # The store begins its own transactions; the checkpointer needs implicit ones.
                connecting = _connect(home / "store.sqlite", isolation_level=None)
                kept = await stack.enter_async_context(connecting)
                checkpointer, store = AsyncSqliteSaver(threads), _SqliteStore(kept)
                stack.push_async_callback(let_go)
                await checkpointer.setup()
                await store.setup()
        except OSError as error:
            raise _unwritable(home, error.strerror or "another process holds it") from error
        except sqlite3.Error as error:
            raise _explain_sqlite(error, home) from error
        try:
            yield Storage(checkpointer, store, lock_thread, erase_deleted)
        except sqlite3.Error as error:
            raise _explain_sqlite(error, home) from error


@asynccontextmanager
async def _connect(path: Path, **options: Any) -> AsyncIterator[aiosqlite.Connection]:
    async with aiosqlite.connect(
        private_file(path), timeout=_WAIT_SECONDS, **options
    ) as connection:
        try:
            [(version,)] = await connection.execute_fetchall("PRAGMA user_version")
            check_version(version, VERSION, path)
            await connection.executescript("PRAGMA secure_delete = ON")
            if version < VERSION:
                await connection.executescript(f"PRAGMA user_version = {VERSION}")
        except sqlite3.Error as error:
            raise _explain_sqlite(error, path) from error
        yield connection


def _explain_sqlite(error: sqlite3.Error, place: Path) -> AuroraError:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        files = place if place.is_file() else f"A .sqlite file in {place}"
        return AuroraError(f"{files} is damaged ({error}); move it away to start a new one.")
    if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        return _locked(place)
    # After a failed write, the store's own COMMIT fails too and hides the cause.
    cause = error.__context__ if isinstance(error.__context__, sqlite3.Error) else error
    return _unwritable(place, str(cause))


def _locked(place: Path) -> AuroraError:
    return AuroraError(f"Another process keeps {place} locked; try again when it has ended.")


def _unwritable(place: Path, cause: str) -> AuroraError:
    return AuroraError(
        f"Cannot write to {place} ({cause}); "
        "free some space there or set AURORA_HOME to a writable folder."
    )


@asynccontextmanager
async def _postgres(url: str) -> AsyncIterator[Storage]:
    try:
        import psycopg
        from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
        from langgraph.store.postgres import AsyncPostgresStore
        from psycopg.rows import dict_row
        from psycopg_pool import AsyncConnectionPool
    except ImportError as error:
        raise MissingExtra("AURORA_DATABASE_URL", "postgres") from error

    options = {
        "connect_timeout": _CONNECT_SECONDS,
        **_postgres_address(url),
        "autocommit": True,
        "prepare_threshold": None,
        "row_factory": dict_row,
    }
    pool: Any = AsyncConnectionPool(
        kwargs=options,
        min_size=1,
        max_size=4,
        open=False,
        timeout=_CONNECT_SECONDS,
        check=AsyncConnectionPool.check_connection,
    )

    @asynccontextmanager
    async def lock_thread(thread_id: str) -> AsyncIterator[Saver]:
        async with await psycopg.AsyncConnection.connect(**options) as connection:
            # So that the server frees the lock of a machine that has vanished, in about a minute.
            await connection.execute("SET tcp_keepalives_idle = 30")
            await connection.execute("SET tcp_keepalives_interval = 5")
            if not await _try_lock(connection, int(digest(thread_id), 16) >> 1):
                raise _taken(thread_id)
            # On the lock's own connection, so that a run which loses the lock can write no more.
            yield AsyncPostgresSaver(connection)

    async def erase_deleted() -> None:
        async with pool.connection() as connection:
            # ANALYZE, because the planner's statistics quote sample rows.
            await connection.execute(f"VACUUM (FULL, ANALYZE) {_POSTGRES_TABLES}")

    try:
        # Outside the pool, which would retry a wrong password and then report only a timeout.
        async with await psycopg.AsyncConnection.connect(**options) as connection:
            await _claim_postgres(connection)
            await AsyncPostgresSaver(connection).setup()
            await AsyncPostgresStore(connection).setup()
        async with pool:
            yield Storage(
                AsyncPostgresSaver(pool), AsyncPostgresStore(pool), lock_thread, erase_deleted
            )
    except psycopg.Error as error:
        cause = str(error).partition("\n")[0]
        if password := options.get("password"):
            cause = cause.replace(str(password), "***")
        raise AuroraError(
            f"Cannot use the Postgres database ({' '.join(cause.split())}); "
            "check the server and AURORA_DATABASE_URL."
        ) from None


def _postgres_address(url: str) -> dict[str, Any]:
    from psycopg import ProgrammingError
    from psycopg.conninfo import conninfo_to_dict

    malformed = InputError(
        "AURORA_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE, "
        "with any @, / or % in the password percent-encoded."
    )
    try:
        address = conninfo_to_dict(url)
    except ProgrammingError:
        raise malformed from None  # the driver's message quotes the URL
    # An unescaped password spills into these, which the driver's errors would then print.
    if any("@" in str(address.get(part, "")) for part in ("host", "port", "dbname")):
        raise malformed
    return address


async def _claim_postgres(connection: Any) -> None:
    """Wait for the right to migrate, which lasts until the connection closes."""
    # Polled, because the holder's CREATE INDEX CONCURRENTLY would wait for a waiting query.
    while not await _try_lock(connection, _SETUP_LOCK):
        await asyncio.sleep(0.05)
    await connection.execute("CREATE TABLE IF NOT EXISTS aurora_format (version integer NOT NULL)")
    version = await _one(connection, "SELECT coalesce(max(version), 0) AS value FROM aurora_format")
    check_version(version, VERSION, "The Postgres database")
    if version < VERSION:
        await connection.execute("INSERT INTO aurora_format VALUES (%s)", [VERSION])


async def _try_lock(connection: Any, key: int) -> bool:
    return bool(await _one(connection, "SELECT pg_try_advisory_lock(%s) AS value", key))


async def _one(connection: Any, query: str, *values: object) -> Any:
    return (await (await connection.execute(query, values)).fetchone())["value"]
