"""Escalation and review, from the command line."""

import csv
import json
import os
import re
import sys

import pytest

from tests.support.command_line import aurora, flags, started
from tests.support.puppet import says
from tests.support.scripted import ScriptedServer

QUESTION = "How many eggs are in a dozen?"


@pytest.fixture
def unsure(puppet):
    """The flags of a model that votes two to one for 11."""
    puppet.script(sample=says(11, 11, 13))
    return *flags(puppet), "--type", "arithmetic", "--samples", "3", "--evidence", "never"


@pytest.fixture
def stronger():
    with ScriptedServer(lambda prompt: "A dozen is twelve. The answer is 12.") as server:
        server.flags = "--escalate-to", "openai:strong", "--escalate-base-url", server.url
        yield server


@pytest.fixture
def questions(tmp_path):
    (tmp_path / "eggs.csv").write_text(f"question,answer\n{QUESTION},12\n", encoding="utf-8")
    return tmp_path / "eggs.csv"


def in_review(*arguments):
    paused = json.loads(aurora("ask", QUESTION, "--review-below", 0.9, "--json", *arguments).stdout)
    assert paused["verdicts"] == ["accept", "correct", "reject"]
    return paused["thread_id"]


def examples():
    return list(map(json.loads, aurora("feedback").stdout.splitlines()))


def test_an_escalated_answer_says_so_with_both_costs(unsure, stronger):
    out = aurora("ask", QUESTION, *unsure, *stronger.flags).stdout
    assert out.startswith("Answer      12")
    assert re.search(r"Escalated .*Cost +4 calls.*stronger model: 1 call", out, re.DOTALL)
    sure_enough = aurora("ask", QUESTION, *unsure, *stronger.flags, "--escalate-below", 0.2).stdout
    assert ("stronger" in sure_enough, stronger.count) == (False, 1)


@pytest.mark.parametrize("command", ["ask", "batch", "eval", "prepare"])
def test_the_stronger_models_missing_key_shows_before_anything_is_paid_for(
    command, unsure, puppet, questions, tmp_path
):
    what = {"ask": [QUESTION], "batch": [questions, "-o", tmp_path / "o.csv"], "eval": [questions]}
    arguments = *what.get(command, ()), *unsure, "--escalate-to", "openai:strong"
    assert "set OPENAI_API_KEY" in aurora(command, *arguments, exit_code=1).stderr
    assert puppet.count == 0


def test_a_key_in_the_stronger_models_address_is_not_stored(unsure, stronger):
    address = stronger.url.replace("://", "://me:opensesame@")
    thread = in_review(*unsure, *stronger.flags[:3], address)
    assert "--escalate-base-url may have" in aurora("resume", thread, exit_code=2).stderr
    assert aurora("resume", thread, "--accept", *stronger.flags[2:]).stdout.startswith("Answer")


def test_a_batch_tells_who_answered_each_row(unsure, stronger, questions, tmp_path):
    aurora("batch", questions, "-o", tmp_path / "out.csv", *unsure, *stronger.flags)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["answer"], row["answered_by"], row["calibrated"]) == ("12", "escalation", "false")


def test_an_evaluation_escalates_no_baseline_and_counts_the_rest(
    unsure, stronger, questions, monkeypatch
):
    outcome = aurora("eval", questions, "-m", "plain", *unsure, *stronger.flags, "--json")
    plain, ours = json.loads(outcome.stdout)["methods"].values()
    assert (plain["escalated"], ours["escalated"], stronger.count) == (0, 1, 1)
    assert (plain["accuracy"]["right"], ours["accuracy"]["right"]) == (0, 1)
    assert 0 < ours["cost"]["escalated_tokens"] < ours["cost"]["input_tokens"]


@pytest.mark.parametrize(
    ("verdict", "answer", "example"),
    [
        (["--accept"], "11", {"answer": "11"}),
        (["--correct", "twelve"], "12", {"answer": "12"}),
        (["--reject"], None, {"rejected_answer": "11"}),
    ],
)
def test_a_verdict_settles_the_answer_and_becomes_an_example(
    unsure, puppet, verdict, answer, example
):
    thread = in_review(*unsure, "--instructions", "Be brief.")
    assert examples() == []
    assert json.loads(aurora("resume", thread, *verdict, "--json").stdout)["answer"] == answer
    assert re.search(r'Review +\w+ed "11"', aurora("resume", thread).stdout)
    assert examples() == [{"question": QUESTION, "answer_instructions": "Be brief.", **example}]
    assert puppet.count == 3


def test_a_review_waits_through_every_slip(unsure):
    thread = in_review(*unsure)
    assert re.match(r"thread_id: \w+\nProposed +11", aurora("resume", thread).stdout)
    assert "Cannot use --correct" in aurora("resume", thread, "--correct", "?", exit_code=2).stderr
    assert "only one" in aurora("resume", thread, "--accept", "--reject", exit_code=2).stderr
    assert "under way" in aurora("resume", thread, "--type", "open", exit_code=2).stderr
    assert aurora("resume", thread).stdout.startswith("thread_id")
    assert aurora("resume", thread, "--correct", 12).stdout.startswith("Answer      12")
    assert "has finished" in aurora("resume", thread, "--reject", exit_code=2).stderr


def test_a_verdict_does_not_confirm_a_type(puppet):
    paused = json.loads(aurora("ask", QUESTION, "--pause", "--json", *flags(puppet)).stdout)
    assert "no review" in aurora("resume", paused["thread_id"], "--accept", exit_code=2).stderr


def test_a_file_of_questions_cannot_pause(unsure, questions, tmp_path):
    arguments = questions, "-o", tmp_path / "out.csv", *unsure, "--review-below", 0.5
    assert "--min-confidence" in aurora("batch", *arguments, exit_code=2).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")
def test_on_a_terminal_the_person_is_asked_until_the_correction_can_be_read(unsure):
    keyboard, terminal = os.openpty()
    arguments = "ask", QUESTION, "--json", "--review-below", "0.9", *unsure
    with started(*arguments, stdin=terminal, stderr=terminal) as ask:
        os.close(terminal)
        for reply in (b"", b"c", b"no idea", b"C", b"12"):
            screen = b""
            while not screen.endswith((b"[r]eject: ", b"The right answer: ")):
                screen += os.read(keyboard, 4096)
            os.write(keyboard, reply + b"\n")
        result = json.loads(ask.stdout.read())
    os.close(keyboard)
    assert (result["answer"], result["answered_by"]) == ("12", "reviewer")
