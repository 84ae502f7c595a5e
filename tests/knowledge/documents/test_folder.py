"""Search in a folder, with the real embedder."""

import shutil

import pytest

from aurora_cot.documents import formats, limits
from aurora_cot.knowledge import Sources
from aurora_cot.knowledge.documents import Folder, folder_digest, index, listing
from aurora_cot.knowledge.source import Query
from tests.documents.files import write_docx, write_pdf
from tests.knowledge.fakes import ask, titles

STAFF = """# Staff
## Time off
Employees receive twenty-six days of paid vacation each year.
## Equipment
A lost laptop must be reported to Oyelaran within one hour.
"""


@pytest.fixture
def handbook(folder):
    rows = [f"| XK-{n}/{v} | bin {n}{v} |" for n in range(195, 215) for v in "ABC"]
    (folder / "stock").mkdir()
    (folder / "stock" / "parts.md").write_text(
        "\n".join(["| Part | Place |", "|-|-|", *rows]), encoding="utf-8"
    )
    (folder / "staff.md").write_text(STAFF, encoding="utf-8")
    write_pdf(folder / "safety.PDF", "Welcome to the yard.", "Visitors must wear a hard hat.")
    write_docx(folder / "returns.docx", "Refunds", "We pay money back within nine days.")
    return Sources([folder])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("question", "file", "location", "words"),
    [
        ("How much holiday do workers get?", "staff.md", "Staff > Time off", "twenty-six"),
        ("Who is Oyelaran?", "staff.md", "Staff > Equipment", "lost laptop"),
        ("Do guests need a helmet?", "safety.PDF", "page 2", "hard hat"),
        ("How soon am I reimbursed?", "returns.docx", "Refunds", "nine days"),
        ("Where is XK-204/B kept?", "stock/parts.md", None, "Part: XK-204/B; Place: bin 204B"),
        ("where do we keep xk211c", "stock/parts.md", None, "XK-211/C"),
    ],
)
def test_a_paraphrase_a_name_or_a_part_number_finds_its_passage(
    handbook, folder, question, file, location, words
):
    findings = ask(handbook, question)

    best = findings.passages[0]
    assert words in best["text"]
    assert (best["source"], best.get("location"), best["own"]) == (
        str(folder / file),
        location,
        True,
    )
    assert findings.warnings == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "question", ["Which planet has the most moons?", "Who painted Guernica?", '"NEAR(* OR \0']
)
def test_an_unrelated_question_gets_no_passages(handbook, question):
    findings = ask(handbook, question)

    assert (findings.passages, findings.lost) == ([], False)


def test_files_that_cannot_be_read_are_named_and_the_rest_go_on(folder, bag_of_words):
    (folder / "good.txt").write_text("The gate code is 4471.\0", encoding="utf-8")
    (folder / "empty.html").touch()
    write_pdf(folder / "blank.pdf", "")
    write_pdf(folder / "locked.pdf", "Secret", password="open sesame")
    for name in (
        "torn.pdf",
        "torn.docx",
        "binary.txt",
        "old.doc",
        "logo.svg",
        "~$open.docx",
        ".a.md",
    ):
        (folder / name).write_bytes(bytes(range(256)))
    with (folder / "huge.txt").open("wb") as huge:
        huge.truncate(limits.LARGEST_TEXT + 1)

    findings = ask(Sources([folder]), "What is the gate code?")

    assert titles(findings) == ["good"]
    causes = {
        "empty.html": "empty",
        "blank.pdf": "no text",
        "locked.pdf": "password",
        "torn.pdf": "damaged",
        "torn.docx": "damaged",
        "binary.txt": "UTF-8",
        "old.doc": "save it as",
        "huge.txt": "limit of 10 MB",
    }
    for name, cause in causes.items():
        assert any(name in warning and cause in warning for warning in findings.warnings), name
    assert not any(name in str(findings.warnings) for name in ("logo", "~$", ".a.md"))


