import asyncio
import csv
import errno
import sqlite3
import tracemalloc
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from aurora_cot.batch import lines
from aurora_cot.batch.journal import journal_path
from aurora_cot.batch.lines import read_output
from aurora_cot.batch.output import Output
from aurora_cot.batch.run import Summary
from aurora_cot.batch.runner import Runner
from aurora_cot.core.errors import AuroraError, CallFailed, InputError, ModelError
from aurora_cot.tables import Row

FORMATS = Path(__file__).parents[1] / "formats"


def numbered(count):
    return [Row(number, f"Question {number}?") for number in range(1, count + 1)]


class Asker:
    """Answers with the row's number, unless `outcomes` has an exception or more fields for it."""

    def __init__(self, outcomes=None):
        self.outcomes = outcomes or {}
        self.asked = []

    async def __call__(self, row):
        self.asked.append(row.number)
        outcome = self.outcomes.get(row.number, {})
        if isinstance(outcome, asyncio.Event):
            await outcome.wait()
            outcome = {}
        if isinstance(outcome, Exception):
            raise outcome
        return {"answer": str(row.number), "usage": {"total_tokens": 10}, **outcome}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.jsonl"


def batch(rows, ask, out, identity=None, fields=(), start=None, weights=None, **options):
    """With `ask` in place of a graph."""
    job = SimpleNamespace(request=lambda row: row, invoke=ask, start=start or AsyncMock())
    job.fields, job.deps = fields, SimpleNamespace(model=SimpleNamespace(weights=weights))
    runner = Runner(**{"concurrency": 1} | options)
    return runner.run(lambda: rows, out, job, identity=identity or {"model": "one"})


def answers(out):
    return [line.get("answer") or line["error"] for line in read_output(out)]


async def until(condition):
    while not condition():
        await asyncio.sleep(0.005)


async def test_rows_run_concurrently_under_the_limit_and_are_written_in_input_order(out):
    gates = {number: asyncio.Event() for number in (7, 3, 12, 5)}
    ask = Asker(gates)
    task = asyncio.create_task(batch([Row(n, "Why?") for n in gates], ask, out, concurrency=3))
    await until(lambda: ask.asked)
    await asyncio.sleep(0.02)
    assert ask.asked == [7, 3, 12]
    for gate in reversed(gates.values()):
        gate.set()
        await asyncio.sleep(0.005)
    assert await task == Summary(done=4, failed=0, degraded=0, left=0, tokens=40, stopped=None)
    assert [line["row"] for line in read_output(out)] == [7, 3, 12, 5]


async def test_a_users_column_with_one_of_our_names_is_renamed_in_every_row(out):
    columns = {"answer": "a", "input_answer": "b", "Row": "c", "error": "d", "id": "e"}
    await batch([Row(n, "Why?", columns=columns) for n in (1, 2)], Asker({2: CallFailed("x")}), out)
    kept = {"input_input_answer": "a", "input_answer": "b", "input_Row": "c", "input_error": "d"}
    assert all(line.items() >= (kept | {"id": "e"}).items() for line in read_output(out))
    assert answers(out) == ["1", "x"]


async def test_odd_characters_leave_one_valid_line(out):
    question = "a\u2028b\x85c\nd\ud83d é"
    await batch([Row(1, question)], Asker(), out)
    assert len(out.read_text(encoding="utf-8").splitlines()) == 1
    assert next(read_output(out))["question"] == question


async def test_csv_is_marked_as_utf8_and_holds_no_formula(tmp_path):
    out = tmp_path / "out.csv"
    rows = [
        Row(1, "=1+1", columns={"@who": " +cmd", "n": "-5"}),
        Row(2, "é,\n", columns={"x": [1]}),
    ]
    await batch(rows, Asker({1: {"answer": "-2.5", "reply": "-2+3"}}), out)
    assert out.read_bytes().startswith(b"\xef\xbb\xbf")
    with out.open(encoding="utf-8-sig", newline="") as file:
        first, second = csv.DictReader(file)
    safe = {"question": "'=1+1", "'@who": "' +cmd", "n": "-5", "answer": "-2.5", "reply": "'-2+3"}
    assert first.items() >= safe.items()
    assert second.items() >= {"question": "é,\n", "x": "[1]", "total_tokens": "10"}.items()


