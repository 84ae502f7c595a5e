import pytest

from aurora_cot import extract_answer
from aurora_cot.answers import parse_choices, read_value
from aurora_cot.planning.question_types import find_type

CHOICE = find_type("commonsense-mc")
QUESTION = "Where is bread baked? (A) a pond (B) oven (C) oven glove (D) wardrobe (E) the moon"


@pytest.mark.parametrize(
    "listing",
    [
        " Answer Choices: (A) red (B) dark green (C) blue",
        " (a) red, (b) dark green, or (c) blue",
        " [A] red [B] dark green [C] blue",
        " A) red B) dark green C) blue",
        " A. red B. dark green C. blue",
        "\nOptions:\nA. red\nB. dark green\nC. blue\n",
        "\r\nA: red\r\nB: dark green\r\nC: blue",
        "\n- A) red\n- B) dark green\n- C) blue",
        "\n- (A) red\n- (B) dark green\n- (C) blue",
        "\n**A.** red\n**B.** dark green\n**C.** blue",
    ],
)
def test_choices_are_found_in_each_common_style(listing):
    choices = {"A": "red", "B": "dark green", "C": "blue"}
    assert parse_choices("Which colour?" + listing) == ("Which colour?", choices)


def test_numbered_statements_in_the_stem_are_not_the_choices():
    stem = "Which hold? (1) Ice floats. (2) Lead floats."
    assert parse_choices(f"{stem} (A) only (1) (B) both") == (stem, {"A": "only (1)", "B": "both"})


def test_an_instruction_after_the_choices_stays_in_the_stem():
    question = "Which is even?\n1. five\n2. six\nPick one."
    assert parse_choices(question) == ("Which is even?\nPick one.", {"1": "five", "2": "six"})


@pytest.mark.parametrize(
    "question",
    [
        "",
        "Is vitamin (A) soluble in fat?",
        "What is f(a) + f(b)?",
        "Compare (a) and (b).",
        "Tom walks from town A. Then he reaches town B. How far has he gone?",
    ],
)
def test_a_question_without_a_list_has_no_choices(question):
    assert parse_choices(question) == (question, {})


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("B", "B"),
        ("b.", "B"),
        ("(B) oven", "B"),
        ("Oven", "B"),
        ("The answer is option B.", "B"),
        ("The answer is B: oven.", "B"),
        ("The answer is A pond.", "A"),
        ("The answer is an oven.", "B"),
        ("The answer is a wardrobe.", "D"),
        ("The answer is oven gloves.", "C"),
        ('The answer is "moon".', "E"),
        ("The answer is oven (B).", "B"),
        ("The answer is A, wardrobe.", None),
        ("The answer is A because it is wet.", "A"),
        ("The answer is (B), not (C).", "B"),
        ("The answer is (B), and (C) is only worn.", "B"),
        ("The answer is (B). The answer is not (D).", "B"),
        ("The correct option is [B].", "B"),
        (r"$\boxed{\text{(B)}}$", "B"),
        ("B. oven\n\nA pond is wet, and a wardrobe is cold.", "B"),
        ("(B) because it is hot. (A) is wet.", "B"),
        ("A\n\nB) is too hot.", "A"),
        ("A) a pond: wet.\nB) oven: hot.\nSo it must be B.", "B"),
        ("(A) is wet. (B) is correct. (D) holds coats.", "B"),
        ("Bread needs heat, so it goes in an oven rather than a wardrobe.", "B"),
        ("Bread needs heat. I would pick **B**.", "B"),
        ("I choose B.", "B"),
        ("I think B is the best answer.", "B"),
        ("The best fit is (B).\nWhy not the others:\n(A) wet\n(D) cold", "B"),
        ("Answer:\n(A) is wet.\n(B) is hot.\nSo B is correct.", "B"),
        ("The place for that is (B) oven. It gets hot. Dough needs heat.", "B"),
        ("The right one is (B) oven.\n\nThis is because it gets hot.", "B"),
        ("One idea is (A) a pond. But that is wet. Dough needs heat.", None),
        ("The first is (A) a pond. The second is (B) oven. Dough needs heat.", None),
        ("Going through them:\n(A) wet\n(D) cold", None),
        ("A baker needs heat.", None),
        ("The answer is a kiln.", None),
        ("The answer is not (A).", None),
        ("The answer is F.", None),
        ("The answer is A or B.", None),
        ("The answer is B/C.", None),
        ("The answer is (A), (B), and (D).", None),
        ("The answer is (B) oven or (D) wardrobe.", None),
        ("The answer is B (hot) or D (dry).", None),
        ("The answer is either oven or wardrobe.", None),
        ("Oven (B) looks good. The answer is none of these.", None),
        ("(A) a pond (B) oven (C) oven glove", None),
    ],
)
def test_a_choice_is_read_by_label_or_by_text(reply, label):
    assert extract_answer(reply, CHOICE, QUESTION) == label


def test_a_label_is_read_without_the_question():
    assert extract_answer("The answer is (D) wardrobe.", CHOICE) == "D"
    assert extract_answer("The answer is a wardrobe.", CHOICE) is None


def test_numbers_as_texts_are_told_apart():
    question = "Solve it. (A) 2 (B) -2 (C) 2.5 (D) 25"
    read = [extract_answer(f"The answer is {n}.", CHOICE, question) for n in (2, -2, 2.5, 25, 3)]
    assert read == ["A", "B", "C", "D", None]


def test_a_choice_that_names_other_choices_is_one_answer():
    question = "Which float? (A) cork (B) ice (C) both A and B (D) none of these"
    assert extract_answer("The answer is (C) both A and B.", CHOICE, question) == "C"
    assert extract_answer("The answer is both A and B.", CHOICE, question) == "C"
    assert extract_answer("The answer is none of these.", CHOICE, question) == "D"


@pytest.mark.parametrize("value", ["C", "c", "(C)", "oven glove", "Oven Glove"])
def test_a_gold_answer_may_be_a_label_or_a_text(value):
    assert read_value(value, CHOICE, QUESTION) == "C"
