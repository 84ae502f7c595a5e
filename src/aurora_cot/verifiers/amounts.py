"""Where each figure of a claim comes from: a passage, the question, a sum, or nowhere."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from itertools import combinations, pairwise
from typing import Literal

import numpy as np

from aurora_cot.text.dates import Moment
from aurora_cot.text.equations import equations
from aurora_cot.text.figures import Figure, comparable, figures, follows
from aurora_cot.text.quantities import Quantity, quantities
from aurora_cot.text.units import CURRENCIES, stated_scale
from aurora_cot.verifiers.base import Claim
from aurora_cot.verifiers.evidence import Evidence, Sentence
from aurora_cot.verifiers.lexicon import Words, likeness, weights, words_of
from aurora_cot.verifiers.marks import plain

# What a sum may use though no passage gives it: a half, a quarter, a week, a year, a percentage.
_CONSTANTS = {0, 1, 2, 4, 7, 12, 24, 52, 60, 100, 365, 1000}
_MOST_OPERANDS = 8
_PAUSE = re.compile(r"[;,.] | and | while | but ")
_ELSEWHERE = 0.5
"""What a word counts for if it stands in the figure's sentence, but not in its cell or clause."""


@dataclass(frozen=True)
class Mention:
    """A figure in its text."""

    figure: Figure
    written: str
    beside: Words
    """The words of its cell or clause."""
    may_be_in: str = ""
    """A scale that is stated elsewhere in its source, and so perhaps of another table."""


@dataclass(frozen=True)
class Amount:
    mention: Mention
    origin: Literal["given", "asked", "worked", "derived", "nowhere"]
    """A "worked" one's sum is written out, and a "derived" one's is not."""
    fit: float = 0.0
    """How well the words about it fit those about the same figure in a passage, from 0 to 1."""
    rival_fit: float = 0.0
    """The same, for the best other figure that could stand in its place."""
    rival: Sentence | None = None
    working: str = ""


@lru_cache(maxsize=8192)
def mentions(text: str) -> tuple[Mention, ...]:
    pauses = [0, *(pause.end() for pause in _PAUSE.finditer(text)), len(text)]
    # A row's cells that hold no figure say what all of its figures are about.
    cells = text.split("; ") if "; " in text else []
    named = " ".join(
        cell for cell in cells if not any(map(str.isdigit, cell.partition(": ")[2].split(" ")[0]))
    )

    def beside(figure: Figure) -> Words:
        start = max(at for at in pauses if at <= figure.start)
        end = min(at for at in pauses if at >= figure.end)
        return words_of(f"{named} {text[start : figure.start]} {text[figure.end : end]}")

    return tuple(Mention(f, text[f.start : f.end], beside(f)) for f in figures(text))


def firm(text: str) -> list[Mention]:
    """Less what no passage need give: a vague "one", the count of a list, a sum's "/ 2"."""

    def is_free(each: Mention) -> bool:
        number = each.figure
        if not isinstance(number, Quantity):
            return False
        is_an_operand = "=" in text[number.end :] and not number.unit
        is_a_constant = is_an_operand and number.value in _CONSTANTS
        is_the_answer = text[: number.start].endswith("? ") and bool(number.unit)  # "a fortnight"
        is_vague = number.vague and not is_the_answer
        return is_vague or is_a_constant or (text.endswith(":") and is_a_count(each))

    return [each for each in mentions(text) if not is_free(each)]


def is_a_count(mention: Mention) -> bool:
    """As in "there are three steps", which a writer may have counted."""
    number = mention.figure
    in_words = mention.written.isalpha()
    return isinstance(number, Quantity) and in_words and not number.unit and number.value <= 10


def without_figures(text: str) -> str:
    for each in reversed(mentions(text)):
        text = f"{text[: each.figure.start]} {text[each.figure.end :]}"
    return text


@lru_cache(maxsize=4096)
def given_in(sentence: Sentence) -> tuple[Mention, ...]:
    """Each at the scale that its table states, as in "in thousands"."""
    around = (sentence.text, sentence.scope, sentence.passage["text"])
    scale = next(filter(None, (stated_scale([text]) for text in around)), "")
    own = [
        replace(each, figure=each.figure.scaled(scale))
        if scale and isinstance(each.figure, Quantity) and not _is_a_year(each.figure)
        else replace(each, may_be_in=sentence.scale)
        for each in mentions(sentence.text)
    ]
    return (*own, *_days_between(own, sentence.text), *mentions(sentence.scope))


