"""`aurora forget`: removes users' text from the home and the database, so that no file holds it."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

import click

from aurora_cot.cli.running import run
from aurora_cot.cli.terminal import is_interactive, say
from aurora_cot.cli.threads import list_threads
from aurora_cot.core.errors import InputError
from aurora_cot.knowledge.documents.index import index_path
from aurora_cot.storage.database import Storage, all_items, lock_file, open_sqlite, open_storage
from aurora_cot.storage.home import USERS_TEXT, empty_folder, home

_OURS = ("aurora",)
_EVERYTHING = "every thread, stored run, review, index, added pool and evaluation"


def forget(targets: Sequence[str], everything: bool, yes: bool) -> None:
    if everything == bool(targets):
        raise InputError("Name a thread or a folder to forget, or else give --all.")
    if not everything:
        for done in run(forget_each(targets)):
            say(done)
        return
    if is_interactive() and not yes:
        click.confirm(f"Remove {_EVERYTHING} in {home()}?", abort=True, err=True)
    run(_forget_everything())
    say(f"Forgot {_EVERYTHING} in {home()}. Outputs that you saved elsewhere remain.")


async def forget_each(targets: Sequence[str]) -> list[str]:
    """Each is the id of a run, or a folder. Says what went; if one is unknown, nothing does."""
    async with open_storage() as storage:
        known, threads = await _ids(storage), await list_threads(storage)
        ids, files, done = set[str](), list[Path](), []
        for target in targets:
            if target in known:
                ids.add(target)
                done.append(f"Forgot the run {target}.")
                continue
            root = os.path.realpath(os.path.expanduser(target))  # noqa: PTH111 (Path's can raise)
            index = _index_files(Path(root))
            asked = {thread.id for thread in threads if root in thread.setup.get("sources", ())}
            if not target or not (index or asked):
                raise InputError(
                    f"Nothing is stored for {target!r}; give a thread's id or a source folder, "
                    "with AURORA_HOME and AURORA_DATABASE_URL as they were."
                )
            ids, files = ids | asked, files + index
            done.append(
                f"Forgot the index of {root}, and the threads that read it ({len(asked)}). "
                "Runs stored from the page, and evaluations, may still quote it."
            )
        await _delete_runs(storage, ids)
    for path in files:
        path.unlink(missing_ok=True)
    if ids:
        empty_folder("wikis")  # it holds search terms, and cannot tell whose
    return done


async def _forget_everything() -> None:
    if os.environ.get("AURORA_DATABASE_URL"):
        async with open_storage() as storage:  # another program's threads there are left alone
            await _delete_runs(storage, await _ids(storage))
    if any(home().glob("*.sqlite")):
        async with open_sqlite() as storage:
            saved = storage.checkpointer.alist(None)
            threads = {each.config["configurable"]["thread_id"] async for each in saved}
            await _delete_runs(storage, threads | await _ids(storage))
    for name in USERS_TEXT:
        empty_folder(name)


async def _ids(storage: Storage) -> set[str]:
    return {item.key for item in await all_items(storage.store, _OURS)}


async def _delete_runs(storage: Storage, ids: Collection[str]) -> None:
    """A run's checkpoints and all its records in the store go by one id."""
    items = await all_items(storage.store, _OURS)
    try:
        for run_id in ids:
            async with storage.lock_thread(run_id):  # or a run under way would write it again
                await storage.delete_thread(run_id)
                for item in items:
                    if item.key == run_id:
                        await storage.store.adelete(item.namespace, run_id)
            lock_file(run_id).unlink(missing_ok=True)
    finally:
        await storage.erase_deleted()


def _index_files(root: Path) -> list[Path]:
    index = index_path(root)
    return [path for path in index.parent.glob(f"{index.stem}.*") if path.suffix != ".lock"]
