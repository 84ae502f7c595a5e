import pytest

from aurora_cot.core.errors import InputError, MissingExtra
from aurora_cot.documents import read_document
from aurora_cot.documents.readers import pdf as reader
from tests.documents.files import column, lines, pdf, rule, table, text

HEADER = ("Item", "Use", "Price")
NORTH = ["The north gate opens at six", "and is closed again by the", "warden on every weekday."]
SOUTH = ["The south gate stays locked", "all year, except when the", "fair is on the common."]


def read(*pages, **options):
    return lines("a.pdf", pdf(*pages, **options))


@pytest.mark.parametrize(
    ("first", "second", "joined"),
    [
        ("Ask the trea-", "surer first.", "Ask the treasurer first."),
        ("It is self-", "locking.", "It is self-locking."),
        ("Use form TP-", "23 now.", "Use form TP-23 now."),
        ("A re-entry is a re-", "entry.", "A re-entry is a re-entry."),
        ("Both the pre-", "and post-war.", "Both the pre- and post-war."),
    ],
)
def test_a_hyphen_that_the_lines_end_made_is_taken_out(first, second, joined):
    assert read(column(50, 200, first, second)) == [joined]


def test_raised_and_struck_text_is_told_from_its_neighbours():
    page = text(50, 200, "Rated 10") + text(98, 196, "6", 7) + text(108, 200, "for 1430 days.")
    page += rule(132, 197, 144, 197) + rule(162, 202, 186, 202)

    assert read(page) == ["Rated 10^6 for [struck out: 14] 30 days."]


@pytest.mark.parametrize(
    "note", [text(50, 697, "1", 5) + text(56, 700, "Net.", 8), text(50, 700, "1 Net.", 8)]
)
def test_a_footnote_goes_with_its_reference(note):
    page = text(50, 200, "The deposit is $40") + text(158, 196, "1", 7) + text(162.2, 200, ".")

    assert read(page + note) == ["The deposit is $40 [note 1].", "Note 1: Net."]


@pytest.mark.parametrize("across", [False, True], ids=["drawn down", "drawn across"])
def test_columns_are_read_one_after_the_other(across):
    rows = [
        column(50, 200 + 12 * n, NORTH[n]) + column(230, 200 + 12 * n, SOUTH[n]) for n in range(3)
    ]
    body = "".join(rows) if across else column(50, 200, *NORTH) + column(230, 200, *SOUTH)

    assert read(text(150, 170, "All about the gates", 14) + body) == [
        *("All about the gates", " ".join(NORTH), " ".join(SOUTH)),
    ]


@pytest.mark.parametrize("ruled", [True, False], ids=["ruled", "unruled"])
@pytest.mark.parametrize("repeated", [True, False], ids=["header again", "header once"])
def test_a_table_keeps_its_names_and_its_rows_whole_over_a_page(ruled, repeated):
    first = [HEADER, ("Rope", "Mooring and\ntowing", "$3"), ("Oar", "Rowing in", "$9")]
    second = [HEADER] * repeated + [("", "calm water", ""), ("Sail", "", "$70")]

    found = read_document(
        "a.pdf", pdf(table(600, first, ruled=ruled), table(150, second, ruled=ruled))
    )

    assert [(p["page"], line) for p in found.passages for line in p["text"].splitlines()] == [
        (1, "Item: Rope; Use: Mooring and towing; Price: $3."),
        (1, "Item: Oar; Use: Rowing in calm water; Price: $9."),
        (2, "Item: Sail; Price: $70."),
    ]


def test_another_table_at_the_top_of_the_next_page_keeps_its_own_names():
    first, second = (
        [HEADER, ("Rope", "Towing", "$3")],
        [("Van", "Fuel", "Seats"), ("A", "oil", "3")],
    )

    assert read(table(600, first), table(150, second))[1] == "Van: A; Fuel: oil; Seats: 3."


def test_a_label_within_an_unruled_table_does_not_end_it():
    header = [("", "Sales", "Sales"), ("", "2027", "2026")]
    page = table(200, [*header, ("Drinks:", "", ""), ("Tea", "5", "4")], height=20)

    assert read(page) == ["Drinks; Tea; Sales, 2027: 5; Sales, 2026: 4."]


def test_a_name_that_runs_into_the_next_column_hides_no_value():
    rows = [HEADER, ("", "", "$9"), *[("Rope", "For towing boats", "$3")] * 6]
    long = text(55, 232, "Anchor with forty metres of chain") + text(283, 232, "Sea")

    found = read(table(200, rows, height=20) + long)

    assert found[0] == "Item: Anchor with forty metres of chain; Use: Sea; Price: $9."


def test_rows_with_no_rule_between_them_are_parted():
    rows = [("Size", "Model", "Score"), ("Big", "Old\nNew", "0.5\n0.7")]

    assert read(table(200, rows, ruled=True)) == [
        *("Size: Big; Model: Old; Score: 0.5.", "Size: Big; Model: New; Score: 0.7."),
    ]


