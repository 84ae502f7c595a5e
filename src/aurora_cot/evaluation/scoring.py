"""Whether an answer is right. It is read in the gold's format, whatever type was identified."""

import re
from collections.abc import Mapping
from typing import Any

from aurora_cot.answers import read_answer, read_value, same_answer, values
from aurora_cot.answers.formats import find_format
from aurora_cot.answers.formats.yes_no import verdict_of
from aurora_cot.evaluation.examples import Example
from aurora_cot.evaluation.rereading import was_finished
from aurora_cot.evaluation.stating import implied_verdict, repeats, states
from aurora_cot.planning.question_types import BUILT_IN_TYPES
from aurora_cot.text.figures import figures
from aurora_cot.verifiers.marks import without_citations


def answer_with_unit(example: Example, result: Mapping[str, Any]) -> str | None:
    """A number in `answer` has no unit, but €40 is not the gold $40."""
    answer, value = answer_in(example, result), result.get("answer_value")
    unit = value.get("unit") if isinstance(value, dict) else None
    is_bare = answer and not answer.strip("-.0123456789")
    return f"{answer} {unit}" if unit and is_bare and example.kind.format.keeps_wording else answer


def answer_in(example: Example, result: Mapping[str, Any]) -> str | None:
    """The result's answer; or its reply's, where a general type found none of the gold's form.

    A plain call has a general type, and would otherwise be read with less care than a typed run.
    """
    answer: str | None = result.get("answer")
    kind = BUILT_IN_TYPES.get(result.get("question_type", ""))
    if kind is None or not kind.format.keeps_wording:
        return answer
    if kind.format.whole_reply:
        said = answer and without_citations(answer)[0]
        return said and (read_answer(said, example.kind, example.question) or said)
    if answer is None and result.get("answer_status") != "unreadable":
        return None
    if answer and read_value(answer, example.kind, example.question):
        return answer
    replies = (each["text"] for each in result.get("rationales", ()) if each["answer"] == answer)
    reply = next(replies, "")
    finished = was_finished(reply, answer)
    return read_answer(reply, example.kind, example.question, finished=finished) or answer


def matches(example: Example, answer: str | None) -> bool:
    if answer is None or example.gold is None:
        return False
    if example.ordered:
        return _sequence(answer, example.gold) == _sequence(example.gold, example.gold)
    gold, question, form = example.gold, example.question, example.kind.format
    value = read_value(answer, example.kind, question)
    # Of a sentence with several numbers, format `number` would take its pick.
    is_prose = len(answer.split()) > 3 and len(figures(answer)) > 1
    if (
        value
        and not (form.numeric and is_prose)
        and same_answer(value, gold, example.kind, question)
    ):
        return True
    verdict, conditions = verdict_of(gold)
    if verdict and (form.keeps_wording or form.name == "yes-no"):
        said = find_format("yes-no").normalise(answer, question) or implied_verdict(
            answer, question
        )
        return said == verdict and repeats(answer, conditions)
    if not (form.keeps_wording or form.numeric) or _is_a_formula(answer) or _is_a_formula(gold):
        return False
    return states(answer, gold, question)


def _is_a_formula(text: str) -> bool:
    """A part of one is not the answer: 2k is not in 2k + 2, nor 3 in (3, 4)."""
    if text.isupper() and text.replace("-", "").isalnum():  # a code, such as QS-4417
        return False
    value = values.parse(text)
    if isinstance(value, values.Items):
        return bool(value.brackets) and values.is_mathematics(text)
    return isinstance(value, values.Expression)


def _sequence(text: str, gold: str) -> list[str]:
    """Its words, however they are listed; or its brackets, if that is what the gold is made of."""
    if not re.search(r"\w", gold):
        return re.findall(r"[][(){}<>]", text)
    words = re.findall(r"\w(?:[\w&'.-]*\w)?", text.lower())
    if words[-2:-1] == ["and"] and "and" not in gold.lower().split():
        del words[-2]
    return words
