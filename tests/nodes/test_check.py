from unittest.mock import AsyncMock

import pytest

from aurora_cot import AuroraError
from aurora_cot.core.errors import CallFailed
from aurora_cot.models import Model
from aurora_cot.verifiers import WordVerifier
from aurora_cot.verifiers.local import LocalVerifier
from tests.support.puppet import Shelf

LEASE = "The lease can be ended with 60 days of notice. The deposit is $900."
NOTICE = "How much notice ends the lease?"
RIGHT = "The lease can be ended with 60 days of notice."
INVENTED = "There is also a $50,000 termination cost."
ENDING = "The answer is 60 days."
SALES = ["Sales were $120 million in 2019.", "Sales were $150 million in 2020."]
BIRTHS = ["Ann Roe was born in 1950.", "Bo Lind was born in 1962."]
GROWTH = "By what percentage did sales grow from 2019 to 2020?"


def ask(model, reply, question=NOTICE, texts=(LEASE,), kind="open", **settings):
    model.script(sample=reply, revise=reply)
    settings = {"preset": "auto", "guess": False, "hops": 0, "programs": False, **settings}
    graph = model.graph([Shelf(texts=list(texts))], **settings)
    return graph.invoke({"question": question, "question_type": kind})


def verdicts(result):
    return [claim["verdict"] for claim in result["answer_claims"]]


def test_a_supported_reply_is_grounded_at_no_cost_in_tokens(model):
    result = ask(model, f"{RIGHT} {ENDING}", texts=[LEASE, "The lease forbids pets."])
    assert (result["grounded"], verdicts(result)) == (True, ["supported"] * 2)
    assert [(p["source"], p["quote"]) for p in result["grounded_in"]] == [("notes/1.md", RIGHT)]
    assert {call.step for call in model.calls} == {"sample"}


@pytest.mark.parametrize("guess", [False, True])
def test_a_yes_against_never_is_contradicted(model, guess):
    texts = ["Kettles can never be returned."]
    question = "Can kettles be returned?"
    result = ask(model, "The answer is yes.", question, texts, "commonsense-verify", guess=guess)
    assert (result["grounded"], verdicts(result)) == (False, ["contradicted"])
    assert result["answer_claims"][0]["quote"] == texts[0]
    assert result["answer_status"] == ("answered" if guess else "contradicted")
    assert result["warnings"]
    assert "Sources:" not in result["reply"]


def test_a_no_that_follows_from_a_passage_is_given(model):
    texts = ["Kettles can never be returned."]
    result = ask(
        model, "The answer is no.", "Can kettles be returned?", texts, "commonsense-verify"
    )
    assert (result["answer"], result["grounded"]) == ("no", True)


@pytest.mark.parametrize("preset", ["auto", "paper"])
def test_an_invented_claim_beside_a_right_answer_is_marked(model, preset):
    result = ask(model, f"{RIGHT} {INVENTED} {ENDING}", preset=preset)
    assert (result["answer"], result["grounded"]) == ("60 days", False)
    assert verdicts(result) == ["supported", "unsupported", "supported"]
    assert f"{RIGHT} {INVENTED} [unsupported]" in result["reply"]


def test_a_wrong_figure_is_marked_whatever_the_judge_says(model):
    model.script(judge="True")
    result = ask(model, f"The deposit is $700. {ENDING}")
    assert "The deposit is $700. [contradicted]" in result["reply"]
    assert not result["grounded"]


def test_a_sentence_that_is_the_answer_is_one_claim(model):
    reply = f"{RIGHT}\nAnswer: {RIGHT}"
    assert verdicts(ask(model, reply, preset="paper")) == ["supported"]


def test_an_answer_drawn_from_two_passages_cites_both(model):
    texts = ["The basic plan costs $9.", "The family plan costs $24.", "Offices close at 5."]
    result = ask(
        model, "The answer is $9 and $24.", "What do the basic and family plans cost?", texts
    )
    assert result["grounded"]
    assert {passage["source"] for passage in result["grounded_in"]} == {"notes/1.md", "notes/2.md"}


