import asyncio
import json
import re
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from filelock import FileLock

from aurora_cot import Settings, build_graph
from aurora_cot.batch.job import Job
from aurora_cot.batch.journal import Journal
from aurora_cot.evaluation.saved import SavedRun
from aurora_cot.graph.setup import Setup
from aurora_cot.storage import feedback
from aurora_cot.storage.database import open_storage
from tests.confidence.results import embed
from tests.support.command_line import aurora
from tests.support.scripted import error

SAVED_V1 = Path(__file__).parents[1] / "formats/evaluation-v1"


def doubles(count, start=1):
    return [
        {"question": f"What is twice {n}?", "answer": 2 * n} for n in range(start, start + count)
    ]


def twice(prompt):
    number = int(re.search(r"twice (\d+)", prompt)[1])
    return f"Double it. The answer is {2 * number}."


@pytest.fixture
def run(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def evaluate(puppet, tmp_path, run):
    """Reasoning doubles any number, and the bare answer is always 4."""

    def sample(prompt):
        return "The answer is 4." if prompt.endswith("bare") else twice(prompt)

    puppet.script(sample=sample, revise=twice)

    def evaluate(rows, *flags, out=run, exit_code=0):
        file = tmp_path / "secret-name.json"
        file.write_text(json.dumps(rows), encoding="utf-8")
        model = ["--model", "openai:scripted", "--base-url", puppet.url, "--source", "none"]
        methods = [] if "-m" in flags else ["-m", "zero-shot-cot"]
        (prompts := tmp_path / "bare.toml").write_text(
            'baseline = "{question} bare"', encoding="utf-8"
        )
        model += ["--prompts", prompts]
        output = ["-o", out] if out else []
        return aurora("eval", file, *model, *output, *methods, *flags, exit_code=exit_code)

    return evaluate


def figures(outcome):
    return json.loads(outcome.stdout)["methods"]


def test_two_methods_are_measured_and_compared(evaluate, run):
    out = evaluate(doubles(4), "-m", "zero-shot", "-m", "zero-shot-cot").stdout
    assert re.search(r"zero-shot +1/4 +25\.0 \(5 to 70\)", out)
    assert re.search(r"zero-shot-cot +zero-shot +3 / 0 of 4 +\+75\.0", out)
    setup = json.loads((run / "summary.json").read_bytes())["methods"]["zero-shot"]["setup"]
    assert setup["model"].startswith("openai:scripted")
    assert setup["settings"]["reasoning"] is False
    assert setup["prompts"]["baseline"] and setup["pools"]["arithmetic"]


def test_the_model_sees_no_gold_no_type_and_no_name_of_a_dataset(evaluate, puppet):
    row = {"question": "What is twice 3?", "answer": "zebra", "type": "open", "note": "giraffe"}
    (method,) = figures(evaluate([row], "-m", "paper:demonstrations=none", "--json")).values()
    assert not re.search("zebra|giraffe|secret-name", json.dumps(puppet.requests))
    assert method["confusion"] == {"open": {"arithmetic": 1}}


def test_a_flag_varies_every_method_and_joins_the_same_run(evaluate):
    evaluate(doubles(2))
    methods = figures(evaluate(doubles(2), "--samples", 3, "--json"))
    calls = {label: method["cost"]["calls"] for label, method in methods.items()}
    assert calls == {"zero-shot-cot": 2, "zero-shot-cot:samples=3": 4}


def test_unanswerable_questions_are_reported_apart(evaluate, puppet):
    puppet.script(sample=lambda p: twice(p) if "twice" in p else "It cannot be determined.")
    questions = ["How old is the captain?", "What is twice 9 of nothing?"]
    rows = doubles(1) + [{"question": q, "answer": "unanswerable"} for q in questions]
    assert re.search(r"2/3 .* 1/1 +1/2", evaluate(rows).stdout)


def test_a_question_in_a_pool_is_left_out_and_counted(evaluate):
    pooled = {"question": min(Setup().deps().demos.pool_questions()), "answer": "unanswerable"}
    out = evaluate([pooled, *doubles(1)]).stdout
    assert "1 left out for being in a pool" in out and "1/1" in out
    assert "every one is in a pool" in evaluate([pooled], exit_code=2).stderr


def test_a_failed_question_is_wrong_and_the_only_one_asked_again(evaluate, puppet):
    puppet.fault = lambda call: error(400, "refused") if "twice 2" in call.prompt else None
    method = figures(evaluate(doubles(3), "--json", exit_code=1))["zero-shot-cot"]
    assert (method["accuracy"]["right"], method["accuracy"]["n"], method["failed"]) == (2, 3, 1)
    puppet.fault, before = None, puppet.count
    assert "3/3" in evaluate(doubles(3)).stdout
    assert puppet.count == before + 2


def test_a_bad_key_stops_all_methods_at_once(evaluate, puppet):
    puppet.fault = lambda call: error(401, "bad key")
    flags = "-m", "zero-shot", "-m", "zero-shot-cot", "--concurrency", 1
    assert evaluate(doubles(3), *flags, exit_code=1).stdout == ""
    assert puppet.count == 1


def test_a_mended_gold_is_scored_without_asking_again(evaluate, puppet):
    assert "0/1" in evaluate([doubles(1)[0] | {"answer": 3}], out=None).stdout
    assert "1/1" in evaluate(doubles(1), out=None).stdout
    assert puppet.count == 2


def test_other_questions_or_settings_are_never_mixed_into_a_run(evaluate, run):
    evaluate(doubles(2))
    manifest = (run / "run.json").read_bytes()
    assert "other questions" in evaluate(doubles(3), exit_code=2).stderr
    assert "max_tokens was null" in evaluate(doubles(2), "--max-tokens", 99, exit_code=2).stderr
    assert (run / "run.json").read_bytes() == manifest
    methods = figures(evaluate(doubles(3), "-m", "zero-shot", "--overwrite", "--json"))
    assert list(methods) == [path.stem for path in run.glob("*.jsonl")] == ["zero-shot"]


def test_a_folder_of_other_files_or_in_use_is_left_alone(evaluate, tmp_path, run):
    assert "holds other files" in evaluate(doubles(1), out=tmp_path, exit_code=2).stderr
    with FileLock(run / ".lock"):
        assert "Another evaluation" in evaluate(doubles(1), exit_code=2).stderr


def test_saved_runs_are_compared_by_question_without_a_model(evaluate, puppet, tmp_path):
    evaluate(doubles(3), "-m", "zero-shot", out=tmp_path / "a")
    evaluate(doubles(3, start=2), out=tmp_path / "b")
    before, report = puppet.count, tmp_path / "both.html"
    outcome = aurora("eval", tmp_path / "a", tmp_path / "b", "--json", "--report", report)
    (pair,) = json.loads(outcome.stdout)["comparisons"]
    assert (pair["first"], pair["second"]) == ("a/zero-shot", "b/zero-shot-cot")
    assert (pair["difference"]["n"], pair["difference"]["only_second"]) == (2, 1)
    assert puppet.count == before and report.exists()


def test_a_version_1_run_opens_and_can_be_read_again(run):
    shutil.copytree(SAVED_V1, run)
    assert "1/2" in aurora("eval", run).stdout
    assert "2/2" in aurora("eval", run, "--reread").stdout
    assert "1/2" in aurora("eval", run).stdout


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("run.json", '{"version": 2}', "newer aurora-cot"),
        ("run.json", '{"version": 1', "is damaged"),
        ("zero-shot-cot.jsonl", '{"row": 9, "answer": "1"}\n', "not of this run"),
        ("zero-shot-cot.jsonl", '{"row": 1, "answer": []}\n', "is damaged"),
        ("zero-shot-cot.jsonl", "", "No question has been answered"),
    ],
)
def test_a_run_that_cannot_be_opened_says_why(run, name, text, complaint):
    shutil.copytree(SAVED_V1, run)
    (run / name).write_text(text, encoding="utf-8")
    assert complaint in aurora("eval", run, exit_code=2).stderr


