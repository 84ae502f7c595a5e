"""What an answer's text stands for, when two are equal, and each as JSON."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from pydantic import JsonValue

from aurora_cot.answers import prose
from aurora_cot.answers.values import algebra, amounts, dates, lists, wording
from aurora_cot.answers.values.algebra import Expression
from aurora_cot.answers.values.amounts import Amount
from aurora_cot.answers.values.lists import Items
from aurora_cot.text import arithmetic

__all__ = ["Amount", "Expression", "Items", "Moment", "is_mathematics", "parse", "same", "to_json"]

_MAX_NESTING = 4
_NAMED = re.compile(r"([^\W\d]\w{0,20}(?:\(\w\))?) ?[=∈≈] ?(?=.)")
_ASIDE = re.compile(r"(?<=\S) \([^()]*[a-z\d][^()]*\)$|,? or (?:about|approximately) [\d.]+$")


@dataclass(frozen=True)
class Moment:
    iso: str


Value = Amount | Moment | Expression | Items | str


@lru_cache(maxsize=1024)
def parse(text: str, question: str = "") -> Value:
    """The text itself, where it is only words."""
    if len(text) > prose.MAX_PASSAGE or sum(map(text.count, "[{")) > 10 * _MAX_NESTING:
        return text
    if iso := dates.parse(text, question):
        return Moment(iso)
    roots = lists.split(text, alternatives=True)
    if amount := amounts.parse(_worked_out(text), question):
        return amount
    if roots and roots != lists.split(text) and _all_mathematics(roots, question):
        is_restated = all(same(roots.texts[0], other, question) for other in roots.texts)
        return parse(roots.texts[0], question) if is_restated else roots  # "1/2, or 0.5"
    return lists.split(text) or algebra.parse(text) or text


def is_mathematics(text: str, question: str = "") -> bool:
    value = parse(_name_and_value(text)[1], question)
    if isinstance(value, Items):
        return _all_mathematics(value, question)
    return isinstance(value, Amount | Expression)


def same(a: str, b: str, question: str = "", *, ordered: bool | None = None) -> bool:
    """`ordered` says whether a list's order counts; left out, the question tells."""
    if a == b:
        return True
    (our_name, ours), (their_name, theirs) = _name_and_value(a), _name_and_value(b)
    names_agree = our_name == their_name or not (our_name and their_name)
    if names_agree and _same_value(ours, theirs, question, ordered):
        return True
    if (our_name or their_name) and _same_value(a, b, question, ordered):
        return True
    if bool(_ASIDE.search(a)) == bool(_ASIDE.search(b)) or algebra.parse(
        a if _ASIDE.search(a) else b
    ):
        return False
    return same(_ASIDE.sub("", a), _ASIDE.sub("", b), question, ordered=ordered)


def to_json(text: str, question: str = "") -> JsonValue:
    value = parse(_name_and_value(text)[1], question)
    if isinstance(value, Amount):
        return dict(value.to_json())
    if isinstance(value, Moment):
        return value.iso
    if isinstance(value, Items) and _is_a_list(text, value, question):
        return items_to_json(value.texts, question)
    return text


def items_to_json(texts: Sequence[str], question: str = "") -> JsonValue:
    """In a list, a number that has no unit stands alone."""
    items = [to_json(text, question) for text in texts]
    return [
        item["value"] if isinstance(item, dict) and not item["unit"] else item for item in items
    ]


def _worked_out(text: str) -> str:
    """Of "6 * 7 = 42" the result, and of "10/3 ≈ 3.33" the exact side."""
    exact = text.partition(" ≈ ")[0]
    working, _, result = exact.rpartition("=")
    return exact if arithmetic.value_of(working.rpartition("=")[2]) is None else result.strip()


def _name_and_value(text: str) -> tuple[str, str]:
    """The x and the 5 of "x = 5". Of "x = 2, y = 9", each item has its own name."""
    named = _NAMED.match(text)
    if not named or ("=" in text[named.end() :] and lists.split(text, alternatives=True)):
        return "", text
    return named[1], text[named.end() :]


def _all_mathematics(items: Items, question: str) -> bool:
    return all(is_mathematics(text, question) for text in items.texts)


def _same_value(a: str, b: str, question: str, ordered: bool | None) -> bool:
    ours, theirs = parse(a, question), parse(b, question)
    if isinstance(ours, Amount) and isinstance(theirs, Amount):
        return amounts.same(ours, theirs)
    if isinstance(ours, Moment) and isinstance(theirs, Moment):
        return ours == theirs
    if isinstance(ours, Expression) and isinstance(theirs, Expression):
        return algebra.same(ours, theirs)
    in_order = lists.order_matters(question) if ordered is None else ordered
    if isinstance(ours, Items) and isinstance(theirs, Items):
        if _same_items(ours, theirs, question, in_order):
            return True
        if ours.brackets or theirs.brackets:
            return False
    if is_mathematics(a, question) and is_mathematics(b, question):
        return False
    several = lists.asks_for_several(question)
    if wording.key(a) == wording.key(b) or wording.shortens(a, b, question, several=several):
        return True
    is_a_sequence = in_order and Items in (type(ours), type(theirs))
    return not is_a_sequence and wording.rephrases(a, b, question)


def _same_items(a: Items, b: Items, question: str, in_order: bool) -> bool:
    brackets = {a.brackets, b.brackets}
    # Two numbers in brackets may be an interval, whose ends are open or closed.
    alike = [{"", "()"}, {"", "[]"}, {"", "{}"}, *[{"()", "[]"}] * (len(a.texts) > 2)]
    if len(a.texts) != len(b.texts) or (len(brackets) > 1 and brackets not in alike):
        return False
    is_a_tuple = brackets - {"", "{}", "∪"} and _all_mathematics(a, question)
    if is_a_tuple or (in_order and not brackets & {"{}", "∪"}):
        return all(same(x, y, question) for x, y in zip(a.texts, b.texts, strict=True))
    unmatched = list(b.texts)
    for text in a.texts:
        match = next((other for other in unmatched if same(text, other, question)), None)
        if match is None:
            return False
        unmatched.remove(match)
    return True


def _is_a_list(text: str, items: Items, question: str) -> bool:
    """Not so "Lima, Peru", "Romeo and Juliet", a sentence with commas, or an interval."""
    if items.brackets in ("∪", "(]", "[)") or "∞" in text:
        return False
    if items.brackets or set(text) & set(";；、") or _all_mathematics(items, question):
        return True
    is_short = all(len(item.split()) <= 5 for item in items.texts)
    return is_short and (len(items.texts) > 2 or lists.asks_for_several(question))
