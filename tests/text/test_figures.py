import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from aurora_cot.text.dates import moments
from aurora_cot.text.equations import equations
from aurora_cot.text.figures import comparable, figures, follows
from aurora_cot.text.numerals import in_digits
from aurora_cot.text.quantities import normal, quantities
from aurora_cot.text.units import stated_scale


@pytest.mark.parametrize(
    ("before", "written", "after", "value", "unit"),
    [
        ("It costs ", "$1,250.50", " now.", "1250.5", "$"),
        ("Up to ", "€3.2m", ".", "3200000", "€"),
        ("Give ", "twenty-one days", "' notice.", "21", "day"),
        ("A ", "five-year", " warranty", "5", "year"),
        ("In ", "10 working days", ".", "10", "day"),
        ("Wait ", "two and a half hours", ".", "2.5", "h"),
        ("Wait ", "half an hour", ".", "0.5", "h"),
        ("Wait ", "2 h 30 min", ".", "150", "min"),
        ("Wait ", "one second", ".", "1", "s"),
        ("For ", "two (2) years", ".", "2", "year"),
        ("It is ", "−4 °C", ".", "-4", "°C"),
        ("Add ", "1½ cups", ".", "1.5", "cup"),
        ("Some ", "two-thirds", " agreed", "0.666666666667", ""),
        ("Some ", "a million", " came", "1000000", ""),
        ("On the ", "twenty-third", ".", "23", ""),
        ("It has ", "12 square metres", ".", "12", "m²"),
        ("We saw ", "5", " in town", "5", ""),
        ("The ", "1990", "s", "1990", ""),
        ("Price per day: ", "40", "", "40", ""),
        ("Das Rad kostet mit der Lampe ", "1.250 Euro", ".", "1250", "€"),
        ("Le prix : ", "12,50 €", ".", "12.5", "€"),
        ("कमरे में ", "४०", " लोग", "40", ""),
        ("السعر ", "١٢٫٥", "", "12.5", ""),
        ("押金是", "三百元", "。", "300", "¥"),
        ("押金是", "3.5万元", "。", "35000", "¥"),
    ],
)
def test_a_quantity_has_its_place_value_and_unit(before, written, after, value, unit):
    text = before + written + after
    (found,) = quantities(text)
    assert (text[found.start : found.end], normal(found.value), found.unit) == (
        written,
        value,
        unit,
    )


@pytest.mark.parametrize("text", ["Grade G4", "Part XK-204", "Version 1.2.3", "(in $ million)"])
def test_a_code_or_a_heading_holds_no_quantity(text):
    assert not quantities(text)


def test_the_ends_of_a_range_share_their_unit_and_scale():
    found = quantities("4 to 6 weeks, for $2-3 million")
    assert [(q.value, q.unit) for q in found] == [(4, "week"), (6, "week"), (2e6, "$"), (3e6, "$")]


def test_a_word_that_is_as_often_no_number_is_vague():
    found = quantities("First, no one pays $9 an hour for one week or three.")
    assert [each.vague for each in found] == [True, True, False, True, False, False]
    assert in_digits("First, no one has one or twenty-two.") == "First, no one has 1 or 22."


@pytest.mark.parametrize(
    ("claimed", "given"),
    [
        ("by the 5th", "by the fifth day"),
        ("two weeks", "Lead time (days): 14"),
        ("£0.45", "45p per mile"),
        ("$488.00", '{"total_cents": 48800}'),
        ("7 days", "a week"),
        ("a year", "12 months"),
        ("1.5 hours", "1 h 30 min"),
        ("$84 million", "$83,912,000"),
        ("6.7%", "6.68 percent"),
        ("16 km", "10 miles"),
        ("350°F", "176.7 °C"),
        ("150", "$150 million"),
        ("90", "९०"),
        ("March 2027", "2027-03-05"),
        ("in 2027", "5 March 2027"),
        ("the fifth of March", "March 5, 2027"),
        ("3 May 2027", "03/05/2027"),
        ("5:30 p.m.", "17:30"),
        ("Fridays", "on Friday"),
        ("12 pm", "noon"),
    ],
)
def test_a_figure_follows_from_another_spelling_of_it(claimed, given):
    (ours,), (theirs,) = figures(claimed), figures(given)
    assert follows(ours, theirs)


@pytest.mark.parametrize(
    ("claimed", "given", "rivals"),
    [
        ("12 days", "12 months", False),
        ("14 months", "Lead time (days): 14", False),
        ("$40", "€40", False),
        ("$48,800", '{"total_cents": 48800}', True),
        ("$1,200", "$1,210", True),
        ("30 days", "29.4 days", True),
        ("$150 billion", "$150 million", True),
        ("$150", "$150 million", True),
        ("-5", "5", True),
        ("2020", "2021", True),
        ("5 March 2027", "5 March", True),
        ("9 pm", "9 am", True),
        ("Friday", "Tuesday", True),
        ("5 days", "5 March", False),
    ],
)
def test_a_figure_does_not_follow_from_one_that_only_looks_like_it(claimed, given, rivals):
    (ours,), (theirs,) = figures(claimed), figures(given)
    assert not follows(ours, theirs)
    assert comparable(ours, theirs) is rivals


def test_a_cell_takes_the_scale_of_its_table():
    (claimed,), (cell,) = quantities("$1.2 million"), quantities("1,234")
    assert not claimed.follows_from(cell)
    assert claimed.follows_from(cell.scaled(stated_scale(["(in thousands)"])))


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("From Friday, 5 March 2027 at 3:45 pm.", ["", "2027-03-05", "15:45"]),
        ("2027-03-05T09:30:00Z", ["2027-03-05", "09:30"]),
        ("this 24th day of March, 2007 or 5 de mayo de 2031", ["2007-03-24", "2031-05-05"]),
        ("Open 9-5pm from Jan. 2nd to May.", ["09:00", "17:00", "--01-02", "--05"]),
        ("am 05.03.2027 oder 2027年3月6日", ["2027-03-05", "2027-03-06"]),
        ("May we? 5 may be enough, at 3:1, on 2027-02-30.", []),
    ],
)
def test_dates_and_times_are_found_in_prose(text, found):
    assert [moment.iso for moment in moments(text)] == found


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        ("So (150 - 120) / 120 = 25%.", [True]),
        ("$4,000 / 2 = $2,000, and 2,000 + 5 = 2,050.", [True, False]),
        ("3 nights x $40 per night = $120", [True]),
        ("- 3 nights x $40/night = $130", [False]),
        ("10/3 ≈ 3.33 and 6x7 = 42", [True, True]),
        ("15% * $200 = $30; $200 + 10% = $220", [True, True]),
        ("$1.5 million + $2 million = $3.5 million", [True]),
        ("2 hours + 30 minutes = 150 minutes", [True]),
        ("81 / 3 = 30", [False]),
        ("8 x 6 = 50 - 2 = 48", [True]),
        ("y + 2 + 3 = 9, or 2x + 1 = 7", []),
    ],
)
def test_a_shown_sum_is_worked_out(text, verdicts):
    assert [equation.holds for equation in equations(text)] == verdicts


PIECES = [*"0123456789 .,:/-+=$%()^eſİ½٣三万点月", "one ", "half ", " h ", "May ", " million", "pm"]


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=20).map("".join))
def test_any_text_gives_figures_that_lie_within_it(text):
    assert all(0 <= each.start < each.end <= len(text) for each in figures(text))
    assert all(each.start < each.end <= len(text) for each in equations(text))
