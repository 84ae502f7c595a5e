"""Numbers however they are written, rewritten as English figures: "two and a half" as "2 1/2"."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from text_to_num import find_numbers  # type: ignore[import-untyped]

from aurora_cot.text.languages import Language, language_of
from aurora_cot.text.sentences import Span
from aurora_cot.text.words import HAN

SCALES = {"dozen": 12, "hundred": 100, "thousand": 10**3, "lakh": 10**5, "million": 10**6}
SCALES |= {"crore": 10**7, "billion": 10**9, "trillion": 10**12}

Change = tuple[int, int, str]

_SIGNS = {"−": "-", "⁄": "/", "٫": ".", "٬": ",", "٪": "%", "％": "%", "＄": "$", "￥": "¥"}
_SIGNS |= dict.fromkeys("\u00a0\u2009\u202f", " ")
_OTHER_CHARACTER = re.compile(rf"(?![0-9])\d|[{''.join(_SIGNS)}¼-¾⅐-⅞]")

_PARTS = {"half": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6}
_PARTS |= {"seventh": 7, "eighth": 8, "ninth": 9, "tenth": 10}
_SCALE, _PART = "|".join(SCALES), "|".join(_PARTS)
_ARTICLE = re.compile(
    rf"(?i)\b(?:a (?=(?:{_SCALE}|half)\b|(?:{_PART})(?: of\b|\W*$))"
    r"|(?<!a )(?<!one[ -])(?=half(?: an? | of |\W*$)))"
)
# "3 quarters" are more often coins than a fraction, unless hyphenated or followed by "of".
_FRACTION = re.compile(
    rf"(?i)(?:(?<=\d)( and ))?\b(\d\d?)(?:-| (?!quarters(?! of)))({_PART})s?\b(?![- ]grade)"
    r"(?: an?(?= ))?"
)
_WORD = re.compile(r"[^\W_]+")

_POINT_GROUPS = re.compile(r"(?<![\w.,])[1-9]\d{0,2}(?:\.\d{3})+(?!\.?\d)")
_COMMA_GROUP = re.compile(r"(?<![\w.,(\[])(\d{1,3}),(\d\d[1-9])(?![.,]?\d)")
_DECIMAL_COMMA = re.compile(
    r"(?<![\d.,(\[])(\d{1,3}(?:\.\d{3})+|\d+),(\d{1,2}|\d{4,}|(?<=\b0,)\d{3})(?![.,]?\d)"
)
_ADDRESS = re.compile(r"(?:(?:1?\d?\d|2[0-5]\d)(?:\.|$)){4}")
_FOREIGN_SCALE = re.compile(
    r"""(?<=\d)\ ?(?: (?P<trillion>billion(?:en)?|bill[oó]n(?:es)?)
    | (?P<billion>milliarden?|mrd\.?|mil\ millones(?:\ de)?)
    | (?P<million>million(?:en)?|mio\.?|mill[oó]n(?:es)?(?:\ de)?) | (?P<thousand>tausend|mil)
    )(?!\w)""",
    re.IGNORECASE | re.VERBOSE,
)

_HAN_DIGITS = dict(zip("零一二三四五六七八九两〇", [*range(10), 2, 0], strict=True))
_HAN_POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_KILO = "(?!(?<=千)[克米瓦])"  # the 千 of 千克 belongs to the unit
_HAN_NUMBER = re.compile(
    rf"(?<!星期)(?<!周)([零一二两三四五六七八九十][〇零一二两三四五六七八九十百千万亿]{{0,30}}){_KILO}"
    r"(?:点([零一二三四五六七八九]+)(?![十分]))?(?![共起些样定般直])"
)
_HAN_SCALED = re.compile(rf"(?<![\d.])(\d{{1,9}}(?:\.\d{{1,9}})?) ?([千万亿]{{1,2}}){_KILO}")
_HAN_SHARE = re.compile(r"(百|\d{1,9})分之(\d+(?:\.\d+)?)")
_HAN_MINUS = re.compile(r"负(?=\d)")
_HAN_EDGE = re.compile(rf"(?<=[{HAN}])(?=[-$\d])|(?<=\d)(?=[{HAN}])")


class Rewriting:
    """A text that is being rewritten, and that knows where each of its parts came from."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._origins = [(at, at + 1) for at in range(len(text) + 1)]

    def origin(self, start: int, end: int) -> Span:
        return self._origins[start][0], self._origins[end - 1][1]

    def sub(self, pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], str]) -> None:
        self.change(
            (*found.span(), new if isinstance(new, str) else new(found))
            for found in pattern.finditer(self.text)
        )

    def change(self, changes: Iterable[Change]) -> None:
        pieces: list[str] = []
        origins: list[Span] = []
        done = 0
        for start, end, new in changes:
            pieces += self.text[done:start], new
            origins += self._origins[done:start] + [self.origin(start, max(end, 1))] * len(new)
            done = end
        if pieces:
            self.text = "".join(pieces) + self.text[done:]
            self._origins = origins + self._origins[done:]


@lru_cache(maxsize=256)
def in_digits(text: str, language: Language = "en") -> str:
    """Rewrite "two hundred and six" as "206", "2,5 Millionen" as "2.5 million", "三万" as "30000".

    A word that is as often no number, such as the "one" of "no one", stays among other words.
    """
    return rewritten(text, language, sure=True).text


