import json

import pytest

from aurora_cot import extract_answer
from aurora_cot.answers import declines, read_answer, strip_thinking
from aurora_cot.core.errors import InputError
from aurora_cot.planning.question_types import BUILT_IN_TYPES, QuestionType, find_type
from tests.support import parts

NUMBER = find_type("arithmetic")


def test_every_reported_fault_is_read_rightly():
    lines = parts.shared("cases/answers.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    read = [extract_answer(c["completion"], c["question_type"], c["question"]) for c in cases]
    assert cases
    assert read == [case["expected"] for case in cases]


def test_an_unknown_type_is_refused_by_name():
    with pytest.raises(InputError, match=r"'algebra'.*arithmetic"):
        extract_answer("The answer is 1.", "algebra")


@pytest.mark.parametrize(
    "reply",
    [
        "## Final Answer\n\n**52**\n\nThat took 3 steps.",
        "**Final answer**: 52 (after 3 steps)",
        "__Answer:__ _52_",
        "The final answer is:\n$$\n\\boxed{\\mathbf{52}}\n$$\nThat took 3 steps.",
        "<answer>\n52\n</answer> 3 steps",
        '{"final_answer": 52, "steps": 3}',
        '{"answer": "52", "why": "at first the answer is 3"}',
        "{'answer': '52', 'steps': 3}",
        "The answer is 52.<|im_end|>",
        "The answer is 52.\r\nCheck: 52 - 49 = 3.",
        "The answer is 52. If the answer is 3, a step is missing.",
        "The answer is 52. I am sure that this answer is correct.",
        "The answer is 52. This answer is based on 3 steps.",
        "The answer is 3. No, sorry: the answer should be 52.",
        "The answer is 3, no wait, the answer is 52.",
        "The answer is 3. Wait, that's wrong: it is 52.",
        "Answer:\nFirst, 7 x 7 = 49.\nThen 49 + 3 = 52.",
        "The answer is 52. the sum 1 + 2 = 3 was a slip",
        "49 pens\n+ 3 pens\n= 52 pens",
        "The answer, then, is 52, after 3 steps.",
        "The answer is 52.\n\nQuestion: What is 1 + 2?\nAnswer: 3",
        "It makes 52.\n\nQ: What is 1 + 2?\nA: The answer is 3.",
        "Question: What is 49 + 3?\nAnswer: 52",
        "Let me restate it.\nQuestion: What is 49 + 3?\nThe answer is 52.",
        "[THINK]The answer is 3.[/THINK]52",
        "The count is unknown at first, so call it x. Then x = 52.",
        "The answer is 52, though we cannot know who counted.",
    ],
)
def test_the_answer_is_found_wherever_the_reply_puts_it(reply):
    assert read_answer(reply, NUMBER) == "52"
    assert not declines(reply)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("<think>a</think> b", "b"),
        ("a</think>b", "b"),
        ("a <think>b", "a"),
        ("a<thinking>b</thinking>c<THINK>d</THINK>e", "ace"),
        ("I think so", "I think so"),
        ('{"a": "use <think> and </think>"}', '{"a": "use <think> and </think>"}'),
        ('<think>a "</think>{"a": "</think> x"}', '{"a": "</think> x"}'),
        ("Write `<think>` first.", "Write `<think>` first."),
    ],
)
def test_thinking_is_dropped_even_when_a_tag_is_missing(text, kept):
    assert strip_thinking(text) == kept


@pytest.mark.parametrize(
    ("type_name", "reply", "answer"),
    [
        ("arithmetic", "so 13 x 4 = 52, and next", None),
        ("arithmetic", "The answer is 5", None),
        ("arithmetic", "The answer is 1,2", None),
        ("arithmetic", "The answer is 1,", None),
        ("arithmetic", "The answer is 50. Wait, the answer is 5", None),
        ("arithmetic", "The answer is 52. To check it, we", "52"),
        ("arithmetic", "The answer is 52\n", "52"),
        ("arithmetic", r"\boxed{52}", "52"),
        ("arithmetic", r"\boxed{52", None),
        ("arithmetic", '{"answer": 5', None),
        ("arithmetic", "52\nTo see why, take", "52"),
        ("commonsense-mc", "The answer is (B) ov", "B"),
        ("commonsense-mc", "The answer is (B) or", None),
        ("commonsense-mc", "The answer is A", None),
        ("commonsense-verify", "No, since crabs have", "no"),
        ("commonsense-verify", "No", None),
        ("symbolic-letter", "The answer is tk", None),
        ("open", "The answer is New", None),
        ("open", "Lima, the city that", None),
        ("open", "The answer is New York. It has", "New York"),
    ],
)
def test_a_reply_that_was_cut_off_votes_only_for_a_whole_answer(type_name, reply, answer):
    assert read_answer(reply, find_type(type_name), finished=False) == answer


@pytest.mark.parametrize(
    "reply",
    [
        "The answer is unknown.",
        "**Answer:** N/A",
        "Unknown",
        "I don't know.",
        "The answer is not in the passages.",
        "The answer is that it cannot be determined.",
        "There are 3 boxes (A). The answer cannot be determined from this.",
        "With 3 boxes, there is not enough information to say.",
        "The documents do not mention the 2019 price. Please ask the vendor.",
        "Sorry, I can't tell from 2 pages.",
        "The answer is 3. Actually, it is impossible to tell.",
    ],
)
def test_a_reply_that_declines_casts_no_vote_in_any_format(reply):
    assert declines(reply)
    short = [kind for kind in BUILT_IN_TYPES.values() if not kind.format.whole_reply]
    assert {read_answer(reply, kind) for kind in short} == {None}


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "The passages do not say. However, it is Lima.",
        "We cannot know for sure, but probably yes.",
        "Yes. The exact year is unknown.",
        "The answer is the Tomb of the Unknown Soldier.",
        "Fish cannot tell the time.",
        "<think>I don't know.</think>Lima",
    ],
)
def test_a_doubt_along_the_way_is_not_declining(reply):
    assert not declines(reply)


def test_declining_is_an_answer_where_it_is_on_offer():
    question = "Who is older? (A) Ana (B) Ben (C) cannot be determined"
    claim = QuestionType(
        name="claim", description="a claim", answer_format="label", labels=("holds", "unknown")
    )
    assert (
        extract_answer("The answer is (C) cannot be determined.", "commonsense-mc", question) == "C"
    )
    assert extract_answer("Ana may be. It cannot be determined.", "commonsense-mc", question) == "C"
    assert extract_answer("The answer is unknown.", claim) == "unknown"
