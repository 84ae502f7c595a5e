"""All that a text states exactly, its quantities and its dates, and whether a source gives one."""

from aurora_cot.text.dates import Moment, moments
from aurora_cot.text.quantities import Quantity, quantities

Figure = Quantity | Moment


def figures(text: str) -> list[Figure]:
    """In order, and never overlapping: the numbers of a date are not given apart."""
    dates = moments(text)
    dated = {place for moment in dates for place in range(moment.start, moment.end)}
    numbers = [each for each in quantities(text) if dated.isdisjoint(range(each.start, each.end))]
    found: list[Figure] = [*dates, *numbers]
    return sorted(found, key=lambda figure: figure.start)


def follows(claimed: Figure, given: Figure) -> bool:
    """Whether a source that states the given figure has thereby stated the claimed one."""
    if isinstance(claimed, Quantity):
        if isinstance(given, Quantity):
            return claimed.follows_from(given)
        # "In 2027" and "on the 5th" follow from 5 March 2027, and "at 9" from 9:00.
        hour = int(given.time[:2]) % 12 or 12 if given.time and given.time[3:] == "00" else None
        part = given.day if claimed.ordinal else given.year or hour
        return not claimed.unit and claimed.value == part
    return isinstance(given, Moment) and claimed.follows_from(given)


def comparable(a: Figure, b: Figure) -> bool:
    """Whether the one could stand in the other's place, as two sums of money or two dates can."""
    if isinstance(a, Quantity):
        return isinstance(b, Quantity) and a.comparable(b)
    return isinstance(b, Moment) and a.comparable(b)
