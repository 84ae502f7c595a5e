"""Facts that are all in the passages, but not where a claim puts them."""

import re
from collections.abc import Sequence
from itertools import combinations, groupby, product

import numpy as np

from aurora_cot.verifiers.evidence import Evidence, Matrix, Sentence, likeness, weight
from aurora_cot.verifiers.headings import stated_scale
from aurora_cot.verifiers.terms import Term, is_negative, same_value, terms

_CONTRASTS = re.compile(r"^Of |\b(?:than|before|after|both|same|unlike|or|versus|vs|compared)\b")


def contrasts(statement: str) -> bool:
    """Whether it sets things side by side, which no passage need have done."""
    return bool(_CONTRASTS.search(statement))


def apart(
    statement: str, wanted: Sequence[Term], sentences: Sequence[Sentence], evidence: Evidence
) -> bool:
    """Whether one clause ties together facts from documents that have no name in common."""
    sources = dict.fromkeys(sentence.passage["source"] for sentence in sentences)
    if len(sources) < 2 or contrasts(statement):
        return False
    held = [evidence.terms_of(source) for source in sources]
    names = [{t.key for t in each if t.kind == "name" and not t.unit} for each in held]
    for _, clause in groupby(wanted, lambda term: term.clause):
        facts = [term for term in clause if term.kind != "word"]
        if not any(term.kind == "name" and not term.unit for term in facts):
            continue
        holders = np.array([likeness(facts, each).max(axis=1) == 1 for each in held]).T
        for here, there in combinations(filter(np.any, holders), 2):
            pairs = product(np.flatnonzero(here).tolist(), np.flatnonzero(there).tolist())
            if not any(a == b or _are_linked(names, a, b) for a, b in pairs):
                return True
    return False


def _are_linked(names: Sequence[set[str]], a: int, b: int) -> bool:
    return any(names[a] & third and names[b] & third for third in names)


def misscaled(claimed: Term, sentences: Sequence[Sentence]) -> bool:
    """Whether an amount is only in rows of another scale, as "$5 million" under "in thousands"."""
    if claimed.value is None or claimed.bare:
        return False
    fits = []
    for sentence in sentences:
        for given in sentence.terms:
            if same_value(claimed, given) or (given.bare and given.word == claimed.word):
                covered = given.bare and "except" not in sentence.text
                scale = covered and stated_scale([sentence.text])
                fits.append(not scale or same_value(claimed, terms(f"{given.word} {scale}")[0]))
    return bool(fits) and not any(fits)


def displaced(kind: str, wanted: Sequence[Term], sentences: Sequence[Sentence]) -> float:
    """How much better the claim's other words fit another number or name than the one it gives."""
    facts = [place for place, term in enumerate(wanted) if term.kind == kind]
    if not facts:
        return 0.0
    alike = [likeness(wanted, sentence.terms) for sentence in sentences]
    # A sentence takes its heading for granted, and often the subject of the one before.
    implied = [
        likeness(wanted, s.heading + (s.before.terms if s.before else ())).max(axis=1) * 0.3
        for s in sentences
    ]
    worst = 0.0
    for place in facts:
        weights = np.array(
            [weight(term) / (1 + 0.1 * abs(n - place)) for n, term in enumerate(wanted)]
        )
        weights[_whole_name(wanted, place)] = 0
        own = rival = 0.0
        for sentence, matches, background in zip(sentences, alike, implied, strict=True):
            for at, term in enumerate(sentence.terms):
                is_own = matches[place, at] == 1
                if is_own or (
                    _can_replace(term, wanted[place])
                    and matches[:, _whole_name(sentence.terms, at)].max() < 1
                ):
                    close = (matches * _nearness(sentence.terms, at)).max(axis=1)
                    fit = float(np.maximum(close, background) @ weights)
                    own, rival = (max(own, fit), rival) if is_own else (own, max(rival, fit))
        worst = max(worst, (rival - own) / (rival + own + 0.5))
    return worst


def _can_replace(offered: Term, claimed: Term) -> bool:
    units = {offered.unit, claimed.unit}
    comparable = len(units) == 1 or ("date" not in units and offered.word == claimed.word)
    return offered.kind == claimed.kind and comparable


def _whole_name(found: Sequence[Term], place: int) -> slice:
    def goes_on(n: int) -> bool:
        return found[n].joined and found[n].kind == found[n - 1].kind == "name"

    start, end = place, place + 1
    while start > 0 and goes_on(start):
        start -= 1
    while end < len(found) and goes_on(end):
        end += 1
    return slice(start, end)


def _nearness(found: Sequence[Term], place: int) -> Matrix:
    clause = found[place].clause
    return np.array(
        [
            (1 if term.clause == clause else 0.6) * max(0.5, 1 - 0.04 * abs(n - place))
            for n, term in enumerate(found)
        ]
    )


def negation_differs(said: Sequence[Term], denied: bool, sentence: Sentence) -> float:
    """How well a clause of the claim matches a clause that says the opposite."""
    offered = [list(clause) for _, clause in groupby(sentence.terms, lambda term: term.clause)]
    worst = 0.0
    for _, group in groupby(said, lambda term: term.clause):
        clause = list(group)
        words = [term for term in clause if not is_negative(term)]
        if not words or not offered:
            continue
        weights = np.array([weight(term) for term in words])
        negative = any(map(is_negative, clause)) != denied
        fits = {True: 0.0, False: 0.0}
        for other in offered:
            agrees = any(map(is_negative, other)) == negative
            fit = float(likeness(words, other).max(axis=1) @ weights / (weights.sum() + 0.5))
            fits[agrees] = max(fits[agrees], fit)
        worst = max(worst, fits[False] - fits[True])
    return worst
