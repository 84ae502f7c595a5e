import pytest

from aurora_cot.core.errors import InputError
from aurora_cot.documents import read_document
from tests.documents.files import lines

FERRY = "Route: Alder; Summer, Child: 1; Summer, Adult: 3; Winter, Child: 5; Winter, Adult: 7."


def html(*rows):
    return (
        "<table>" + "".join("<tr><td>" + "<td>".join(row.split("|")) for row in rows) + "</table>"
    )


@pytest.mark.parametrize(
    "table",
    [
        "<table><tr><th rowspan=2>Route<th colspan=2>Summer<th colspan=2>Winter"
        "<tr><th>Child<th>Adult<th>Child<th>Adult<tr><td>Alder<td>1<td>3<td>5<td>7</table>",
        html("Route|Summer||Winter|", "|Child|Adult|Child|Adult", "Alder|1|3|5|7"),
        html("||Summer||Winter", "Route|Child|Adult|Child|Adult", "Alder|1|3|5|7"),
    ],
    ids=["merged", "unmerged", "corner below"],
)
def test_every_header_row_names_a_cell(table):
    assert lines("a.html", table) == [FERRY]


@pytest.mark.parametrize(
    ("rows", "read"),
    [
        (["Name|Dana", "Town|Leeds"], ["Name | Dana.", "Town | Leeds."]),
        (["Van|Seats", "Blue|3"], ["Van: Blue; Seats: 3."]),
        (["Blue|3|diesel", "Red|5|petrol"], ["Blue | 3 | diesel.", "Red | 5 | petrol."]),
        (["Name:|Dana|Town:|Ely", "Age:|9||"], ["Name: Dana | Town: Ely.", "Age: 9."]),
        (
            ["Id|Name|Town", "|Dana|Ely", "2|Bo|Ayr"],
            ["Name: Dana; Town: Ely.", "Id: 2; Name: Bo; Town: Ayr."],
        ),
        (["Name|Age|Town", "Al||", "Bo|9|Ayr"], ["Name: Al.", "Name: Bo; Age: 9; Town: Ayr."]),
        (
            ["||Year|", "|2023|2022|2021", "|(in millions)||", "Sales:|||", "Tea|3|2|1"],
            ["(in millions)", "Sales; Tea; Year, 2023: 3; Year, 2022: 2; Year, 2021: 1."],
        ),
        (["Part|Use|Price", "||$", "Oar|Row|9"], ["Part: Oar; Use: Row; Price, $: 9."]),
        (
            ["Who||Cost|", "Name|Age|Day|Week", "Al|9|1|5"],
            ["Who, Name: Al; Age: 9; Cost, Day: 1; Week: 5."],
        ),
        (
            ["|2023", "Assets|", "Cash|3", "Total|3", "Debt|1"],
            ["Assets; Cash; 2023: 3.", "Assets; Total; 2023: 3.", "Debt; 2023: 1."],
        ),
        (
            ["|2023", "Assets|", "Cash|3", "Gold|2", "|5", "Debt|1"],
            [
                "Assets; Cash; 2023: 3.",
                "Assets; Gold; 2023: 2.",
                "Assets; 2023: 5.",
                "Debt; 2023: 1.",
            ],
        ),
        (
            ["Van|Seats", "A|3", "B|n/a", "C|5"],
            ["Van: A; Seats: 3.", "Van: B; Seats: n/a.", "Van: C; Seats: 5."],
        ),
        (["Year:|2023|2022", "Tea|3|2"], ["Year: Tea; 2023: 3; 2022: 2."]),
    ],
    ids=[
        "pairs",
        "two columns",
        "no header",
        "form",
        "no id",
        "sparse",
        "scale",
        "units",
        "two rows",
        "group",
        "a nameless subtotal",
        "a missing value",
        "years after a colon",
    ],
)
def test_a_header_that_is_not_marked_is_told_from_the_rows(rows, read):
    assert lines("a.html", html(*rows)) == read


def test_a_sign_in_a_cell_of_its_own_joins_its_amount():
    table = "<table><tr><td><td colspan=3>2023<tr><td>Loss<td>$<td>(40<td>)</table>"

    assert lines("a.html", table) == ["Loss; 2023: $(40)."]


def test_each_passage_of_a_wide_row_has_the_caption_and_the_rows_name():
    names = "".join(f"<th>Week {n}" for n in range(60))
    table = f"<table><caption>Hours</caption><tr><th>Who{names}<tr><td>Dana{'<td>8' * 60}"

    found = [passage["text"] for passage in read_document("a.html", table.encode()).passages]

    assert len(found) == 3
    assert all(text.startswith("Hours\nWho: Dana; Week ") for text in found)
    assert sum(text.count(": 8") for text in found) == 60


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", f"{'n' * 99_000},b\n" + "1,2\n" * 200, "over the limit of 10 MB"),
        (
            "a.html",
            "<table>" + "<tr><td rowspan=999 colspan=99>x" * 300,
            "limit of 2,000,000 cells",
        ),
    ],
    ids=["names", "spans"],
)
def test_a_small_file_whose_table_unfolds_past_a_limit_is_refused(name, content, cause):
    with pytest.raises(InputError, match=cause):
        lines(name, content)
