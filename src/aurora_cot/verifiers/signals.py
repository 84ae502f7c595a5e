"""A fact beside the sentences that bear on it, and what code can count of their agreement."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from aurora_cot.text.quantities import Quantity
from aurora_cot.text.sentences import sentences
from aurora_cot.verifiers import fit
from aurora_cot.verifiers.amounts import (
    Amount,
    Mention,
    amounts,
    firm,
    given_in,
    mentions,
    states,
    without_figures,
)
from aurora_cot.verifiers.base import Claim
from aurora_cot.verifiers.entailment import Pair, Reading
from aurora_cot.verifiers.evidence import Evidence, Sentence
from aurora_cot.verifiers.facts import Fact
from aurora_cot.verifiers.lexicon import Words, likeness, meaning, weights, words_of

# The entailment model's time grows with the premise.
_PREMISE_WORDS = 60
_MOST_SENTENCES = 4
_MOST_EMBEDDED = 24
_MEANING = 0.8
"""What likeness of meaning counts for in a search, where the share of words held counts 1."""


@dataclass(frozen=True)
class Comparison:
    fact: Fact
    deciding: list[Sentence]
    """The closest sentence, then each that holds a further part of the fact."""
    shown: list[Sentence]
    """Those, and what else the entailment model reads."""
    amounts: list[Amount]
    counts: dict[str, float]

    @property
    def copied(self) -> bool:
        """It is a passage's own sentence, and needs no reading."""
        ours, theirs = (t.casefold().strip(" .") for t in (self.fact.text, self.deciding[0].text))
        is_whole = self.fact.form == "sentence" or len(ours.split()) > 3
        heads_a_list = self.deciding[0].text[:1].islower() or not self.deciding[0].text.endswith(
            "."
        )
        return ours == theirs and is_whole and not self.fact.lead.endswith(":") and not heads_a_list

    @property
    def pairs(self) -> list[Pair]:
        """A yes or no is also set against single sentences, since one may be the exception."""
        if self.copied:
            return []
        alone = self.shown[:2] if self.fact.form == "verdict" else []
        premises = [self._premise(self.shown), *(self._premise([each]) for each in alone)]
        return [(premise, self.fact.statement) for premise in premises]

    def _premise(self, shown: Sequence[Sentence]) -> str:
        claimed, parts = mentions(self.fact.statement), []
        for scope, group in groupby(sorted(shown, key=lambda s: s.number), lambda s: s.scope):
            text = " ".join(_in_the_claims_words(each, claimed) for each in group)
            parts.append(f"{scope}: {text}" if scope else text)
        return " ".join([*parts, *dict.fromkeys(a.working for a in self.amounts if a.working)])

    def signals(self, readings: Sequence[Reading]) -> dict[str, float]:
        if self.fact.form == "verdict":
            return self._verdict_signals(readings)
        [reading] = readings
        doubts = sorted(reading.doubts, reverse=True) or [0.0]
        return self.counts | {
            "entails": fit.log_odds(reading.entails),
            "contradicts": fit.log_odds(reading.contradicts),
            "greatest_doubt": float(np.mean(doubts[:2])),
            "mean_doubt": float(np.mean(doubts)),
        }

    def _verdict_signals(self, readings: Sequence[Reading]) -> dict[str, float]:
        sides = np.array([(each.entails, each.contradicts) for each in readings])
        agrees, disagrees = sides.T[::-1] if self.fact.denied else sides.T
        return {
            "entails": fit.log_odds(agrees.max()),
            "contradicts": fit.log_odds(disagrees.max()),
            "together": fit.log_odds(agrees[0]) - fit.log_odds(disagrees[0]),
            "denied": self.fact.denied,
            "share_unmatched": self.counts["share_unmatched"],
            "likeness": self.counts["likeness"],
        }