def _days_between(found: Sequence[Mention], text: str) -> Iterator[Mention]:
    """The Wednesday and Thursday of "Tuesday to Friday"."""
    for first, last in pairwise(found):
        a, b = first.figure, last.figure
        is_range = text[a.end : b.start].strip() in ("-", "–", "to", "through")
        if is_range and isinstance(a, Moment) and isinstance(b, Moment) and a.weekday is not None:
            for step in range(1, ((b.weekday or 0) - a.weekday) % 7):
                yield replace(first, figure=replace(a, weekday=(a.weekday + step) % 7))


def states(given: Mention, claimed: Mention) -> bool:
    as_written = claimed.written == given.written  # a table's figure, copied without its scale
    figure, scale = given.figure, given.may_be_in
    if scale and isinstance(figure, Quantity) and follows(claimed.figure, figure.scaled(scale)):
        return True
    return as_written or follows(claimed.figure, figure) or _is_as_warm(claimed.figure, figure)


def _is_as_warm(a: Figure, b: Figure) -> bool:
    """Cooks call 350°F 175°C or 180°C."""
    degrees = {each.unit: float(each.value) for each in (a, b) if isinstance(each, Quantity)}
    if degrees.keys() != {"°C", "°F"}:
        return False
    return abs(degrees["°C"] * 1.8 + 32 - degrees["°F"]) <= max(1, degrees["°F"] / 50)


def amounts(
    statement: str, claim: Claim, near: Sequence[Sentence], evidence: Evidence
) -> list[Amount]:
    """`near` are the sentences that may bear on it, the closest first."""
    if not (claimed := firm(statement)):
        return []
    given = [(each, sentence) for sentence in near for each in given_in(sentence)]
    asked = mentions(claim.question)
    worked = _worked(f"{plain(claim.context)}\n{statement}", [*(m for m, _ in given), *asked])
    words = words_of(without_figures(statement))
    found = []
    for each in claimed:
        others = [other for other in claimed if other is not each]
        fits = _Fits(each, words, others, evidence)
        same = [fits.to(*pair) for pair in given if states(pair[0], each)]
        # The two ends of "from 52 to 64" are no rivals of each other.
        partners = [o for o in others if words_of(o.written).keys() <= each.beside.keys()]
        rivals = [
            (fits.to(other, sentence), sentence)
            for other, sentence in given
            if _is_a_rival(other, each) and not any(states(other, p) for p in partners)
        ]
        rival_fit, rival = max(rivals, key=lambda pair: pair[0], default=(0.0, None))
        amount = Amount(each, "given", max(same, default=0.0), rival_fit, rival)
        if working := next((sum_ for result, sum_ in worked if _is(each.figure, result)), ""):
            amount = Amount(each, "worked", working=working)
        elif any(states(other, each) for other in asked) and amount.fit < 0.5:
            amount = replace(amount, origin="asked")
        elif not same:
            nearest = [m for sentence in near[:3] for m in given_in(sentence)]
            working = _derivation(each, nearest, [*asked, *others])
            amount = replace(amount, origin="derived" if working else "nowhere", working=working)
        found.append(amount)
    return found


class _Fits:
    """How well the words about a claim's figure fit those about a passage's."""

    def __init__(
        self, claimed: Mention, words: Words, others: Sequence[Mention], evidence: Evidence
    ) -> None:
        self._words, self._others = words, others
        taken = {term for other in others for term in other.beside}
        close = [1 if t in claimed.beside else _ELSEWHERE ** (1 + 2 * (t in taken)) for t in words]
        self._weights = weights(words) * evidence.distinction(words) * close

    def to(self, given: Mention, sentence: Sentence) -> float:
        beside = likeness(self._words, {**given.beside, **words_of(sentence.scope)})
        held = np.maximum(beside, _ELSEWHERE * likeness(self._words, sentence.words)) ** 1.5
        together = sum(self._nearness(other, given, sentence) for other in self._others)
        total = self._weights.sum() + _ELSEWHERE * len(self._others)
        return float((held @ self._weights + _ELSEWHERE * together) / (total or 1))

    @staticmethod
    def _nearness(other: Mention, given: Mention, sentence: Sentence) -> float:
        """In "2026: 26 days", it is the year that says which figure is meant."""
        beside = {**given.beside, **words_of(sentence.scope)}
        found = [each for each in given_in(sentence) if states(each, other) and each is not given]
        nearness = (1 if words_of(m.written).keys() <= beside.keys() else _ELSEWHERE for m in found)
        return max(nearness, default=0)