async def test_only_failed_rows_are_asked_again(out):
    summary = await batch(numbered(4), Asker({2: CallFailed("Lost."), 3: KeyError("k")}), out)
    assert (summary.done, summary.failed, summary.complete) == (2, 2, False)
    assert answers(out) == ["1", "Lost.", "KeyError('k')", "4"]
    again = Asker()
    assert (await batch(numbered(4), again, out)).complete
    assert (again.asked, answers(out)) == ([2, 3], ["1", "2", "3", "4"])


async def test_a_run_of_failures_stops_the_batch_but_does_not_bar_the_rest_for_ever(out):
    failures = dict.fromkeys(range(2, 12), CallFailed("Lost."))
    summary = await batch(numbered(15), Asker(failures), out)
    assert (summary.left, summary.stopped) == (4, "10 questions in a row failed. Lost.")
    summary = await batch(numbered(15), Asker(failures), out)
    assert (summary.done, summary.failed, summary.stopped) == (5, 10, None)


async def test_bad_questions_do_not_stop_the_batch(out):
    summary = await batch(numbered(13), Asker(dict.fromkeys(range(13), InputError("Empty."))), out)
    assert (summary.done, summary.failed, summary.stopped) == (1, 12, None)


async def test_an_unusable_model_stops_the_batch_at_once_with_what_it_has(out):
    ask = Asker({1: asyncio.Event(), 3: ModelError("No quota.")})
    summary = await batch(numbered(9), ask, out, concurrency=2)
    assert (summary.failed, summary.left, summary.stopped) == (0, 8, "No quota.")
    assert (ask.asked, answers(out)) == ([1, 2, 3], ["2"])


async def test_degraded_rows_are_asked_again_only_on_request_and_never_made_worse(out):
    weak = {"degraded": True, "answer": "weak"}
    assert (await batch(numbered(3), Asker({1: weak, 3: weak}), out)).degraded == 2
    again = Asker({3: CallFailed("Lost.")})
    await batch(numbered(3), again, out)
    assert again.asked == []
    summary = await batch(numbered(3), again, out, redo_degraded=True)
    assert (again.asked, answers(out)) == ([1, 3], ["1", "2", "weak"])
    assert (summary.done, summary.degraded, summary.tokens) == (3, 1, 40)


async def test_the_token_budget_covers_earlier_runs(out):
    for budget, done in [(25, 3), (25, 3), (40, 4)]:
        summary = await batch(numbered(5), Asker(), out, token_budget=budget)
        assert (summary.done, summary.tokens) == (done, done * 10)
        assert f"budget of {budget} tokens" in summary.stopped
    assert (await batch(numbered(5), Asker(), out, token_budget=50)).complete


async def test_unreported_tokens_are_unknown_and_stop_a_budgeted_batch(out):
    ask = Asker({1: {"usage": {"total_tokens": None}}})
    summary = await batch(numbered(3), ask, out, token_budget=1000)
    assert (summary.done, summary.tokens) == (1, None)
    assert "reports no tokens" in summary.stopped


async def test_a_cancelled_batch_keeps_rows_that_finished_behind_a_slow_one(out):
    ask = Asker({2: asyncio.Event(), 5: asyncio.Event()})
    task = asyncio.create_task(batch(numbered(6), ask, out, concurrency=2))
    await until(lambda: 5 in ask.asked)
    assert answers(out) == ["1"]
    task.cancel()
    await asyncio.wait([task])
    assert answers(out) == ["1", "3", "4"]
    again = Asker()
    await batch(numbered(6), again, out)
    assert (again.asked, answers(out)) == ([2, 5, 6], list("123456"))


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
async def test_an_output_torn_anywhere_is_mended_at_no_cost(tmp_path, name):
    out, rows = tmp_path / name, [Row(n, "Two\nlines, é?") for n in (1, 2)]
    await batch(rows, Asker(), out)
    whole, again = out.read_bytes(), Asker()
    for torn in [*(whole[:size] for size in range(0, len(whole), 7)), whole + b'{"row": 3, "q']:
        out.write_bytes(torn)
        await batch(rows, again, out)
        assert out.read_bytes() == whole
    assert again.asked == []


def test_reading_an_output_passes_over_a_torn_last_line_only(out):
    out.write_bytes(b'{"row": 1}\n{"row": 2, "q": "\xc3')
    assert list(read_output(out)) == [{"row": 1}]
    out.write_bytes(b'{"row": \n{"row": 2}\n')
    with pytest.raises(InputError, match="Line 1"):
        list(read_output(out))