@pytest.mark.parametrize(
    ("steps", "question", "texts"),
    [
        (" ".join(BIRTHS), "Who is the elder of the pair?", BIRTHS),
        ("Ann Roe was born in 1950 and Bo Lind in 1962.", "Who is the elder of the pair?", BIRTHS),
        (BIRTHS[0], "Who is the elder, Ann Roe or Bo Lind?", [" ".join(BIRTHS)]),
    ],
)
@pytest.mark.usefixtures("real_entailment")
def test_a_conclusion_from_supported_steps_is_not_withheld(model, steps, question, texts):
    model.script(judge="No")
    assert ask(model, f"{steps} The answer is Ann Roe.", question, texts)["answer"] == "Ann Roe"


@pytest.mark.usefixtures("real_entailment")
def test_a_tied_conclusion_that_no_passage_states_is_withheld(model):
    model.script(judge="No")
    replies = [f"{' '.join(BIRTHS)} The answer is {name}." for name in ("Ann Roe", "Bo Lind")]

    result = ask(model, replies, "Who is the elder of the pair?", BIRTHS, samples=2)

    assert (result["answer"], result["answer_status"]) == (None, "not_in_sources")


@pytest.mark.parametrize("kind", ["open", "arithmetic"])
@pytest.mark.parametrize(("figure", "grounded"), [("25%", True), ("99%", False)])
def test_a_percentage_is_grounded_only_if_the_figures_give_it(model, kind, figure, grounded):
    result = ask(model, f"The answer is {figure}.", GROWTH, SALES, kind)
    assert result["grounded"] is grounded
    assert result["answer"] or not grounded


class TestANaturalReply:
    def test_a_supported_one_goes_out_unchanged(self, model):
        result = ask(model, reply := f"I'm happy to help! {RIGHT} [1]")
        assert result["reply"].startswith(reply)
        assert (result["grounded"], len(model.calls)) == (True, 1)

    def test_its_first_claim_decides_whether_it_is_withheld(self, model):
        result = ask(model, f"The deposit is $700 [1]. {RIGHT}", "What is the deposit?")
        assert (result["answer"], result["answer_status"]) == (None, "contradicted")
        assert "$700" not in result["reply"] and "The deposit is $900." in result["reply"]

    def test_its_later_claims_are_marked(self, model):
        result = ask(model, f"{RIGHT} {INVENTED}")
        assert result["reply"].startswith(f"{RIGHT} {INVENTED} [unsupported]")

    def test_a_silence_beside_the_answer_is_not_marked(self, model):
        result = ask(model, reply := f"{RIGHT} The passages do not mention parking.")
        assert result["reply"].startswith(reply)


class TestTheSecondOpinion:
    DOUBTED = ("Keys are collected at noon.", "Bins are emptied weekly.")

    @pytest.fixture(autouse=True)
    def doubts(self, monkeypatch):
        """The verifier leaves two claims just short of passing."""
        check = LocalVerifier.check

        def in_doubt(verifier, claims, passages):
            doubt = {"verdict": "unsupported", "score": 0.2}
            found = check(verifier, claims, passages)
            return [each | doubt if each["text"] in self.DOUBTED else each for each in found]

        monkeypatch.setattr(LocalVerifier, "check", in_doubt)

    def judged(self, model, judge, **settings):
        model.script(judge=judge)
        return ask(model, " ".join([RIGHT, *self.DOUBTED]), **settings)

    @pytest.mark.parametrize(
        ("reply", "expected"),
        [
            ("1. unknown\n2. true", ["unsupported", "supported"]),
            ("true", ["supported", "supported"]),
            ("no", ["unsupported", "unsupported"]),
        ],
    )
    def test_one_call_decides_all_the_doubtful_claims(self, model, reply, expected):
        assert verdicts(self.judged(model, reply)) == ["supported", *expected]
        [prompt] = model.prompts("judge")
        assert all(claim in prompt for claim in self.DOUBTED)

    @pytest.mark.parametrize("reply", [CallFailed("lost"), "To say if they are true, I need"])
    def test_a_lost_or_cut_off_verdict_grounds_nothing(self, model, reply):
        result = self.judged(model, reply)
        assert (result["grounded"], result["degraded"]) == (False, True)
        assert any("could not be checked" in warning for warning in result["warnings"])

    def test_a_spent_budget_buys_none(self, model):
        result = self.judged(model, "true", token_budget=1)
        assert (model.prompts("judge"), result["grounded"]) == ([], False)

    def test_the_embedded_models_yes_does_not_overrule_the_verifier(self, model, monkeypatch):
        embedded = property(lambda _: True, lambda *_: None)
        monkeypatch.setattr(Model, "is_embedded", embedded, raising=False)
        monkeypatch.setattr(Model, "learn_weights", AsyncMock())
        assert not self.judged(model, "true")["grounded"]


