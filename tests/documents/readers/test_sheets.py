import io
from datetime import datetime, time

import openpyxl
import pytest
from openpyxl.styles import Color, Font, PatternFill

from aurora_cot.documents import read_document
from aurora_cot.documents.readers.number_formats import shown
from tests.documents.files import lines

VANS = ["Van: Blue; Seats: 3.", "Van: Red; Seats: 5."]


def workbook(*rows):
    book = openpyxl.Workbook()
    book.active.title = "Fleet"
    for row in rows:
        book.active.append(row)
    return book


def saved(book):
    book.save(packed := io.BytesIO())
    return packed.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "Van,Seats\nBlue,3\nRed,5",
        '"Van";"Seats"\r\n"Blue";"3"\r\n"Red";"5"\r\n',
        "sep=|\nVan|Seats\nBlue|3\nRed|5",
        "\n\tVan\tSeats\t\n\tBlue\t3\t\n\t\t\t\n\tRed\t5\t",
        "Van, Seats\nBlue, 3\nVan, Seats\nRed, 5",
    ],
)
def test_a_csv_reads_alike_however_it_was_saved(text):
    assert lines("a.csv", text) == VANS


def test_a_stray_quote_swallows_no_rows():
    assert lines("a.csv", 'Part,Size\nPipe,"5 inch\nNut,"1,5"') == [
        *('Part: Pipe; Size: "5 inch.', "Part: Nut; Size: 1,5."),
    ]


def test_titles_notes_and_a_second_table_are_told_apart():
    text = "Our fleet\n\nVan,Seats\nBlue,3\nRed,5\n\nDriver,Age\nDana,40\n\nAsk first."

    assert lines("a.csv", text) == ["Our fleet", *VANS, "Driver: Dana; Age: 40.", "Ask first."]


def test_tables_side_by_side_are_read_one_after_the_other():
    book = workbook(["Van", "Seats", None, "Who", "Age"], ["Blue", 3, None, "Bo", 40], ["Red", 5])

    assert lines("a.xlsx", saved(book)) == [*VANS, "Who: Bo; Age: 40."]


def test_merged_headers_formats_and_strikes_read_as_they_show():
    book = workbook(["Van", "Hire"], [None, "Day", "Week"], ["Blue_x000D_van", 40, 1250.5])
    sheet = book.active
    sheet.merge_cells("A1:A2")
    sheet.merge_cells("B1:C1")
    sheet["B3"].font, sheet["C3"].number_format = Font(strike=True), '"$"#,##0.00'

    [passage] = read_document("a.xlsx", saved(book)).passages

    assert passage["text"] == "Van: Blue van; Hire, Day: [struck out: 40]; Hire, Week: $1,250.50."
    assert (passage["sheet"], passage["location"]) == ("Fleet", "sheet Fleet")


def test_what_is_hidden_is_left_out_and_a_far_cell_costs_nothing():
    book = workbook(["Van", "Cost", "Seats"], ["Blue", 1, 3], ["Old", 1, 4], ["Red", 1, 5])
    book.active.column_dimensions["B"].hidden = book.active.row_dimensions[3].hidden = True
    book.active["XFD1048576"] = "End."
    secret = book.create_sheet()
    secret["A1"], secret.sheet_state = "Secret", "hidden"

    assert lines("a.xlsx", saved(book)) == [*VANS, "End."]


def test_a_formula_that_was_never_worked_out_is_reported():
    document = read_document("a.xlsx", saved(workbook(["Van", "Seats"], ["Blue", "=1+2"])))

    assert "no saved value" in document.problem


@pytest.mark.parametrize(
    ("value", "pattern", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.155, "0.0%", "15.5%"),
        (15, '0"%"', "15%"),
        (2.675, "0.00", "2.68"),
        (742, "00000", "00742"),
        (5551234, "000-0000", "555-1234"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (-300, '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_)', "$(300)"),
        (0, '#,##0;(#,##0);"-"??', "-"),
        (-5, "0;[Red]0", "-5"),
        (2_500_000, '0.0,," m"', "2.5 m"),
        (1e-9, "0.00E+00", "1e-09"),
        (datetime(2027, 3, 4), "dd/mm/yy", "2027-03-04"),
        (datetime(2027, 3, 1), "mmm-yy", "March 2027"),
        (time(9, 30), "h:mm", "09:30"),
    ],
)
def test_a_value_is_given_in_its_cells_format(value, pattern, text):
    assert shown(value, pattern) == text


@pytest.mark.parametrize(
    ("style", "seen"),
    [
        ({"font": Font(color="FFFFFFFF")}, False),
        ({"font": Font(color=Color(theme=0))}, False),
        ({"font": Font(color=Color(indexed=9))}, False),
        ({"font": Font(color="FF0000"), "fill": PatternFill("solid", "FF0000")}, False),
        ({"fill": PatternFill("solid", "000000")}, False),
        ({"number_format": ";;;"}, False),
        ({"font": Font(color="FFFFFF"), "fill": PatternFill("solid", "000080")}, True),
        ({"font": Font(color="FFFFFF"), "fill": PatternFill("solid", Color(theme=4))}, True),
    ],
)
def test_a_cell_is_read_only_if_it_can_be_seen(style, seen):
    book = workbook(["Fleet"], ["Note"])
    for name, setting in style.items():
        setattr(book.active["A2"], name, setting)

    assert lines("a.xlsx", saved(book)) == ["Fleet", "Note"][: 1 + seen]