def _is_a_rival(given: Mention, claimed: Mention) -> bool:
    ours, theirs = claimed.figure, given.figure
    if isinstance(ours, Quantity) and isinstance(theirs, Quantity):
        if theirs.vague or _is_a_year(ours) != _is_a_year(theirs):
            return False
        if ours.unit and theirs.unit:  # "21 days" may stand for "12 months"
            return not states(given, claimed) and (ours.unit == "%") == (theirs.unit == "%")
    return comparable(ours, theirs) and not states(given, claimed)


def _is_a_year(number: Quantity) -> bool:
    return not number.unit and 1500 <= number.value < 2100


def _is(figure: Figure, result: Quantity) -> bool:
    return isinstance(figure, Quantity) and (figure.bare == result.bare or follows(figure, result))


def _worked(text: str, given: Sequence[Mention]) -> list[tuple[Quantity, str]]:
    """What the text's right sums make of given figures, each with its sum as written."""
    known = [each.figure for each in given if isinstance(each.figure, Quantity)]
    shares = {
        k.value / 100 * sign + whole
        for k in known
        if k.unit and k.unit not in CURRENCIES  # 80% and 38p are written 0.8 and 0.38
        for whole, sign in ((0, 1), (1, 1), (1, -1))
    }
    found: list[tuple[Quantity, str]] = []
    for equation in equations(text) if "=" in text or "≈" in text else ():
        free = {*_CONSTANTS, *shares, len(equation.operands) - 1}  # an average divides by the count
        unknown = [o for o in equation.operands if not any(_is(o, other) for other in known)]
        if equation.holds and all(operand.value in free for operand in unknown):
            written = text[equation.start : equation.end]
            plainly = [o for o in equation.operands if o.value in free]
            # "30 / 120" reads as one fraction outside its sum.
            fractions = [q for q in quantities(written) if not q.step]
            found += [(each, written) for each in (equation.result, *plainly, *fractions)]
            known.append(equation.result)
    return found


def _derivation(claimed: Mention, nearest: Sequence[Mention], factors: Sequence[Mention]) -> str:
    """A sentence that makes the figure of others in one step, for the entailment model to weigh.

    Any number can be made of enough figures, so only the nearest few are tried.
    """
    wanted = claimed.figure
    if not isinstance(wanted, Quantity):
        return ""
    days = {m.figure.weekday for m in nearest if isinstance(m.figure, Moment)} - {None}
    if wanted.unit == "day" and wanted.value == len(days) > 4:
        return f"That is {claimed.written} a week."
    step = float(min(wanted.step, Decimal(wanted.scale)))
    for value, scale, unit, wording in _steps(_operands(nearest), _operands(factors)):
        # A table's bare figures give a bare result.
        sizes = (value, value / scale) if wanted.scale == 1 else (value,)
        alike = wanted.unit in ("", unit) or (not unit and wanted.unit in CURRENCIES)
        if alike and any(abs(size - abs(float(wanted.value))) <= 0.51 * step for size in sizes):
            return wording.format(claimed.written)
    return ""


def _operands(found: Sequence[Mention]) -> list[Quantity]:
    numbers = [each.figure for each in found if isinstance(each.figure, Quantity)]
    return list({n.value: n for n in numbers if n.value and not n.vague}.values())[:_MOST_OPERANDS]


def _steps(
    given: Sequence[Quantity], factors: Sequence[Quantity]
) -> Iterator[tuple[float, int, str, str]]:
    """Each result, with its scale, its unit and the words for it."""
    for a, b in combinations([*given, *factors], 2):
        low, high = sorted((float(a.value), float(b.value)))
        if _is_a_year(a) and _is_a_year(b):
            yield high - low, 1, "year", "That is {} apart."
        elif a.unit == b.unit and not _is_a_year(a) and not _is_a_year(b):
            yield high - low, a.scale, a.unit, "That is a change, or difference, of {}."
            yield high + low, a.scale, a.unit, "Together, the total is {}."
            yield (high + low) / 2, a.scale, a.unit, "The average is {}."
            yield 100 * (high - low) / low, 1, "%", "That is an increase of {}."
            yield 100 * (high - low) / high, 1, "%", "That is a decrease of {}."
            yield 100 * low / high, 1, "%", "The one is {} of the other."
        elif a in given and b in factors and not _is_a_year(b):
            share = 100 if "%" in (a.unit, b.unit) else 1
            yield (
                low * high / share,
                a.scale,
                b.unit if a.unit == "%" else a.unit,
                "That comes to {}.",
            )
    row = [each for each in given if not _is_a_year(each)]
    for count in (3, 4, 5):
        for start in range(len(row) - count + 1):
            total, first = float(sum(q.value for q in row[start : start + count])), row[start]
            yield total, first.scale, first.unit, "Together, the total is {}."
            yield total / count, first.scale, first.unit, "The average is {}."
