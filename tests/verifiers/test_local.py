import pytest

from aurora_cot.knowledge import read_question_documents
from aurora_cot.verifiers import Claim
from aurora_cot.verifiers.fit import wholly_supported
from aurora_cot.verifiers.local import LocalVerifier

pytestmark = pytest.mark.slow

SALES = "Sales were $120 million in 2019. Sales were $150 million in 2020."
GROWTH = "By what percentage did sales grow from 2019 to 2020?"
SHOP = (
    "Kettles can never be returned. Toasters may be returned within 45 days. "
    "The cargo bike carries a load of up to 120 kg. "
    "After a long review of its northern depots, Orsk Freight bought Pell Haulage in 2021 and "
    "raised the wages of its drivers and warehouse staff."
)
MERGER = "After a review of its northern depots, {} bought {} in 2021 and {} its drivers' wages."


def check(text, *claims):
    return LocalVerifier().check(claims, [{"text": text, "title": "", "source": "notes.md"}])


def short(question, answer, working=""):
    return Claim(answer, question, short=True, context=working)


def test_the_real_model_tells_paraphrases_from_altered_facts(real_entailment):
    expected = {
        short("Can kettles be returned?", "yes"): "contradicted",
        short("Can kettles be returned?", "no"): "supported",
        short("Can I bring a toaster back?", "yes"): "supported",
        Claim("You have 45 days to send a toaster back."): "supported",
        Claim("Toasters may be returned within 54 days."): "contradicted",
        Claim("Cancelling has a $50,000 termination cost."): "unsupported",
        Claim(MERGER.format("Orsk Freight", "Pell Haulage", "increased")): "supported",
        Claim(MERGER.format("Orsk Freight", "Pell Haulage", "cut")): "contradicted",
        Claim(MERGER.format("Pell Haulage", "Orsk Freight", "raised")): "contradicted",
    }
    found = check(SHOP, *expected, short("How much does the cargo bike weigh?", "120 kg"))
    assert [claim["verdict"] for claim in found[:-1]] == list(expected.values())
    assert found[0]["quote"] == "Kettles can never be returned."
    assert found[-1]["score"] < 0.8, "a neighbouring figure must be left in doubt"


@pytest.mark.parametrize(
    ("claim", "supported"),
    [
        (short(GROWTH, "25%"), True),
        (short(GROWTH, "25"), True),
        (short(GROWTH, "99%"), False),
        (short(GROWTH, "20%"), False),
        (short(GROWTH, "99%", "99 / 100 = 99%"), False),
        (Claim("Sales grew by $30 million."), True),
        (Claim("Sales grew by $40 million."), False),
        (Claim("(150 - 120) / 120 = 0.25"), True),
        (Claim("0.25 * 100 = 25%", context="150 - 120 = 30. Then 30 / 120 = 0.25."), True),
        (Claim("(170 - 120) / 120 = 0.42"), False),
    ],
)
def test_a_calculated_claim_is_checked_by_calculating(real_entailment, claim, supported):
    assert (check(SALES, claim)[0]["verdict"] == "supported") is supported


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("What was the change in orders from 2018 to 2019?", "$495 million", "$459 million"),
        ("What were the average orders?", "2,187", "2,200"),
    ],
)
def test_figures_are_worked_out_from_a_tables_row(question, right, wrong):
    row = "Orders (in millions); 2019: $2,578; 2018: $2,083; 2017: $1,900."
    found = check(row, short(question, right), short(question, wrong))
    assert [claim["verdict"] == "supported" for claim in found] == [True, False]