def test_a_picture_names_the_extra_and_is_tried_again_only_once_that_is_installed(
    folder, bag_of_words, monkeypatch
):
    (folder / "gate.png").write_bytes(b"\x89PNG torn")
    tried = []
    monkeypatch.setattr(index, "read", lambda path, read=index.read: tried.append(1) or read(path))
    with monkeypatch.context() as patch:
        patch.setattr(formats, "find_spec", lambda name: None)
        warnings = [ask(Sources([folder]), "What is the gate code?").warnings[0] for _ in range(2)]

    assert all("gate.png" in warning and '".[ocr]"' in warning for warning in warnings)
    assert len(tried) == 1
    monkeypatch.setattr(formats, "find_spec", lambda name: name)
    assert "damaged" in ask(Sources([folder]), "What is the gate code?").warnings[0]


def test_an_empty_folder_says_so_and_a_vanished_one_is_a_lost_source(folder):
    sources = Sources([folder])
    assert "No text was found" in ask(sources, "Anything?").warnings[0]

    shutil.rmtree(folder)

    assert ask(sources, "Anything?").lost


def test_links_are_followed_once_and_a_broken_one_is_named(folder, bag_of_words):
    (folder / "gate.txt").write_text("The gate code is 4471.", encoding="utf-8")
    (folder / "loop").symlink_to(folder)
    (folder / "gone.md").symlink_to(folder / "nowhere")

    findings = ask(Sources([folder]), "What is the gate code?")

    assert [passage["source"] for passage in findings.passages] == [str(folder / "gate.txt")]
    assert "gone.md" in findings.warnings[0]


def test_too_many_files_are_refused_before_any_is_read(folder, bag_of_words, monkeypatch):
    monkeypatch.setattr(listing, "MOST_FILES", 2)
    for name in "abc":
        (folder / f"{name}.txt").write_text("Text.", encoding="utf-8")

    assert "smaller folder" in ask(Sources([folder]), "Text?").warnings[0]
    assert bag_of_words.seen == []


async def test_every_search_says_which_files_were_not_read_by_their_relative_names(
    folder, bag_of_words
):
    (folder / "flat").mkdir()
    (folder / "flat" / "lease.txt").write_bytes(bytes(range(256)))
    (folder / "rates.xml").write_text("<rate>4</rate>", encoding="utf-8")
    (folder / "gate.txt").write_text("The gate code is 4471.", encoding="utf-8")

    for source in Folder(folder), Folder(folder):
        for _ in range(2):
            haul = await source.search(Query("What is the deposit?", [], {}, 5))

            assert list(source.unread) == ["flat/lease.txt", "rates.xml"]
            assert "damaged" in source.unread["flat/lease.txt"]
            assert "flat/lease.txt" in haul.warnings[0]
            assert str(folder) not in haul.warnings[0]


def test_json_and_email_are_searched_and_say_what_they_state_of_themselves(folder, bag_of_words):
    (folder / "plans.json").write_text('[{"plan": "Team", "seats": 15}]', encoding="utf-8")
    mail = "From: office@example.org\nDate: 4 Mar 2026 09:00 +0000\n\nThe deposit is $900."
    (folder / "note.eml").write_text(mail, encoding="utf-8")

    plan = ask(Sources([folder]), "Team plan seats?").passages[0]
    note = ask(Sources([folder]), "What is the deposit?").passages[0]

    assert plan["text"] == "plan: Team; seats: 15."
    assert note["text"].endswith("The deposit is $900.")
    assert note["metadata"]["from"] == "office@example.org"
    assert "04 Mar 2026" in note["metadata"]["date"]


def test_the_digest_follows_the_contents_and_not_the_dates_or_the_place(folder, tmp_path):
    (folder / "gate.txt").write_text("Code 4471.", encoding="utf-8")
    before = folder_digest(folder)
    copy = shutil.copytree(folder, tmp_path / "copy", copy_function=shutil.copy)

    (folder / "gate.txt").write_text("Code 99020.", encoding="utf-8")

    assert folder_digest(copy) == before != folder_digest(folder)
