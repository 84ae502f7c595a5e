import json
import shutil
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

from aurora_cot.evaluation.report import write_report
from aurora_cot.evaluation.saved import SavedRun
from aurora_cot.evaluation.scorecard import score

SAVED_V1 = Path(__file__).parents[1] / "formats/evaluation-v1"
MARKUP = '<script>alert(1)</script><a href="x">{{ 7 * 7 }} $\\bad$'


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    runs = [shutil.copytree(SAVED_V1, folder / name) for name in ("plain", "_cost $^$ more")]
    draft = {"text": MARKUP, "answer": MARKUP}
    passage = dict.fromkeys(("text", "title", "source"), MARKUP)
    results = [
        {
            "row": 1,
            "answer": "<b>",
            "rationales": [draft, {"text": "half a pair \ud83d", "answer": None}],
            "revisions": [draft],
            "votes": {MARKUP: 1},
            "knowledge": {"model": MARKUP, "passages": [passage], "refined": MARKUP},
            "warnings": [MARKUP],
        },
        {"row": 2, "error": MARKUP},
    ]
    lines = "".join(f"{json.dumps(result)}\n" for result in results)
    (runs[1] / "zero-shot-cot.jsonl").write_text(lines, encoding="utf-8")
    write_report(score([SavedRun.load(run) for run in runs]), folder / "report.html")
    return BeautifulSoup((folder / "report.html").read_bytes(), "html.parser")


def test_the_report_holds_its_plots_and_refers_to_nothing_else(page):
    assert len(page.select("figure:has(svg)")) == 6
    assert not page.select("[src], [href]")


def test_the_report_opens_with_which_method_was_better(page):
    assert page.select_one("h1 + p").text.startswith(
        "plain/zero-shot-cot was better than _cost $^$ more/zero-shot-cot by 50.0 points on 2"
    )


def test_each_wrong_answer_has_a_trace_in_which_text_stays_text(page):
    misread, marked_up, failed = page.select(".trace")
    assert "Twice 2 is 4" in misread.text
    assert marked_up.text.count(MARKUP) == 11
    assert MARKUP in failed.text
    assert not page.select("script, a, b")