@pytest.mark.parametrize(
    ("heading", "right", "wrong"),
    [
        ("in thousands", "$2,345.7 million", "$2,354.7 million"),
        ("in thousands", "$2.35 billion", "$2.35 million"),
        ("$'000", "$2,345.7 million", "$2,345.7 billion"),
        ("in thousands", "$2,345,680 thousand", "$2,345,680 million"),
        ("in thousands, except shares", "$2,345.7 million", "$2,543.7 million"),
    ],
)
def test_an_amount_may_be_rounded_but_keeps_its_size(real_entailment, heading, right, wrong):
    row = f"Orders ({heading}): Total orders; 2021: $1,987,410; 2022: $2,345,680."
    question = "What were the total orders in 2022?"
    found = check(row, short(question, right), short(question, wrong))
    assert [claim["verdict"] == "supported" for claim in found] == [True, False]


def test_facts_are_joined_only_across_passages_that_are_linked(real_entailment):
    passages = read_question_documents(
        [
            "Salt Harbour is a 1987 drama film. Its director was Ines Varga.",
            "Ines Varga was born in Szolnok.",
            "Red Winter is a 1972 war film directed by Jan Kowal.",
        ]
    )
    claims = [
        Claim("The director of Salt Harbour was born in Szolnok."),
        short("Where was the director of Salt Harbour born?", "Szolnok"),
        Claim("Salt Harbour was directed by Jan Kowal."),
    ]
    found = LocalVerifier().check(claims, passages)
    assert [claim["verdict"] == "supported" for claim in found] == [True, True, False]
    assert "Ines Varga was born in Szolnok." in found[1]["quote"]


def test_a_name_mentioned_elsewhere_does_not_take_anothers_place(real_entailment):
    fleet = [
        {"title": "fleet", "text": "The Wren is the only model that you may take on the ferry."},
        {"title": "fleet", "text": "Offer a Plover at the Plover's rate if none is ready."},
    ]
    claims = [Claim(f"You can take a {model} on the ferry.") for model in ("Wren", "Plover")]
    found = LocalVerifier().check(claims, read_question_documents(fleet))
    assert [claim["verdict"] for claim in found] == ["supported", "contradicted"]


@pytest.mark.parametrize(
    ("text", "claim"),
    [
        ("DVDs may be kept for 7 days.", short("How long can I keep a DVD?", "7 days")),
        ("Firmware 2.4.1 fixes the leak.", short("Which version fixes the leak?", "2.4.1")),
        ("Reheat food to 165 degrees Fahrenheit.", Claim("In contrast, reheat food to 165°F.")),
    ],
)
def test_another_spelling_is_no_disagreement(real_entailment, text, claim):
    assert check(text, claim)[0]["verdict"] == "supported"


def test_a_claim_that_needs_two_sentences_quotes_both(real_entailment):
    text = "The joining fee is waived in January. It is never refunded."
    claim = Claim("The joining fee is waived in January, but never refunded.")
    assert check(f"We open at 9. {text}", claim)[0]["quote"] == text


def test_a_yes_without_its_question_is_not_supported():
    assert check(SHOP, Claim("yes"))[0]["score"] == 0


def test_a_lead_in_supports_no_answer(real_entailment):
    [found] = check("Pets in the flat:\n- To be agreed", short("Are pets in the flat?", "yes"))
    assert found["verdict"] != "supported"


def test_a_wrong_sum_is_contradicted():
    assert check(SALES, Claim("Sales grew by 150 - 120 = 40."))[0]["verdict"] == "contradicted"


def test_a_new_name_fails_a_claim_that_otherwise_fits(real_entailment):
    claim = "Orsk Freight, long run by Ada Quill, bought Pell Haulage and paid its drivers more."
    assert check(SHOP, Claim(claim))[0]["verdict"] != "supported"


@pytest.mark.parametrize("text", ["", " ... ", "the"])
def test_empty_passages_support_nothing(text):
    assert check(text, Claim("Rent is $5."), Claim("No."))[0]["verdict"] == "unsupported"


def test_one_weak_claim_lowers_the_chance_for_the_whole_answer():
    assert wholly_supported([0.95] * 3) > 0.9 > 0.5 > wholly_supported([0.95, 0.95, 0.05])
