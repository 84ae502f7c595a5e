import os
import sqlite3
import stat
import sys

import pytest

from aurora_cot.batch.journal import Journal
from aurora_cot.storage.database import open_storage
from aurora_cot.storage.home import empty_folder, folder, home, write_whole
from aurora_cot.storage.private import private_file

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")


@pytest.fixture(autouse=True)
def loosest_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def open_to_others(*paths):
    return [path.name for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077]


def leave(*paths):
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("The deposit is $900.", encoding="utf-8")


async def test_a_new_home_is_private_down_to_sqlites_side_files():
    write_whole(folder("pools", "leases") / "mine.json", "{}")
    async with open_storage() as storage, storage.lock_thread("a"):
        assert (home() / "checkpoints.sqlite-wal").exists()
        assert open_to_others(home(), *home().rglob("*")) == []


def test_an_old_home_is_closed_when_any_part_of_it_is_used():
    names = "documents/0123456789abcdef.sqlite", "evaluations/a/run.json", "store.sqlite-journal"
    leave(*(home() / name for name in names))
    folder("wikis")
    assert open_to_others(home(), *home().rglob("*")) == []


def test_in_a_home_that_holds_other_things_only_ours_are_closed_or_deleted(tmp_path):
    theirs = home() / "notes.txt", home() / "documents/lease.txt", tmp_path / "linked.json"
    ours = home() / "documents/0123456789abcdef.sqlite", home() / "pools/open/mine.json"
    leave(*theirs, *ours)
    (home() / "pools/linked.json").symlink_to(theirs[-1])
    folder()
    assert open_to_others(*ours) == []
    assert len(open_to_others(home(), *theirs)) == 4
    empty_folder("documents")
    empty_folder("pools")
    assert [path.exists() for path in (*theirs, *ours)] == [True] * 3 + [False] * 2


def test_a_journal_is_private_and_an_old_one_becomes_so(tmp_path):
    old, new = tmp_path / "old.journal", tmp_path / "new.journal"
    sqlite3.connect(old).close()
    for path in (old, new):
        journal = Journal(path)
        journal.start_over({}, b"")
        assert open_to_others(*tmp_path.glob(f"{path.name}*")) == []
        journal.close()


def test_closing_a_file_keeps_its_text_and_a_file_to_share_follows_the_umask(tmp_path):
    write_whole(tmp_path / "recipe.json", "{}", private=False)
    assert open_to_others(tmp_path / "recipe.json")
    assert private_file(tmp_path / "recipe.json").read_text(encoding="utf-8") == "{}"
    assert not open_to_others(tmp_path / "recipe.json")
