import json

import pytest
from click.testing import CliRunner

from aurora_cot.cli import main
from aurora_cot.core.errors import AuroraError
from tests.support.command_line import aurora

LEASE = "The lease can be ended with 60 days of notice. The deposit is $900."
RIGHT = "The deposit is $900."
WRONG = "There is also a $50,000 termination cost."


@pytest.fixture
def lease(tmp_path):
    (tmp_path / "docs").mkdir()
    (path := tmp_path / "docs" / "lease.md").write_text(LEASE, encoding="utf-8")
    return path


def table(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return "--file", folder / name


def test_each_claim_is_shown_with_its_quote_and_the_exit_code_tells(lease):
    assert "passed" in aurora("check", RIGHT, "--document", lease).stdout
    shown = aurora("check", f"{RIGHT} {WRONG}", "--document", lease, exit_code=3).stdout
    assert f"[supported] {RIGHT}" in shown
    assert f'"{RIGHT}" (lease.md' in shown
    assert f"[unsupported] {WRONG}" in shown


def test_an_answer_is_read_from_a_pipe_and_checked_against_a_folder(lease):
    arguments = ["check", "-", "--source", str(lease.parent), "--json"]
    result = json.loads(CliRunner().invoke(main, arguments, input=RIGHT).stdout)
    assert (result["grounded"], result["usage"]["calls"]) == (True, 0)


def test_with_no_documents_the_models_own_answers_decide(puppet):
    asked = ["--question", "What is 6 + 6?", "--type", "arithmetic", "--base-url", puppet.url]
    for answer, exit_code in (("It is 12.", 0), ("It is 13.", 3)):
        aurora("check", answer, *asked, "--model", "openai:scripted", exit_code=exit_code)


def test_a_least_confidence_replaces_the_verdicts_as_the_bar(lease):
    aurora("check", RIGHT, "--document", lease, "--min-confidence", 1, exit_code=3)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", f'id,Answer,Context\n1,{RIGHT},{LEASE}\n2,"{WRONG}",{LEASE}\n'),
        (
            "a.jsonl",
            "\n".join(
                json.dumps({"user_input": "Costs?", "response": a, "retrieved_contexts": [LEASE]})
                for a in (RIGHT, WRONG)
            ),
        ),
    ],
)
def test_a_file_is_checked_row_by_row(tmp_path, name, text):
    file = table(tmp_path, name, text)
    shown = aurora("check", *file, exit_code=3)
    assert "Row 2" in shown.stdout
    assert "Row 1" not in shown.stdout
    assert "Of 2 answers, 1 passed, 1 failed." in shown.stderr
    lines = aurora("check", *file, "--json", exit_code=3).stdout.splitlines()
    assert [(r["row"], r["passed"]) for r in map(json.loads, lines)] == [(1, True), (2, False)]


def test_a_bad_row_is_named_and_the_rest_are_checked(tmp_path):
    file = table(tmp_path, "a.csv", f"answer,documents\n,{LEASE}\n{RIGHT},\n{RIGHT},{LEASE}\n")
    shown = aurora("check", *file, exit_code=2)
    assert "Its 'documents' is empty." in shown.stdout
    assert "1 passed, 2 had bad input" in shown.stderr


def test_a_check_that_could_not_be_made_is_not_a_failed_one(lease, monkeypatch):
    def offline(pairs):
        raise AuroraError("It is offline.")

    monkeypatch.setattr("aurora_cot.verifiers.entailment.read", offline)
    shown = aurora("check", RIGHT, "--document", lease, exit_code=1).stdout
    assert "could not be checked" in shown
    assert "It is offline." in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Give either an answer"),
        (["answers.csv"], "--file answers.csv"),
        (["reply.txt"], "aurora check - < reply.txt"),
        ([RIGHT], "Give the documents"),
        (["--file", "a.csv"], "name the --answer-column"),
    ],
)
def test_bad_input_is_explained(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    table(tmp_path, "a.csv", "question,text\nWhy?,Because.\n")
    assert message in aurora("check", *arguments, exit_code=2).stderr
