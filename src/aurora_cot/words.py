"""The words that matter in a text."""

import re
import unicodedata

STOP_WORDS = frozenset(
    """a about after all also am an and answer any anyone are as at be because been before being
    between both but by can cannot choices could did do does doing during each either ever every
    for from get had has have he her here him his how i if in into is it its just likely many may
    me might more most much must my need no none nor not of on one only or other our out over own
    please same shall she should so some someone something such tell than that the their them
    then there these they this those through to too under until up us very was we were what when
    where whether which while who whom whose why will with would yes you your""".split()  # noqa: SIM905
)

# Joined by - / or . it stays one word, so that "XK-204/B" is looked for whole.
WORD = re.compile(r"[^\W_]+(?:[-/._][^\W_]+)*")
_CLITIC = re.compile(r"\b\w+n['’]t\b|['’](?:s|d|m|ll|re|ve)\b", re.IGNORECASE)
_MOST_KEYWORDS = 64


def without_clitics(text: str) -> str:
    return _CLITIC.sub("", unicodedata.normalize("NFKC", text))


def keywords(text: str) -> list[str]:
    words = WORD.findall(without_clitics(text).lower())
    return [word for word in dict.fromkeys(words) if word not in STOP_WORDS][:_MOST_KEYWORDS]
