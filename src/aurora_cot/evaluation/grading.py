"""A result against all that its example accepts: right or wrong, and the reading sets' measures."""

import json
import string
from collections import Counter
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

from aurora_cot.answers import declines, read_value
from aurora_cot.evaluation import scoring
from aurora_cot.evaluation.examples import Example
from aurora_cot.evaluation.graders import Case, Grader

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def is_right(example: Example, result: Mapping[str, Any], grader: Grader | None = None) -> bool:
    """A grader judges each answer that has a gold one, in place of the rules here."""
    answer = result.get("answer")
    if (gold := example.gold) is None:
        # Silence after a lost call or source is no judgement that there is no answer.
        is_sound = not ("error" in result or result.get("degraded"))
        return is_sound and (answer is None or declines(answer))
    if grader:
        return answer is not None and any(map(grader, cases(example, answer)))
    if (fields := json_object(gold)) is not None:
        return _has(json_object(answer or ""), fields)
    answer = scoring.answer_with_unit(example, result)
    golds = {gold, *(_normal(example, each) for each in example.references)}
    return any(scoring.matches(example.model_copy(update={"gold": g}), answer) for g in golds)


def cases(example: Example, answer: str | None) -> list[Case]:
    """What a grader is asked about an answer."""
    golds = example.references or filter(None, [example.gold])
    return [] if answer is None else [(example.question, gold, answer) for gold in golds]


def json_object(text: str) -> dict[str, Any] | None:
    """The fields of a typed answer, or None for any other text."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) and value else None


def f1(example: Example, answer: str | None) -> float | None:
    """SQuAD's overlap of words, with the nearest reference. None for an example with none."""
    if not example.references:
        return None
    # Our answers are in normal form, such as 3 for "three", so a reference counts in both.
    forms = {form for each in example.references for form in (each, _normal(example, each))}
    return max(_overlap(_words(answer or ""), _words(form)) for form in forms)


def found_evidence(example: Example, result: Mapping[str, Any]) -> bool | None:
    """Whether a passage of every supporting file was found. None where the example names none."""
    if not example.supporting:
        return None
    passages = result.get("knowledge", {}).get("passages", ())
    return {PurePath(passage["source"]).name for passage in passages} >= set(example.supporting)


def _has(given: Any, wanted: Any) -> bool:
    """Whether a typed value has each field that the gold names. A list's order does not count."""
    if isinstance(wanted, dict):
        return isinstance(given, dict) and all(_has(given.get(k), v) for k, v in wanted.items())
    if isinstance(wanted, list):
        if not isinstance(given, list) or len(given) != len(wanted):
            return False
        found = [[_has(item, part) for item in given] for part in wanted]
        return all(map(any, found)) and all(map(any, zip(*found, strict=True)))
    if isinstance(wanted, str) and isinstance(given, str):
        return given.casefold().split() == wanted.casefold().split()
    return bool(given == wanted)


def _normal(example: Example, reference: str) -> str:
    return read_value(reference, example.kind, example.question) or reference


def _words(text: str) -> Counter[str]:
    words = text.lower().translate(_NO_PUNCTUATION).split()
    return Counter(word for word in words if word not in ("a", "an", "the"))


def _overlap(given: Counter[str], wanted: Counter[str]) -> float:
    return 2 * (given & wanted).total() / max(given.total() + wanted.total(), 1)
