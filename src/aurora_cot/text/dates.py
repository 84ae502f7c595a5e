"""The dates, times and weekdays in a text. What one leaves out, such as the year, stays out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

from aurora_cot.text.languages import language_of
from aurora_cot.text.numerals import rewritten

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
_WEEKDAYS = [
    "mondays?|(?-i:Mon)|montags?|lunes|(?:星期|周)一",
    "tuesdays?|(?-i:Tues?)|dienstags?|martes|(?:星期|周)二",
    "wednesdays?|(?-i:Wed)|mittwochs?|miércoles|(?:星期|周)三",
    "thursdays?|(?-i:Thu(?:rs?)?)|donnerstags?|jueves|(?:星期|周)四",
    "fridays?|(?-i:Fri)|freitags?|viernes|(?:星期|周)五",
    "saturdays?|(?-i:Sat)|samstags?|sábados?|(?:星期|周)六",
    r"sundays?|(?-i:Sun)(?=[-–,:.]? ?\d)|(?<=[-–])(?-i:Sun)|sonntags?|domingos?|(?:星期|周)[日天]",
]
# "5 may be enough" holds no date.
_MONTH = rf"(?!(?-i:may|march) [a-z])(?P<month>{'|'.join(_MONTHS)})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>\d{4})"
_THEN_YEAR = rf"(?:(?:\.?,? (?:of |del? )?|-){_YEAR})"
_CLOCK = r"""(?x:(?:(?P<before>上午|早上|下午|晚上)\ ?)?(?P<hour>\d\d?)
    (?: (?::|\ 点\ |\.(?=\d\d\ ?(?:[ap]\.?m|uhr)))(?P<minute>\d\d)(?:\ 分)?(?::(?P<second>\d\d))?
      | \ 点 | (?=\ ?(?:[ap]\.?\ ?m|uhr|o'clock)\b)
      | (?=(?:\ ?[-–]\ ?|\ to\ )\d\d?(?::\d\d)?\ ?(?P<shared>[ap])\.?m\b) )
    (?:\ ?(?:(?P<half>[ap])(?:m|\.\ ?m\.?)|uhr|o'clock|h|(?-i:Z)))?)"""
# Where two overlap, the earlier pattern stands.
_PATTERNS = [
    re.compile(rf"(?:(?<![a-z\d$€£])|(?<=\dT))(?<!\d[.:/])(?:{it})(?=T\d|(?![a-z%]|[.:]?\d))", re.I)
    for it in (
        rf"{_YEAR}(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark){_DAY}",
        rf"(?P<first>\d\d?)(?P<mark>[-/.])(?P<next>\d\d?)(?P=mark){_YEAR}",
        rf"(?:{_YEAR} 年 )?(?P<month>\d\d?) 月(?: {_DAY} [日号])?",
        _CLOCK,
        r"(?:12 )?(?:(?P<noon>noon|midday)|(?P<midnight>midnight))",
        rf"{_DAY}(?:\.? (?:(?:day )?of |de )?|-){_MONTH}(?! \d\d?\b(?!:)){_THEN_YEAR}?",
        rf"{_MONTH}\.? (?:the )?{_DAY}{_THEN_YEAR}?",
        rf"{_MONTH}{_THEN_YEAR}",
        rf"{_YEAR}-(?P<month>0[1-9]|1[0-2])(?!-)",
        rf"(?=(?-i:[A-Z])\w{{3}}|(?<=\w )(?-i:May)){_MONTH}",
        rf"(?P<weekday>{'|'.join(_WEEKDAYS)})",
    )
]
_FIELDS = ("year", "month", "day", "weekday", "time")


@dataclass(frozen=True)
class Moment:
    start: int
    end: int
    year: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None
    """Monday is 0."""
    time: str | None = None
    """Such as "15:45"."""
    either_order: bool = False
    """As with 03/05/2027, where the day and the month may be the other way round."""

    @property
    def iso(self) -> str:
        """Such as 2027-03-05, 2027-03, --03-05, 15:45 or 2027-03-05T15:45. A weekday has none."""
        day = f"{self.year or '-'}-{self.month:02}" if self.month else ""
        return "T".join(filter(None, [day + (f"-{self.day:02}" if self.day else ""), self.time]))

    def comparable(self, other: "Moment") -> bool:
        """Whether both are dates, both weekdays or both times."""
        return bool(self._stated().keys() & other._stated().keys())

    def follows_from(self, given: "Moment") -> bool:
        """Whether the given one holds all that this says: "March 2027" follows from 2027-03-05."""
        readings = [given, *[replace(given, month=given.day, day=given.month)] * given.either_order]
        ours = [self, *[replace(self, month=self.day, day=self.month)] * self.either_order]
        if self.either_order and given.either_order:
            del readings[1:], ours[1:]
        return any(a._stated().items() <= b._stated().items() for a in ours for b in readings)

    def _stated(self) -> dict[str, int | str]:
        return {name: value for name in _FIELDS if (value := getattr(self, name)) is not None}


@lru_cache(maxsize=4096)
def moments(text: str, day_first: bool | None = None) -> tuple[Moment, ...]:
    """In order. "Friday, 5 March at 3 pm" is three of them.

    Unless `day_first` says, 03/05/2027 has its month first, but for German and Spanish.
    """
    language = language_of(text)
    day_first = language in ("de", "es") if day_first is None else day_first
    work = rewritten(text, "en")
    found: list[Moment] = []
    taken: set[int] = set()
    for pattern in _PATTERNS:
        for match in pattern.finditer(work.text):
            place = Moment(*work.origin(*match.span()))
            if taken.isdisjoint(range(*match.span())):
                for moment in _read(match.groupdict(), place, day_first):
                    found.append(moment)
                    taken.update(range(*match.span()))
    return tuple(sorted(found, key=lambda moment: moment.start))


def _read(parts: dict[str, str], place: Moment, day_first: bool) -> Iterator[Moment]:
    """Nothing, if there is no such day or hour."""
    if "weekday" in parts:
        yield replace(place, weekday=_named(parts["weekday"], _WEEKDAYS))
    elif "noon" in parts:
        yield replace(place, time="12:00" if parts["noon"] else "00:00")
    elif "hour" in parts:
        if time := _time(parts):
            yield replace(place, time=time)
    else:
        year, day = int(parts.get("year") or 0), int(parts.get("day") or 0)
        if "first" in parts:
            month, day = int(parts["first"]), int(parts["next"])
            place = replace(place, either_order=max(month, day) <= 12 and parts["mark"] != ".")
            if month > 12 or (day <= 12 and (day_first or parts["mark"] == ".")):
                month, day = day, month
        else:
            name = parts["month"]
            month = int(name) if name.isdigit() else _named(name, _MONTHS) + 1
        try:
            date(year or 2000, month, day or 1)
        except ValueError:
            return
        yield replace(place, year=year or None, month=month, day=day or None)


def _named(name: str, names: list[str]) -> int:
    """Its place in the list. The last entry is known by elimination, since it looks around."""
    places = (n for n, spellings in enumerate(names) if re.fullmatch(spellings, name, re.I))
    return next(places, len(names) - 1)


def _time(clock: dict[str, str]) -> str:
    hour, minute = int(clock["hour"]), int(clock["minute"] or 0)
    half = (clock["half"] or "").lower()
    if clock["shared"]:  # "2-4 pm", but "9-5 pm" starts in the morning
        half = "a" if 7 < hour < 12 else clock["shared"].lower()
    if hour <= 12 and (half or clock["before"]):
        hour = hour % 12 + 12 * (half == "p" or clock["before"] in ("下午", "晚上"))
    seconds = f":{clock['second']}" if int(clock["second"] or 0) else ""
    return f"{hour:02}:{minute:02}{seconds}" if hour < 24 and minute < 60 else ""
