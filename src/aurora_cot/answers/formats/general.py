"""Format `any`, which holds every short answer whole, and the formats that narrow it."""

import re
from collections.abc import Mapping

from pydantic import JsonValue

from aurora_cot.answers import prose, values
from aurora_cot.answers.formats.choices import Label, choices_of
from aurora_cot.answers.formats.free_text import FreeText
from aurora_cot.answers.formats.options import offered_options, option_named
from aurora_cot.answers.formats.yes_no import verdict_of
from aurora_cot.answers.values import lists
from aurora_cot.text.words import words

_CONDITIONS = {"but", "only", "if", "unless", "except"}
_CAPITAL_LABEL = re.compile(r"(?<!\w)A[).:\]]")


class General(FreeText):
    """An answer that is one of the options is given as that option's label."""

    name = "any"
    instruction = "the whole answer in brief, with every part and unit, in the question's language"

    def options(self, question: str) -> Mapping[str, str]:
        return offered_options(question)

    def value(self, value: str, question: str) -> str | None:
        is_a_label = value in offered_options(question)
        return value if is_a_label else _as_option(super().value(value, question), question)

    def stated(self, passage: str, question: str) -> str | None:
        # An option's own text may have several sentences, or a "because".
        whole = len(passage.split()) > 3 and option_named(passage, offered_options(question))
        return whole or _as_option(super().stated(passage, question), question)

    def same(self, a: str, b: str, question: str = "") -> bool:
        (ours, our_rest), (theirs, their_rest) = verdict_of(a), verdict_of(b)
        if ours and theirs:
            return ours == theirs and _same_terms(our_rest, their_rest, question)
        return values.same(a, b, question)

    def claim(self, answer: str, question: str = "") -> str | None:
        text = offered_options(question).get(answer)
        verdict, rest = verdict_of(answer)
        if text == answer or (verdict and not rest):
            return None
        return text or answer

    def to_json(self, answer: str, question: str = "", reply: str = "") -> JsonValue:
        verdict, rest = verdict_of(answer)
        if verdict and not rest:
            return verdict == "yes"
        return answer if answer in offered_options(question) else values.to_json(answer, question)


def _same_terms(a: str, b: str, question: str) -> bool:
    """What follows a yes or a no only explains it, unless it gives a figure or a condition."""
    said = [word[0].lower() for word in words(f"{a} {b}")]
    has_terms = any(word in _CONDITIONS or word[0].isdigit() for word in said)
    return not (a and b and has_terms) or values.same(a, b, question)


def _as_option(answer: str | None, question: str) -> str | None:
    if not (answer and (options := offered_options(question))):
        return answer
    if label := option_named(answer, options):
        return label
    if any(word[0].isdigit() and word[0] not in question for word in words(answer)):
        return answer  # "B, by 20 minutes" says more than which option it is
    try:
        if len(options) > 1 and all(label == text for label, text in options.items()):
            return Label(list(options)).stated(answer, question) or answer
        # (a), (1) and (i) may as well mark the parts of a question.
        is_lettered = "A" in options and _CAPITAL_LABEL.search(question)
        return (is_lettered and choices_of(question).stated(answer)) or answer
    except prose.Unclear:  # several options, which together are the answer
        return answer


class Mathematics(General):
    name = "expression"
    instruction = "an exact mathematical expression"

    def holds(self, answer: str, question: str) -> bool:
        return values.is_mathematics(answer, question)

    def to_json(self, answer: str, question: str = "", reply: str = "") -> JsonValue:
        return answer


class Measure(General):
    name = "quantity"
    instruction = "a number with its unit or currency"
    numeric = True

    def holds(self, answer: str, question: str) -> bool:
        return isinstance(values.parse(answer, question), values.Amount)


class Date(General):
    name = "date"
    instruction = "a date or a time, with any month by name"

    def holds(self, answer: str, question: str) -> bool:
        return isinstance(values.parse(answer, question), values.Moment)


class List(General):
    name = "list"
    instruction = "every item in order, separated by semicolons"
    ordered: bool | None = True

    def same(self, a: str, b: str, question: str = "") -> bool:
        return values.same(a, b, question, ordered=self.ordered)

    def to_json(self, answer: str, question: str = "", reply: str = "") -> JsonValue:
        items = None if isinstance(values.parse(answer), values.Moment) else lists.split(answer)
        return values.items_to_json(items.texts if items else [answer], question)


class Set(List):
    name = "set"
    instruction = "every item, separated by semicolons"
    ordered = False


class Parts(List):
    name = "parts"
    instruction = "the answer to each part of the question, separated by semicolons"
    ordered = None
