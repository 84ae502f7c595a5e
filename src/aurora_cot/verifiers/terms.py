"""A sentence as the terms that can be looked up: stems, names, numbers by value, and negations."""

import math
import re
import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from aurora_cot.answers import in_digits

Kind = Literal["word", "name", "number", "negation"]


@dataclass(frozen=True)
class Term:
    key: str
    """Equal for terms that mean the same: a stem, or a number's value."""
    kind: Kind
    word: str
    clause: int
    unit: str = ""
    """Of a number, where it is one that we know. A year's is "date"; a name's is "date" too."""
    value: float | None = None
    precision: float = 0.0
    """Half of the last place that the number was written to."""
    joined: bool = False
    """It follows the term before it directly, as a surname does."""

    @property
    def bare(self) -> bool:
        """It is a number with no "million" or the like of its own."""
        return self.value is not None and self.value == float(self.word)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FILLER = _words(
    """a about accordingly additionally again also am an and another any approximately are around as
    at be because been being both but by can could did do does doing during each either etc even
    finally for from further furthermore get gets got had has have having he hence her here hers him
    his how however i if in including indeed instead into is it its itself just lastly many may me
    meanwhile might moreover much must my of on once one onto or other our overall own per please
    roughly shall she should so some still such than that the their them themselves then there
    therefore these they this those though although through thus to too upon us very was we were
    what when where whereas whether which while who whom whose why will with would yes yet you your
    """
)
_NEGATIONS = _words("not no never none nor neither without cannot nobody nothing non unable")
_NEGATIVE_WORD = re.compile(
    r"forbid|prohibit|banned|barred|exclud|lack|absent|exempt|waive|impossible|ineligible|avoid"
    r"|refus|reject|den(?:y|ie)|fail(?:ed|s)?$|free$|un\w{3,}(?:ed|ble)$(?<!united)"
)
_CLAUSE_WORDS = _words("but while whereas although though however and because unless")
_MONTHS = "january february march april may june july august september october november december"
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
_DATES = {name[:n]: name for name in _MONTHS.split() for n in (3, 4, 9)}
_DATES |= {day + ending: day for day in _DAYS.split() for ending in ("", "s")}
_SCALES = {"hundred": 1e2, "thousand": 1e3, "k": 1e3, "million": 1e6, "billion": 1e9, "bn": 1e9}
_SCALES |= {"trillion": 1e12, "dozen": 12}
_UNITS = {
    spelling: spellings.split()[0]
    for spellings in """% percent pct; $ dollar usd; € euro eur; £ pound gbp lb; ¥ yen; cent;
    second sec; minute min; hour hr; day; week; month; year yr; mm millimetre millimeter;
    cm centimetre centimeter; metre meter m; km kilometre kilometer; mile; foot feet ft;
    inch inche; mg milligram; g gram; kg kilogram kilo; ounce oz; ton tonne; ml millilitre
    milliliter; litre liter l; gallon; cup; tsp teaspoon; tbsp tablespoon; kb; mb megabyte;
    gb gigabyte; tb terabyte; mph; °c celsius; °f fahrenheit; am; pm""".split(";")  # noqa: SIM905
    for spelling in spellings.split()
}
_CONVERSIONS: list[dict[str, float]] = [
    {"second": 1, "minute": 60, "hour": 3600, "day": 86400, "week": 604800},
    {"month": 1, "year": 12},
    {"mm": 1, "cm": 10, "metre": 1e3, "km": 1e6},
    {"mg": 1, "g": 1e3, "kg": 1e6},
    {"ml": 1, "litre": 1e3},
    {"cent": 1, "$": 100},
]
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?i)\b(?:can|won|shan)'t\b|n't\b", " not"),
        (r"(?i)'(?:s|d|m|ll|re|ve)\b|\bnot only\b|\bno\.(?= ?\d)", ""),
        (r"(?i)\b(?:no|not) (more|less|fewer|later) than\b", "within"),
        (r"\b([A-Za-z])\.([A-Za-z])\.", r"\1\2"),
        (r"(?<=[a-z] )\([A-Z]{2,6}\)", ""),  # it abbreviates what was just spelt out
        (r"\b([A-Z]{2,})s\b", r"\1"),
        (r"(?i)\b(?:steps?|option|method) \d\d?(?:(?:-| and | to )\d\d?)?\b", ""),
        (r"(?i)\bper cent\b", "percent"),
        (r"(?i)(?:\bdegrees? |° ?)(c|f)(?:elsius|ahrenheit)?\b", r"°\1"),
        (r"(?<=\d):00\b|(?<=\d0)s\b", ""),
        (r"(?i)\b(?:the|these|those|both) (?:two|three)\b", ""),
        (r"([$€£¥][\d.,]+) ?[mM]\b", r"\1 million"),
        (r"([$€£¥][\d.,]+) ?[bB]\b", r"\1 billion"),
        (r"(?i)\b(hour|week|month|year)ly\b", r"\1"),
        (r"(?i)\ban hour\b(?= (?:before|after|ahead|later|early))", "1 hour"),
        (r"(?i)\bdaily\b", "day"),
        (r"(?i)\bannual(?:ly)?\b", "year"),
    )
]
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b")
_AFTERNOON = re.compile(r"(?<![\d:])(1[3-9]|2[0-3])(:[0-5]\d)(?![\d:])")
_LONE_ONE = re.compile(
    r"(?i)\bone\b(?![- ](?:hundred|thousand|[mb]illion|hour|day|week|month|year))"
)
_TOKEN = re.compile(
    rf"""
    (?P<code>\d+(?:\.\d+){{2,}}|\d\d?:\d\d|[A-Z]{{1,5}}-?\d+[A-Z\d]*\b)
    | (?:(?P<currency>[$€£¥])\ ?)?
      (?P<digits>(?:\d{{1,3}}(?:,\d{{3}}){{1,6}}|\d{{1,18}})(?:\.\d{{1,18}})?)
      (?:st|nd|rd|th)?(?:\ ?(?P<scale>(?i:{"|".join(_SCALES)}))\b)?
      (?=(?:(?:\ ?[-–]\ ?|\ to\ )[\d.,]+(?![\d.,]*\ ?[ap]m\b))?
            [ -]?(?:(?:working|business|calendar)\ )?(?P<unit>%|°?[A-Za-z]+)|)
    | (?P<word>°[CFcf]\b|[\u3040-\u9fff]|(?:(?![\u3040-\u9fff])[^\W\d_])+)
    | (?P<pause>[,;:()|—])
    """,
    re.VERBOSE,
)


