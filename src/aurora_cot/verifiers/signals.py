"""What can be seen of a claim beside its passages, without running a model."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby, pairwise

import numpy as np

from aurora_cot.verifiers import arithmetic
from aurora_cot.verifiers.base import Claim
from aurora_cot.verifiers.claims import asserted, stated, yes_or_no
from aurora_cot.verifiers.evidence import (
    MOST_SENTENCES,
    Evidence,
    Sentence,
    closest,
    cover,
    heading_of,
    likeness,
    subject_of,
    weight,
    with_opening_name,
)
from aurora_cot.verifiers.headings import stated_scale
from aurora_cot.verifiers.misplaced import apart, contrasts, displaced, misscaled, negation_differs
from aurora_cot.verifiers.terms import Term, same_value, terms

_DEGREES = re.compile(r"(?: ?[°º] ?| degrees? )([CF])(?:elsius|ahrenheit)?\b", re.IGNORECASE)
_SCALES = {"C": "Celsius", "F": "Fahrenheit"}
_SCALED = re.compile(r"(\d[\d,.]*) (?:thousand|[mb]illion)\b")
_LEANS = re.compile(r"(?:It|Its|He|His|She|Her|They|Their|This|These|That|Neither|Both)\b")


@dataclass(frozen=True)
class Comparison:
    statement: str
    denied: bool
    """The claim is a "no", and so says that the statement is false."""
    sentences: list[Sentence]
    """Those that bear on it, the closest first."""
    links: list[Sentence]
    quote: Sentence
    """The one to show if it is supported."""
    copied: bool
    """It stands word for word in a passage."""
    calculated: bool
    """It has a number that is in no passage, but follows from figures that are."""
    signals: dict[str, float]

    @property
    def needs_reading(self) -> bool:
        """The entailment model cannot calculate, and has nothing to add on a plain copy."""
        return not (self.calculated or self.copied)

    @property
    def support(self) -> str:
        """The quote, run on into a neighbouring sentence that the claim needs too."""
        quote, text = self.quote, self.quote.passage["text"]
        run = [s for s in self.sentences if s is quote or s.before is quote or quote.before is s]
        return text[min(s.start for s in run) : max(s.start + len(s.text) for s in run)]

    @property
    def premise(self) -> str:
        """The closest sentences in their own order, with what links them or a pronoun means."""
        first, *others = self.sentences
        chosen = {first, *others, *self.links}
        if first.before and (not others or _LEANS.match(first.text)):
            chosen.add(first.before)
        parts = []
        for _, group in groupby(sorted(chosen, key=lambda s: s.number), lambda s: id(s.passage)):
            sentences = list(group)
            heading, text = heading_of(sentences[0].passage), " ".join(s.text for s in sentences)
            parts.append(f"{heading}: {text}" if heading else text)
        return _spelt_out(" ".join(parts))


def compare(claim: Claim, evidence: Evidence) -> Comparison:
    statement, denied = stated(claim)
    said = with_opening_name(terms(statement))
    wanted = [term for term in said if term.kind != "negation"] or list(said)
    shortlist = evidence.shortlist(wanted)
    sentences = closest(wanted, shortlist)
    if not evidence.links(sentences) and not contrasts(statement):
        sentences = [s for s in sentences if not _in_passing(s, wanted, sentences)] or sentences
    quote = (claim.short and _holder(claim, wanted, evidence)) or sentences[0]
    if quote not in sentences:
        sentences = [*sentences[: MOST_SENTENCES - 1], quote]
    results = _calculated(claim, wanted, [*sentences, *shortlist[:2]], evidence)
    asked = {term.key for term in terms(claim.question)}
    if results:  # the "3" of "for 3 nights" went into the sum, and need be in no passage
        results += [t for t in wanted if t.key in asked and t.value and t.unit != "date"]
    wanted = [t for t in wanted if t not in results and not evidence.abbreviates(t)]

    found = likeness(wanted, evidence.terms).max(axis=1)
    found[[n for n, term in enumerate(wanted) if misscaled(term, evidence.sentences)]] = 0
    # A reply may echo its question's words, but a short answer is nothing else.
    echoed = np.array([term.key in asked and not claim.short for term in wanted], dtype=bool)
    found = np.where(echoed, 1.0, found)
    weights = np.array([weight(term) for term in wanted])
    total = weights.sum() or 1.0
    near = np.where(echoed, 1.0, cover(wanted, sentences))
    absent = [term for term, share in zip(wanted, found, strict=True) if share < 1]
    runs = [len(list(run)) for missing, run in groupby(found < 0.7) if missing]
    pairs = [(a.key, b.key) in evidence.pairs for a, b in pairwise(wanted)]
    signals = {
        "size": math.log1p(len(wanted)),
        "share_absent": len(absent) / max(1, len(wanted)),
        "share_unmatched": (1 - found) @ weights / total,
        "amount_unmatched": math.log1p((1 - found) @ weights),
        "longest_unmatched": math.log1p(max(runs, default=0)),
        "outside_closest": (1 - cover(wanted, sentences[:1])) @ weights / total,
        "outside_nearest": math.log1p((1 - near) @ weights),
        "new_pairs": 1 - float(np.mean(pairs)) if pairs else 0.0,
        "number_absent": any(term.kind == "number" for term in absent),
        "measure_absent": any(term.unit not in ("", "date") for term in absent),
        "name_absent": any(term.kind == "name" for term in absent),
        "number_displaced": displaced("number", wanted, shortlist),
        "name_displaced": displaced("name", wanted, shortlist),
        "apart": not results and apart(statement, wanted, sentences, evidence),
        "negation_differs": negation_differs(said, denied, sentences[0]),
    }
    signals = {name: float(value) for name, value in signals.items()}
    copied = not claim.short and _letters(statement) == _letters(sentences[0].text)
    links = evidence.links(sentences)
    return Comparison(
        _as_read(statement, sentences),
        denied,
        sentences,
        links,
        quote,
        copied,
        bool(results),
        signals,
    )


def _as_read(statement: str, sentences: Sequence[Sentence]) -> str:
    """With each amount as a table writes it: unrounded, and with no "million" of its own."""
    bare = [(t.word, s) for s in sentences for t in s.terms if t.value and t.bare]

    def as_written(amount: re.Match[str]) -> str:
        if any(figure == amount[1].replace(",", "") for figure, _ in bare):
            return amount[1]
        for figure, sentence in bare:
            scale = stated_scale([sentence.text]) or stated_scale([sentence.passage["text"]])
            if scale and same_value(terms(amount[0])[0], terms(f"{figure} {scale}")[0]):
                return f"{Decimal(figure):,}"
        return amount[0]

    return _spelt_out(_SCALED.sub(as_written, statement))


def _spelt_out(text: str) -> str:
    """The entailment model takes "165°F" to contradict "165 degrees Fahrenheit"."""
    return _DEGREES.sub(lambda found: f" degrees {_SCALES[found[1].upper()]}", text)


def _letters(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _in_passing(sentence: Sentence, wanted: Sequence[Term], chosen: Sequence[Sentence]) -> bool:
    """Whether it only mentions a name, which would then seem to do what another does elsewhere."""
    others = [each for each in chosen if each is not sentence]
    if not others or any(each.passage is sentence.passage for each in others):
        return False
    shared = [t for t, held in zip(wanted, cover(wanted, [sentence]), strict=True) if held > 0.7]
    only_names = all(t.kind == "name" and t.key not in subject_of(sentence) for t in shared)
    return only_names and displaced("name", wanted, chosen) > 0.4


def _holder(claim: Claim, wanted: Sequence[Term], evidence: Evidence) -> Sentence | None:
    """The sentence that holds a short answer itself, and may share little with its question."""
    own = terms(asserted(claim.text))
    if not own or yes_or_no(asserted(claim.text)):
        return None
    held = {each: cover(own, [each]).sum() for each in evidence.shortlist(wanted, first=own)}
    most = max(held.values())
    return closest(wanted, [each for each in held if held[each] == most])[0] if most >= 1 else None


def _calculated(
    claim: Claim, wanted: Sequence[Term], sentences: Sequence[Sentence], evidence: Evidence
) -> list[Term]:
    """The claim's numbers that are in no passage, but follow from figures that are."""
    given = [term for term in evidence.terms if term.value is not None]
    numbers = [term for term in wanted if term.value is not None]
    new = [term for term in numbers if not any(same_value(term, other) for other in given)]
    if not new:
        return []
    asked = arithmetic.figures(claim.question)
    results = arithmetic.worked_out(f"{claim.context}\n{claim.text}", [*given, *asked])
    cited = [t for t in arithmetic.figures(claim.context)[::-1] if t.unit != "date"]
    nearby = [term for term in [*numbers, *cited] if any(same_value(term, g) for g in given)]
    nearby += [term for sentence in sentences for term in sentence.terms]
    wording = f"{claim.question} {claim.text}"
    return [
        term
        for term in new
        if any(term.word == result.word or same_value(term, result) for result in results)
        or arithmetic.follows(term, nearby, asked, wording)
    ]