def compare(fact: Fact, claim: Claim, evidence: Evidence) -> Comparison:
    said = fact.text if fact.form == "verdict" else f"{fact.lead} {fact.text}".strip()
    words = words_of(without_figures(said))
    if fact.form == "silence":
        words = {
            term: word for term, word in words.items() if term not in fit.vocabulary("silence")
        }
    search = _Search(said, words, claim, evidence)
    deciding = search.deciding()
    near = list(dict.fromkeys([*deciding, *search.ranked]))
    found = amounts(said, claim, near, evidence) if fact.form != "silence" else []
    rivals = [a.rival for a in found if a.rival and a.rival_fit > max(a.fit, 0.25)]
    shown = _within_budget([deciding[0], *rivals[:1], *deciding, *search.further(evidence)])
    counts = _word_counts(fact, claim, search, deciding) | _figure_counts(found)
    return Comparison(fact, deciding, shown, found, {k: float(v) for k, v in counts.items()})


class _Search:
    """Ranks sentences by the words and figures that they hold of a text, and by their meaning."""

    def __init__(self, text: str, words: Words, claim: Claim, evidence: Evidence) -> None:
        self.words = words
        # "That makes it $40" is about whatever was asked, or said last.
        hint = " ".join([claim.question, *sentences(claim.context[-300:])[-1:]])
        listed = evidence.shortlist(f"{text} {hint if len(words) < 3 else ''}")
        claimed = firm(text)
        self.held = {each: likeness(words, each.words) for each in listed}
        self._held = {
            s: np.append(held, _figures_held(claimed, s)) for s, held in self.held.items()
        }
        self._weights = np.append(
            weights(words) * (0.4 + evidence.distinction(words)), [0.6] * len(claimed)
        )
        hinted = words_of(without_figures(hint))
        hint_weights = weights(hinted) / (weights(hinted).sum() or 1) / (1 + len(words) / 2)
        self._scores = {
            each: held @ self._weights / (self._weights.sum() + 0.2)
            + likeness(hinted, each.words) @ hint_weights
            for each, held in self._held.items()
        }
        self.ranked = self._best(listed)[:_MOST_EMBEDDED]
        self.cosines = {s: meaning(f"{s.scope} {s.text}") @ meaning(text) for s in self.ranked}
        for each, cosine in self.cosines.items():
            self._scores[each] += _MEANING * cosine * min(1, len(words) / 3)
        self.ranked = self._best(self.ranked)

    def _best(self, listed: Sequence[Sentence]) -> list[Sentence]:
        return sorted(listed, key=self._scores.__getitem__, reverse=True)

    def deciding(self) -> list[Sentence]:
        chosen, covered = self.ranked[:1], self._held[self.ranked[0]]
        while len(chosen) < _MOST_SENTENCES:
            gains = [(self._held[s] - covered).clip(0) ** 2 @ self._weights for s in self.ranked]
            best = int(np.argmax(gains * (0.5 + np.array([self._scores[s] for s in self.ranked]))))
            if gains[best] < 0.35:
                break
            chosen.append(self.ranked[best])
            covered = np.maximum(covered, self._held[chosen[-1]])
        return chosen

    def further(self, evidence: Evidence) -> list[Sentence]:
        """A close runner-up, and the sentence that may say what the closest one's "it" is."""
        first, *others = self.ranked
        close = [each for each in others[:2] if self._scores[each] > 0.8 * self._scores[first]]
        before = evidence.sentences[max(first.number - 1, 0)]
        is_prose = before.scope == first.scope and "; " not in first.text
        return [*close[:1], *[before] * (is_prose and before.passage is first.passage), *close]


def _figures_held(claimed: Sequence[Mention], sentence: Sentence) -> list[bool]:
    return [any(states(given, each) for given in given_in(sentence)) for each in claimed]


def _within_budget(wanted: Sequence[Sentence]) -> list[Sentence]:
    shown: list[Sentence] = []
    for each in dict.fromkeys(wanted):
        room = _PREMISE_WORDS * (1.3 if len(shown) < 2 else 1)
        if not shown or sum(len(s.text.split()) for s in (*shown, each)) <= room:
            shown.append(each)
    return shown


def _in_the_claims_words(sentence: Sentence, claimed: Sequence[Mention]) -> str:
    """The entailment model does not know that 14 days are two weeks, or 17:00 is 5 pm."""
    text = sentence.text
    for given in reversed(given_in(sentence)[: len(mentions(text))]):
        same = [each for each in claimed if states(given, each)]
        if same and all(_is_converted(each, given) for each in same):
            text = text[: given.figure.start] + same[0].written + text[given.figure.end :]
    return text if text.endswith((".", "!", "?", ":", ";")) else f"{text}."