@lru_cache(maxsize=4096)
def terms(sentence: str) -> tuple[Term, ...]:
    found: list[Term] = []
    clause, joined, opens = 0, False, True
    for token in _TOKEN.finditer(_plain(sentence)):
        term = None
        if token["code"]:
            code = token["code"].replace("-", "").casefold()
            kind: Kind = "name" if code[0].isalpha() else "number"
            term = Term(code.lstrip("0"), kind, token["code"], clause)
        elif token["digits"]:
            term = _number(token, clause)
        elif token["pause"] or token["word"] in _CLAUSE_WORDS:
            clause += token["pause"] != ":"
        else:
            term = _word(token["word"], clause, opens=opens)
        if term:
            found.append(replace(term, joined=joined))
        joined, opens = term is not None, token["pause"] in (":", "|")
    return tuple(found)


def same_value(claimed: Term, given: Term) -> bool:
    """Whether a number is the given one: as it stands, fairly rounded, or in another unit."""
    if claimed.value is None or given.value is None:
        return False
    value = given.value
    if claimed.unit != given.unit and claimed.unit and given.unit:
        if {claimed.unit, given.unit} == {"°c", "°f"}:
            celsius, fahrenheit = sorted((claimed, given), key=lambda term: term.unit)
            return abs((celsius.value or 0) * 1.8 + 32 - (fahrenheit.value or 0)) <= 6
        for sizes in _CONVERSIONS:
            if claimed.unit in sizes and given.unit in sizes:
                return math.isclose(value * sizes[given.unit], claimed.value * sizes[claimed.unit])
        return claimed.value == value and "date" in (claimed.unit, given.unit)
    # A bare "150" may stand for "$150 million", as it does in a sum or a typed answer.
    if claimed.value == value or (not claimed.unit and claimed.value == float(given.word)):
        return True
    # A table says once, in its heading, that its figures are in thousands or millions.
    slack = claimed.precision if "." in claimed.word else 0.5
    scaled = (value * 1e3**n for n in (1, 2, 3))
    if claimed.value >= 1e5 and any(abs(claimed.value - each) <= slack for each in scaled):
        return given.precision <= 500 and given.bare
    rounded = claimed.precision > given.precision and claimed.unit != "date"
    # "$1,200" may be exact, but "$84 million" and "6.7%" are plainly rounded.
    rounded &= float(claimed.word) != claimed.value or "." in given.word or value >= 1e4
    return rounded and abs(claimed.value - value) <= min(claimed.precision, 0.03 * value)


