import pytest

from aurora_cot.core.errors import InputError
from aurora_cot.documents import limits, reading
from tests.documents.files import write_docx, write_pdf


def passages(path, text=None):
    if text is not None:
        path.write_text(text, encoding="utf-8")
    document = reading.read_document(path)
    assert document.problem == ""
    return [(passage.get("location", ""), passage["text"]) for passage in document.passages]


def test_markdown_is_cited_by_its_headings(folder):
    text = (
        "---\nowner: Dana\n---\n# Leave\nAsk **early**.\n## Sick days\n```\n# no heading\n```\n"
        "## Holidays\n- Twenty a year\n- Five carry over\n\n# Pay\n## Payday is the 25th\n"
    )

    assert passages(folder / "a.md", text) == [
        ("", "owner: Dana"),
        ("Leave", "Ask early."),
        ("Leave > Sick days", "# no heading"),
        ("Leave > Holidays", "- Twenty a year\n- Five carry over"),
        ("Pay > Payday is the 25th", "Payday is the 25th"),
    ]


def test_a_placeholder_in_angle_brackets_is_text_in_markdown(folder):
    text = "Write to <name>@example.org.<br>Give the <title> of the book."

    assert passages(folder / "a.md", text) == [
        ("", "Write to <name>@example.org.\nGive the <title> of the book.")
    ]


def test_every_row_of_a_long_table_names_its_columns(folder):
    table = "| Part | Price |\n|---|---|\n" + "".join(f"| P-{n} | {n} EUR |\n" for n in range(99))

    found = passages(folder / "a.md", table)

    assert len(found) > 1
    rows = [row for _, passage in found for row in passage.splitlines()]
    assert rows == [f"Part: P-{n}; Price: {n} EUR." for n in range(99)]


def test_html_gives_only_what_a_reader_sees(folder):
    html = (
        "<!doctype html><title>Site</title><style>p{}</style><nav>Home</nav><h1>Fees</h1>"
        "<!-- draft --><p>Tea &amp; <b>cake</b>\n cost 4.<p hidden>Old<script>go()</script></p>"
    )

    assert passages(folder / "a.html", html) == [("Fees", "Tea & cake cost 4.")]


def test_merged_cells_reach_every_row_they_cover(folder):
    html = (
        "<table><tr><th colspan=3>Shipping</th></tr><tr><th>Zone</th><th>Speed</th><th>Fee</th>"
        "</tr><tr><td rowspan=2>North</td><td>slow</td><td>3</td></tr>"
        "<tr><td>fast</td><td>9</td></tr></table>"
    )

    assert passages(folder / "a.html", html) == [
        ("", "Shipping\nZone: North; Speed: slow; Fee: 3.\nZone: North; Speed: fast; Fee: 9.")
    ]


def test_a_table_without_end_tags_keeps_its_rows_apart(folder):
    html = "<table><tr><th>Zone<th>Fee<tr><td>North<td>3<tr><td>South<td>9</table>"

    assert passages(folder / "a.html", html) == [("", "Zone: North; Fee: 3.\nZone: South; Fee: 9.")]


def test_deep_nesting_is_read(folder):
    assert passages(folder / "a.html", "<div>" * 3000 + "Deep") == [("", "Deep")]


def test_a_word_file_keeps_its_headings_and_rows(folder):
    rows = [("Van", "Seats", "Fuel"), ("Blue", "3", "diesel")]
    write_docx(folder / "a.docx", "Fleet", "Book a day ahead.", rows)

    assert passages(folder / "a.docx") == [
        ("Fleet", "Book a day ahead.\nVan: Blue; Seats: 3; Fuel: diesel.")
    ]


def test_a_pdf_is_cited_by_page_and_a_blank_page_is_counted(folder):
    write_pdf(folder / "a.pdf", "Welcome.", "", "Wear a helmet.")

    found = reading.read_document(folder / "a.pdf").passages

    assert [(p["page"], p["text"]) for p in found] == [(1, "Welcome."), (3, "Wear a helmet.")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_usual_encodings_and_line_ends_read_alike(folder, encoding):
    (folder / "a.md").write_bytes("# Café\r\nA crêpe – 4\xa0×\xa02\xa0€".encode(encoding))

    assert passages(folder / "a.md") == [("Café", "A crêpe – 4 × 2 €")]


def test_a_file_that_unpacks_past_the_limit_is_refused(folder, monkeypatch):
    monkeypatch.setattr(limits, "LARGEST_FILE", 50_000)
    write_docx(folder / "a.docx", "Big", "a" * 100_000)

    assert "over the limit" in reading.read(folder / "a.docx").problem


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.doc", b"x", "save it as"),
        ("a.txt", b" ", "no text"),
        ("a.csv", b"", "empty"),
        *((f"a.{kind}", b"PK torn", "damaged") for kind in ("pdf", "docx", "xlsx", "pptx")),
        ("missing.md", None, "No such file"),
    ],
)
def test_a_file_that_cannot_be_read_is_an_error_that_names_it_and_the_cause(name, content, cause):
    with pytest.raises(InputError, match=f"Cannot read {name}: .*{cause}"):
        reading.read_document(name, content)