def _is_converted(claimed: Mention, given: Mention) -> bool:
    ours, theirs = claimed.figure, given.figure
    if isinstance(ours, Quantity) and isinstance(theirs, Quantity):
        is_scaled = ours.scale > 1 and given.written[-1].isdigit()  # by its table's heading
        return bool(ours.unit or ours.scale > 1) and (ours.bare != theirs.bare or is_scaled)
    return (
        not isinstance(ours, Quantity) and bool(ours.iso) and claimed.written not in given.written
    )


def _word_counts(
    fact: Fact, claim: Claim, search: _Search, deciding: Sequence[Sentence]
) -> dict[str, float]:
    words, asked = search.words, words_of(claim.question)
    own = np.array([term in words_of(fact.text) for term in words], bool)
    # A reply may echo its question's words, and a heading is the writer's own.
    is_sentence = fact.form == "sentence"
    excused = np.array([is_sentence and term in asked for term in words], bool) | (
        ~own & is_sentence
    )
    anywhere = np.max([*search.held.values()], axis=0)
    weight = weights(words)
    total = weight.sum() or 1.0

    def lacking(held: fit.Array) -> fit.Array:
        return np.asarray((1 - held) * weight * ~excused)

    near = np.max([search.held[each] for each in deciding], axis=0)
    absent = (anywhere < 1) & ~excused
    runs = [len(list(run)) for missing, run in groupby(absent & (anywhere < 0.7)) if missing]
    names = np.array([word.capitalize() in fact.text[1:] for word in words.values()], bool)
    adjacent = {pair for each in search.ranked[:6] for pair in _neighbours(list(each.words))}
    return {
        "size": math.log1p(len(words)),
        "share_absent": absent.sum() / max(1, len(words)),
        "share_unmatched": lacking(anywhere).sum() / total,
        "amount_unmatched": math.log1p(lacking(anywhere).sum()),
        "rarest_unmatched": lacking(anywhere).max(initial=0),
        "longest_unmatched": math.log1p(max(runs, default=0)),
        "only_asked": ((1 - anywhere) * weight * excused).max(initial=0),
        "outside_closest": lacking(search.held[deciding[0]]).sum() / total,
        "outside_deciding": math.log1p(lacking(near).sum()),
        "scattered": (near - search.held[deciding[0]]) @ weight / total,
        "own_unmatched": lacking(near) @ own / (weight @ own or 1),
        "new_pairs": np.mean([pair not in adjacent for pair in pairwise(words)] or [0]),
        "name_absent": (absent & names).any(),
        "name_elsewhere": (lacking(search.held[deciding[0]]) * names).max(initial=0),
        "likeness": max(search.cosines.values()),
        "has_lead": bool(fact.lead),
        "in_a_record": any("; " in each.text and ": " in each.text for each in deciding),
    }


def _neighbours(terms: Sequence[str]) -> list[tuple[str, str]]:
    return [*pairwise(terms), *zip(terms, terms[2:], strict=False)]


def _figure_counts(found: Sequence[Amount]) -> dict[str, float]:
    given = [each for each in found if each.origin == "given"]
    origins = {each.origin for each in found}
    return {
        **{origin: origin in origins for origin in ("given", "asked", "worked", "derived")},
        "count_absent": "nowhere" in origins,
        "figure_absent": any(a.origin == "nowhere" and not _is_a_count(a.mention) for a in found),
        "displaced": max([0, *(each.rival_fit - each.fit for each in given)]),
        "in_place": min([each.fit - each.rival_fit for each in given] or [0]),
        "ill_fitting": max([0, *(1 - each.fit for each in given)]),
        "rivalled": max([0, *(a.rival_fit for a in found if a.origin in ("asked", "derived"))]),
    }


def _is_a_count(mention: Mention) -> bool:
    """As in "there are three steps", which a writer may have counted."""
    number = mention.figure
    in_words = isinstance(number, Quantity) and mention.written.isalpha()
    return in_words and not number.unit and number.value <= 10
