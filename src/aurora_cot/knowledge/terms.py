"""What to ask a wiki for. A whole question finds nothing there, so it is asked for entities."""

import re
from collections.abc import Sequence
from itertools import groupby

from aurora_cot.text.words import STOP_WORDS, WORD, keywords, without_clitics

MOST_TERMS = 3
_MOST_WORDS = 8
_MOST_CHARACTERS = 100

_LIST_MARK = re.compile(r"^\s*(?:\d[.)]|[-•])\s+")
_OPERATOR = re.compile(r"\b[a-z-]+:(?=\S)|\b(?:AND|OR|NOT)\b")


def usable_terms(question: str, written: Sequence[str]) -> list[str]:
    """The terms that a model wrote, less the junk, or else the question's own phrases."""
    terms = _distinct([_LIST_MARK.sub("", term).strip("\"'`*“”.,;:? \n") for term in written])
    asked = {word[:4] for word in keywords(question)}
    if any(word[:4] in asked for term in terms for word in keywords(term)):
        return terms
    return _distinct(phrases(question)[: MOST_TERMS - bool(terms)] + terms)


def phrases(question: str) -> list[str]:
    """Runs of keywords, names first and then the longest."""
    runs: list[str] = []
    for clause in re.split(r"[,;:?!()\n]|\.\s", without_clitics(question)):
        for kind, words in groupby(WORD.findall(clause), key=_kind):
            if kind != "stop":
                runs.append(" ".join(list(words)[:4]))
    return _distinct(sorted(runs, key=lambda run: (_kind(run) != "name", -len(run))))


def without_operators(term: str) -> str:
    """Plain words: no quotes, wildcards, negations, Booleans or filters such as `insource:`."""
    return " ".join(WORD.findall(without_clitics(_OPERATOR.sub(" ", term)))).lower()


def _kind(word: str) -> str:
    if word.lower() in STOP_WORDS:
        return "stop"
    return "name" if word[0].isupper() else "common"


def _distinct(terms: Sequence[str]) -> list[str]:
    kept: dict[str, str] = {}
    for term in terms:
        short = len(term) <= _MOST_CHARACTERS and len(term.split()) <= _MOST_WORDS
        if short and any(len(word) > 1 and word != "n/a" for word in keywords(term)):
            kept.setdefault(term.lower(), " ".join(term.split()))
    return list(kept.values())[:MOST_TERMS]
