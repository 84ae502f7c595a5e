"""An answer that is a date, a time of day or both, as ISO 8601."""

import re

from aurora_cot.text.dates import moments
from aurora_cot.text.languages import language_of
from aurora_cot.text.words import words

_FILLERS = frozenset("on at in the of t am um im den der el de del en a la las".split())  # noqa: SIM905
_DAY_FIRST = re.compile(r"(?i)\bdd?[/-]mm?\b|\b(?:1[3-9]|2\d|3[01])/\d\d?/\d\d")


def parse(text: str, question: str = "") -> str | None:
    """Such as 2027-03-05, 2027-03, --03-05, 15:45 or 2027-03-05T15:45."""
    if len(text) > 80:
        return None
    found = moments(
        text, language_of(question) in ("de", "es") or bool(_DAY_FIRST.search(question))
    )
    for moment in reversed(found):
        text = f"{text[: moment.start]} {text[moment.end :]}"
    days = [each.iso for each in found if each.month and (each.day or each.year)]
    times = [each.iso for each in found if each.time]
    is_one = len(days) <= 1 >= len(times) and _FILLERS.issuperset(w[0].lower() for w in words(text))
    return "T".join(days + times) if is_one and days + times else None
