"""What a confidence is computed from, and the raw confidence that needs no fit.

A signal that a run cannot give is left out, and then moves no confidence either way.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate, combinations
from statistics import fmean
from typing import Any, NamedTuple

from aurora_cot.core.state import CheckedClaim, Draft

Signals = dict[str, float]


class Signal(NamedTuple):
    """More of any signal is better."""

    weight: float
    """Log-odds for each unit, until a fit has learned better."""
    enough: float
    """The raw confidence is lowered by any shortfall from this."""
    spread: float
    """About how far it differs between answers, which is the scale on which a fit learns it."""


SIGNALS = {
    "agreement": Signal(1.0, enough=math.inf, spread=0.7),  # as log-odds
    "unanimous": Signal(0.7, enough=1.0, spread=0.5),
    "initial_share": Signal(0.0, enough=1.0, spread=0.2),
    "revised_share": Signal(0.0, enough=1.0, spread=0.2),
    "program_agreement": Signal(0.5, enough=1.0, spread=0.5),
    "shared_words": Signal(0.0, enough=1.0, spread=0.15),
    "brevity": Signal(0.0, enough=0.0, spread=0.6),
    "logprob": Signal(0.5, enough=0.0, spread=0.15),
    "answer_logprob": Signal(0.5, enough=0.0, spread=0.4),
    "uncontradicted": Signal(1.5, enough=1.0, spread=0.3),
    "lowest_claim_score": Signal(1.5, enough=0.7, spread=0.3),
    "mean_claim_score": Signal(0.0, enough=1.0, spread=0.2),
    "retrieval_margin": Signal(0.0, enough=0.0, spread=0.1),
    "relevance": Signal(0.0, enough=0.0, spread=4.0),
    "first_look": Signal(0.0, enough=1.0, spread=0.5),
    "similarity": Signal(0.0, enough=1.0, spread=0.15),
}
# A cited reply has no vote to start from. These are its log-odds for each unit of a signal above
# the usual value, which stands second. `benchmarks/fit_cited.py` fits them.
_USUAL_ODDS = 0.41
OF_A_CITED_REPLY = {
    "agreement": (0.89, 0.7),
    "lowest_claim_score": (2.74, 0.8),
    "logprob": (4.3, -0.15),
    "first_look": (0.45, 1.0),
}
_LOWEST_LOGPROB = -3.0  # servers write -9999 for a token outside their top few
_USUAL_CHARACTERS = 500


def raw_confidence(signals: Mapping[str, float]) -> float:
    """The agreement, lowered by each sign of doubt. It ranks answers, but is no probability."""
    if "wholly_supported" in signals:  # a long reply from the sources has no vote to start from
        return signals["wholly_supported"]
    values = features(signals)
    if "relevance" in values:
        terms = OF_A_CITED_REPLY.items()
        odds = sum(weight * (values.get(name, usual) - usual) for name, (weight, usual) in terms)
        return round(expit(_USUAL_ODDS + odds), 4)
    odds = values.pop("agreement")
    for name, value in values.items():
        odds -= SIGNALS[name].weight * max(0.0, SIGNALS[name].enough - value)
    return round(expit(odds), 4)


def features(signals: Mapping[str, float]) -> Signals:
    """The known signals, on the scales to which weights apply."""
    agreement = min(max(signals["agreement"], 0.001), 0.999)
    known = {name: value for name, value in signals.items() if name in SIGNALS}
    return known | {"agreement": math.log(agreement / (1 - agreement))}


def laplace(backing: float, voices: int) -> float:
    """The chance that one more voice would agree."""
    return round((backing + 1) / (voices + 2), 4)


def expit(odds: float) -> float:
    return (1 + math.tanh(odds / 2)) / 2


def token_scores(tokens: Sequence[tuple[str, float]] | None, answer: str | None) -> Signals:
    """A rationale's mean log-probability, and its answer's if the tokens spell that out."""
    if not tokens:
        return {}
    scores = {"logprob": max(_LOWEST_LOGPROB, fmean(max(p, -20.0) for _, p in tokens))}
    text = "".join(piece for piece, _ in tokens)
    ends = list(accumulate(len(piece) for piece, _ in tokens))
    totals = [
        sum(p for _, p in tokens[bisect_right(ends, start) : bisect_left(ends, end) + 1])
        for start, end in _mentions(answer or "", text)
    ]
    if totals:
        # The model chooses its answer once. Any other mention is a copy, and all but certain.
        scores["answer_logprob"] = max(_LOWEST_LOGPROB, min(totals))
    return {name: round(score, 4) for name, score in scores.items()}


def _mentions(answer: str, text: str) -> list[tuple[int, int]]:
    if not 0 < len(answer) <= 100:  # a long answer is the reply, whose mean is already a signal
        return []
    found = re.finditer(rf"(?<!\w){re.escape(answer)}(?!\w)", text, re.IGNORECASE)
    spans = [mention.span() for mention in found]
    return spans if len(answer) > 3 else spans[-1:]  # an "a", "no" or "2" may be there by chance


def vote_signals(
    samples: Sequence[Draft],
    revisions: Sequence[Draft],
    backs: Callable[[str | None], bool],
    is_program: Callable[[Draft], bool],
) -> Signals:
    """`backs` says whether an answer means the same as the winner."""
    drafts = [*samples, *revisions]
    backers = [draft for draft in drafts if backs(draft["answer"])]
    voiced = [draft for draft in drafts if draft["answer"] is not None or draft["declined"]]
    signals = {}
    if len(drafts) > 1:  # one rationale agrees with itself
        signals["unanimous"] = float(len(backers) == len(voiced))
        for name, round_ in (("initial_share", samples), ("revised_share", revisions)):
            if round_:
                signals[name] = fmean(backs(draft["answer"]) for draft in round_)
    if len({is_program(draft) for draft in voiced}) == 2:
        signals["program_agreement"] = float(len({is_program(draft) for draft in backers}) == 2)
    if len(drafts) > 1:
        signals |= _text_signals([draft["text"] for draft in backers if not is_program(draft)])
    for name in ("logprob", "answer_logprob"):
        if scores := [d["scores"][name] for d in backers if name in d.get("scores", ())]:
            signals[name] = fmean(scores)
    return {name: round(value, 4) for name, value in signals.items()}


def _text_signals(rationales: Sequence[str]) -> Signals:
    """A model that knows comes to the point, and gives the same reasons each time."""
    texts = [text for text in rationales if text.strip()]
    if not texts:
        return {}
    signals = {"brevity": fmean(math.log(_USUAL_CHARACTERS / len(text)) for text in texts)}
    words = [set(re.findall(r"\w+", text.casefold())) for text in texts]
    if shares := [len(a & b) / len(a | b) for a, b in combinations(words, 2) if a | b]:
        signals["shared_words"] = fmean(shares)
    return signals


def evidence_signals(claims: Sequence[CheckedClaim], retrieval_margin: float | None) -> Signals:
    signals = {} if retrieval_margin is None else {"retrieval_margin": retrieval_margin}
    if claim_scores := [claim["score"] for claim in claims]:
        signals["uncontradicted"] = float(all(c["verdict"] != "contradicted" for c in claims))
        signals["lowest_claim_score"] = min(claim_scores)
        signals["mean_claim_score"] = fmean(claim_scores)
    return {name: round(value, 4) for name, value in signals.items()}


def signals_of(result: Mapping[str, Any]) -> Signals:
    """A saved result's own, apart from its likeness to some earlier fit. Empty without our vote."""
    signals = result.get("confidence_signals") or {}
    own = {name: value for name, value in signals.items() if name != "similarity"}
    return own if "agreement" in own else {}
