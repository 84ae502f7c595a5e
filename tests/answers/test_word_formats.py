"""The formats whose answers are words: yes-no, label, letters and text."""

import pytest

from aurora_cot import extract_answer
from aurora_cot.answers import read_value, same_answer
from aurora_cot.planning.question_types import QuestionType, find_type

YES_NO, LETTERS, TEXT = map(find_type, ("commonsense-verify", "symbolic-letter", "open"))
TICKET = QuestionType(
    name="ticket",
    description="a support ticket to route",
    answer_format="label",
    labels=("Billing", "bug", "bug_report_duplicate", "urgent", "not urgent"),
)


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("YES", "yes"),
        ("False", "no"),
        ("No, although some say yes.", "no"),
        ("No\n\nA yes would need wings.", "no"),
        ("Yes it can.", "yes"),
        ("Yes, no doubt.", "yes"),
        ('The answer is "No".', "no"),
        ("The answer is a clear yes.", "yes"),
        ("The answer is probably not.", "no"),
        ("The answer is no they cannot.", "no"),
        ("The answer is: most likely, no.", "no"),
        ("The answer to whether crabs can fly is no.", "no"),
        ("Crabs have no wings. So, no.", "no"),
        ("Crabs have no wings, so the claim is false.", "no"),
        ("Can crabs swim? Yes. Can they fly? No.", "no"),
        ('{"answer": true, "why": "no reason"}', "yes"),
        ("The answer is no in most cases.", "no"),
        ("No. Wait, actually yes.", "yes"),
        ("No crab has been seen to fly.", None),
        ("True crabs have ten legs.", None),
        ("Yes and no.", None),
        ("The answer is yes/no.", None),
        ("The answer is no longer obvious.", None),
        ("For some, yes. The answer is dependent on the crab.", None),
    ],
)
def test_yes_and_no_count_only_as_verdicts(reply, answer):
    assert extract_answer(reply, YES_NO) == answer


def test_a_programs_truth_value_is_yes_or_no():
    read = [read_value(value, YES_NO) for value in ("True", "False", "1", "N", "2", "None")]
    assert read == ["yes", "no", "yes", "no", None, None]


@pytest.mark.parametrize(
    ("reply", "label"),
    [
        ("billing", "Billing"),
        ("The answer is **BILLING**.", "Billing"),
        ("The answer is not urgent.", "not urgent"),
        ("The answer is bug report duplicate.", "bug_report_duplicate"),
        ("The answer is `bug_report_duplicate`.", "bug_report_duplicate"),
        ("Billing. It is not a bug.", "Billing"),
        ("This is about billing, not a bug.", "Billing"),
        ("The answer is billing or bug.", None),
        ("The answer is not a bug.", None),
        ("The answer is debugging.", None),
    ],
)
def test_a_label_is_returned_as_its_type_spells_it(reply, label):
    assert extract_answer(reply, TICKET) == label


@pytest.mark.parametrize(
    ("reply", "letters"),
    [
        ("tkwp", "tkwp"),
        ("The answer is TKWP.", "tkwp"),
        ("The answer is t k w p.", "tkwp"),
        ("The answer is t, k, w, and p.", "tkwp"),
        ('The answer is "t", "k", "w" and "p".', "tkwp"),
        ('The answer is "t" + "k" + "w" + "p" = "tkwp".', "tkwp"),
        ('The answer is "tk wp".', "tkwp"),
        ("The answer is tkw p.", "tkwp"),
        ("The answer is 'tkw'p.", "tkwp"),
        ("The answer is tkwp because those end the words.", "tkwp"),
        ('The answer is the string "tkwp".', "tkwp"),
        ('The answer is "t-k-w-p", or "tkwp".', "tkwp"),
        ('"Cat" ends in "t", and so on. Joining them gives "tkwp".', "tkwp"),
        ("Joined together: **tkwp**", "tkwp"),
        ("tkwp\n\nThe last letter of cup is p.", "tkwp"),
        ("The answer is pot ward.", "potward"),
        ("The answer is éa.", "éa"),
        ("The answer is no.", "no"),
        ('The answer is "tkwp" or "tkwq".', None),
        ("Let us look at each of the words in turn.", None),
    ],
)
def test_letters_are_joined_in_small_letters(reply, letters):
    assert extract_answer(reply, LETTERS) == letters


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("Lima", "Lima"),
        ("The answer is Lima, Peru.", "Lima, Peru"),
        ('The answer is "Lima."', "Lima"),
        ("The answer is Lima [2], because the congress sits there.", "Lima"),
        ("The answer is Lima. It lies on the coast.", "Lima"),
        ("The answer is St. Louis.", "St. Louis"),
        ("The answer is J. R. R. Tolkien.", "J. R. R. Tolkien"),
        ("The answer is vitamin C. It prevents scurvy.", "vitamin C"),
        ("The answer is Washington, D.C.", "Washington, D.C."),
        ("The answer is Still Life.", "Still Life"),
        ("The answer is No. 4 Mill Lane.", "No. 4 Mill Lane"),
        ("The answer is *.txt (source: setup notes).", "*.txt"),
        ("The answer is C++.", "C++"),
        ("The answer is max_retry_count.", "max_retry_count"),
        ("The answer is __init__.py.", "__init__.py"),
        ("The answer is $5 to $9.", "$5 to $9"),
        ("The answer is 9:30 a.m. on Monday.", "9:30 a.m. on Monday"),
        ("The answer is Unknown Pleasures.", "Unknown Pleasures"),
        ("The answer is 東京.", "東京"),
        ("The answer is:\n- red\n- white\n\nBoth are on the flag.", "red, white"),
        ("The capital of Peru is Lima.", "Lima"),
        ("Lima is the capital of Peru.", "Lima"),
        ("Lima. It was founded in 1535.", "Lima"),
        ("Let me think. Cusco was once. Today it would be **Lima**.", "Lima"),
        ("The answer is", None),
        ("Which Peru do you mean?", None),
    ],
)
def test_a_free_answer_stays_readable(reply, answer):
    assert extract_answer(reply, TEXT, "What is the capital of Peru?") == answer


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("14 days", "within fourteen days", True),
        ("the Nile", "Nile", True),
        ("Bogotá", "bogota", True),
        ("U.S.A.", "USA", True),
        ("1,500 metres", "1500.0 metres", True),
        ("20 percent", "20%", True),
        ("an owl", "owls", True),
        ("14 days", "not 14 days", False),
        ("14 days", "at least 14 days", False),
        ("14 days", "14 weeks", False),
        ("1.5 kg", "15 kg", False),
        ("-5", "5", False),
        ("$5", "€5", False),
        ("vitamin A", "vitamin", False),
        ("A", "B", False),
        ("C", "C++", False),
        ("Python 3.1", "Python 3.10", False),
        ("dog bites man", "man bites dog", False),
    ],
)
def test_free_answers_are_compared_by_their_words(a, b, same):
    assert same_answer(a, b, TEXT) is same