def is_negative(term: Term) -> bool:
    return term.kind == "negation" or bool(_NEGATIVE_WORD.match(term.word.casefold()))


def _plain(sentence: str) -> str:
    text = unicodedata.normalize("NFKC", sentence).replace("’", "'").replace("⁄", "/")
    text = _ISO_DATE.sub(lambda d: f"{d[3]} {_MONTHS.split()[int(d[2]) - 1].title()} {d[1]}", text)
    text = _AFTERNOON.sub(lambda time: f"{int(time[1]) - 12}{time[2]} pm", text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    if len(text.split()) > 2:  # in a sentence, "one" is seldom a count
        text = _LONE_ONE.sub(lambda one: one[0] if text[: one.start()].endswith("-") else "a", text)
    return in_digits(text).lstrip("\"'“*-( ")


def _number(token: re.Match[str], clause: int) -> Term:
    digits = token["digits"].replace(",", "")
    scale = _SCALES.get((token["scale"] or "").casefold(), 1)
    after = (token["unit"] or "").casefold()
    unit = _UNITS.get(token["currency"] or after) or _UNITS.get(after.removesuffix("s"), "")
    if not unit and scale == 1 and re.fullmatch(r"1[5-9]\d\d|20\d\d", token["digits"]):
        unit = "date"
    whole, _, decimals = digits.partition(".")
    place = -len(decimals) if decimals else len(whole) - len(whole.rstrip("0") or "0")
    value = float(digits) * scale
    return Term(f"{value:.12g}", "number", digits, clause, unit, value, 10.0**place * scale / 2)


def _word(word: str, clause: int, *, opens: bool) -> Term | None:
    folded = word.casefold()
    capital = word[0].isupper()
    if folded in _NEGATIONS:
        return Term("not", "negation", folded, clause)
    if capital and folded in _DATES and not (opens and folded == "may"):
        return Term(_DATES[folded], "name", word, clause, "date")
    if folded in _FILLER and not (len(word) > 1 and word.isupper()):
        return None
    if unit := len(folded) > 1 and (_UNITS.get(folded) or _UNITS.get(folded.removesuffix("s"))):
        return Term(unit, "word", folded, clause) if unit.isalpha() else None
    if len(word) == 1 and word.isascii() and not capital:
        return None
    is_name = capital and (not opens or not word[1:].islower())
    return Term(_stem(folded), "name" if is_name else "word", word, clause)


@lru_cache(maxsize=65536)
def _stem(word: str) -> str:
    import snowballstemmer

    bare = "".join(c for c in unicodedata.normalize("NFD", word) if not "\u0300" <= c <= "\u036f")
    # A stemmer keeps state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(bare))