@pytest.mark.parametrize(
    ("rows", "identity", "difference"),
    [
        (numbered(2), {"model": "two"}, 'model was "one" and is now "two"'),
        (numbered(2), {"model": "one", "k": 3}, "k was null and is now 3"),
        (numbered(2)[::-1], {"model": "one"}, 'input was "2 rows'),
    ],
)
async def test_other_input_or_settings_need_overwrite(out, rows, identity, difference):
    await batch(numbered(2), Asker(), out)
    before, again = out.read_bytes(), Asker()
    with pytest.raises(InputError, match=f"{difference}.*--overwrite"):
        await batch(rows, again, out, identity=identity)
    assert (out.read_bytes(), again.asked) == (before, [])
    await batch(rows, again, out, identity=identity, overwrite=True)
    assert again.asked == [row.number for row in rows] == list(map(int, answers(out)))


async def test_settings_may_be_corrected_while_nothing_is_answered(out):
    await batch(numbered(2), Asker({1: CallFailed("Lost."), 2: ModelError("No model.")}), out)
    assert (await batch(numbered(2), Asker(), out, identity={"model": "two"})).complete


async def test_a_deleted_output_starts_over(out):
    await batch(numbered(2), Asker(), out)
    out.unlink()
    await batch(numbered(2), Asker({1: {"answer": "new"}}), out)
    assert answers(out) == ["new", "2"]


async def test_a_file_that_the_batch_did_not_write_is_left_alone(out):
    out.write_bytes(b"precious")
    with pytest.raises(InputError, match="no journal"):
        await batch(numbered(2), Asker(), out)
    assert (out.read_bytes(), journal_path(out).exists()) == (b"precious", False)


@pytest.mark.parametrize("edit", [lambda b: b.replace(b"Question", b"Mine"), lambda b: b + b"x\n"])
async def test_an_edited_output_is_left_alone(out, edit):
    await batch(numbered(2), Asker(), out)
    out.write_bytes(edited := edit(out.read_bytes()))
    with pytest.raises(InputError, match="was changed"):
        await batch(numbered(2), Asker(), out)
    assert out.read_bytes() == edited


async def test_a_second_batch_on_one_output_is_refused_even_with_overwrite(out):
    gate = asyncio.Event()
    ask = Asker({2: gate})
    first = asyncio.create_task(batch(numbered(2), ask, out))
    await until(lambda: 2 in ask.asked)
    with pytest.raises(InputError, match="Another batch"):
        await batch(numbered(2), Asker(), out, overwrite=True)
    gate.set()
    assert (await first).complete
    assert answers(out) == ["1", "2"]


