import pytest
from click.testing import CliRunner

from aurora_cot.storage.home import home
from benchmarks import against_plain, error_limit
from benchmarks.paper_results import Results
from tests.support.scripted import ScriptedServer


def test_the_table_draws_evenly_from_a_sets_files_and_asks_none_twice(tmp_path, monkeypatch):
    monkeypatch.setattr(against_plain, "write_report", lambda *_: None)
    for language, gold in (("de", 4), ("es", 5)):
        lines = (f"A long question in {language}, number {n}?\t{gold}\n" for n in range(12))
        (tmp_path / f"mgsm_{language}.tsv").write_text("".join(lines), encoding="utf-8")
    with ScriptedServer(lambda prompt: "The answer is 4.") as server:
        arguments = ["languages", "--data", tmp_path, "--method", "zero-shot-cot"]
        arguments += ["--model", "openai:scripted", "--base-url", server.url, "--limit"]
        for limit in (2, 2, 4):
            outcome = CliRunner().invoke(against_plain.main, list(map(str, [*arguments, limit])))
            assert f"| MGSM | {limit} | 50.0 | 50.0 |" in outcome.stdout, outcome.output
    assert server.count == 3 * 4

    # Half of its answers are wrong, and all are equally sure.
    arguments = [str(home() / "evaluations/MGSM-report"), "--method", "zero-shot-cot"]
    arguments += ["--draws", "5", "--size", "300", "--limit", "0.1", "--limit", "0.7"]
    for scoring in ([], ["--held-out"]):
        table = CliRunner().invoke(error_limit.main, [*arguments, *scoring]).stdout
        assert "| 10% | 300 | 0.0% | 0.0% | 0.0% |\n| 70% | 300 | 100.0% | 0.0% | 100.0% |" in table


def test_kept_replies_serve_a_second_run_whose_rows_hold_no_text(tmp_path, monkeypatch):
    monkeypatch.setattr(against_plain, "write_report", lambda *_: None)
    lines = (f"Wie viele Walrosse sind es, Nummer {n}?\t4\n" for n in range(12))
    (tmp_path / "mgsm_de.tsv").write_text("".join(lines), encoding="utf-8")
    replies = iter(f"Walrosse. The answer is {n}." for n in range(100))
    arguments = ["languages", "--data", tmp_path, "--limit", 2, "--replies", tmp_path / "kept"]
    arguments += ["--method", "plain:samples=3,temperature=0.7,stop_early=false"]
    arguments += ["--model", "openai:scripted", "--concurrency", 1]
    with ScriptedServer(lambda prompt: next(replies)) as server:
        for run in ("first", "second"):
            where = ["--runs", tmp_path / run, "--results", tmp_path / run / "rows"]
            given = map(str, [*arguments, *where, "--base-url", server.url])
            outcome = CliRunner().invoke(against_plain.main, list(given))
            assert outcome.exit_code == 0, outcome.output

    # Each question has one greedy call, which the two methods share, and two samples.
    assert server.count == 2 * 3
    first, second = (
        Results.all_in(tmp_path / run / "rows", "report") for run in ("first", "second")
    )
    assert [len(each.rows) for each in first] == [2, 2]
    assert [each.rows for each in first] == [each.rows for each in second]
    assert not any("Walross" in each.path.read_text("utf-8") for each in first)


@pytest.mark.parametrize("arguments", [["wiki"], ["reading", "--source", "http://127.0.0.1:9"]])
def test_only_the_wiki_table_has_a_source(tmp_path, arguments):
    outcome = CliRunner().invoke(against_plain.main, [*arguments, "--data", str(tmp_path)])

    assert outcome.exit_code == 2
    assert "the wiki table needs one" in outcome.output
