"""The default verifier. It runs on this machine, costs no tokens and does not trust the writer."""

from collections.abc import Sequence

from aurora_cot.core.state import CheckedClaim, Passage, Verdict
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.verifiers import arithmetic, entailment, lexicon
from aurora_cot.verifiers.base import Ask, Claim, all_or_nothing
from aurora_cot.verifiers.evidence import evidence_in
from aurora_cot.verifiers.fit import Fit, chance, log_odds, shipped
from aurora_cot.verifiers.signals import Comparison, compare
from aurora_cot.verifiers.terms import terms

SUPPORTED = 0.5
"""The least score of a supported claim."""
CALCULATED = 0.9
"""The score of a figure that follows from the passages' own."""
DISAGREES = 0.35
"""The highest score of a claim that disagrees in a fact, however well the rest of it fits."""
UNCONFIRMED = 0.75
"""The highest score of a short answer that the entailment model does not confirm."""

Reading = tuple[float, float]
"""The entailment model's chances of entailment and of contradiction."""


class LocalVerifier:
    async def verify(
        self, claims: Sequence[Claim], passages: Sequence[Passage], ask: Ask
    ) -> list[CheckedClaim]:
        return await in_thread(lambda: self.check(claims, passages))

    def check(self, claims: Sequence[Claim], passages: Sequence[Passage]) -> list[CheckedClaim]:
        """The same, blocking."""
        evidence = evidence_in(passages)
        if not evidence.sentences:
            return [all_or_nothing(claim, None) for claim in claims]
        compared = [compare(claim, evidence) for claim in claims]
        pairs = [(each.premise, each.statement) for each in compared if each.needs_reading]
        readings = iter(entailment.entailment(pairs))
        return [
            decide(claim, each, next(readings) if each.needs_reading else None, shipped())
            for claim, each in zip(claims, compared, strict=True)
        ]


def prepare() -> None:
    """Download all that it needs."""
    entailment.download()
    lexicon.rarity("ready")


def all_signals(comparison: Comparison, reading: Reading | None) -> dict[str, float]:
    if reading is None:
        return comparison.signals
    agrees, disagrees = reversed(reading) if comparison.denied else reading
    return comparison.signals | {"entails": log_odds(agrees), "contradicts": log_odds(disagrees)}


def decide(claim: Claim, comparison: Comparison, reading: Reading | None, fit: Fit) -> CheckedClaim:
    if not all(equation.holds for equation in arithmetic.equations(claim.text)):
        return {**all_or_nothing(claim, None), "verdict": "contradicted"}
    if not terms(comparison.statement):  # a "yes" with no question
        return all_or_nothing(claim, None)
    signals = all_signals(comparison, reading)
    score = chance(fit["read" if reading else "unread"], signals)
    if comparison.calculated and (claim.short or signals["amount_unmatched"] < 1):
        score = max(score, CALCULATED)
    score = min(score, _ceiling(signals, claim, comparison.denied))
    if claim.short and comparison.quote.text.endswith(":"):  # "Pets in the flat:" says nothing yet
        score = min(score, DISAGREES)
    verdict = _verdict(score, signals)
    closest = comparison.quote if verdict == "supported" else comparison.sentences[0]
    quote = comparison.support if verdict == "supported" and not claim.short else closest.text
    # The nearest sentence helps a reader to judge a failed claim too, if it is near at all.
    quoted = verdict != "unsupported" or signals["outside_closest"] < 0.6
    return CheckedClaim(
        text=claim.text,
        verdict=verdict,
        score=round(score, 4),
        quote=quote if quoted else None,
        passage=closest.passage if quoted else None,
    )


def _ceiling(signals: dict[str, float], claim: Claim, denied: bool) -> float:
    """The most that a claim can score, however well its words fit."""
    entails, contradicts = signals.get("entails", 0), signals.get("contradicts", 0)
    new_fact = (
        signals["number_absent"]
        or (signals["name_absent"] and entails <= 0)
        or (signals["apart"] and entails < log_odds(0.95))
    )
    refuted = contradicts > log_odds(0.7 if entails < log_odds(0.05) else 0.9)
    if (new_fact and not denied) or refuted:
        return DISAGREES
    # A short answer's words are mostly its question's, so they cannot vouch for it.
    if claim.short and entails < 0:
        return DISAGREES if entails < log_odds(0.05) else UNCONFIRMED
    return 1.0


def _verdict(score: float, signals: dict[str, float]) -> Verdict:
    if score >= SUPPORTED:
        return "supported"
    # The model calls a claim about something else a contradiction too.
    if signals["outside_closest"] > 0.75:
        return "unsupported"
    if "contradicts" in signals:
        return "contradicted" if signals["contradicts"] > 0 else "unsupported"
    replaced = max(signals["number_displaced"], signals["name_displaced"]) > 0.5
    return "contradicted" if replaced and signals["outside_closest"] < 0.35 else "unsupported"
