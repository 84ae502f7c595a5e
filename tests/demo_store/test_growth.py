import pytest

from aurora_cot.core.errors import InputError
from aurora_cot.demo_store import growth
from aurora_cot.demo_store.pools import PoolEntry
from aurora_cot.planning.question_types import BUILT_IN_TYPES
from aurora_cot.storage.home import folder


@pytest.mark.parametrize(
    ("rationale", "expected"),
    [
        ("Two and two make 4. The answer is 4.", "Two and two make 4."),
        ("Two and two make 4.\n\n**The final answer is 4.**", "Two and two make 4."),
        ("Two and two make 4, so the answer is 4.", "Two and two make 4"),
        ("Two and two make 4.", "Two and two make 4."),
        ("The answer is 4.", ""),
        ("The answer is in the rules, which allow a guest four days.",) * 2,
        ("Step 1: the answer is the sum. Step 2: 2 + 3 = 5.",) * 2,
        ("Step 1: add up\nThe answer is their sum\nStep 2: 2 + 3 = 5",) * 2,
        ("Squares cannot be negative, and we know that the answer is a square.",) * 2,
        ("Count them. The answer is 4 because each side has two.",) * 2,
        ("Halve 9.\nThe answer is 4.5.", "Halve 9."),
    ],
)
def test_a_rationale_loses_only_its_conclusion(rationale, expected):
    assert growth.reasoning(rationale) == expected


@pytest.mark.parametrize(
    ("answers", "agreed"),
    [
        (["4", "4.0", "4", "4", "5"], True),
        (["4", "4", "4", "5", "6"], False),
        (["4", "4", None, None, None], False),
        (["4"], False),
    ],
)
def test_samples_agree_when_four_in_five_back_the_answer(answers, agreed):
    result = {"answer": "4", "rationales": [{"answer": answer} for answer in answers]}
    assert growth.samples_agree(result, BUILT_IN_TYPES["arithmetic"]) is agreed


def test_a_newer_pool_is_never_overwritten():
    path = folder("pools", "open") / "grown.json"
    path.write_text('{"version": 2}', encoding="utf-8")
    with pytest.raises(InputError, match="version"):
        growth.add_entries("open", "grown", "imported", [PoolEntry(question="Who?", answer="Me")])
    assert path.read_text(encoding="utf-8") == '{"version": 2}'