def test_a_flag_that_needs_a_model_is_refused_for_a_saved_run():
    assert (
        "--samples does not apply" in aurora("eval", SAVED_V1, "--samples", 3, exit_code=2).stderr
    )


@pytest.mark.slow
def test_calibration_reaches_later_answers(evaluate, tmp_path, monkeypatch):
    monkeypatch.setattr("aurora_cot.models.embedder.embed", embed)
    half_wrong = doubles(10) + [row | {"answer": 1} for row in doubles(10, start=11)]
    assert "Calibrated arithmetic on 20 answers" in evaluate(half_wrong, "--calibrate").stderr
    (method,) = figures(evaluate(doubles(1), "--json", out=tmp_path / "later")).values()
    assert method["calibrated"] == 1
    assert method["reliability"]["bins"][0]["confidence"] == pytest.approx(0.5, abs=0.01)


def test_calibration_refuses_the_report_split_and_too_few_before_any_call(evaluate, puppet):
    flags = "--calibrate", "--split", "report"
    assert "--split tune" in evaluate(doubles(80), *flags, exit_code=2).stderr
    assert "at least 20" in evaluate(doubles(19), "--calibrate", exit_code=2).stderr
    assert puppet.count == 0


def test_the_first_line_says_which_method_won_and_whether_by_chance(evaluate):
    methods = "-m", "zero-shot", "-m", "zero-shot-cot"
    few = evaluate(doubles(4), *methods).stdout.splitlines()[0]
    assert few.startswith("zero-shot-cot was better than zero-shot by 75.0 points on 4 questions")
    assert re.search(r"may be chance, at [\d.]+ times the tokens and [\d.]+ times the time", few)
    assert "is beyond chance" in evaluate(doubles(8), *methods, "--overwrite").stdout


def test_each_method_has_the_token_budget_to_itself(evaluate):
    flags = "-m", "zero-shot", "-m", "zero-shot-cot", "--total-token-budget", 1, "--concurrency", 1
    methods = figures(evaluate(doubles(3), *flags, "--json", exit_code=1))
    assert [method["accuracy"]["n"] for method in methods.values()] == [1, 1]


