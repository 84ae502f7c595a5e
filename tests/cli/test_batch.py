import csv
import json
import re
import signal
import subprocess
import sys
from contextlib import closing

import pytest
from click.testing import CliRunner

from aurora_cot.batch.journal import Journal, journal_path
from aurora_cot.batch.lines import read_output
from aurora_cot.cli import main
from benchmarks.batch_kills import CONCURRENCY, kill_and_resume
from benchmarks.batch_setup import add_up, batch_arguments, batch_command, row_of, write_sums
from tests.support.command_line import wait_until
from tests.support.scripted import ScriptedServer, error

CHEAP = ("--samples", "1", "--evidence", "never")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture
def server():
    with ScriptedServer(add_up) as server:
        yield server


@pytest.fixture
def questions(tmp_path):
    return write_sums(tmp_path / "sums.csv", 4)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.jsonl"


@pytest.fixture
def batch(questions, out, server):
    def batch(*flags, out=out):
        return CliRunner().invoke(main, batch_arguments(questions, out, server.url, *CHEAP, *flags))

    return batch


def answers(out):
    return [line.get("answer") for line in read_output(out)]


def test_each_line_is_the_graphs_result_with_the_users_columns(batch, out, server):
    run = batch()
    assert (run.exit_code, run.stdout, answers(out)) == (0, "", ["2", "4", "6", "8"])
    first = next(read_output(out))
    assert first.items() >= {"row": 1, "id": "s1", "votes": {"2": 1}, "degraded": False}.items()
    tokens = sum(line["usage"]["total_tokens"] for line in read_output(out))
    assert f"4 of 4 questions answered in {out} ({tokens} tokens)" in run.stderr
    assert (batch().exit_code, server.count) == (0, 4)


def test_a_table_is_read_by_its_flags_and_written_as_csv(batch, questions, tmp_path, server):
    text = "Frage\tgold\tquestion_type\nWhat is 1 plus 2?\tsecret\topen\nWhat is 3 plus 4?\t7\t\n"
    questions.write_text(text, encoding="utf-16")
    assert batch().exit_code == 2
    run = batch("--question-column", "frage", "--delimiter", "tab", out=tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["gold"], row["question_type"], row["answer"]) for row in csv.DictReader(file)]
    assert (run.exit_code, rows) == (0, [("secret", "open", "3"), ("7", "arithmetic", "7")])
    assert "secret" not in str(server.requests)


def test_a_rows_own_instructions_overrule_the_flags(batch, questions, server):
    text = "question,answer_instructions\nWhat is 1 plus 2?,Be curt.\nWhat is 3 plus 4?,\n"
    questions.write_text(text, encoding="utf-8")
    assert batch("--instructions", "Be kind.", "--concurrency", "1").exit_code == 0
    told = [re.findall(r"Be (\w+)\.", json.dumps(request)) for request in server.requests]
    assert told == [["curt"], ["kind"]]
    assert "instructions was" in batch("--instructions", "Be slow.").stderr


def test_a_batch_that_release_0_1_left_half_done_goes_on(batch, out, server):
    batch("--total-token-budget", "1", "--concurrency", "1")
    with closing(Journal(journal_path(out))) as journal:
        kept = {key: journal.identity()[key] for key in ("model", "settings", "type", "input")}
        released = {"max_tokens": None, "extra_body": None, "sources": [], "prompts": {"a": "b"}}
        journal.amend(kept | released)
    run = batch()
    assert (run.exit_code, "have changed: the prompts" in run.stderr, server.count) == (0, True, 4)


def test_a_failed_question_is_a_row_and_an_exit_code_and_is_asked_again(batch, out, server):
    server.fault = lambda call: error(400, "Refused.") if row_of(call.prompt) == 2 else None
    run = batch()
    assert (run.exit_code, answers(out)) == (1, ["2", None, "6", "8"])
    assert "1 failed" in run.stderr
    assert "Refused" in list(read_output(out))[1]["error"]
    server.fault, server.requests = None, []
    assert (batch().exit_code, answers(out)) == (0, ["2", "4", "6", "8"])
    assert list(map(row_of, server.prompts)) == [2]


def test_an_empty_question_is_a_failed_row(batch, questions, out):
    questions.write_text("id,question\na,\nb,What is 1 plus 2?\n", encoding="utf-8")
    assert batch().exit_code == 1
    assert next(read_output(out)).items() >= {"id": "a", "error": "The question is empty."}.items()


