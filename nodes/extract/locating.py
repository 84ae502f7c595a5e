"""Where a value stands in a text, however the text spells it. No model is asked."""

import re
from decimal import Decimal

from aurora_cot.text.dates import moments
from aurora_cot.text.figures import Figure, figures, follows
from aurora_cot.text.quantities import Quantity, quantities
from aurora_cot.text.sentences import sentence_spans
from aurora_cot.text.words import terms

Span = tuple[int, int]

_LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\ud7ff]"  # of a script whose words have edges


def spans(value: object, text: str) -> list[Span]:
    """Each place of a string, number or date: 2 years is found in "two (2) years"."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return []
    if not isinstance(value, str):
        return _places(Quantity(0, 0, Decimal(str(value))), text)
    words = re.findall(r"[^\W_]+", value)
    if not words or (value.islower() and not terms(value)):  # "me" stands in any message
        return []
    spelt = r"[\W_]{0,4}".join(map(re.escape, words))
    if found := list(re.finditer(rf"(?<!{_LETTER}){spelt}(?!{_LETTER})", text, re.IGNORECASE)):
        return [match.span() for match in found]
    stated = figures(value)
    in_figures = {term for figure in stated for term in terms(value[figure.start : figure.end])}
    if not stated or not {*terms(value)} - in_figures <= {*terms(text)}:
        return []
    places = [_places(figure, text) for figure in stated]
    return places[0] if all(places) else []


def sentence_at(span: Span, text: str) -> str:
    around = [(a, b) for a, b in sentence_spans(text) if a < span[1] and b > span[0]] or [span]
    return text[min(around[0][0], span[0]) : max(around[-1][1], span[1])]


def respelt(value: object, field: str, text: str) -> object:
    """The text's words for a value that takes a part from elsewhere, or else the value.

    A date may take its year from the document's, and a number its unit from the field's name.
    """
    if not isinstance(value, str):
        stated = (q for word in field.split() for q in quantities(f"{value} {word}") if q.unit)
        places = [place for quantity in stated for place in _places(quantity, text)]
    else:
        dates = [m for m in moments(value) if m.iso == value and m.day and str(m.year) in text]
        places = [
            (given.start, given.end)
            for date in dates
            for given in moments(text)
            if (given.year, given.month, given.day) == (None, date.month, date.day)
        ]
    return text[slice(*places[0])] if places else value


def may_be_worked_out(value: object, text: str) -> bool:
    """Whether the text has the makings of a number or a date, as of a total or a lease's end."""
    if not isinstance(value, str):
        return len(quantities(text)) > 1
    has_span = any(quantity.unit in ("month", "year") for quantity in quantities(text))
    return any(
        has_span or given.year == date.year or (given.month, given.day) == (date.month, date.day)
        for date in moments(value)
        for given in moments(text)
        if given.year or given.month
    )


def with_year_mended(value: object, text: str) -> object:
    """A small model copies a date's day, and writes a year of its own.

    A date stays if the text names its year, or a span of years that leads to it.
    """
    date = next((m for m in moments(str(value)) if m.iso == value), None)
    if not (date and date.year and date.day) or str(date.year) in text:
        return value
    day = date.month, date.day
    same_day = {m.iso: m.year for m in moments(text) if m.year and (m.month, m.day) == day}
    if len(same_day) != 1:
        return value
    [(stated, year)] = same_day.items()
    apart = Quantity(0, 0, Decimal(abs(date.year - year)), "year")
    is_reached = any(apart.follows_from(each) for each in quantities(text) if each.unit)
    return value if is_reached else stated


def _places(figure: Figure, text: str) -> list[Span]:
    return [(given.start, given.end) for given in figures(text) if follows(figure, given)]
