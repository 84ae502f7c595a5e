"""Format `number`: which of a passage's numbers is the answer."""

import re
from dataclasses import dataclass
from itertools import pairwise

from pydantic import JsonValue

from aurora_cot.answers import prose, values
from aurora_cot.answers.formats.base import ProseFormat
from aurora_cot.answers.formats.free_text import FreeText
from aurora_cot.answers.values import amounts
from aurora_cot.text import units
from aurora_cot.text.dates import moments
from aurora_cot.text.languages import Language
from aurora_cot.text.numerals import in_digits
from aurora_cot.text.quantities import Quantity, normal, quantities
from aurora_cot.text.words import words

_CLOCK = re.compile(r"(?i)(\d+(?::\d+)+|\d\d?(?:\.\d\d)?(?= ?[ap]\.?m\b))(?: ?([ap])\.?m\b)?")
# What marks a number as a piece of something larger: a sum, range, list or bound.
_PIECE_BEFORE = re.compile(
    r"""
    (?: (?:[\d)%π]|\d[a-z])\ ?[-–+×x÷/^]\ ?\(?                  # 30 - 4, 2x + 1
      | \b[a-z](?:-|\ ?[+/^]\ ?|\ -\ )                         # x - 1
      | (?:√|sqrt|overline)[({\ ]?
      | \d[,.'] | (?:^|[^\d,])\d+,\ \d+,[ ] | \d\ (?:to|and)[ ] # lists and ranges
      | [<>≤≥±]\ ? | \b(?:not|between|than|past|R|remainder(?:\ of)?)[ ]
    )$
    """,
    re.VERBOSE,
)
_PIECE_AFTER = re.compile(
    r"""
      \)?\ ?(?:[-–+×x÷/^±]|plus|minus|times|divided\ by)\ ?[($]?\.?\d
    | [\da-zA-Z²³^] | \ ?(?:π|\\?pi\b|√|\\?sqrt) | \.\d*\\overline  # 1h30, 2k
    | !\. | _\d | ,\ ?-\d                                          # 5!, 40_9, (15,-29)
    | [.,'\ ]\d | ,\ \d+(?:[,)\]]|\.?$|\ (?:and|or)\b) | \.?\ to\ \$?\d | \ and\ \$?\d
    | \ R\ ?\d | ,?\ (?:with\ a\ )?remainder | (?:\ minutes)?\ past\ \d
    """,
    re.VERBOSE,
)
# Several parts, a formula that is not worked out, a version, or an equation such as 2x - y = 0
_NO_NUMBER = re.compile(
    r"""^\(a\).*\(b\) | \d\.\d+\.\d | ^[^=]*\b\d*[a-z]\ [-+][^=]*=\ ?0$
    | ^(?!.*(?:[=≈]|about|approx))
      .*(?:[π√]|\\[a-z]{3,12}\{|\b(?:log|ln|sin|cos|tan)(?:_|\ ?\(|\ \d))
    """,
    re.VERBOSE,
)
_NAME = re.compile(r"(?:the )?(?:[A-Z&]\w* ){1,5}\d+$|\S*(?:://|@)")
_OR = re.compile(r" ?[a-z]*,? \(?or (?:maybe |perhaps |possibly |about )?")
_AND = re.compile(r"(?: [^\W\d]+){1,2}(?:,? (?:and|und|y)|;| ?和) ")
_CIRCUMSTANCE = re.compile(
    r"(?i)\b(?:after|in|for|over|per|during|within|across|among|from|on|all|the|out of|with) $"
)
_HEDGES = {"about", "approximately", "around", "roughly", "exactly"}
# An aside in brackets, the number of a step, and the sign that keeps $9/4 from being a fraction
_NOISE = re.compile(
    r"(?i)(?<=[\w%]) \((?!or )[^()]*\)(?! ?[-+×÷/=])|\bsteps? \d+(?: and \d+)?:?|^\d\d?[.)] (?=\D)"
    r"|[$€£](?=[\d.]+ ?/ ?\d)"
)
_REASON = re.compile(r"(?: (?:because|since)\b|, (?:as|not)\b|;)(?!.*\b(?:so|therefore|thus)\b)")
_YIELDS = re.compile(
    r"""(?:[=≈]|\b(?:equals?(?:\ to)?|which\ is|giv(?:es|ing)(?:\ us)?|(?:we|to)\ get
      |result(?:s|ing)\ in))\ ?(?:(?:a|the)\ [a-z\ ]{1,20}\ of\ |about\ |approximately\ )?$""",
    re.VERBOSE,
)
_GOES_ON = re.compile(r"\b(?:so|or|leaving)\b.*\d")
_PLAN = re.compile(
    r"""\W*(?:(?:now|then|next|first|finally),?\ )?(?:let|we\ need|to\ find|add|subtract|multiply
    |divide|calculate|compute|solve|simplify|find|determine|convert|use|perform)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_ASKED_FOR = re.compile(r"(?i)how (?:many|much) (\w+)(?: and (\w+))?")


@dataclass(frozen=True)
class _Found:
    quantity: Quantity
    value: str
    sentence: str
    start: int
    end: int
    """Of the number, or of all of "6:20 pm" or "1 h 15 min"."""

    @property
    def before(self) -> str:
        return self.sentence[: self.start]

    @property
    def after(self) -> str:
        return self.sentence[self.end :]

    @property
    def noun(self) -> str:
        return next((word[0] for word in words(self.after)), "")

    def linked(self, link: re.Pattern[str], later: "_Found") -> bool:
        return bool(link.fullmatch(self.sentence, self.end, later.start))


class Number(ProseFormat):
    name = "number"
    instruction = "a number"
    numeric = True
    strict = True

    def same(self, a: str, b: str, question: str = "") -> bool:
        return amounts.same_number(a, b)

    def to_json(self, answer: str, question: str = "", reply: str = "") -> JsonValue:
        worded = FreeText().read(reply, question) or ""
        has_unit = isinstance(values.parse(worded, question), values.Amount)
        fits = has_unit and self.normalise(worded, question) == answer
        return values.to_json(worded if fits else answer, question)

    def respelt(self, text: str, language: Language) -> str:
        return in_digits(text, language) if language in ("de", "es") else text

    def stated(self, passage: str, question: str) -> str | None:
        sentence = prose.first_sentence(passage)
        if _is_more_than_a_number(sentence.rstrip(". "), question):
            raise prose.Unclear
        found = _numbers(_main_part(sentence))
        if found and _HEDGES.issuperset(word[0] for word in words(found[0].before)):
            clause = found[0].after.partition(", ")[0].partition(": ")[0]
            if "=" not in clause and "≈" not in clause:
                return _single(found[0], found, question)
        return _result(found, question)

    def leading(self, opening: str, question: str) -> str | None:
        is_working = opening.partition("\n")[2].startswith(("+", "×", "="))  # a sum down the page
        if is_working or opening.startswith(("1. ", "1) ")):
            return None
        found = _numbers(_REASON.split(in_digits(prose.first_sentence(opening)))[0])
        if len(found) == 1 and not found[0].before and len(found[0].after.split()) <= 1:
            return _single(found[0], found, question)
        return None

    def concluded(self, reply: str, question: str) -> str | None:
        for sentence in map(_main_part, prose.ending(reply)[:3]):
            found = _numbers(sentence)
            worked_out = any(_YIELDS.search(each.before) for each in found)
            if not worked_out and (_PLAN.match(sentence) or sentence.endswith(("?", ":"))):
                return None  # it stopped before the work was done
            if found or any(map(str.isdigit, sentence.partition(".")[2])):  # as in 1.2.3
                return _result(found, question)
        return None


def _is_more_than_a_number(statement: str, question: str) -> bool:
    """A formula, a name with a number in it, or several numbers."""

    def is_a_figure(text: str) -> bool:
        name, _, figure = text.replace(":", "=").partition("=")
        figure = figure.strip() if figure and name.strip().isalnum() else text
        return isinstance(values.parse(figure, question), values.Amount)

    value = values.parse(statement, question)
    if _NO_NUMBER.search(statement) or isinstance(value, str):
        return bool(_NO_NUMBER.search(statement) or _NAME.match(statement))
    if isinstance(value, values.Items):
        return bool(value.brackets) or all(map(is_a_figure, value.texts))
    if isinstance(value, values.Expression):
        return set(value.relations) != {"="} or not is_a_figure(value.sides[-1].strip())
    return False


def _main_part(sentence: str) -> str:
    sentence = in_digits(_NOISE.sub("", sentence))
    claim = _REASON.split(sentence)[0]
    return claim if any(map(str.isdigit, claim)) and "=" not in claim else sentence


def _numbers(sentence: str) -> list[_Found]:
    found: list[_Found] = []
    for quantity in quantities(sentence, "en"):
        start, written = quantity.start, sentence[quantity.start : quantity.end]
        if not any(map(str.isdigit, written)) or (found and start < found[-1].end):
            continue
        value, end = normal(quantity.value), quantity.end
        if clock := _CLOCK.match(sentence, start):
            hour, _, minutes = clock[1].replace(".", ":").partition(":")
            in_half_days = clock[2] and f"{int(hour)}:{minutes or '00'} {clock[2].lower()}m"
            value, end = in_half_days or clock[1], clock.end()
        elif quantity.parts and quantity.parts[0].unit in units.CURRENCIES:
            value = normal(quantity.value / 100)
        elif quantity.parts:
            value = " ".join(f"{normal(part.value)} {part.unit}" for part in quantity.parts)
        elif quantity.unit and quantity.scale == 1 and written[0].isdigit() and "/" not in written:
            end = start + len(written.rsplit(" ", 1)[0])  # the unit is the noun that follows
        found.append(_Found(quantity, value, sentence, start, end))
    return found


def _result(found: list[_Found], question: str) -> str | None:
    """What a sentence works out, or else the number that is news rather than a given."""
    if not found:
        return None
    results = [each for each in found if _YIELDS.search(each.before)]
    if results and not _GOES_ON.search(results[-1].after):
        return _whole(results[-1], found, question)
    givens = {each.value for each in _numbers(in_digits(question[-2000:]))}
    counted = question.lower().partition("how many ")[2].partition(" ")[0]

    def promise(each: _Found) -> tuple[bool, ...]:
        is_a_circumstance = _CIRCUMSTANCE.search(each.before)
        return not is_a_circumstance, each.value not in givens, each.noun == counted != ""

    best = max(reversed(found), key=promise)
    best = next((each for each in found if each.linked(_OR, best)), best)
    return _single(best, found, question)


def _single(number: _Found, found: list[_Found], question: str) -> str:
    """Of "8 hens and 5 goats", neither is the answer unless the question asks for it alone."""
    for first, second in pairwise(found):
        if number in (first, second) and first.linked(_AND, second):
            other = second if first is number else first
            nouns = {noun for pair in _ASKED_FOR.findall(question) for noun in pair if noun}
            if number.noun not in nouns or other.noun in nouns:
                raise prose.Unclear
    return _whole(number, found, question)


def _whole(number: _Found, found: list[_Found], question: str) -> str:
    """The number's value, unless it is a fragment or one of several guesses."""
    dates = [each for each in moments(number.sentence) if each.day]
    if (
        _PIECE_BEFORE.search(number.before)
        or _PIECE_AFTER.match(number.after)
        or any(date.start <= number.start < date.end for date in dates)
        or (number.quantity.unit and amounts.is_algebra(number.quantity, number.sentence, question))
    ):
        raise prose.Unclear
    for other in found[found.index(number) + 1 :][:1]:
        restated = amounts.same_amount(number.quantity, other.quantity)
        if number.linked(_OR, other) and not restated:
            raise prose.Unclear
    return number.value
