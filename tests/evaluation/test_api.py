import re
from pathlib import Path

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from aurora_cot import AuroraError, InputError, Settings, build_graph, calibrate, evaluate
from aurora_cot.testing import ScriptedModel
from tests.confidence.results import embed
from tests.test_docs import python_of

SETTINGS = {"preset": "paper", "demonstrations": "none", "evidence": "never", "samples": 2}
TYPED = {"question_type": "arithmetic"}


def doubles(count):
    return [{"question": f"What is twice {n}?", "answer": 2 * n} for n in range(1, count + 1)]


@pytest.fixture
def model():
    """It doubles a number, but its samples scatter on every fourth."""
    wild = iter(range(10_000, 20_000))

    def twice(call):
        number = int(re.search(r"twice (\d+)", call.prompt)[1])
        return f"Double it. The answer is {2 * number if number % 4 else next(wild)}."

    return ScriptedModel(sample=twice, identify="arithmetic", default="The answer is 2.")


def graph_of(model, checkpointer=None, **settings):
    return build_graph(model, None, checkpointer, Settings(**SETTINGS | settings))


def test_a_hosts_model_is_measured_without_a_pause_or_a_thread(model):
    saver = InMemorySaver()
    found = evaluate(graph_of(model, saver, confirm=True), doubles(4), against=["plain"])
    assert [result["right"] for result in found.results] == [True, True, True, False]
    assert (found.accuracy, found.methods["plain"].cost.calls) == (0.75, 1)
    assert "and plain did equally well on 4 questions" in str(found)
    assert not list(saver.list(None))


def test_the_opening_sentence_and_the_rows_by_type_agree_with_each_methods_rows(model):
    found = evaluate(graph_of(model), doubles(2), against=["plain"])
    plain, ours = found.methods.values()
    assert list(plain.by_type) == list(ours.by_type) == ["arithmetic"]
    assert f"{ours.cost.seconds / plain.cost.seconds:.1f} times the time" in str(found)


def test_over_documents_a_plain_call_is_told_that_it_may_decline(monkeypatch):
    monkeypatch.setattr("aurora_cot.models.embedder.embed", embed)
    model = ScriptedModel(default="The answer is unknown.")
    asked = {
        "question": "Who runs it?",
        "answer": "unanswerable",
        "question_documents": "It is old.",
    }
    found = evaluate(graph_of(model, samples=1), [asked], against=["plain"], question_type="open")
    assert found.methods["plain"].declined.right == 1
    assert ['"unknown"' in prompt for prompt in model.prompts("sample")] == [True, False]


def test_a_function_grades_each_answer_once(model):
    asked = []

    def lenient(question, gold, answer):
        asked.append((question, gold))
        return True

    found = evaluate(graph_of(model), doubles(4), grader=lenient, **TYPED)
    assert (found.accuracy, len(asked)) == (1, 4)
    assert ("What is twice 1?", "2") in asked
    with pytest.raises(InputError, match="True or False, not 'no'"):
        evaluate(graph_of(model), doubles(1), grader=lambda *case: "no", **TYPED)


def test_a_chat_models_verdicts_are_kept_with_the_run(model, tmp_path):
    judge = ScriptedModel(default=lambda call: "No." if "twice 2" in call.prompt else "Yes.")
    for _ in range(2):
        found = evaluate(graph_of(model), doubles(2), grader=judge, folder=tmp_path / "r", **TYPED)
        assert [result["right"] for result in found.results] == [True, False]
    assert len(judge.calls) == 2
    with pytest.raises(AuroraError, match="neither yes nor no"):
        evaluate(graph_of(model), doubles(1), grader=ScriptedModel(default="Hm."), **TYPED)


async def test_it_may_be_called_inside_a_running_event_loop(model):
    assert evaluate(graph_of(model), doubles(1)).accuracy == 1


