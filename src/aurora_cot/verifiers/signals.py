"""A fact beside the sentences that bear on it, and what code can count of their agreement."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean

import numpy as np

from aurora_cot.text.quantities import Quantity
from aurora_cot.text.sentences import sentences
from aurora_cot.text.words import stem, terms
from aurora_cot.text.words import words as words_in
from aurora_cot.verifiers import fit
from aurora_cot.verifiers.amounts import (
    Amount,
    Mention,
    amounts,
    firm,
    given_in,
    is_a_count,
    mentions,
    states,
    without_figures,
)
from aurora_cot.verifiers.base import Claim
from aurora_cot.verifiers.entailment import Pair, Reading
from aurora_cot.verifiers.evidence import Evidence, Sentence
from aurora_cot.verifiers.facts import Fact
from aurora_cot.verifiers.lexicon import Words, likeness, meaning, names_in, weights, words_of

# The entailment model's time grows with the premise.
_PREMISE_WORDS = 60
_MOST_SENTENCES = 4
_MOST_EMBEDDED = 24
_SIMPLEST = 6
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
        closest = self.deciding[0]
        ours, theirs = ([stem(w[0]) for w in words_in(t)] for t in (self.fact.text, closest.text))
        # An item means little without its lead-in, and a short answer without its question.
        stands_alone = closest.text.endswith((".", "。", "।")) and not closest.text[0].islower()
        needs_lead = self.fact.lead.endswith(":") or (
            self.fact.form != "sentence" and len(ours) < 4
        )
        is_exact = all(each.origin == "given" for each in self.amounts)
        return (
            ours == theirs
            and is_exact
            and stands_alone
            and not needs_lead
            and self.fact.form != "verdict"
        )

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
        brief = math.exp(1 - max(1.5, self.counts["size"]))
        return self.counts | {
            "entails": fit.log_odds(reading.entails),
            "contradicts": fit.log_odds(reading.contradicts),
            "greatest_doubt": float(np.mean(doubts[:2])),
            "mean_doubt": float(np.mean(doubts)),
            # The entailment model is surest of a brief claim, and coverage of a long one.
            "entails_if_brief": brief * reading.entails,
            "contradicts_if_brief": brief * reading.contradicts,
            "refuted": reading.contradicts**4 * (1 - self.counts["outside_closest"]) ** 2,
            "entails_if_single": self.counts["single"] * fit.log_odds(reading.entails),
            "displaced_if_brief": brief * (self.counts["displaced"] > 0.45),
            "unmatched_if_entailed": self.counts["telling_unmatched"] * reading.entails,
            "unmatched_if_brief": brief * self.counts["rarest_unmatched"] * self.counts["given"],
        }

    def _verdict_signals(self, readings: Sequence[Reading]) -> dict[str, float]:
        sides = np.array([(each.entails, each.contradicts) for each in readings])
        agrees, disagrees = sides.T[::-1] if self.fact.denied else sides.T
        return {
            "entails": fit.log_odds(agrees.max()),
            "contradicts": fit.log_odds(disagrees.max()),
            "together": fit.log_odds(agrees[0]) - fit.log_odds(disagrees[0]),
            "denied": self.fact.denied,
            "denied_unmatched": self.fact.denied * self.counts["share_unmatched"],
            "outside_closest": self.counts["outside_closest"],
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
        self.words, self.distinction = words, evidence.distinction(words)
        # "That makes it $40" is about whatever was asked, or said last.
        hint = " ".join([claim.question, *sentences(claim.context[-300:])[-1:]])
        listed = evidence.shortlist(f"{text} {hint if len(words) < 3 else ''}")
        claimed = firm(text)
        self.held = {each: likeness(words, each.words) for each in listed}
        self._held = {
            s: np.append(held, _figures_held(claimed, s)) for s, held in self.held.items()
        }
        self._weights = np.append(weights(words) * (0.4 + self.distinction), [0.6] * len(claimed))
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
        return bool(ours.unit or ours.scale > 1) and (
            ours.bare != theirs.bare or is_scaled or "°" in claimed.written
        )
    return (
        not isinstance(ours, Quantity) and bool(ours.iso) and claimed.written not in given.written
    )


def _word_counts(
    fact: Fact, claim: Claim, search: _Search, deciding: Sequence[Sentence]
) -> dict[str, float]:
    words, names = search.words, names_in(fact.text)
    # A sentence may echo its question's words, and a heading is the writer's own.
    owed = words_of(fact.text).keys() - words_of(claim.question).keys()
    counted = np.array([fact.form != "sentence" or term in owed for term in words], bool)
    anywhere = 1 - np.max([*search.held.values()], axis=0)
    near = 1 - np.max([search.held[each] for each in deciding], axis=0)
    weight = weights(words)
    total = weight.sum() or 1.0
    # In a contract, every sentence holds the names of its parties.
    telling = weight * search.distinction**2
    return {
        "size": math.log1p(len(words)),
        "commonplace": 1 - telling.sum() / total,
        "share_unmatched": anywhere * counted @ weight / total,
        "rarest_unmatched": (anywhere * counted * weight).max(initial=0),
        "telling_unmatched": near * counted @ telling / (telling.sum() or 1),
        "only_asked": (anywhere * ~counted * weight).max(initial=0),
        "outside_closest": (1 - search.held[deciding[0]]) * counted @ weight / total,
        "outside_deciding": math.log1p(near * counted @ weight),
        "name_absent": (anywhere * counted * weight * [t in names for t in words]).max(initial=0),
        "name_replaced": fact.form == "sentence" and _name_replaced(fact.text, words, deciding),
        "likeness": float(max(search.cosines.values())),
        # Where many sentences are nearly as close, one will seem to fit by chance.
        "crowded": fmean(
            [float(search.held[s] @ weight / total) for s in search.ranked[4:12]] or [0]
        ),
        "single": len(deciding) == 1,
        "has_lead": bool(fact.lead),
        "in_a_record": any("; " in each.text and ": " in each.text for each in deciding),
    }


def _name_replaced(text: str, words: Words, deciding: Sequence[Sentence]) -> bool:
    """Whether a simple claim says of a name in one passage what another says of someone else."""
    is_simple = len(words) <= _SIMPLEST and " and " not in text and not firm(text)
    if not is_simple or len(deciding) != 2 or deciding[0].passage is deciding[1].passage:
        return False
    for one, other in (deciding, deciding[::-1]):
        ours = names_in(text) & other.words.keys() - one.words.keys()
        theirs = names_in(one.text) - words.keys()
        is_linked = theirs & set(terms(other.passage["text"])) or ours & set(
            terms(one.passage["text"])
        )
        says_it = (words.keys() - names_in(text)) & (one.words.keys() - other.words.keys())
        if ours and theirs and says_it and not is_linked:
            return True
    return False


def _figure_counts(found: Sequence[Amount]) -> dict[str, float]:
    given = [each for each in found if each.origin == "given"]
    origins = {each.origin for each in found}
    return {
        **{origin: origin in origins for origin in ("given", "asked", "worked", "derived")},
        "count_absent": "nowhere" in origins,
        "figure_absent": any(a.origin == "nowhere" and not is_a_count(a.mention) for a in found),
        "displaced": max([0, *(each.rival_fit - each.fit for each in given)]),
        "in_place": min([each.fit - each.rival_fit for each in given] or [0]),
        "ill_fitting": max([0, *(1 - each.fit for each in given)]),
        "rivalled": max([0, *(a.rival_fit for a in found if a.origin in ("asked", "derived"))]),
    }
