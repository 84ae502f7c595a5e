"""Whether an answer is right. It is read in the gold's format, whatever type was identified."""

import re
from collections.abc import Mapping
from itertools import combinations
from typing import Any

from aurora_cot.answers import read_answer, read_value, same_answer, values
from aurora_cot.answers.values import lists, wording
from aurora_cot.evaluation.examples import Example
from aurora_cot.planning.question_types import BUILT_IN_TYPES

MAX_EXTRA_WORDS = 8

_CLAUSE_END = re.compile(r"[,;:(]|\bbut\b")
_WITHIN = re.compile(r"\bnot? (?:more|later|longer) than$")
_UNDONE_BEFORE = re.compile(
    r"""\b(?:no|not|never|neither|nor|cannot|without|except|instead)\b | n['’]t\b
    | \b(?:or|than|over|under|beyond|before|after|least|non)$
    # The gold is only the tail of a range or of a larger number.
    | (?:\d\ (?:to|and|[-–]) | \b(?:twen|thir|for|fif|six|seven|eigh|nine)ty
        | \b(?:hundred|thousand)(?:\ and)?)$""",
    re.VERBOSE,
)
_UNDONE_AFTER = re.compile(
    r"or\b|(?:(?:is|are|was|were|do|does) )?(?:not|never|cannot|\w+n['’]t)\b"
)


def is_right(example: Example, result: Mapping[str, Any]) -> bool:
    if example.gold is None:
        # Silence after a lost call or source is no judgement that there is no answer.
        return result.get("answer") is None and not ("error" in result or result.get("degraded"))
    answer, value = answer_in(example, result), result.get("answer_value")
    # A number in `answer` has no unit, but €40 is not the gold $40.
    unit = value.get("unit") if isinstance(value, dict) else None
    if unit and answer and example.kind.format.keeps_wording and re.fullmatch(r"[-\d.]+", answer):
        answer = f"{answer} {unit}"
    return matches(example, answer)


def answer_in(example: Example, result: Mapping[str, Any]) -> str | None:
    """The result's answer; or its reply's, where a general type found none of the gold's form.

    A plain call has a general type, and would otherwise be read with less care than a typed run.
    """
    answer: str | None = result.get("answer")
    kind = BUILT_IN_TYPES.get(result.get("question_type", ""))
    if kind is None or not kind.format.keeps_wording:
        return answer
    if kind.format.whole_reply:
        return answer and (read_answer(answer, example.kind, example.question) or answer)
    if answer is None and result.get("answer_status") != "unreadable":
        return None
    if answer and read_value(answer, example.kind, example.question):
        return answer
    replies = (each["text"] for each in result.get("rationales", ()) if each["answer"] == answer)
    reply = next(replies, "")
    # A result does not say which replies were cut off, but those break off with no answer.
    finished = answer is not None or reply.rstrip().endswith((*".!)]}*$\"'。",))
    return read_answer(reply, example.kind, example.question, finished=finished) or answer


def matches(example: Example, answer: str | None) -> bool:
    if answer is None or example.gold is None:
        return False
    if example.ordered:
        return _sequence(answer, example.gold) == _sequence(example.gold, example.gold)
    value = read_value(answer, example.kind, example.question)
    if value is None:
        return False
    if same_answer(value, example.gold, example.kind, example.question):
        return True
    if not example.kind.format.keeps_wording:
        return False
    holds = _holds_each_part if "; " in example.gold else _holds
    return holds(value, example.gold, example.question)


def _sequence(text: str, gold: str) -> list[str]:
    """Its words, however they are listed; or its brackets, if that is what the gold is made of."""
    if not re.search(r"\w", gold):
        return re.findall(r"[][(){}<>]", text)
    words = re.findall(r"\w(?:[\w&'.-]*\w)?", text.lower())
    if words[-2:-1] == ["and"] and "and" not in gold.lower().split():
        del words[-2]
    return words


def _holds(answer: str, gold: str, question: str) -> bool:
    """Whether a short answer has the gold as a run of its words, and nothing that undoes it."""
    words = answer.split()
    if len(words) > len(gold.split()) + MAX_EXTRA_WORDS or _is_one_value(answer, gold, question):
        return False
    places = [
        (" ".join(words[:start]).lower(), words[end - 1], " ".join(words[end:]).lower())
        for start, end in combinations(range(len(words) + 1), 2)
        if _spells(" ".join(words[start:end]), gold, question)
    ]
    return bool(places) and not any(_is_undone(*place) for place in places)


def _holds_each_part(answer: str, gold: str, question: str) -> bool:
    """Whether its parts and the gold's pair off, as in "$6 in May and $9 in June" for "$6; $9"."""
    parts, wanted = lists.split(answer), gold.split("; ")
    if parts is None or len(parts.texts) != len(wanted):
        return _holds(answer, gold, question)
    found = [
        [values.same(part, each, question) or _holds(part, each, question) for part in parts.texts]
        for each in wanted
    ]
    if lists.order_matters(question):
        return all(row[place] for place, row in enumerate(found))
    return all(map(any, found)) and all(map(any, zip(*found, strict=True)))


def _is_one_value(answer: str, gold: str, question: str) -> bool:
    """A part of a formula or of a list is not the answer: 2k is not in 2k + 2."""
    if values.is_mathematics(answer, question):
        return not re.match("[A-Z][a-z]{2}", gold)  # "1974 in Egypt" passes for a quantity
    items = values.parse(answer, question)
    return isinstance(items, values.Items) and len(items.texts) > 2 + gold.count(",")


def _spells(words: str, gold: str, question: str) -> bool:
    value = values.parse(words.rstrip(",;"), question)
    is_that_date = isinstance(value, values.Moment) and value == values.parse(gold, question)
    return is_that_date or wording.key(words) == wording.key(gold)


def _is_undone(before: str, last_word: str, after: str) -> bool:
    if _UNDONE_BEFORE.search(_WITHIN.sub("", _CLAUSE_END.split(before)[-1])):
        return True
    # In "Lima, not Quito" the "not" belongs to the next clause.
    return bool(_UNDONE_AFTER.match(after)) and (after[:2] == "or" or last_word[-1] not in ",;")