def test_a_row_that_lost_a_sample_is_counted_and_can_be_run_again(batch, out, server):
    def refuse_a_sibling(call):
        return error(400, "Refused.") if row_of(call.prompt) == 1 and call.number > 1 else None

    server.fault = refuse_a_sibling
    run = batch("--samples", "2", "--concurrency", "1")
    assert (run.exit_code, "1 degraded" in run.stderr) == (0, True)
    server.fault, server.requests = None, []
    assert batch("--samples", "2", "--redo-degraded").exit_code == 0
    assert [line["degraded"] for line in read_output(out)] == [False] * 4
    assert list(map(row_of, server.prompts)) == [1, 1]


def test_a_spent_quota_stops_the_batch_which_then_goes_on(batch, out, server):
    spent = error(429, "You exceeded your quota.", "insufficient_quota")
    server.fault = lambda call: spent if call.number > 2 else None
    run = batch("--concurrency", "1")
    assert (run.exit_code, answers(out), server.count) == (1, ["2", "4"], 3)
    assert "quota" in run.stderr
    server.fault = None
    assert (batch().exit_code, answers(out), server.count) == (0, ["2", "4", "6", "8"], 5)


def test_the_token_budget_stops_the_batch_with_what_it_has(batch, out):
    run = batch("--total-token-budget", "1", "--concurrency", "2")
    assert (run.exit_code, answers(out)) == (1, ["2", "4"])
    assert "budget of 1 tokens is spent" in run.stderr


def test_other_settings_are_refused_by_name_until_overwrite(batch, out):
    batch()
    run = batch("--temperature", "0.2")
    assert (run.exit_code, "settings.temperature" in run.stderr) == (2, True)
    assert batch("--temperature", "0.2", "--overwrite").exit_code == 0


def test_the_input_is_never_the_output(batch, questions):
    before = questions.read_bytes()
    run = batch("--overwrite", out=questions.parent / "." / questions.name)
    assert (run.exit_code, questions.read_bytes()) == (2, before)


def test_a_model_cannot_be_chosen_for_an_agent_server(batch, server):
    run = batch("--server", server.url)
    assert (run.exit_code, "--model cannot go with --server" in run.stderr) == (2, True)


def test_a_batch_killed_five_times_gives_an_unbroken_runs_output(tmp_path):
    outcome = kill_and_resume(tmp_path, kills=5, seed=1)
    assert (outcome.kills, outcome.rows, outcome.same_output) == (5, 60, True)
    assert outcome.most_asked_again <= CONCURRENCY


@posix_only
def test_ctrl_c_keeps_what_is_done_and_says_how_to_go_on(batch, questions, out, server):
    server.fault = lambda call: call.hang() if row_of(call.prompt) in (2, 4) else None
    command = batch_command(questions, out, server.url, *CHEAP, "--concurrency", "2")
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        wait_until(lambda: server.count == 4)
        second = batch()
        process.send_signal(signal.SIGINT)
        _, said = process.communicate(timeout=20)
    assert (second.exit_code, "Another batch" in second.stderr) == (2, True)
    assert (process.returncode, "Run the same command to go on" in said) == (130, True)
    server.fault = None
    assert (batch().exit_code, answers(out), server.count) == (0, ["2", "4", "6", "8"], 6)


@posix_only
def test_a_disk_that_fills_up_stops_the_batch_which_then_goes_on(batch, questions, out, server):
    write_sums(questions, 30)
    command = batch_command(questions, out, server.url, *CHEAP, "--concurrency", "1")
    limited = ["sh", "-c", 'ulimit -f 48 && exec "$@"', "sh", *command]
    run = subprocess.run(limited, capture_output=True, encoding="utf-8", check=False)
    assert (run.returncode, "disk has room" in run.stderr) == (1, True), run.stderr
    assert 0 < len(answers(out)) < 30
    assert batch().exit_code == 0
    assert (answers(out), server.count) == ([str(n + n % 7) for n in range(1, 31)], 31)


def test_a_document_serves_the_rows_that_have_none_of_their_own(batch, questions, out, tmp_path):
    text = "question,question_documents\nWhat is 1 plus 2?,It is 3.\nWhat is 3 plus 4?,\n"
    questions.write_text(text, encoding="utf-8")
    (sums := tmp_path / "sums.md").write_text("It is 7.", encoding="utf-8")
    given = "--document", str(sums), "--evidence", "first", "--set", "check=false"
    assert batch(*given).exit_code == 0
    read = [[p["text"] for p in line["knowledge"]["passages"]] for line in read_output(out)]
    assert read == [["It is 3."], ["It is 7."]]
    sums.write_text("It is 8.", encoding="utf-8")
    assert "--document was" in batch(*given).stderr


def test_the_summary_counts_the_rows_that_give_no_answer(batch):
    assert "no answer but a reason: 4 low confidence." in batch("--min-confidence", "1").stderr
