"""Dates and times of day, as ISO 8601. What an answer leaves out, such as the year, stays out."""

import re
from datetime import date

from aurora_cot.answers import languages

_MONTHS = [
    "jan(?:uary?)?|jänner|enero",
    "feb(?:ruary?|rero)?",
    "mar(?:ch|zo)?|märz",
    "apr(?:il)?|abril",
    "mayo?|mai",
    "jun(?:e|io?)?",
    "jul(?:y|io?)?",
    "aug(?:ust)?|agosto",
    "sept?(?:ember|iembre)?",
    "o[ck]t(?:ober|ubre)?",
    "nov(?:ember|iembre)?",
    "de[cz](?:ember)?|diciembre",
]
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4})"
_DATES = [
    re.compile(pattern)
    for pattern in (
        rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.]{_DAY}",
        rf"{_YEAR}-(?P<month>0[1-9]|1[0-2])",
        rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark){_YEAR}",
        rf"{_MONTH} {_DAY}(?: {_YEAR})?",
        rf"{_DAY}[ -]{_MONTH}(?:[ -]{_YEAR})?",
        rf"{_MONTH} {_YEAR}",
        rf"(?:{_YEAR} ?年 ?)?(?P<month>\d\d?) ?月 ?(?:{_DAY} ?[日号])?",
    )
]
_TIME = re.compile(
    r"""(?<![\d:.])(?P<before>上午|早上|下午|晚上)?\ ?(?P<hour>\d\d?)
    (?: (?:[:点]|\.(?=\d\d\ ?(?:[ap]m|uhr)))(?P<minute>\d\d)分?(?::(?P<second>\d\d))?
      | 点 | (?=\ ?(?:[ap]m|uhr|o'clock)\b) )
    \ ?(?P<after>[ap]m|uhr|o'clock|h)?(?![\w:])""",
    re.VERBOSE,
)
_WEEKDAY = (
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat|sun"
    r"|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch"
    r"|lunes|martes|miércoles|jueves|viernes|sábado|domingo"
)
_FILLER = re.compile(
    rf"\b(?:{_WEEKDAY}|on|at|in|the|of|(?<!\d )(?<!\d)am|um|im|den|der|el|del?|en|a las?)\b"
    r"|(?:星期|周)[一二三四五六日天]|[,()，]|\.(?= |$)|(?<=\d\d)t(?=\d\d:)"
)
_DAY_FIRST = re.compile(r"(?i)\bdd?[/-]mm?\b|\b(?:1[3-9]|2\d|3[01])/\d\d?/\d\d")


def parse(text: str, question: str = "") -> str | None:
    """Such as 2027-03-05, 2027-03, --03-05, 15:45 or 2027-03-05T15:45."""
    if len(text) > 80:
        return None
    text = re.sub(r"(?<=[\d ])([ap])\. ?m\b\.?", r"\1m", text.casefold())
    text = re.sub(r"\b(?:12 )?noon\b", "12:00", re.sub(r"\b(?:12 )?midnight\b", "00:00", text))
    text = " ".join(_FILLER.sub(" ", text).split())
    time = ""
    if clock := _TIME.search(text):
        time = _time(clock)
        text = f"{text[: clock.start()]} {text[clock.end() :]}".strip()
        if not (time and text):
            return time or None
    day = next((_date(match, question) for it in _DATES if (match := it.fullmatch(text))), None)
    return day and f"{day}T{time}".removesuffix("T")


def stated_in(text: str) -> set[str]:
    """The dates that a text writes out, as `parse` gives them."""
    plain = " ".join(_FILLER.sub(" ", text.casefold()).split())
    days = (_date(match, "") for pattern in _DATES for match in pattern.finditer(plain))
    return set(filter(None, days))


def _time(clock: re.Match[str]) -> str:
    hour, minute = int(clock["hour"]), int(clock["minute"] or 0)
    if hour <= 12 and (clock["after"] in ("am", "pm") or clock["before"]):
        hour = hour % 12 + 12 * (clock["after"] == "pm" or clock["before"] in ("下午", "晚上"))
    seconds = f":{clock['second']}" if int(clock["second"] or 0) else ""
    return f"{hour:02}:{minute:02}{seconds}" if hour < 24 and minute < 60 else ""


def _date(match: re.Match[str], question: str) -> str | None:
    parts = match.groupdict()
    year, month, day = parts.get("year"), parts.get("month") or "", parts.get("day")
    if "first" in parts:
        month, day = parts["first"], parts["second"]
        is_european = parts["mark"] == "." or languages.language_of(question) in ("de", "es")
        if int(month) > 12 or (int(day) <= 12 and (is_european or _DAY_FIRST.search(question))):
            month, day = day, month
    named = (n for n, names in enumerate(_MONTHS, 1) if re.fullmatch(names, month))
    number = next(named, None) or int(month)
    try:
        date(int(year or 2000), number, int(day or 1))
    except ValueError:
        return None
    return f"{year or '-'}-{number:02}" + (f"-{int(day):02}" if day else "")
