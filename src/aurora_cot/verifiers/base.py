"""What a verifier is, whether built in or a user's own."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from aurora_cot.core.errors import AuroraError
from aurora_cot.core.state import CheckedClaim, Passage, Verdict

ELLIPSIS = " … "
"""Parts the stretches of a quote, where a claim rests on several."""

Ask = Callable[[str], Awaitable[str]]
"""Gives the chat model's reply to a prompt, billed to the calling step. Raises CallFailed."""


@dataclass(frozen=True)
class Claim:
    text: str
    question: str = ""
    """What the reply answers."""
    short: bool = False
    """The text is the bare answer, which means something only with the question."""
    context: str = ""
    """The reply's text before it: its working, and what "it" refers to."""
    lead: str = ""
    """The heading or lead-in of a list's item, or the header of a table's row."""
    silence: bool = False
    """It says that the passages, or the writer, cannot tell."""


@runtime_checkable
class Verifier(Protocol):
    async def verify(
        self, claims: Sequence[Claim], passages: Sequence[Passage], ask: Ask
    ) -> list[CheckedClaim]:
        """One result a claim, in order. Only its `verdict` must be given."""


class _Finding(BaseModel):
    verdict: Verdict
    score: float | None = Field(default=None, ge=0, le=1)
    quote: str | None = None
    passage: Passage | None = None


_FINDINGS = TypeAdapter(list[_Finding])


def read_findings(given: object, claims: Sequence[Claim], giver: str) -> list[CheckedClaim]:
    """A verifier's results, with what it left out filled in."""
    try:
        findings = _FINDINGS.validate_python(given)
    except ValidationError as error:
        problem = error.errors()[0]
        place = problem["loc"][-1] if len(problem["loc"]) > 1 else "its result"
        raise AuroraError(
            f"{giver} must give a list of dicts, each with a verdict ({place}: {problem['msg']})."
        ) from error
    if len(findings) != len(claims):
        raise AuroraError(
            f"{giver} gave {len(findings)} results for {len(claims)} claims; "
            "it must give one for each, in order."
        )
    return [
        CheckedClaim(
            text=claim.text,
            verdict=each.verdict,
            score=float(each.verdict == "supported") if each.score is None else each.score,
            quote=each.quote,
            passage=each.passage,
        )
        for claim, each in zip(claims, findings, strict=True)
    ]


def all_or_nothing(claim: Claim, support: Passage | None) -> CheckedClaim:
    """The result of a verifier that knows no degrees and picks no quote."""
    return CheckedClaim(
        text=claim.text,
        verdict="supported" if support else "unsupported",
        score=float(bool(support)),
        quote=None,
        passage=support,
    )
