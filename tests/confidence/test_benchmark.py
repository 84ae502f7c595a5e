"""The scripts that measure the confidence and what it is used for."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from aurora_cot import build_graph, evaluate
from aurora_cot.confidence import calibration
from aurora_cot.models import embedded, embedder
from aurora_cot.models.embedded.names import DEFAULT
from benchmarks import fit_calibration, replay_escalation
from benchmarks.held_out import Answer, Study, default_recipes, measured_build
from tests.confidence.results import MODEL, embed, result
from tests.support.scripted import ScriptedServer


@pytest.fixture(autouse=True)
def no_embedding_model(monkeypatch):
    monkeypatch.setattr(embedder, "embed", embed)


def study(*answers):
    """From (kind, result, was it right)."""
    given = [Answer(kind, r, r["confidence_signals"], right) for kind, r, right in answers]
    return Study(given, MODEL, len(given))


def test_a_kind_that_is_left_out_is_not_covered_by_the_others_fit():
    easy = [("easy", result(n), n > 0) for n in range(30)]
    hard = [("hard", result() | {"question": f"Who painted room {n}?"}, n == 0) for n in range(30)]
    both = study(*easy, *hard)
    assert not any(each.calibrated for each in both.held_out(by_kind=True))
    assert sum(each.calibrated for each in both.held_out()) > 50


def test_escalation_is_replayed_and_its_saved_runs_measure_the_confidence(tmp_path, monkeypatch):
    monkeypatch.setattr(replay_escalation, "SETS", ("made-up",))
    known = {"dataset": "made-up", "question_type": "commonsense-verify", "answer": "yes"}
    questions = [f"Is a {word} number {n} blue?" for n in range(9) for word in ("plain", "riddle")]
    rows = [known | {"question": text, "completion": "Yes"} for text in questions]
    file, runs = tmp_path / "recorded.jsonl", str(tmp_path / "runs")
    file.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")

    def respond(prompt):
        if prompt.endswith("Type:"):
            return "commonsense-verify"
        return "It cannot be told." if "riddle" in prompt else "The answer is yes."

    with ScriptedServer(respond) as server:
        arguments = [str(file), "--runs", runs, "--limit", "4", "--model", "openai:scripted"]
        replayed = CliRunner().invoke(
            replay_escalation.main, [*arguments, "--base-url", server.url]
        )
    assert "| raw | the default | 0.70 | 25% | 100% | 100% |" in replayed.stdout, replayed.output
    assert "both right and wrong" in CliRunner().invoke(fit_calibration.main, [runs]).output


def test_the_report_gives_no_credit_within_sets_for_telling_the_sets_apart():
    easy = [("easy", result(n, agreement=0.8, logprob=-n / 10), n < 4) for n in range(5)]
    hard = [("hard", result(n, agreement=0.4, logprob=-n / 10), n < 1) for n in range(5)]
    both = study(*easy, *hard)
    text = fit_calibration.report(both, fit_calibration.confidences(both))
    assert "| agreement | 0.80 | +0.00 to +0.00 | 0.50 |" in text
    assert "| signal logprob | 1.00 | 1.00 |" in text


def test_the_shipped_fit_is_of_todays_default_recipes():
    """A change to a prompt, pool or default needs a new fit: see docs/confidence.md."""
    shipped = calibration.FITS.validate_json(calibration.SHIPPED.read_bytes())
    assert shipped
    assert {fit.question_type: fit.recipe for fit in shipped}.items() <= default_recipes().items()


def test_one_command_ships_a_fit_for_the_measured_build_alone(tmp_path, monkeypatch):
    def local(weights):
        endpoint = embedded.Endpoint(server.url, "key", "small", 4, 4096, "", weights)
        monkeypatch.setattr(embedded, "serve", lambda name: endpoint)
        return build_graph("local")

    before = calibration.FITS.validate_json(calibration.SHIPPED.read_bytes())
    monkeypatch.setattr(calibration, "SHIPPED", Path(shutil.copy(calibration.SHIPPED, tmp_path)))
    monkeypatch.setattr(calibration, "_shipped", list)
    rows = [{"question": f"What is the sum of 6 and {n}?", "answer": 12 + n % 2} for n in range(20)]
    asked = {"question": "What is the sum of 6 and 99?", "question_type": "arithmetic"}
    measured = measured_build()
    with ScriptedServer(lambda prompt: "The answer is 12.") as server:
        evaluate(local(measured), rows, question_type="arithmetic", folder=tmp_path / "run")
        refused = CliRunner().invoke(fit_calibration.main, [str(tmp_path), "--ship", "open"])
        assert "Nothing was written: open has too few answers" in refused.output
        made = CliRunner().invoke(fit_calibration.main, [str(tmp_path), "--ship", "arithmetic"])
        assert "Calibrated arithmetic on 20 answers, 10 of them right" in made.stdout, made.output
        written = calibration.SHIPPED.read_text(encoding="utf-8")
        monkeypatch.setattr(
            calibration, "_shipped", lambda: calibration.FITS.validate_json(written)
        )
        results = [local(build).invoke(asked) for build in (measured, DEFAULT.file)]
    assert [each["calibrated"] for each in results] == [True, False]
    assert results[0]["confidence"] == pytest.approx(0.5, abs=0.05)
    assert "sum of" not in written
    changed = [fit for fit in calibration.FITS.validate_json(written) if fit not in before]
    assert [fit.question_type for fit in changed] == ["arithmetic"]
    assert len(calibration.FITS.validate_json(written)) == len(before)
