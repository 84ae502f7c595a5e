import pytest

from aurora_cot.knowledge import read_question_documents
from aurora_cot.knowledge.conflicts import conflicts

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("real_entailment")]


@pytest.mark.parametrize(
    ("question", "one", "other"),
    [
        ("How much is the deposit?", "The deposit is $40.", "A deposit of $55 is required."),
        ("How long do refunds take?", "Refunds take nine days.", "Refunds take 14 days."),
        ("Are pets allowed?", "Pets are allowed.", "Pets are not allowed."),
        ("Who approves refunds?", "Refunds are approved by Ann.", "Refunds are approved by Raj."),
        ("When does the shop open?", "The shop opens on Monday.", "The shop opens on Friday."),
    ],
)
def test_two_documents_that_answer_differently_are_both_quoted(question, one, other):
    passages = read_question_documents([f"Welcome. {one}", "Park here.", f"{other} Thanks."])

    assert conflicts(question, passages) == [
        {"passage": 1, "quote": one},
        {"passage": 3, "quote": other},
    ]


@pytest.mark.parametrize(
    ("question", "documents"),
    [
        ("How long do refunds take?", ["Refunds take nine days.", "Refunds take 9 days."]),
        (
            "What is the Wren's deposit?",
            ["The Wren's deposit is $40.", "The Heron's deposit is $55."],
        ),
        ("Is the Wren or the Heron dearer?", ["The Wren costs $40.", "The Heron costs $55."]),
        ("How much is the deposit?", ["The deposit is $40.", "The deposit is back in 3 days."]),
        ("How much is the deposit?", ["The deposit is $40. The deposit is $55 in summer."]),
        ("How much is the deposit?", []),
    ],
)
def test_agreement_and_different_subjects_are_no_conflict(question, documents):
    assert conflicts(question, read_question_documents(documents)) == []
