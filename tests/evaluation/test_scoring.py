import pytest

from aurora_cot.evaluation.datasets import examples_from
from aurora_cot.evaluation.examples import Example
from aurora_cot.evaluation.grading import is_right
from aurora_cot.evaluation.scoring import matches
from aurora_cot.tables import rows_of


def example(gold, answer_format="text"):
    question = "Which floats? (A) lead (B) cork" if answer_format == "choice" else "Well?"
    return Example(number=1, question=question, gold=gold, answer_format=answer_format)


@pytest.mark.parametrize(
    ("gold", "answer_format", "answer", "right"),
    [
        ("QS-4417", "any", "The part that fits is QS-4417.", True),
        ("QS-4417", "any", "The part that fits is QS-4471.", False),
        ("18", "number", "18.0", True),
        ("18", "number", "18 apples", True),
        ("18", "number", "-18", False),
        ("0.6666666666666666", "number", "0.67", True),
        ("0.6666666666666666", "number", "2/3", True),
        ("0.6666666666666666", "number", "0.7", False),
        ("B", "choice", "cork", True),
        ("B", "choice", "A", False),
        ("yes", "yes-no", "Yes, it does", True),
        ("no", "yes-no", None, False),
        ("tenk", "letters", "T E N K", True),
        ("tenk", "letters", "tenks", False),
        ("2027-03-05", "text", "March 5, 2027", True),
        ("2027-03-05", "any", "It arrives on 5 March 2027 by van", True),
        ("2027-03-05", "any", "May 3, 2027", False),
        ("1972", "any", "14 December 1972", True),
        ("$40", "any", "40 dollars", True),
        ("$40", "any", "€40", False),
        ("27 days", "any", "27", True),
        ("5 days", "any", "5 weeks", False),
        ("2k", "any", "2k + 2", False),
        ("3", "any", "(3, 4)", False),
        ("√3/3", "any", r"\frac{1}{\sqrt{3}}", True),
        ("Paris", "any", "Paris; Rome; Oslo", False),
        ("Lima", "any", "Lima, Peru", True),
        ("Peru", "any", "1974 in Peru", True),
        (
            "$6.1 million; $2.9 million",
            "any",
            "$6.1 million in 2031 and $2.9 million in 2030",
            True,
        ),
        ("$6.1 million; $2.9 million", "any", "$6.1 million in 2031 and $3 million in 2030", False),
        ("$6.1 million; $2.9 million", "any", "$6.1 million in 2031", False),
        ("Oslo, Paris, Rome", "any", "Paris; Rome; Oslo", True),
    ],
)
def test_an_answer_is_read_in_the_golds_format(gold, answer_format, answer, right):
    assert matches(example(gold, answer_format), answer) is right


@pytest.mark.parametrize(
    "answer",
    [
        "within five days",
        "5 days after delivery",
        "up to 5 days, with no fee",
        "no later than 5 days",
        "5 days, not 10",
        "not a week but 5 days",
    ],
)
def test_a_short_free_answer_that_holds_the_gold_counts(answer):
    assert matches(example("5 days"), answer)


@pytest.mark.parametrize(
    "answer",
    [
        "15 days",
        "1.5 days",
        "twenty five days",
        "not 5 days",
        "it isn't within 5 days",
        "5 days is not enough",
        "more than about 5 days",
        "3 to 5 days",
        "5 days, or 10 days",
        "a week or 5 days",
        "some say 30 days and some say 9 days and some 5 days",
    ],
)
def test_a_free_answer_that_negates_hedges_or_buries_the_gold_does_not(answer):
    assert not matches(example("5 days"), answer)


LEAVE = "How many days of leave do I get after 2 years?"
FLY = "Can I fly business class on a long flight?"
OLDER = "Which is older, Kelvin Hall or Rowan House?"


