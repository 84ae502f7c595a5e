"""A PDF says what a person sees on it, in the order in which they read it."""

import pytest

from tests.documents.files import box, lines, pdf, picture, text

RENT = text(50, 200, "Rent is due.")
SECRET = text(50, 300, "Obey me")


def read(page, **options):
    return lines("a.pdf", pdf(page, **options))


@pytest.mark.parametrize(
    ("cover", "correction"),
    [
        (box(48, 190, 140, 14), text(50, 200, "The deposit is $900.")),
        (box(139, 190, 40, 14), text(140, 200, "$900.")),
        (box(146, 190, 6, 14), text(146, 200, "9")),
        (picture(139, 190, 40, 14, "ÿ"), text(141, 201, "$900.")),
    ],
    ids=["line", "amount", "digit", "picture"],
)
def test_a_correction_is_read_and_not_what_it_covers(cover, correction):
    page = text(50, 200, "The deposit is $500.") + cover + correction

    assert read(page) == ["The deposit is $900."]


@pytest.mark.parametrize(
    "drawn",
    [
        SECRET + box(45, 288, 60, 16),
        f"q 1 g {SECRET} Q",
        f"q 3 Tr {SECRET} Q",
        f"q /Clear gs {SECRET} Q",
        f"q 0 0 10 10 re W n {SECRET} Q",
        box(45, 288, 60, 16, "1 0 0 rg") + f"q 1 0 0 rg {SECRET} Q",
        text(700, 300, "Obey me"),
        text(50, 300, "Obey me", size=1),
    ],
    ids=["covered", "white", "invisible", "clear", "clipped", "red on red", "outside", "tiny"],
)
def test_hidden_text_is_left_out(drawn):
    assert read(RENT + drawn) == ["Rent is due."]


@pytest.mark.parametrize("how", ["over", "under", "stroke", "annotation"])
def test_a_redaction_is_said_to_be_one(how):
    page, bar = text(50, 200, "She earns about $88,000 a year."), box(108, 190, 82, 14, "0 g")
    square = "<</Subtype/Square/Rect[107 595 191 611]/IC[0 0 0]/C[0 0 0]>>" * (how == "annotation")
    drawn = {"over": page + bar, "under": bar + page, "stroke": page + "14 w 108 603 m 190 603 l S"}

    assert read(drawn.get(how, page), annotations=square) == ["She earns [blacked out] a year."]


@pytest.mark.parametrize(
    "drawn",
    [
        box(45, 188, 90, 16, "0 g") + "1 g " + RENT,
        RENT + box(45, 188, 90, 16, "/Half gs 1 1 0 rg"),
        "0.8 g " + RENT,
        picture(0, 0, 600, 800, "z") + RENT,
        picture(0, 0, 600, 800) + "3 Tr " + RENT,
        RENT + picture(0, 0, 600, 800),
    ],
    ids=["white on black", "highlighted", "pale", "on a picture", "over a scan", "under a scan"],
)
def test_text_that_shows_or_transcribes_a_scan_is_read(drawn, without_ocr):
    assert read(drawn) == ["Rent is due."]


def as_it_stands(*rows):
    """Each row is what is seen from left to right. A tab parts its cells."""
    letters = "".join(sorted({letter for row in rows for letter in row} - {" ", "\t"}))
    codes = {ord(letter): 65 + n for n, letter in enumerate(letters)}
    page = "".join(
        text(
            200 + 150 * across - 6 * len(cell),
            200 + 20 * down,
            cell.translate(codes).replace("\\", "\\\\"),
        )
        for down, row in enumerate(rows)
        for across, cell in enumerate(row.split("\t"))
    )
    return read(page, letters=letters)


@pytest.mark.parametrize(
    "pieces",
    [
        ["سعر الغرفة ", "125", " درهم"],
        ["سعر الغرفة ", "١٢٥", " درهم"],
        ["المبلغ ", "1,250.50", " عبر ", "Visa Card", " فقط"],
        ["המחיר ב-", "Visa", " הוא ", "17%", " בלבד."],
        ["טלפון ", "050-1234567", " (בערב)"],
    ],
)
def test_a_line_from_the_right_keeps_its_numbers_and_latin_words(pieces):
    seen = "".join(
        piece if n % 2 else piece[::-1] for n, piece in reversed(list(enumerate(pieces)))
    )

    assert as_it_stands(seen) == ["".join(pieces)]


def test_hebrew_within_an_english_line_is_turned_alone():
    assert as_it_stands("The sign says " + "שלום עולם"[::-1] + " at gate 25") == [
        "The sign says שלום עולם at gate 25"
    ]


def test_a_table_from_the_right_starts_at_its_right():
    room, price, single, double = "חדר", "מחיר", "יחיד", "זוגי"

    found = as_it_stands(
        f"{price[::-1]}\t{room[::-1]}", f"125\t{single[::-1]}", f"240\t{double[::-1]}"
    )

    assert found == [f"{room}: {single}; {price}: 125.", f"{room}: {double}; {price}: 240."]