def test_a_heading_centred_over_two_columns_names_both():
    page = text(50, 200, "Route") + text(190, 200, "Summer") + text(350, 200, "Winter")
    for y, row in (216, ["", *["Child", "Adult"] * 2]), (232, ["Ash", *"1357"]):
        page += "".join(
            text(x, y, cell) for x, cell in zip((50, 150, 230, 310, 390), row, strict=True)
        )

    assert read(page) == [
        "Route: Ash; Summer, Child: 1; Summer, Adult: 3; Winter, Child: 5; Winter, Adult: 7."
    ]


def test_a_table_turned_on_its_side_is_read():
    page = "0 1 -1 0 800 0 cm " + table(300, [HEADER, ("Rope", "Towing", "$3")], ruled=True)

    assert read(page) == ["Item: Rope; Use: Towing; Price: $3."]


def test_numbered_clauses_are_no_table():
    page = column(50, 200, "7.1", "7.2", "7.3") + column(90, 200, "Pay.", "Clean.", "Leave.")

    assert read(page) == ["7.1 Pay.", "7.2 Clean.", "7.3 Leave."]


def test_a_running_header_is_kept_once_and_breaks_no_sentence():
    def page(number, *body):
        return text(50, 40, "Policy TP-23") + column(50, 200, *body) + text(290, 770, str(number))

    assert read(page(1, "Claims go to the trea-"), page(2, "surer. Keep receipts.")) == [
        *("Page header: Policy TP-23", "Claims go to the treasurer.", "Keep receipts."),
    ]


def test_a_passage_knows_its_page_and_the_heading_above_it():
    first = text(50, 200, "Leave", 16) + text(50, 230, "Ask early in the year.")

    last = read_document("a.pdf", pdf(first, text(50, 200, "Five days carry over."))).passages[-1]

    assert (last["page"], last["heading"], last["location"]) == (2, "Leave", "page 2")


@pytest.mark.parametrize(
    ("field", "shown"),
    [
        ("/FT/Tx/T(f1)/V($1,250)", "Budget: $1,250"),
        ("/Parent<</FT/Tx/V<FEFF20AC0039>>>", "Budget: €9"),
        ("/FT/Ch/V(h)/Opt[[(l)(Low)][(h)(High)]]", "Budget: High"),
        ("/FT/Btn/V/Yes/AS/Yes", "Budget: yes (ticked)"),
        ("/FT/Btn/V/Other/AS/Off", "Budget: no (not ticked)"),
        ("/FT/Tx/F 2/V(hidden)", "Budget:"),
    ],
)
def test_a_filled_field_stands_beside_its_label(field, shown):
    widget = f"<</Subtype/Widget/Rect[100 596 200 612]{field}>>"

    assert read(text(50, 200, "Budget: ________"), annotations=widget) == [shown]


def test_the_lines_of_a_form_stay_apart():
    page = column(50, 200, "Depot: North Quay East", "Budget:", "Two must sign for it.")

    assert read(page + text(130, 212, "$1,250.00")) == [
        *("Depot: North Quay East", "Budget: $1,250.00", "Two must sign for it."),
    ]


def test_a_drawn_box_is_ticked_by_a_stroke_in_it():
    page = "50 599 9 9 re S 50 579 9 9 re S " + rule(50, 212, 59, 221)

    assert read(page + text(64, 200, "Pets") + text(64, 220, "Car")) == [
        *("Pets: no (not ticked)", "Car: yes (ticked)"),
    ]


def test_bold_made_by_printing_twice_is_read_once():
    assert read(text(50, 200, "Fee 100") + text(50.3, 200, "Fee 100")) == ["Fee 100"]


@pytest.mark.parametrize("algorithm", ["AES-128", "AES-256"])
def test_an_encrypted_file_that_opens_with_no_password_is_read(algorithm):
    locked = {"user_password": "", "owner_password": "x", "algorithm": algorithm}

    assert read(text(50, 200, "Open."), **locked) == ["Open."]


def test_without_ocr_a_scan_is_named_with_the_extra_though_a_number_is_stamped_on_it(without_ocr):
    scan = "q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q "

    problem = read_document("a.pdf", pdf(scan + text(9, 790, "A-1"))).problem

    assert "page 1 is scanned, which needs the 'ocr' extra" in problem
    with pytest.raises(MissingExtra, match=r"scanned.*'ocr'"):
        read(scan)


def test_too_many_pages_are_refused(monkeypatch):
    monkeypatch.setattr(reader, "MOST_PAGES", 1)

    with pytest.raises(InputError, match="limit of 1 pages"):
        read("", "")


def test_a_damaged_page_is_named_and_the_others_are_read():
    content = pdf(text(50, 200, "Fine."), "torn").replace(b"/Length 4>>", b"/Filter/Odd>>", 1)

    _, [passage], problem, *_ = read_document("a.pdf", content)

    assert (passage["text"], problem) == ("Fine.", "it is damaged on page 2")