def rewritten(text: str, language: Language | None = None, *, sure: bool = False) -> Rewriting:
    """With no language it is guessed, and "12,50" is a decimal whatever the guess."""
    work = Rewriting(text)
    work.sub(_OTHER_CHARACTER, _in_ascii)
    spoken = language or language_of(text)
    if spoken in ("de", "es"):
        work.sub(_FOREIGN_SCALE, lambda scale: f" {scale.lastgroup}")
        if not language:
            work.sub(_POINT_GROUPS, _ungrouped)
            work.sub(_COMMA_GROUP, _with_a_point)
    if language in (None, "de", "es"):
        work.sub(_DECIMAL_COMMA, _with_a_point)
    if re.search(f"[{HAN}]", text):
        _from_han(work, words=not (sure and any(map(str.isdigit, text))))
    work.sub(_ARTICLE, "one ")
    work.change(_spelt_out(work.text, "en" if spoken == "zh" else spoken, sure))
    work.sub(_FRACTION, lambda part: f"{' ' * bool(part[1])}{part[2]}/{_PARTS[part[3].casefold()]}")
    return work


def without_doubt(text: str, language: Language, *, bare: bool = False) -> str:
    """Rewrite 1.250 and 1,125, which English reads the other way round, as 1250 and 1.125.

    A decimal does not end in a zero, so 70,000 is left alone. A `bare` value may come from a
    program or be in normal form already, so there a point groups digits only if it must.
    """
    if language not in ("de", "es"):
        return text
    text = _POINT_GROUPS.sub(lambda number: _ungrouped(number, bare), text)
    return text if bare else _COMMA_GROUP.sub(_with_a_point, text)


def _ungrouped(number: re.Match[str], bare: bool = False) -> str:
    may_be_decimal = number[0].count(".") == 1 and not number[0].endswith("0")
    may_be_decimal &= not number.string.startswith(",", number.end())
    keep = (bare and may_be_decimal) or _ADDRESS.fullmatch(number[0])
    return number[0] if keep else number[0].replace(".", "")


def _with_a_point(number: re.Match[str]) -> str:
    return f"{number[1].replace('.', '')}.{number[2]}"


def _in_ascii(character: re.Match[str]) -> str:
    if character[0].isdecimal():
        return str(int(character[0]))
    if character[0] in _SIGNS:
        return _SIGNS[character[0]]
    follows_a_digit = character.string[: character.start()][-1:].isdigit()
    return " " * follows_a_digit + unicodedata.normalize("NFKC", character[0]).replace("⁄", "/")


@dataclass
class _Token:
    """A word, as text2num wants it."""

    word: re.Match[str]

    def text(self) -> str:
        return self.word[0].lower()

    def nt_separated(self, previous: "_Token") -> bool:
        gap = self.word.string[previous.word.end() : self.word.start()]
        return gap not in (" ", "-") and not (gap == ", " and previous.text() in SCALES)

    def not_a_number_part(self) -> bool:
        return False


def _spelt_out(text: str, language: Language, sure: bool) -> Iterator[Change]:
    tokens = [_Token(word) for word in _WORD.finditer(text)]
    last_end = -1
    for number in find_numbers(tokens, language, 0):
        first, last = tokens[number.start], tokens[number.end - 1]
        before = tokens[number.start - 1] if number.start else None
        word_before = before.text() if before and not first.nt_separated(before) else ""
        follows_a_number = bool(word_before) and (number.start == last_end or word_before.isdigit())
        last_end = number.end
        if first.text() in SCALES:
            continue  # the "million" of "3 million", or of a table's heading
        if number.is_ordinal and (sure or follows_a_number or word_before in ("a", "per")):
            continue  # "one third", "30 second", "per second"
        if sure and number.value == 1 and _is_a_pronoun(first, word_before, language):
            continue
        digits = f"{number.value:.0f}th" if number.is_ordinal else number.text.replace(",", ".")
        yield first.word.start(), last.word.end(), digits


def _is_a_pronoun(one: _Token, word_before: str, language: Language) -> bool:
    if language != "en":
        return one.word.string[one.word.end() :][:2].lstrip(" ").isalpha()  # "ein Rad", "una bici"
    goes_on = one.word.string.startswith((" of ", " another", " way"), one.word.end())
    return goes_on or word_before in ("no", "each", "every", "any", "this", "that", "which", "the")


def _from_han(work: Rewriting, *, words: bool) -> None:
    if words:
        work.sub(_HAN_NUMBER, _han_number)
    work.sub(_HAN_SHARE, lambda part: part[2] + ("%" if part[1] == "百" else f"/{part[1]}"))
    work.sub(_HAN_SCALED, _han_scaled)
    work.sub(_HAN_MINUS, "-")
    work.sub(_HAN_EDGE, " ")


def _han_scaled(number: re.Match[str]) -> str:
    return f"{number[1]}e{sum(len(str(_HAN_POWERS[power])) - 1 for power in number[2])}"


def _han_number(number: re.Match[str]) -> str:
    decimals = "".join(str(_HAN_DIGITS[digit]) for digit in number[2] or "")
    return f"{_han_whole(number[1])}.{decimals}".removesuffix(".")


def _han_whole(text: str) -> int:
    for sign, power in reversed(_HAN_POWERS.items()):
        above, found, below = text.partition(sign)
        if found:
            # 三百五 is short for 三百五十.
            short = power // 10 if below in _HAN_DIGITS else 1
            return (_han_whole(above) or 1) * power + _han_whole(below) * short
    return int("".join(str(_HAN_DIGITS[digit]) for digit in text) or 0)
