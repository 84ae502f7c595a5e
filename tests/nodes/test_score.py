import pytest

from aurora_cot import Settings, build_graph
from aurora_cot.confidence import calibration, learning
from aurora_cot.confidence.fits import Fit
from aurora_cot.confidence.wording import basis
from aurora_cot.graph.builder import dependencies_of
from aurora_cot.models import embedded, embedder
from tests.confidence.results import embed
from tests.support.puppet import Shelf
from tests.support.scripted import ScriptedServer, completion, with_logprobs

SUM = {"question": "What is 6 + 6?", "question_type": "arithmetic"}
ONCE = Settings(preset="paper", samples=1, demonstrations="none", evidence="never")


def says(*answers):
    return [f"The answer is {answer}." for answer in answers]


def test_the_result_shows_its_signals_and_is_not_calibrated_without_a_fit(model):
    model.script(sample=says(12, "12.0", 12, 7, 7), revise=says(12))
    result = model.graph().invoke(SUM)
    assert result["confidence_signals"] == {
        "agreement": result["agreement"],
        "unanimous": 0,
        "initial_share": 0.6,
        "revised_share": 1,
        "brevity": pytest.approx(3.37, abs=0.02),
        "shared_words": pytest.approx(0.95, abs=0.01),
    }
    assert result["confidence"] < result["agreement"]
    assert not result["calibrated"]


def test_a_fit_reaches_only_later_questions_that_are_like_its_own(model, monkeypatch):
    monkeypatch.setattr(embedder, "embed", embed)
    graph = build_graph(model, settings=ONCE)
    first = graph.invoke(SUM)
    labelled = [(first | {"question": f"What is {n} + {n}?"}, n % 2) for n in range(20)]
    for fit in learning.fit_results(labelled, dependencies_of(graph).model.identity, embed):
        calibration.store(fit)
    like, unlike = graph.batch([SUM, SUM | {"question": "Tom has 6 pens and buys 6. How many?"}])
    assert (like["calibrated"], unlike["calibrated"]) == (True, False)
    assert like["confidence"] == pytest.approx(0.5, abs=0.1)


def test_a_fit_does_not_reach_other_sources(model):
    fact = {"question": "How many are a dozen?", "question_type": "open"}

    def recipe(*texts, **given):
        graph = build_graph(model, [Shelf(texts=texts)], settings=Settings(check=False))
        return graph.invoke(fact | given)["recipe"]

    first = recipe("A dozen is 12.")
    assert recipe("A dozen is 12.") == first
    assert recipe("A dozen is 13.") != first
    assert recipe("A dozen is 12.", question_documents=["A dozen is 13."]) != first


def test_a_setting_for_passages_loses_no_fit_where_there_are_none(model):
    graphs = [build_graph(model, settings=Settings(top_k=n, hops=n)) for n in (1, 2)]
    assert len({graph.invoke(SUM)["recipe"] for graph in graphs}) == 1


def test_a_long_reply_shows_no_vote_and_from_documents_is_as_sure_as_its_claims(model):
    model.script(sample="The shop opens at nine on Mondays.")
    asked = {"question": "Explain when the shop opens.", "question_type": "long-form"}
    graph = build_graph(model)
    alone = graph.invoke(asked)
    assert set(alone["confidence_signals"]) == {"agreement"}
    assert "no vote" in basis(alone)
    read = graph.invoke(asked | {"question_documents": ["The shop opens at nine on Mondays."]})
    assert read["confidence"] == read["confidence_signals"]["wholly_supported"]
    assert read["confidence"] > alone["confidence"]


@pytest.mark.parametrize(
    ("kind", "status"), [("small-talk", "answered"), ("long-form", "low_confidence")]
)
def test_a_greeting_is_not_withheld_for_its_confidence(model, kind, status):
    graph = build_graph(model, settings=Settings(min_confidence=0.9))
    assert graph.invoke({"question": "Hello", "question_type": kind})["answer_status"] == status


@pytest.fixture
def local(monkeypatch):
    """Builds a graph whose embedded model is a scripted server, with weights of a given name."""
    tokens = ("The answer is", -0.1), (" 12", -0.7), (".", -0.1)

    def build(weights):
        endpoint = embedded.Endpoint(server.url, "key", "small", 4, 4096, "", weights)
        monkeypatch.setattr(embedded, "serve", lambda name: endpoint)
        return build_graph("local", settings=ONCE)

    reply = with_logprobs(completion("The answer is 12."), *tokens)
    with ScriptedServer(str, fault=lambda call: reply) as server:
        yield build


def test_token_probabilities_are_signals_where_the_server_gives_them(local):
    graph = local("small.gguf")
    signals = graph.invoke(SUM)["confidence_signals"]
    assert (signals["logprob"], signals["answer_logprob"]) == (-0.3, -0.7)
    greeting = graph.invoke({"question": "Hello", "question_type": "small-talk"})
    assert set(greeting["confidence_signals"]) == {"agreement", "logprob"}


def test_a_fit_lapses_with_the_embedded_weights_and_says_so(local, caplog):
    graph = local("small.gguf")
    key = {"model": "local", "question_type": "arithmetic", "recipe": graph.invoke(SUM)["recipe"]}
    counts = {"answers": 20, "right": 10, "split_votes": 0}
    calibration.store(Fit(**key, **counts, curve={"intercept": 0, "terms": {}}, domain=None))
    before, after = graph.invoke(SUM), local("small-int4").invoke(SUM)
    assert (before["calibrated"], after["calibrated"]) == (True, False)
    assert before["recipe"] != after["recipe"]
    assert "fit it again" in caplog.text
