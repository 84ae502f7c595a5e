import pytest

from aurora_cot import extract_answer
from aurora_cot.answers import read_value, same_answer
from aurora_cot.planning.question_types import find_type

NUMBER = find_type("arithmetic")


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("73", "73"),
        ("007", "7"),
        ("-0.0", "0"),
        (".5", "0.5"),
        ("$4,300.50", "4300.5"),
        ("-$12", "-12"),
        ("$-12", "-12"),
        ("–3", "-3"),
        ("+3", "3"),
        ("1 200 000", "1200000"),
        ("1,20,000", "120000"),
        ("35%", "35"),
        ("18km", "18"),
        ("24 m²", "24"),
        ("the 9th", "9"),
        ("7/8", "0.875"),
        ("2/3", "0.666666666667"),
        ("-2 1/4", "-2.25"),
        ("3½", "3.5"),
        (r"$-\dfrac{3}{8}$", "-0.375"),
        (r"2\frac{1}{2}", "2.5"),
        (r"\$1{,}050", "1050"),
        (r"$14 \text{ litres}$", "14"),
        (r"\(90^\circ\)", "90"),
        (r"3 \times 10^{4}", "30000"),
        ("1.5e-3", "0.0015"),
        ("$1.2 billion", "1200000000"),
        ("$5k", "5000"),
        ("$3M", "3000000"),
        ("2m^3", "2"),
        ("forty-four", "44"),
        ("a hundred", "100"),
        ("one thousand, three hundred and five", "1305"),
        ("minus nine", "-9"),
        ("two and a half hours", "2.5"),
        ("three-quarters", "0.75"),
        ("3 quarters", "3"),
        ("half", "0.5"),
        ("4 dollars and 5 cents", "4.05"),
        ("about 60", "60"),
        ("x = 6", "6"),
        ("6 * 7 = 42 pens", "42"),
        ("10/3 ≈ 3.33", "3.33"),
        ("42 (6 x 7 = 42)", "42"),
        ("42, since 6 x 7 = 42 and 1 + 1 = 2", "42"),
        ("42, not 41", "42"),
        ("1/2, or 0.5", "0.5"),
        ("90 minutes, or 1.5 hours", "90"),
        ("22 times", "22"),
        ("7 dozens", "7"),
        ("$9 / 4", "2.25"),
        ("9 apples for 3 people", "9"),
        ("123456789012345678901234567890", "123456789012345678901234567890"),
    ],
)
def test_a_number_is_read_by_value_however_it_is_written(written, value):
    assert extract_answer(f"The answer is {written}.", NUMBER) == value
    assert extract_answer(written, NUMBER) == value
    assert read_value(written, NUMBER) == value


@pytest.mark.parametrize(
    ("written", "whole"),
    [
        ("6:20 pm", "6:20 pm"),
        ("06:20 P.M.", "6:20 pm"),
        ("6.20 pm", "6:20 pm"),
        ("1 hour 15 minutes, or 75 minutes", "1 h 15 min"),
        ("6pm", "6:00 pm"),
        ("2:5", "2:5"),
        ("1 h 15 min", "1 h 15 min"),
        ("1 hour and 15 minutes", "1 h 15 min"),
        ("one hour, fifteen minutes", "1 h 15 min"),
        ("1h15min", "1 h 15 min"),
        ("5 feet 4 inches", "5 ft 4 in"),
    ],
)
def test_a_time_or_a_compound_measure_is_read_whole(written, whole):
    assert extract_answer(f"The answer is {written}", NUMBER) == whole
    assert extract_answer(f"So it comes to {written}", NUMBER) == whole


@pytest.mark.parametrize(
    "written",
    [
        "4 or 5",
        "either 4 or 5",
        "4 cats or 5 cats",
        "4 or 5 cats",
        "4, or maybe 5",
        "4 and 5",
        "4, 5, 6",
        "4-6",
        "4 to 6",
        "between 4 and 6",
        "more than 4",
        "not 4",
        "30 - 4",
        "2^8",
        "3π",
        r"2\sqrt{3}",
        r"\frac{\pi}{2}",
        "2x + 1",
        "7 remainder 2",
        "1/0",
        "2031-04-09",
        "4/9/2031",
        "April 9",
        "1.2.3",
        "3,5",
        "1h30",
        "3M",
        "2m^3k",
        "4h + 1",
        "20 minutes past 6",
        r"0.\overline{3}",
        "2 lb and 3 lb",
    ],
)
def test_a_piece_of_something_larger_casts_no_vote(written):
    assert extract_answer(f"We had 99. The answer is {written}.", NUMBER) is None
    assert extract_answer(f"We had 99. So it comes to {written}.", NUMBER) is None


@pytest.mark.parametrize(
    ("reply", "value"),
    [
        ("Each tray holds 6. So she bakes 48 rolls in 8 trays.", "48"),
        ("After 8 trays, she has 48 rolls.", "48"),
        ("She bakes 48 rolls (8 trays of 6).", "48"),
        ("She bakes 48 rolls because each of the 8 trays holds 6.", "48"),
        ("Step 1: Count 8 trays.\nStep 2: Multiply by 6, which gives 48.", "48"),
        ("1. There are 8 trays.\n2. 8 x 6 = 48", "48"),
        ("8 x 6 = 50 - 2, so she bakes 48 rolls.", "48"),
        ("She bakes 48 rolls.\n\nI hope that helps!", "48"),
        ("She bakes 48 rolls. That is one way to see it.", "48"),
        ("She bakes **48** rolls, 2 short of 50.", "48"),
        ("48\n\nEach of 8 trays holds 6, with 2 to spare.", "48"),
        ("She bakes 48 rolls and 2 loaves.", "48"),
        ("48 rolls. There are 8 trays, and each holds 6.", "48"),
        ("8 x 6 = <<8*6=48>>48\n#### 48", "48"),
        ("Answer: With 8 trays she bakes 48 rolls.", "48"),
        ("Step 1: Count 8 trays.\nStep 2: Multiply that by 6.", None),
        ("There are 8 trays. How many rolls is that?", None),
    ],
)
def test_the_result_is_told_from_the_givens(reply, value):
    question = "A baker fills 8 trays with 6 rolls each. How many rolls does she bake?"
    assert extract_answer(reply, NUMBER, question) == value


@pytest.mark.parametrize(
    ("printed", "value"),
    [("0.30000000000000004", "0.3"), ("11.999999999999998", "12"), ("1e+16", "1" + "0" * 16)]
    + [(junk, None) for junk in ("nan", "inf", "None", "True", "[1, 2]", "(3, 4)", "")],
)
def test_what_a_program_prints_is_normalised(printed, value):
    assert read_value(printed, NUMBER) == value


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("0.6666666666666666", "2/3", True),
        ("0.6666666666666666", "0.67", True),
        ("0.6666666666666666", "0.667", True),
        ("100/3", "33.3", True),
        ("-1/6", "-0.17", True),
        ("0.6666666666666666", "0.7", False),
        ("0.6666666666666666", "0.66", False),
        ("0.6666666666666666", "1", False),
        ("0.005", "0.01", False),
        ("12.46", "12.5", False),
        ("1.5", "15", False),
        ("1.5", "2", False),
        ("-5", "5", False),
        ("1000000", "1000001", False),
        ("3:15", "3", False),
    ],
)
def test_only_a_fair_rounding_is_the_same_number(a, b, same):
    a, b = read_value(a, NUMBER), read_value(b, NUMBER)
    assert same_answer(a, b, NUMBER) is same
    assert same_answer(b, a, NUMBER) is same
