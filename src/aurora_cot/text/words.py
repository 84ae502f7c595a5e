"""The words that matter in a text."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import snowballstemmer

STOP_WORDS = frozenset(
    """a about after all also am an and answer any anyone are as at be because been before being
    between both but by can cannot choices could did do does doing during each either ever every
    for from get had has have he her here him his how i if in into is it its just likely many may
    me might more most much must my need no none nor not of on one only or other our out over own
    please same shall she should so some someone something such tell than that the their them
    then there these they this those through to too under until up us very was we were what when
    where whether which while who whom whose why will with would yes you your""".split()  # noqa: SIM905
)

HAN = "\u3400-\u9fff"
_UNSPACED = f"{HAN}\u3040-\u30ff\u0e00-\u0e7f"  # with kana and Thai
# `\w` leaves out the vowel signs of Hebrew, Arabic and the Indic scripts.
_MARKS = "\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff"

# Joined by - / or . it stays one word, so that "XK-204/B" is looked for whole.
WORD = re.compile(r"[^\W_]+(?:[-/._][^\W_]+)*")
_TERM = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[{_MARKS}])+")
_CLITIC = re.compile(r"\b\w+n['’]t\b|['’](?:s|d|m|ll|re|ve)\b", re.IGNORECASE)
_ACCENTS = dict.fromkeys(range(0x300, 0x370))
_MOST_KEYWORDS = 64


def without_clitics(text: str) -> str:
    return _CLITIC.sub("", unicodedata.normalize("NFKC", text))


def without_accents(text: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text).translate(_ACCENTS))


def keywords(text: str) -> list[str]:
    """What to search for: each word once, as it is spelt, less the commonest."""
    found = WORD.findall(without_clitics(text).lower())
    return [word for word in dict.fromkeys(found) if word not in STOP_WORDS][:_MOST_KEYWORDS]


def words(text: str) -> Iterator[re.Match[str]]:
    """Every word, with its place. In a script without spaces, each character is one."""
    return _TERM.finditer(text)


def terms(text: str) -> list[str]:
    """What to measure overlap by: the stems of all but the commonest words, in order."""
    found = words(without_clitics(text).casefold())
    return [stem(word[0]) for word in found if word[0] not in STOP_WORDS]


def term_set(text: str) -> frozenset[str]:
    return frozenset(terms(text))


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(without_accents(word.casefold())))
