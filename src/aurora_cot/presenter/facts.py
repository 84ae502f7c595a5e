"""How far to trust an answer and what it cost, in plain words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from aurora_cot.confidence.wording import basis
from aurora_cot.presenter import count

VERDICT_WORDS = {
    "supported": "Supported",
    "contradicted": "Contradicted",
    "unsupported": "Nothing was found to support this",
    "unstated": "Not stated",
}

_HIGH, _LOW = 0.8, 0.6


class Fact(NamedTuple):
    value: str
    note: str
    tone: str = ""


def confidence(result: Mapping[str, Any], *, checked: bool = False) -> Fact:
    """`checked` is for an answer that was written elsewhere."""
    share = result["confidence"]
    if result.get("tie") and not checked and result.get("answered_by") != "escalation":
        return Fact(f"{share:.0%}, a tie", "The vote was split evenly, so doubt it.", "bad")
    word, tone = ("high", "good") if share >= _HIGH else ("moderate", "")
    if share < _LOW:
        word, tone = "low", "bad"
    if checked:
        return Fact(f"{share:.0%}, {word}", "The estimated chance that all of it holds.", tone)
    trusted = result["calibrated"] or tone != "good"
    return Fact(f"{share:.0%}, {word}", f"This is {basis(result)}.", tone if trusted else "")


def evidence(result: Mapping[str, Any], *, checked: bool = False) -> Fact:
    claims = result.get("answer_claims") or ()
    verdicts = {claim["verdict"] for claim in claims}
    counted = "" if checked else claims_in_a_sentence(claims)
    if result["grounded"]:
        return Fact("Grounded", counted or "The documents support this answer.", "good")
    if not (result["knowledge"]["passages"] or any(claim["passage"] for claim in claims)):
        return Fact("Not grounded", "It rests on the model alone.")
    if "contradicted" in verdicts:
        return Fact("Contradicted", counted or "The sources say otherwise.", "bad")
    if "unsupported" in verdicts:
        word = "Partly grounded" if "supported" in verdicts else "Not grounded"
        return Fact(word, counted or "The sources do not support all of it.", "doubt")
    return Fact("Not grounded", "No document of yours was shown to support it.")


def cost(usage: Mapping[str, Any], noun: str = "model call") -> Fact:
    note = _tokens_and_time(usage)
    if stronger := usage["by_step"].get("escalate"):
        calls = count(stronger["calls"], "call")
        note += f"; of which the stronger model: {calls}, {_tokens_and_time(stronger)}"
    return Fact(count(usage["calls"], noun), note)


def _tokens_and_time(spend: Mapping[str, Any]) -> str:
    tokens = "tokens unknown"
    if spend["total_tokens"] is not None:
        tokens = f"{spend['input_tokens']:,} tokens in, {spend['output_tokens']:,} out"
    return f"{tokens}, {spend['seconds']:,.1f} s"


def claims_in_a_sentence(claims: Sequence[Mapping[str, Any]]) -> str:
    if not (total := len(claims)):
        return ""
    verdicts = Counter(claim["verdict"] for claim in claims)
    if len(verdicts) == 1:
        few = {1: "Its one claim is", 2: "Both claims are"}
        return f"{few.get(total, f'All {total} claims are')} {min(verdicts)}."
    (most, first), *rest = [(verdicts[name], name) for name in VERDICT_WORDS if verdicts[name]]
    parts = [f"{most} of {total} claims {'is' if most == 1 else 'are'} {first}"]
    return f"{', '.join([*parts, *(f'{number} {name}' for number, name in rest)])}."
