import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from click.testing import CliRunner

from aurora_cot.evaluation.examples import Example
from aurora_cot.evaluation.methods import parse_method
from benchmarks import paper_tables
from benchmarks.paper_layout import tables
from benchmarks.paper_results import Results, row_of
from tests.support.puppet import Puppet


@pytest.fixture
def results(tmp_path):
    return tmp_path / "results"


@pytest.fixture
def measure(puppet, tmp_path, results):
    records = [{"sQuestion": f"Half of {n} walruses?", "lSolutions": [12]} for n in range(30)]
    (tmp_path / "multiarith.json").write_text(json.dumps(records), encoding="utf-8")

    def measure(*flags, server=puppet, exit_code=0):
        usual = ["--data", tmp_path, "--results", results, "--tasks", "multiarith"]
        model = ["--model", "openai:scripted", "--base-url", server.url]
        arguments = [*usual, *model, "--methods", "zero-shot-cot", "--limit", 2, *flags]
        outcome = CliRunner().invoke(paper_tables.main, map(str, arguments), catch_exceptions=False)
        assert outcome.exit_code == exit_code, outcome.output
        return outcome.output

    return measure


def test_every_round_keeps_the_methods_in_proportion():
    methods = [parse_method(name) for name in ("zero-shot", "paper", "critic")]
    jobs = list(paper_tables.rounds(methods, {"strategyqa": range(50), "arc": range(50)}, 50, 10))
    turn = {("strategyqa", "zero-shot"): 10, ("arc", "zero-shot"): 10}
    turn |= {("strategyqa", "paper"): 10, ("arc", "paper"): 10, ("strategyqa", "critic"): 8}
    for start in range(0, 240, 48):
        assert Counter((job.dataset, job.method.label) for job in jobs[start : start + 48]) == turn
    assert [job.example for job in jobs if job.method.label == "critic"] == list(range(40))


def test_a_system_of_table_2_is_set_against_one_call_on_the_same_questions(measure, puppet):
    puppet.script(sample="The answer is 5.")
    measure("--limit", 5)
    puppet.script(sample="The answer is 12.")

    table = measure("--limit", 5, "--methods", "auto-cot")

    assert "| `auto-cot` | multiarith | 4 | 4 | 0 | zero-shot-cot | +100.0 " in table


def test_the_steps_of_the_paper_are_told_apart_from_one_run(results):
    example = Example(number=1, question="Half of 24?", gold="12", answer_format="number")
    voted = {"rationales": [{"answer": a} for a in ("5", "12", "12")], "initial_votes": {"12": 2}}
    answered = {"zero-shot-cot": {"answer": "12"}, "paper": {"answer": "7", **voted}}
    for method, result in answered.items():
        saved = Results.of(results, "report", method)
        saved.begin({"model": "scripted"}, {"concurrency": 1, "note": ""}, "stop")
        saved.add("multiarith", row_of(example, result))

    table = tables(Results.all_in(results, "report"))

    assert "against Zero-shot-CoT | 1 | -100.0 " in table
    assert "| the vote of five | 1 | +100.0 " in table
    assert "| revision | 1 | -100.0 " in table


def test_a_method_that_is_in_no_table_is_refused(measure):
    assert "No table has plain" in measure("--methods", "plain", exit_code=1)


def test_a_cut_off_measurement_goes_on_with_another_server(measure, results):
    measure("--limit", 3)
    (file,) = results.iterdir()
    file.write_bytes(file.read_bytes()[:-20])
    with Puppet() as elsewhere:
        assert "| `zero-shot-cot` | 100.0 (51 to 100), 4 |" in measure(
            "--limit", 4, server=elsewhere
        )
        assert len(elsewhere.asked["sample"]) == 2
    assert ", 4 |" in measure("--table")


def test_no_text_is_stored_even_in_a_free_answer(measure, puppet, results):
    puppet.script(identify="open", sample="The answer is walruses.")
    measure()
    (file,) = results.iterdir()
    stored = file.read_text(encoding="utf-8")
    assert "walrus" not in stored and '"answer": "#' in stored


def test_rows_of_a_changed_recipe_are_never_mixed_in_silently(measure):
    measure()
    changed = "--model", "openai:other", "--limit", 3
    assert "made with other model" in measure(*changed, exit_code=1)
    assert "MIXED RECIPES" in measure(*changed, "--on-change", "keep")
    restarted = measure("--limit", 1, "--on-change", "restart")
    assert "(21 to 100), 1 |" in restarted and "MIXED" not in restarted


def test_version_1_results_still_make_the_table(measure, results):
    results.mkdir()
    sample = Path(__file__).parents[1] / "formats/paper-results-v1.jsonl"
    shutil.copy(sample, results / "report-paper.jsonl")
    table = measure("--table")
    assert "| self-consistency (`paper` before revision) | 0.0 (0 to 79), 1 |" in table
    assert "| `paper` | 100.0 (21 to 100), 1 |" in table


@pytest.mark.parametrize(("concurrency", "timed"), [(1, True), (2, False)])
def test_only_questions_asked_alone_are_timed(measure, results, concurrency, timed):
    measure("--concurrency", concurrency)
    [saved] = Results.all_in(results, "report")
    assert [row.seconds is not None for row in saved.rows.values()] == [timed, timed]
