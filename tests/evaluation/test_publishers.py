import json

import pytest

from aurora_cot.evaluation.datasets import read_examples
from aurora_cot.evaluation.grading import f1, found_evidence, is_right
from aurora_cot.evaluation.publishers import read_published
from tests.support import parts


@pytest.fixture
def published(tmp_path):
    def published(data, name="set.json"):
        path = tmp_path / name
        path.write_text(data if isinstance(data, str) else json.dumps(data), encoding="utf-8")
        return read_published(path)

    return published


@pytest.mark.parametrize(
    "name",
    [
        *("questions/gsm8k.jsonl", "questions/math500.jsonl", "questions/nq_open.jsonl"),
        *("questions/mgsm_zh.tsv", "questions/bbh/formal_fallacies.json"),
        *("questions/bbh/snarks.json", "questions/bbh/dyck_languages.json"),
        *("reading/hotpotqa.json", "reading/musique.jsonl", "reading/tatqa.json"),
    ],
)
def test_a_publishers_file_is_recognised_and_its_gold_scores_as_right(name):
    examples = read_published(parts.shared(f"data/{name}")).examples[:60]
    assert sum(matches(each, each.gold) for each in examples) >= 0.98 * len(examples) > 50


def matches(example, answer):
    return is_right(example, {"answer": answer})


def test_a_worked_solution_gives_only_its_last_number(published):
    record = {"question": "How many in all?", "answer": "9 * 200 = <<9*200=1800>>1800\n#### 1,800"}
    assert published([record]).examples[0].gold == "1800"


def test_a_query_is_right_with_any_of_its_answers_and_gets_an_f1(published):
    (query,) = published([{"question": "who built it", "answer": ["Ann Lee", "Bo Ng"]}]).examples
    assert matches(query, "Bo Ng") and not matches(query, "Cy Ng")
    assert [f1(query, answer) for answer in ("the Bo Ng.", "Cy Ng", None)] == [1, 0.5, 0]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("q.json", '[{"question": "Which two cities?", "answer": ["Oslo", "Rome"]}]'),
        ("q.json", '[{"question": "¿Qué dos ciudades?", "answer": ["Oslo", "Roma"]}]'),
        ("q.json", '[{"question": "哪两个城市？", "answer": ["奥斯陆", "罗马"]}]'),
        ("q.json", '[{"input": "Name a tree", "target": "oak"}]'),
        ("q.tsv", "question\tanswer\nHow many legs have four cats?\t16\n"),
    ],
)
def test_a_users_table_is_not_taken_for_a_publishers(published, tmp_path, name, text):
    assert published(text, name) is None
    assert len(read_examples(tmp_path / name)) == 1


@pytest.mark.parametrize(
    ("gold", "right", "wrong"),
    [("ash elm oak", "Ash, elm, oak", "elm ash oak"), ("] )", "])", ")]")],
)
def test_a_sequence_is_right_only_in_its_order(published, gold, right, wrong):
    (puzzle,) = published(
        {"canary": "c", "examples": [{"input": "Go on", "target": gold}]}
    ).examples
    assert matches(puzzle, right) and not matches(puzzle, wrong)


def test_paragraphs_are_pooled_into_a_folder_and_supporting_pages_are_looked_for(published):
    context = [["A/B", ["One.", " Two."]], ["A:B", ["Three."]], ["C", ["Four."]]]
    record = {"question": "Who?", "answer": "Ann", "supporting_facts": [["A/B", 0], ["C", 0]]}
    both = published([record | {"context": context}] * 2)
    pages = {path.read_text(encoding="utf-8"): path for path in both.pooled_folder().iterdir()}
    assert set(pages) == {"# A/B\n\nOne. Two.\n", "# A:B\n\nThree.\n", "# C\n\nFour.\n"}

    def found(*starts):
        passages = [{"source": str(p)} for text, p in pages.items() if text.startswith(starts)]
        return found_evidence(both.examples[0], {"knowledge": {"passages": passages}})

    assert (found("# A/B", "# C"), found("# A:B", "# C")) == (True, False)


def test_an_impossible_question_is_right_to_decline(published):
    paragraph = {"context": "Text.", "qas": [{"question": "Who?", "answers": []}]}
    (example,) = published({"data": [{"title": "T", "paragraphs": [paragraph]}]}).examples
    assert is_right(example, {"answer": None}) and not is_right(example, {"answer": "Ann"})


def test_a_reports_question_has_its_own_table_and_needs_its_scale(published):
    asked = {"question": "By how much?", "answer": 2.5, "answer_type": "arithmetic"}
    record = {"table": {"table": [["", "2031"], ["Sales", "7"]]}, "paragraphs": [{"text": "Note."}]}
    report = published([record | {"questions": [asked | {"scale": "million"}]}])
    (example,) = report.examples
    assert report.pooled_folder() is None and "| Sales | 7 |" in example.documents[0]["text"]
    assert matches(example, "2500000") and not matches(example, "2.5")
