import json

import pytest

from aurora_cot.answers import parse_choices
from aurora_cot.core.errors import InputError
from aurora_cot.evaluation.datasets import read_examples
from aurora_cot.evaluation.examples import GENERAL_FORMAT
from aurora_cot.evaluation.grading import is_right
from aurora_cot.evaluation.publishers import read_canary
from aurora_cot.evaluation.scoring import matches
from aurora_cot.evaluation.splits import select
from aurora_cot.planning.question_types import BUILT_IN_TYPES, QuestionType
from tests.support import parts


@pytest.fixture
def read(tmp_path):
    def read(*records, **options):
        path = tmp_path / "questions.json"
        path.write_text(json.dumps(records), encoding="utf-8")
        return read_examples(path, **options)

    return read


@pytest.mark.parametrize(
    ("name", "rows", "question_type"),
    [
        ("multiarith.json", 600, "arithmetic"),
        ("singleeq.json", 508, "arithmetic"),
        ("commonsenseqa.jsonl", 1221, "commonsense-mc"),
        ("strategyqa.json", 2290, "commonsense-verify"),
        ("last_letters.json", 500, "symbolic-letter"),
        ("coin_flip.json", 500, "symbolic-coin"),
        ("arc_challenge.jsonl", 1172, "commonsense-mc"),
    ],
)
def test_each_benchmark_is_read_whole_and_its_gold_scores_as_right(name, rows, question_type):
    examples = read_examples(parts.shared(f"data/benchmarks/{name}"))
    assert len(examples) == rows
    assert {example.question_type for example in examples} == {question_type}
    assert [e.number for e in examples if not matches(e, e.gold)] == []
    tune, report = (select(examples, split).examples for split in ("tune", "report"))
    assert not {e.question for e in tune} & {e.question for e in report}
    assert 0.4 < len(tune) / rows < 0.6


def test_strategyqas_worked_answer_is_dropped_and_its_canary_kept():
    path = parts.shared("data/benchmarks/strategyqa.json")
    published = json.loads(path.read_bytes())
    for record, example in zip(published["examples"], read_examples(path), strict=True):
        assert example.question == record["input"].strip()
        assert record["target"].lower().startswith(example.gold)
    assert read_canary(path) == published["canary"]


def test_numbered_choices_become_letters_with_their_key(read):
    choices = [{"label": str(n), "text": text} for n, text in enumerate(["oak", "tin", "wool"], 1)]
    (example,) = read(
        {"question": {"stem": "Which is a metal?", "choices": choices}, "answerKey": "2"}
    )
    assert parse_choices(example.question)[1] == {"A": "oak", "B": "tin", "C": "wool"}
    assert example.gold == "B"


@pytest.mark.parametrize("solutions", [[], [None], [float("nan")]])
def test_a_faulty_record_of_a_publisher_is_named(read, solutions):
    sound = {"sQuestion": "What is 2 + 2?", "lSolutions": [4.0]}
    with pytest.raises(InputError, match="Record 2 of"):
        read(sound, sound | {"lSolutions": solutions})


@pytest.mark.parametrize(
    ("question", "written", "answer_format", "gold"),
    [
        ("What is it in all?", "1,200.50", "number", "1200.5"),
        ("How many are left?", 0, "number", "0"),
        ("Is ice cold?", True, "yes-no", "yes"),
        ("Which floats? (A) cork (B) lead", "cork", "choice", "A"),
        ("Which floats? (A) cork (B) lead", "b", "choice", "B"),
        ("Start at ten, then (1) add four (2) halve it. What now?", "7", "number", "7"),
        ("How long is the warranty?", "24 months.", GENERAL_FORMAT, "24 months"),
        ("Who owns the car park?", "Unanswerable", GENERAL_FORMAT, None),
        ("How tall is she? (A) short (B) unanswerable", "unanswerable", "choice", "B"),
    ],
)
def test_the_format_of_a_tables_gold_is_inferred(read, question, written, answer_format, gold):
    (example,) = read({"question": question, "answer": written})
    assert (example.answer_format, example.gold) == (answer_format, gold)


def test_a_rows_own_type_gives_the_format(read):
    triage = QuestionType(
        name="triage", description="a ticket", answer_format="label", labels=("Bug", "Idea")
    )
    row = {"question": "It crashes.", "answer": "bug", "question_type": "triage"}
    (example,) = read(row, types={**BUILT_IN_TYPES, "triage": triage})
    assert (example.gold, example.question_type) == ("Bug", "triage")


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ({"question": "Why?", "answer": ""}, "no gold answer"),
        ({"question": "Why?", "answer": "#DIV/0!"}, "no gold answer"),
        ({"question": "", "answer": "4"}, "is empty"),
        ({"question": "Which? (A) oak (B) tin", "answer": "F"}, "cannot be read"),
        ({"question": "How many?", "answer": "few", "type": "arithmetic"}, "cannot be read"),
        ({"question": "Why?", "answer": "4", "question_type": "riddle"}, "Unknown question type"),
    ],
)
def test_an_unusable_row_is_named_before_anything_is_asked(read, row, complaint):
    with pytest.raises(InputError, match=f"question 2 of .*{complaint}"):
        read({"question": "What is 2 + 2?", "answer": "4"}, row)


@pytest.mark.parametrize(
    ("answer", "right"),
    [
        ({"team": "billing", "tags": ["b", "a"], "sum": 4.0, "note": "any"}, True),
        ({"team": "billing", "tags": ["a", "a"], "sum": 4}, False),
        ({"team": "billing", "tags": ["a", "b"]}, False),
        ("billing", False),
    ],
)
def test_a_typed_gold_is_compared_field_by_field(read, answer, right):
    gold = {"team": "Billing", "tags": ["a", "b"], "sum": 4}
    (example,) = read({"question": "Route it.", "answer": gold})
    assert is_right(example, {"answer": json.dumps(answer)}) is right


def test_a_currency_counts_although_the_answers_text_has_none(read):
    (example,) = read({"question": "What is the fee?", "answer": "$40"})
    results = [{"answer": "40", "answer_value": {"value": 40, "unit": unit}} for unit in "$€"]
    assert [is_right(example, result) for result in results] == [True, False]


@pytest.mark.parametrize(
    ("gold", "is_clear"),
    [
        *((gold, True) for gold in ("2027-04-04 00:00:00", "4/4/2027", "04.04.2027")),
        *((gold, False) for gold in ("03/04/2027", "4/4/27", "04-Apr-27", "46481")),
    ],
)
def test_a_gold_date_as_a_spreadsheet_saves_it_is_read_or_named(tmp_path, caplog, gold, is_clear):
    path = tmp_path / "dates.csv"
    path.write_text(f"question,answer\nWhen is the fair?,{gold}\n", encoding="utf-8")
    [example] = read_examples(path)
    assert (
        matches(example, "4 April 2027") if is_clear else f"{gold!r} of question 1" in caplog.text
    )
    assert ("misread" in caplog.text) is not is_clear