def test_with_a_folder_nothing_is_asked_twice(model, tmp_path):
    file = tmp_path / "sums.csv"
    file.write_text("question,answer\nWhat is twice 3?,6\n", encoding="utf-8")
    for _ in range(2):
        assert evaluate(graph_of(model), file, folder=tmp_path / "run", **TYPED).accuracy == 1
    assert len(model.calls) == 2


@pytest.mark.parametrize(
    ("examples", "complaint"),
    [
        ([], "no question"),
        ([("What is twice 1?", 2)], "number 1 is a tuple"),
        ([{"question": "Why?"}], "question 1 of the examples: it has no gold"),
        ("absent.csv", "Cannot read absent.csv"),
    ],
)
def test_unusable_examples_are_refused_before_any_call(model, examples, complaint):
    with pytest.raises(InputError, match=complaint):
        evaluate(graph_of(model), examples)
    assert not model.calls


def test_a_model_that_always_fails_is_an_error_and_no_score():
    with pytest.raises(AuroraError, match="out of order"):
        evaluate(graph_of(ScriptedModel(default=ValueError("out of order"))), doubles(1), **TYPED)


@pytest.mark.slow
def test_a_threshold_that_other_examples_tested_withholds_the_doubtful_answers_in_the_app(
    model, monkeypatch
):
    monkeypatch.setattr("aurora_cot.models.embedder.embed", embed)
    found = calibrate(graph_of(model, min_confidence=0.99), doubles(72), max_error=0.2, **TYPED)
    assert found.error < 0.2 and found.coverage >= 0.6
    (fit,) = found.fits
    assert f"of the {72 - fit.answers} tested" in str(found)
    app = graph_of(model, min_confidence=found.threshold)
    sure, unsure = (app.invoke({"question": f"What is twice {n}?", **TYPED}) for n in (7, 8))
    assert (sure["answer"], sure["calibrated"], unsure["answer"]) == ("14", True, None)


def test_calibration_neither_escalates_nor_pauses_for_a_review(model):
    stronger = ScriptedModel(default="The answer is 0.")
    settings = Settings(**SETTINGS, review_below=0.99, escalate_below=0.99)
    graph = build_graph(model, settings=settings, escalate_to=stronger)
    found = calibrate(graph, doubles(3), max_error=0.6, **TYPED)
    assert (found.coverage, stronger.calls) == (1, [])


@pytest.mark.slow
def test_no_threshold_is_tested_on_examples_that_an_earlier_fit_learned_from(model, monkeypatch):
    monkeypatch.setattr("aurora_cot.models.embedder.embed", embed)
    graph = graph_of(model)
    calibrate(graph, doubles(20), **TYPED)
    found = calibrate(graph, doubles(23), max_error=0.6, **TYPED)
    assert "3 of the 3 tested" in str(found)
    found = calibrate(graph, doubles(3), max_error=0.6, **TYPED)
    assert found.threshold is None and "Another 3 cannot test it" in str(found)


def test_the_manual_leads_from_a_file_to_a_threshold_in_an_app(
    puppet, monkeypatch, tmp_path, capsys
):
    monkeypatch.setattr("aurora_cot.models.embedder.embed", embed)
    monkeypatch.setenv("OPENAI_BASE_URL", puppet.url)
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    monkeypatch.chdir(tmp_path)
    puppet.respond = lambda prompt: "The warranty lasts 24 months. The answer is 24 months."
    Path("docs").mkdir()
    Path("docs/terms.md").write_text("The warranty lasts 24 months.", encoding="utf-8")
    rows = (
        f"How long is the warranty in {a}{b}?,24 months\n" for a in "ABCDE" for b in "abcdefghi"
    )
    Path("labelled.csv").write_text("question,answer\n" + "".join(rows), encoding="utf-8")
    exec(python_of("confidence.md"), {})
    said = capsys.readouterr().out
    assert "45 of the 45 tested" in said and said.endswith("24 months\n")
