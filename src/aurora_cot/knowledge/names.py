"""The names in a text: people, places, titles and codes, which may lead to other passages."""

import calendar
import re
from collections.abc import Iterable

from aurora_cot.text.words import STOP_WORDS, without_clitics

_TOKEN = re.compile(r"[A-Z]\.(?=\s?[A-Z])|[^\W_]+(?:[-/'’][^\W_]+)*|\S")
_JOINERS = frozenset("of the de del della di da du la le van von der den bin al and & for".split())  # noqa: SIM905
_CALENDAR = frozenset([*calendar.month_name, *calendar.day_name])
_WITHIN_A_SENTENCE = r"""(?:[\w,;:)]|\b(?:[A-Z]|Dr|Mrs?|Ms|Prof|St)\.)[ /-]+["“'‘(]?"""
_QUALIFIER = re.compile(r"\s*\([^()]*\)\s*$|,.*")


def names(text: str) -> list[str]:
    """Runs of capitalised words, whole ("Bank of Leeds") and then in their parts."""
    found: list[str] = []
    run: list[str] = []
    for token in [*_TOKEN.findall(without_clitics(text)), "."]:
        if _is_capitalised(token) or (run and token in _JOINERS):
            run.append(token)
        elif run:
            found += _spellings(run)
            run = []
    return list(dict.fromkeys(found))


def is_proper(name: str, texts: Iterable[str]) -> bool:
    """False for a lone word that has its capital only where it opens a sentence, as "Replace"."""
    if not (name.isalpha() and name.istitle()):
        return True
    within = re.compile(rf"{_WITHIN_A_SENTENCE}{name}\b")
    return any(within.search(text) for text in texts if name in text)


def folded(text: str) -> str:
    """Words in lower case, with a space on each side, so that `in` finds whole words."""
    return " " + " ".join(re.findall(r"[^\W_]+", without_clitics(text).casefold())) + " "


def mentioned(titles: Iterable[str], text: str) -> set[str]:
    """The titles that a text names. A single word must be written as a name, and "Leeds" is not
    named by "Leeds Castle" if that is a title too."""
    words, proper = folded(text), folded(" ".join(names(text)))
    subjects = {title: _subject(title) for title in titles}
    found = {s for s in subjects.values() if s in (words if len(s.split()) > 1 else proper)}
    longest = {s for s in found if s.strip() and not any(s != t and s in t for t in found)}
    return {title for title, subject in subjects.items() if subject in longest}


def _subject(title: str) -> str:
    """A title as running text would mention it: "Heron (bicycle)" is " heron "."""
    return folded(_QUALIFIER.sub("", title) or title)


def _is_capitalised(token: str) -> bool:
    return token[0].isalnum() and any(map(str.isupper, token))


def _spellings(run: list[str]) -> list[str]:
    parts: list[list[str]] = [[]]
    for token in run:
        if token in _JOINERS:
            parts.append([])
        else:
            parts[-1].append(token)
    spellings = map(_trimmed, (run, *parts))
    return [name for name in spellings if len(name) > 2 and name not in _CALENDAR]


def _trimmed(words: list[str]) -> str:
    kept = [n for n, word in enumerate(words) if word.lower() not in STOP_WORDS | _JOINERS]
    return " ".join(words[kept[0] : kept[-1] + 1]) if kept else ""