@pytest.mark.parametrize(
    ("question", "gold", "right", "wrong"),
    [
        (
            LEAVE,
            "26 days",
            [
                "26 days per calendar year under the 2026 policy",
                "After 2 years you get twenty-six paid days. The old policy gave 23 days.",
                "26 days, or 29 days after five years.",
                "You get 20 + 6 = 26 days.",
            ],
            [
                "23, 26 or 29 days",
                "26 days, 23 days or 29 days",
                "26 or 29 days, depending on the policy.",
                "You get 29 days. The old policy gave 26 days.",
                "You do not get 26 days.",
                "26 days is wrong.",
                "26 weeks",
            ],
        ),
        ("What notice do I give?", "8", ["You must give 8 weeks' notice."], ["Give 4 or 8 weeks."]),
        (
            "What was the change in sales?",
            "-2000000",
            ["Sales fell by $2 million.", "They fell from $7m to $5m, a drop of $2m."],
            ["Sales rose by $2 million.", "Sales fell by $2."],
        ),
        (
            FLY,
            "no",
            ["No, unless you hold a certificate.", "You cannot fly business class."],
            ["Yes, but not always.", "Yes or no", "You can fly business class on a long flight."],
        ),
        (
            FLY,
            "no, unless you hold a certificate",
            ["No. Only staff who hold a certificate may."],
            ["Yes, if you hold a certificate."],
        ),
        (
            "Where is the depot?",
            "Lima",
            ["The depot is in Lima, Peru, near the port.", "It is not in Quito but in Lima."],
            [
                "It is in Lima or Quito.",
                "There are depots in Quito, Lima and Cusco.",
                "Lima, Quito, Cusco",
                "The depot is not in Lima.",
                "Maybe:\n- Quito\n- Lima\n- Cusco",
            ],
        ),
        (
            OLDER,
            "Rowan House",
            [
                "Rowan House is older than Kelvin Hall.",
                "Kelvin Hall dates from 1950 and Rowan House from 1900, so Rowan House is older.",
            ],
            ["Kelvin Hall is older than Rowan House.", "Kelvin Hall is, as Rowan House is new."],
        ),
        ("Who signs?", "the line manager", ["Your line manager's word counts."], ["A manager."]),
        ("Are pets allowed?", "not allowed", ["Pets aren't allowed."], ["Pets are allowed."]),
    ],
)
def test_a_sentence_is_right_if_it_gives_the_gold_and_nothing_undoes_it(
    question, gold, right, wrong
):
    (asked,) = examples_from(rows_of([{"question": question, "answer": gold}]), "", {})
    assert [answer for answer in right + wrong if matches(asked, answer)] == right


@pytest.mark.parametrize(
    ("result", "right"),
    [
        ({"answer": None}, True),
        ({"answer": "The documents do not say."}, True),
        ({"answer": "Ana"}, False),
        ({"answer": None, "degraded": True}, False),
        ({"error": "The call failed."}, False),
    ],
)
def test_only_a_sound_run_with_no_answer_declines_rightly(result, right):
    assert is_right(example(None), result) is right


@pytest.mark.parametrize(("unit", "right"), [("$", True), (None, True), ("€", False)])
def test_the_unit_that_a_number_was_read_without_still_counts(unit, right):
    result = {"answer": "40", "answer_value": {"value": 40, "unit": unit}}
    assert is_right(example("$40", "any"), result) is right


@pytest.mark.parametrize(
    ("question_type", "status", "reply", "right"),
    [
        ("open", "unreadable", "She sells 9 at $2, which gives 18.", True),
        ("open", "unreadable", "She sells 9 at $2, which gives 18 and then", False),
        ("open", "low_confidence", "The answer is 18.", False),
        ("symbolic-coin", "unreadable", "The answer is 18.", False),
    ],
)
def test_a_general_types_reply_is_read_in_the_golds_format(question_type, status, reply, right):
    result = {"question_type": question_type, "answer": None, "answer_status": status}
    result["rationales"] = [{"text": reply, "answer": None}]
    assert is_right(example("18", "number"), result) is right


@pytest.mark.parametrize(("gold", "right"), [("18", True), ("9", False)])
def test_a_long_answer_is_scored_by_what_it_concludes(gold, right):
    result = {"question_type": "long-form", "answer": "She sells 9.\nSo she makes $18."}
    assert is_right(example(gold, "number"), result) is right


def test_a_long_answers_citation_is_not_taken_for_its_number():
    result = {"question_type": "long-form", "answer": "She makes $18. [2]"}
    assert is_right(example("18", "number"), result)