def test_overwrite_leaves_no_old_report_or_answer_even_if_it_stops(evaluate, puppet, run):
    methods = "-m", "zero-shot", "-m", "zero-shot-cot"
    evaluate(doubles(1), *methods)
    puppet.fault = lambda call: error(401, "bad key")
    evaluate(doubles(1), *methods, "--overwrite", exit_code=1)
    assert not {"report.html", "summary.json", "zero-shot-cot.jsonl"} & {
        p.name for p in run.iterdir()
    }


@pytest.mark.slow
def test_an_error_limit_gives_a_threshold_or_says_why_not(evaluate, puppet, run):
    assert "too few" in evaluate(doubles(10), "--max-error", 0.2, exit_code=2).stderr
    assert "between 0 and 1" in evaluate(doubles(10), "--max-error", 5, exit_code=2).stderr
    assert puppet.count == 0
    outcome = evaluate(doubles(11), "--max-error", 0.2, "--json")
    assert "Set min_confidence to 0 " in outcome.stderr
    assert json.loads(outcome.stdout)["thresholds"]["zero-shot-cot"]["coverage"] == 1
    assert "Set min_confidence to 0 " in (run / "report.html").read_text("utf-8")
    mostly_wrong = [row | {"answer": 2} for row in doubles(11)]
    assert "not within the limit" in evaluate(mostly_wrong, "--max-error", 0.2, exit_code=1).stderr


@pytest.mark.slow
def test_a_run_under_two_recipes_says_so_and_gives_no_threshold(evaluate, run):
    assert "have changed" not in evaluate(doubles(3), "--limit", 2).stderr
    with closing(Journal(run / "zero-shot-cot.jsonl.journal")) as journal:
        journal.amend(journal.identity() | {"prompts": {"sample": "An older wording."}})
    evaluate(doubles(3), "--limit", 3)
    assert "was begun, these have changed: the prompts" in aurora("eval", run).stderr
    assert "holds for one recipe" in aurora("eval", run, "--max-error", 0.6, exit_code=2).stderr
    assert "Set min_conf" in evaluate(doubles(3), "--max-error", 0.6, "--overwrite").stderr


def test_the_answers_of_release_0_1_give_no_threshold(run):
    shutil.copytree(SAVED_V1, run)
    assert "changed: the release" in aurora("eval", run, "--max-error", 0.9, exit_code=2).stderr


def test_verdicts_become_examples(evaluate):
    async def judge():
        async with open_storage() as storage:
            for n, answer, verdict, correction in [
                (1, "9", "agree", None),
                (1, "2", "agree", None),
                (2, "5", "disagree", "4"),
                (3, "6", "disagree", None),
                (4, "8", "uncertain", None),
            ]:
                result = {"question": f"What is twice {n}?", "answer": answer}
                await feedback.keep_run(
                    storage.store, "ada", result, verdict, correction=correction
                )

    asyncio.run(judge())
    rows = list(map(json.loads, aurora("feedback").stdout.splitlines()))
    assert [row.get("answer") for row in rows] == ["2", "4", None]
    assert "2/3" in evaluate(rows).stdout


def test_a_corrected_document_is_named_at_every_later_scoring(run, tmp_path):
    (docs := tmp_path / "docs").mkdir()
    (docs / "fees.md").write_text("The fee is 5.", encoding="utf-8")
    saved = SavedRun.load(shutil.copytree(SAVED_V1, run))
    job = Job(build_graph("openai:scripted", [docs]), Settings())
    saved.manifest.methods["zero-shot-cot"]["documents"] = job.describe()["documents"]
    saved.save()
    assert "sources changed" not in aurora("eval", run).stderr
    (docs / "fees.md").write_text("The fee is 6.", encoding="utf-8")
    assert "The sources changed" in aurora("eval", run).stderr
    assert "The sources changed" in (run / "report.html").read_text(encoding="utf-8")


def test_a_raised_limit_asks_only_the_further_questions(evaluate, puppet):
    evaluate(doubles(9), "--limit", 2)
    assert "5/5" in evaluate(doubles(9), "--limit", 5).stdout
    assert puppet.count == 2 * 5
    for other in (["--limit", 4], ["--limit", 6, "--seed", 1]):
        assert "other questions" in evaluate(doubles(9), *other, exit_code=2).stderr
    told = [row | {"answer_instructions": "Be brief."} for row in doubles(9)]
    assert "input was" in evaluate(told, "--limit", 6, exit_code=2).stderr


def test_a_saved_run_is_graded_again_by_a_function_or_a_model(evaluate, puppet, run, tmp_path):
    evaluate(doubles(3))
    file = tmp_path / "mine.py"
    file.write_text("def only_4(question, gold, answer):\n    return answer == '4'", "utf-8")
    said = aurora("eval", run, "--grader", f"{file}:only_4").stdout
    assert "1/3" in said and "Graded by only_4" in said
    assert (
        "defines no 'other'" in aurora("eval", run, "--grader", f"{file}:other", exit_code=2).stderr
    )
    puppet.respond = lambda prompt: "no"
    judge = ["--grader", "openai:judge", "--grader-base-url", puppet.url]
    assert "0/3" in aurora("eval", run, *judge).stdout
