"""Tables, records, lists and like clauses, where the wrong value stands beside the right one."""

import pytest

from aurora_cot.knowledge import read_question_documents
from aurora_cot.verifiers.claims import split_claims
from aurora_cot.verifiers.local import LocalVerifier

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("real_entailment")]

HALL = ["The village hall seats 90 people. Hire costs $35 an hour. Dogs are not allowed inside."]
LEASE = [
    "# Lease\n\n## Rent\nRent is $1,450 a month, due by the fifth day.\n\n## Security deposit\n"
    "The tenant pays $2,175, which is returned within 21 days.\n\n## Term\nIt runs for 12 months."
]
DESKS = [
    "| Item | Price | Warranty | Lead time (days) |\n|---|---|---|---|\n"
    "| Oak desk | $420 | 5 years | 14 |\n| Standing desk | $685 | 3 years | 21 |"
]
ROOMS = ["The kitchen is cleaned on Tuesday. The studio is cleaned on Friday."]
PLANS = [
    '[{"plan":"Starter","seats":3,"sso":false},{"plan":"Team","seats":15,"sso":false},'
    '{"plan":"Business","seats":50,"sso":true}]'
]
ACCOUNT = ['{"total_cents": 48800, "currency": "USD"}', '{"pending_requests": []}']
LEAVE = ["Leave 2023: 23 days. Leave 2026: 26 days."]
RULES = ["Not allowed: pets, smoking. Allowed: bikes."]
POLICY = ["We pay for medical treatment abroad. Driving is paid at 45p per mile."]
ABROAD = [
    "Probation lasts 4 months. Employees may work abroad for 20 days a year. "
    "Working abroad is not permitted during probation."
]
TABLE = "| | 2023 | 2026 |\n|---|---|---|\n| Leave | {} days | {} days |"


def check(documents, reply, question=""):
    claims = [claim for _, claim in split_claims(reply, question)]
    return LocalVerifier().check(claims, read_question_documents(documents))


@pytest.mark.parametrize(
    ("documents", "reply", "true_value"),
    [
        (LEASE, "The security deposit is $1,450.", "$2,175"),
        (LEASE, "The lease term is 21 days.", "12 months"),
        (DESKS, "The standing desk has a 5-year warranty.", "3 years"),
        (DESKS, "The oak desk costs $685.", "$420"),
        (ROOMS, "The kitchen is cleaned on Fridays.", "Tuesday"),
        (PLANS, "The Team plan includes SSO.", "Team; seats: 15; sso: false"),
        (PLANS, "The Starter plan has 50 seats.", "seats: 3"),
        (LEAVE, TABLE.format(26, 23), "2023: 23 days"),
        (RULES, "Allowed:\n- Pets\n- Smoking", "Not allowed"),
        (HALL, "The documents do not say whether dogs are allowed.", "Dogs are not"),
        (HALL, "**Capacity: 990 people**", "90 people"),
        (HALL, "The hall seats 990 people, so note these rules:", "90 people"),
        (HALL, '```json\n{"seats": 990}\n```', "90 people"),
        (POLICY, "The policy document does not cover medical treatment abroad.", "We pay"),
        (["हॉल में 90 लोग बैठ सकते हैं।"], "हॉल में 500 लोग बैठ सकते हैं। और कुछ?", "90"),
    ],
)
def test_a_false_claim_is_contradicted_by_the_true_value(documents, reply, true_value):
    found = check(documents, reply)
    assert {claim["verdict"] for claim in found} == {"contradicted"}
    assert true_value in found[0]["quote"]


@pytest.mark.parametrize(
    ("documents", "reply"),
    [
        (LEASE, "Rent is due by the 5th."),
        (LEASE, "The security deposit is $2,175."),
        (DESKS, "The oak desk has a lead time of two weeks."),
        (POLICY, "Driving is paid at £0.45 a mile."),
        (ACCOUNT, "You paid $488.00."),
        (ACCOUNT, "You have no pending requests."),
        (PLANS, "The Business plan includes SSO."),
        (LEAVE, TABLE.format(23, 26)),
        (HALL, "The hall holds 90 people[^1]. It costs $35 an hour (hall.pdf, p. 4)."),
        (
            HALL,
            "**1.** The hall holds 90 people.【4:0†hall.pdf】\n**2.** No dogs are allowed [doc1].",
        ),
        (HALL, "The documents do not say whether cats are allowed."),
        (HALL, "Sorry, I couldn't find anything about parking."),
    ],
)
def test_a_true_claim_in_other_words_is_supported(documents, reply):
    assert {claim["verdict"] for claim in check(documents, reply)} == {"supported"}


def test_a_false_heading_does_not_fail_what_follows_it():
    found = check(HALL, "## Dogs are welcome\n\nHire costs $35 an hour.")
    assert [claim["verdict"] for claim in found] == ["contradicted", "supported"]


@pytest.mark.parametrize(
    "replies", [("No.", "Yes."), ("No, you are still in probation.", "Yes, for 20 days a year.")]
)
def test_a_yes_does_not_pass_where_an_exception_may_apply(replies):
    question = "I joined 2 months ago. Can I work from abroad?"
    [no], [yes] = (check(ABROAD, reply, question) for reply in replies)
    assert (no["verdict"], yes["verdict"]) == ("supported", "unsupported")
    assert no["quote"] == "Working abroad is not permitted during probation."


def test_a_claim_of_two_facts_quotes_both():
    [found] = check(HALL, "The hall seats 90 people, and dogs are not allowed inside.")
    assert found["quote"] == "The village hall seats 90 people. … Dogs are not allowed inside."


def test_a_sum_quotes_the_rule_that_it_applies_and_not_a_stray_figure():
    documents = ["Report a stolen device within 2 hours.", "Leavers repay half of their tuition."]
    question = "You paid $4,000 of my tuition. What do I repay?"
    found = check(documents, "You repay half. That is $4,000 / 2 = $2,000.", question)
    assert (found[-1]["verdict"], found[-1]["quote"]) == ("supported", documents[1])
