import pytest

from aurora_cot.verifiers import Claim
from aurora_cot.verifiers.claims import kinds, split_claims
from aurora_cot.verifiers.facts import facts_of


def texts(reply, question=""):
    found = split_claims(reply, question)
    assert all(reply[start:end] == claim.text for (start, end), claim in found)
    return [claim.text for _, claim in found]


def statements(reply, question=""):
    return [f.statement for _, claim in split_claims(reply, question) for f in facts_of(claim)]


@pytest.mark.parametrize(
    ("reply", "claims"),
    [
        ("Dr. Osei charges $4.50. He opens at 9.", ["Dr. Osei charges $4.50.", "He opens at 9."]),
        ("## Fees\n\nThey are:\n1. Rent is $5\n- Water is free", ["Rent is $5", "Water is free"]),
        ("Sure! Rent is $5. Anything else? I hope this helps.", ["Rent is $5."]),
        ("Let's think step by step. We need to find the rent. It is $5.", ["It is $5."]),
        ("Rent is due\non Monday.", ["Rent is due\non Monday."]),
        ("Rent is $5.\n```\nprint(7)\n```\n\nSources:\n- lease.pdf", ["Rent is $5."]),
        ("| Item | Price |\n| --- | --- |\n| Rent | $5 |", ["| Rent | $5 |"]),
        ("Here is the rule: pets cost $9.", ["Here is the rule: pets cost $9."]),
        ("Let me know by 3 May or you lose $90.", ["Let me know by 3 May or you lose $90."]),
        ("**Capacity: 990 people**\n\nEnjoy!", ["**Capacity: 990 people**"]),
        ("It seats 990, so note these rules:", ["It seats 990, so note these rules:"]),
        ("Facts: 1. Rent is $5. 2. Water is free.", ["Rent is $5.", "Water is free."]),
        ("房租是五百元。押金不退。", ["房租是五百元。", "押金不退。"]),
        ("हॉल में 500 लोग बैठ सकते हैं। और कुछ?", ["हॉल में 500 लोग बैठ सकते हैं।"]),
    ],
)
def test_a_reply_is_split_into_what_it_asserts(reply, claims):
    assert texts(reply) == claims


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("I'm sorry to hear that!", "remark"),
        ("If you tell me your grade, I can confirm which applies.", "remark"),
        ("Sorry, I couldn't find anything about bicycles.", "silence"),
        ("The passages cover leave, but do not say whether pensions are matched.", "silence"),
        ("The documents do not say whether you can pay it by credit card.", "silence"),
        (
            "The handbook covers annual and sick leave, but it says nothing about jury duty.",
            "silence",
        ),
        ("The policy does not apply to contractors who work from another country.", "claim"),
        ("The warranty does not cover damage from rain.", "claim"),
        ("Die Unterlagen enthalten keine Informationen zur Kaution.", "silence"),
        ("The documents do not mention a pet fee because pets stay free of charge.", "claim"),
        ("The documents do not mention cats although dogs are welcome in every flat.", "claim"),
        ("The documents do not mention cats but dogs are welcome in every flat.", "claim"),
        ("Passage 2 provides information on how to renew a passport by post.", "claim"),
        ("The policy doesn't cover floods caused by rivers.", "claim"),
        ("The documents don't say, but it is usually $250.", "claim"),
        ("The text does not say why, but pets cost $9.", "claim"),
        ("Business class is not permitted.", "claim"),
        ("Sorry, bicycles are not allowed inside.", "claim"),
        ("Le petit déjeuner n'est pas compris.", "claim"),
    ],
)
def test_a_sentence_is_a_claim_a_silence_or_a_remark(sentence, kind):
    assert kinds([sentence]) == [kind]


def test_text_without_full_stops_is_cut_into_bounded_claims():
    assert max(map(len, texts("rent is due " * 200))) <= 600


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Allowed:\n- Pets\n- Smoking", ["Allowed: Pets", "Allowed: Smoking"]),
        (
            "| | 2023 | 2026 |\n|---|---|---|\n| Leave | 23 days | **26 days** |",
            ["Leave; 2023: 23 days", "Leave; 2026: 26 days"],
        ),
        (
            '```json\n{"plan": "Team", "has_sso": false}\n```',
            ["plan: Team", "plan: Team; not has sso"],
        ),
    ],
)
def test_a_layout_is_read_as_the_statements_that_it_makes(reply, expected):
    assert statements(reply) == expected


def test_an_opening_verdict_is_checked_with_its_question_and_the_rest_by_itself():
    found = statements("Yes, within 30 days.", "I bought a kettle. Can I return it?")
    assert found == ["I can return it.", "within 30 days."]


def test_a_fragment_is_read_with_its_question():
    assert statements("8 weeks.", "How much notice?") == ["How much notice? 8 weeks."]


def test_a_yes_without_a_question_states_nothing():
    assert facts_of(Claim("Yes.")) == []
