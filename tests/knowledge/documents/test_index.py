import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from aurora_cot.knowledge import Sources
from aurora_cot.knowledge.documents.index import VERSION, index_path
from aurora_cot.models import embedder
from tests.documents.files import write_pdf
from tests.knowledge.fakes import ask, titles
from tests.support.parts import ROOT

pytestmark = pytest.mark.usefixtures("bag_of_words")

QUESTION = "What is the gate code?"

# Reports each batch, and from the second on waits for a line before it embeds.
BUILDER = """
import sys
from aurora_cot.models import embedder
from aurora_cot.knowledge import Sources
from tests.knowledge.fakes import BagOfWords

def embed(texts, fake=BagOfWords()):
    if len(texts) > 1:
        if fake.seen:
            print(len(fake.seen), flush=True)
            sys.stdin.readline()
        return fake(texts)

embedder.embed = embed
Sources([sys.argv[1]]).prepare()
"""

ASKER = """
import sys
from aurora_cot.models import embedder
from aurora_cot.knowledge import Sources
from tests.knowledge.fakes import BagOfWords, ask

embedder.embed = BagOfWords()
ask(Sources([sys.argv[1]]), "What is the gate code?")
print(*sys.modules)
"""


def write(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.md").write_text(text, encoding="utf-8")


def execute(folder, statement):
    with closing(sqlite3.connect(index_path(folder))) as db, db:
        return db.execute(statement).fetchall()


@pytest.fixture
def indexed(folder, bag_of_words):
    write(folder, gate="# Gate\nThe code is 4471.\n# Yard\nSweep daily.", tea="Tea is free.")
    sources = Sources([folder])
    sources.prepare()
    bag_of_words.seen.clear()
    return sources


@pytest.fixture
def half_built(folder):
    """Another process that holds the index and has embedded some of the 100 passages."""
    write(folder, **{f"room{n}": f"Room {n} has a lamp." for n in range(99)}, gate="Code 4471.")
    command = [sys.executable, "-c", BUILDER, folder]
    with subprocess.Popen(
        command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        yield child, int(child.stdout.readline())
        child.kill()


def test_a_later_process_embeds_only_the_question(indexed, folder, bag_of_words):
    assert titles(ask(Sources([folder]), QUESTION))[0] == "gate"
    assert bag_of_words.seen == [QUESTION]


def test_a_running_source_follows_changes_and_embeds_only_new_text(indexed, folder, bag_of_words):
    write(folder, gate="# Gate\nThe code is 9902.\n# Yard\nSweep daily.", bikes="Lock bikes up.")
    (folder / "tea.md").unlink()

    assert ask(indexed, QUESTION).passages[0]["text"] == "The code is 9902."
    assert bag_of_words.seen == ["bikes: Lock bikes up.", "gate, Gate: The code is 9902.", QUESTION]
    assert ask(indexed, "Is tea free?").passages == []
    assert execute(folder, "SELECT count(*) FROM vectors") == [(3,)]


def test_another_embedder_embeds_everything_again(indexed, folder, bag_of_words, monkeypatch):
    monkeypatch.setattr(embedder.SearchEmbedder, "name", "another/embedder")

    ask(Sources([folder]), QUESTION)

    assert len(bag_of_words.seen) == 3 + 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"not a database" * 99,
        lambda data: data[: len(data) // 2],
        lambda data: data[:4096] + b"\xff" * (len(data) - 4096),
        "DROP TABLE vectors",
        "UPDATE vectors SET vector = zeroblob(1536)",
        "UPDATE vectors SET vector = x'00'",
        "UPDATE files SET passages = '[[\"'",
    ],
)
def test_a_damaged_index_is_built_again(indexed, folder, damage):
    if isinstance(damage, str):
        execute(folder, damage)
    else:
        index_path(folder).write_bytes(damage(index_path(folder).read_bytes()))

    findings = ask(Sources([folder]), QUESTION)

    assert findings.passages[0]["text"] == "The code is 4471."
    assert findings.warnings == []


def test_a_newer_index_is_refused_and_left_as_it_is(indexed, folder):
    execute(folder, f"PRAGMA user_version = {VERSION + 1}")
    before = index_path(folder).read_bytes()

    findings = ask(Sources([folder]), QUESTION)

    assert "newer aurora-cot" in findings.warnings[0]
    assert index_path(folder).read_bytes() == before


def test_what_an_earlier_release_misread_is_read_again(indexed, folder):
    execute(folder, """UPDATE files SET passages = '[["Gate", "The code is 44711."]]'""")
    execute(folder, "PRAGMA user_version = 1")

    assert ask(Sources([folder]), QUESTION).passages[0]["text"] == "The code is 4471."


@pytest.mark.parametrize("version", [1, 2])
def test_an_index_of_each_format_still_serves(folder, bag_of_words, version):
    write(folder, gate="# Gate\nThe code is 4471.")
    shutil.copy(ROOT / f"tests/formats/documents-v{version}.sqlite", index_path(folder))

    assert titles(ask(Sources([folder]), QUESTION)) == ["gate"]
    assert bag_of_words.seen == [QUESTION]


def test_a_full_disk_is_a_clear_warning_and_costs_no_index(indexed, folder, monkeypatch):
    def connect(*arguments, real=sqlite3.connect, **options):
        db = real(*arguments, **options)
        db.execute("PRAGMA max_page_count = 1")
        return db

    write(folder, long="A long text. " * 9000)
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", connect)
        findings = ask(indexed, QUESTION)

    assert "free some disk space" in findings.warnings[0]
    assert execute(folder, "SELECT count(*) FROM vectors") == [(3,)]
    assert titles(ask(indexed, QUESTION))[0] == "gate"


def test_a_home_that_cannot_be_made_is_a_clear_warning(folder, monkeypatch):
    write(folder, gate="Code 4471.")
    monkeypatch.setenv("AURORA_HOME", str(folder / "gate.md"))

    assert "set AURORA_HOME" in ask(Sources([folder]), QUESTION).warnings[0]


@pytest.mark.slow
def test_a_killed_build_goes_on_where_it_stopped(half_built, folder, bag_of_words):
    child, done = half_built
    child.kill()

    assert titles(ask(Sources([folder]), QUESTION))[0] == "gate"
    assert len(bag_of_words.seen) == 100 - done + 1


@pytest.mark.slow
def test_a_second_process_waits_for_the_first_and_uses_its_work(
    half_built, folder, bag_of_words, monkeypatch
):
    child, _ = half_built
    monkeypatch.setattr("aurora_cot.runtime.progress.notice", lambda waiting: child.stdin.close())

    assert titles(ask(Sources([folder]), QUESTION))[0] == "gate"
    assert bag_of_words.seen == [QUESTION]
    assert child.wait() == 0


@pytest.mark.slow
def test_an_unchanged_folder_is_searched_without_importing_a_reader(indexed, folder):
    write_pdf(folder / "safety.pdf", "Wear a hat.")
    (folder / "torn.docx").write_bytes(b"torn")
    indexed.prepare()

    done = subprocess.run(
        [sys.executable, "-c", ASKER, folder], cwd=ROOT, capture_output=True, check=True, text=True
    )

    heavy = "lxml openpyxl pdfminer pptx pypdfium2 rapidocr selectolax sklearn torch"
    assert "faiss" in done.stdout.split()
    assert set(heavy.split()).isdisjoint(done.stdout.split())