def test_a_reply_that_never_drew_on_the_passages_is_not_marked_or_cited(model):
    reply = "Paris lies on the Seine. The answer is Paris."
    result = ask(model, reply, "What is the capital of France?", guess=True)
    assert (result["reply"], result["grounded"]) == (reply, False)


class Broken:
    def __init__(self, outcome):
        self.outcome = outcome

    async def verify(self, claims, passages, ask):
        if isinstance(self.outcome, Exception):
            raise self.outcome
        return self.outcome


class TestAVerifierOfOnesOwn:
    def test_it_has_the_last_word(self, model):
        result = ask(model, ENDING, "How long is the queue?", bind={"verifier": WordVerifier()})
        assert (result["grounded"], model.prompts("judge")) == (True, [])

    def test_its_failure_is_the_stated_reason(self, model):
        result = ask(model, ENDING, bind={"verifier": Broken(CallFailed("offline"))})
        assert (result["answer_status"], result["grounded"]) == ("unchecked", False)

    def test_a_verdict_is_all_that_it_must_give(self, model):
        result = ask(model, ENDING, bind={"verifier": Broken([{"verdict": "supported"}])})
        assert (result["grounded"], result["answer_claims"][0]["score"]) == (True, 1.0)

    @pytest.mark.parametrize(
        ("results", "message"),
        [
            ([], "gave 0 results for 1 claims"),
            (None, "must give a list of dicts"),
            ([{"verdict": "true"}], "verdict: Input should be 'supported'"),
            ([{"verdict": "supported", "score": 90}], "score: Input should be less"),
        ],
    )
    def test_results_that_cannot_be_read_are_explained(self, model, results, message):
        with pytest.raises(AuroraError, match=rf"Broken\.verify.*{message}"):
            ask(model, ENDING, bind={"verifier": Broken(results)})


class TestAnAnswerWrittenElsewhere:
    def check(self, model, answer, **given):
        return model.graph(preset="auto").invoke({"answer_to_check": answer, **given})

    def test_it_is_described_and_left_as_it_is(self, model):
        good = self.check(model, RIGHT, question_documents=[LEASE])
        bad = self.check(model, f"{RIGHT} {INVENTED}", question_documents=[LEASE])
        assert (good["grounded"], bad["grounded"]) == (True, False)
        assert good["confidence"] > 0.8 > 0.5 > bad["confidence"]
        assert bad["answer"] == f"{RIGHT} {INVENTED}"
        assert not model.calls

    def test_all_of_its_documents_count(self, model):
        facts = [f"Locker {n} holds {n + 100} coats." for n in range(12)]
        result = self.check(model, " ".join(facts), question_documents=facts)
        assert (result["grounded"], len(result["grounded_in"])) == (True, 12)

    def test_one_that_claims_nothing_is_not_grounded(self, model):
        result = self.check(model, "Hello!", question_documents=[LEASE])
        assert (result["grounded"], result["answer_claims"]) == (False, [])

    @pytest.mark.parametrize(("answer", "verdict"), [("12", "supported"), ("13", "contradicted")])
    def test_without_documents_our_own_samples_decide(self, model, answer, verdict):
        result = self.check(model, answer, question="What is 6 + 6?", question_type="arithmetic")
        assert (verdicts(result), result["grounded"]) == ([verdict], False)
        assert (result["confidence"] > 0.5) is (verdict == "supported")