@pytest.mark.parametrize(
    ("name", "cause"), [("out.xlsx", ".jsonl or .csv"), ("no/o.csv", "folder")]
)
async def test_an_unusable_output_name_is_refused(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        await batch(numbered(1), Asker(), tmp_path / name)


async def test_a_fault_late_in_the_input_shows_before_anything_is_asked(out):
    def rows():
        yield from numbered(3)
        raise InputError("Line 4 is bad.")

    ask = Asker()
    with pytest.raises(InputError, match="Line 4"):
        await batch(rows(), ask, out)
    assert (ask.asked, out.exists()) == ([], False)


async def test_a_full_disk_gives_a_clear_error_and_loses_no_answer(out, monkeypatch):
    def fill_up(self, position=None):
        if self.journal.count("done") == 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    ask = Asker()
    with monkeypatch.context() as patch, pytest.raises(AuroraError, match=r"No space.*to go on"):
        patch.setattr(Output, "write_up_to", fill_up)
        await batch(numbered(4), ask, out)
    await batch(numbered(4), ask, out)
    assert (ask.asked, answers(out)) == ([1, 2, 3, 4], list("1234"))


async def test_a_damaged_journal_is_named_and_overwrite_replaces_it(out):
    await batch(numbered(2), Asker(), out)
    journal_path(out).write_bytes(b"rubbish " * 100)
    with pytest.raises(InputError, match="journal is damaged"):
        await batch(numbered(2), Asker(), out)
    assert (await batch(numbered(2), Asker(), out, overwrite=True)).complete


def restore_sample(out, then=""):
    with closing(sqlite3.connect(journal_path(out))) as journal:
        journal.executescript((FORMATS / "batch-journal-v1.sql").read_text(encoding="utf-8") + then)
    out.touch()


async def test_a_journal_of_the_first_format_is_resumed(out):
    restore_sample(out)
    ask = Asker()
    await batch(numbered(3), ask, out)
    assert (ask.asked, answers(out)) == ([2], ["1", "2", "3"])


async def test_a_newer_journal_is_refused_even_with_overwrite(out):
    restore_sample(out, "PRAGMA user_version = 2;")
    before = journal_path(out).read_bytes()
    with pytest.raises(InputError, match="newer"):
        await batch(numbered(3), Asker(), out, overwrite=True)
    assert journal_path(out).read_bytes() == before


async def test_results_that_wait_for_a_slow_row_are_not_held_in_memory(out):
    gate = asyncio.Event()

    async def ask(row):
        if row.number == 1:
            await gate.wait()
        if row.number == 200:
            gate.set()
        return {"answer": "x" * 50_000}

    tracemalloc.start()
    try:
        await batch(numbered(200), ask, out, concurrency=2)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < out.stat().st_size / 4


def table(out):
    with out.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
async def test_a_key_that_results_gained_gives_way_to_a_users_column(tmp_path, name):
    out, theirs = tmp_path / name, {"status": "open", "Answer_Status": "mine", "value": "9"}
    ours = {"answer_status": "answered", "answer_value": "x", "calibrated": True}
    await batch([Row(1, "Why?", columns=theirs)], Asker({1: ours}), out)
    (line,) = table(out) if name == "out.csv" else read_output(out)
    expected = theirs | {"aurora_answer_status": "answered", "answer_value": "x"}
    assert line.items() >= expected.items()
    assert line["calibrated"] in (True, "true")


@pytest.mark.parametrize(
    ("key", "named"), [("prompts", "the prompts"), ("documents", "the sources")]
)
async def test_after_an_upgrade_or_an_edit_a_batch_goes_on_and_says_so(out, caplog, key, named):
    await batch(numbered(2), Asker({2: CallFailed("Lost.")}), out, identity={key: "old"})
    for asked in ([2], []):
        caplog.clear()
        await batch(numbered(2), again := Asker(), out, identity={key: "new", "own": {}})
        assert (again.asked, f"have changed: {named}." in caplog.text) == (asked, True)


async def test_the_users_own_prompts_may_not_change(out):
    await batch(numbered(1), Asker(), out, identity={"own": {"prompts": {}}})
    with pytest.raises(InputError, match=r"own\.prompts\.sample"):
        await batch(numbered(1), Asker(), out, identity={"own": {"prompts": {"sample": "a1"}}})


async def test_the_model_starts_only_for_work_and_a_new_engine_is_named(out, caplog):
    started = []

    async def go_on(weights, failing):
        async def start():
            started.append(weights)

        caplog.clear()
        ask = Asker(dict.fromkeys(failing, CallFailed("x")))
        await batch(numbered(3), ask, out, start=start, weights=weights)
        return "engine" in caplog.text

    said = [await go_on(*each) for each in [("a", [2, 3]), ("a", [3]), ("b", []), ("c", [])]]
    assert (said, started) == ([False, False, True, False], ["a", "a", "b"])


async def test_an_earlier_releases_csv_keeps_its_columns_and_names_the_new_recipe(
    tmp_path, monkeypatch
):
    out, rows = tmp_path / "out.csv", [Row(n, "Why?", columns={"id,\n": n}) for n in (1, 2)]
    with monkeypatch.context() as patch:
        patch.setattr(lines, "_CSV_RESULT", lines._CSV_RESULT[:11])
        await batch(rows, Asker({2: CallFailed("Lost.")}), out)
    await batch(rows, Asker({2: {"recipe": "f00d", "calibrated": True}}), out)
    old, new = table(out)
    assert list(old) == list(new) and list(new)[-1] == "error"
    assert (old["warnings"], new["answer"], "recipe f00d" in new["warnings"]) == ("", "2", True)


async def test_a_csv_has_a_column_for_each_field_and_for_the_claims_that_failed(tmp_path):
    out, rows = tmp_path / "out.csv", [Row(n, "Why?", columns={"answer.tags": n}) for n in (1, 2)]
    claims = [{"text": "A.", "verdict": "supported"}, {"text": "B.", "verdict": "contradicted"}]
    typed = {"answer_value": {"topic": "=bug", "tags": ["a"]}, "answer_claims": claims}
    await batch(rows, Asker({1: typed, 2: CallFailed("Lost.")}), out, fields=["topic", "tags"])
    await batch(rows, Asker({2: typed}), out, fields=["topic", "tags"])
    for row in table(out):
        assert (row["answer.topic"], row["aurora_answer.tags"]) == ("'=bug", '["a"]')
        assert (row["answer.tags"], row["failed_claims"]) == (row["row"], "[contradicted] B.")
