"""Asks the chat model. It costs a call a claim, and a model may agree with its own mistakes."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from aurora_cot.core.errors import CallFailed
from aurora_cot.core.state import CheckedClaim, Passage, Verdict
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.verifiers import entailment
from aurora_cot.verifiers.base import Ask, Claim, all_or_nothing
from aurora_cot.verifiers.claims import stated
from aurora_cot.verifiers.evidence import excerpts, quote_from

_OPENING = re.compile(r"\W*(true|false|unknown|yes|no)(?:\W*$|[*\"']*\s*[.,;:!(\n–—-])", re.I)
_SURE = 0.9
# A verdict in words has no degrees, and is not always right.
_SCORES: dict[Verdict, float] = {"supported": 0.75, "unsupported": 0.15, "contradicted": 0.1}


@dataclass(frozen=True)
class ChatVerifier:
    prompt: Callable[[Claim, Sequence[Passage]], str]
    """Words a question about the claim's statement, to be answered true, false or unknown.

    Or else yes or no, where "no" only says that the passages do not give it.
    """

    async def verify(
        self, claims: Sequence[Claim], passages: Sequence[Passage], ask: Ask
    ) -> list[CheckedClaim]:
        return [await self._verify(claim, passages, ask) for claim in claims]

    async def _verify(self, claim: Claim, passages: Sequence[Passage], ask: Ask) -> CheckedClaim:
        statement, denied = stated(claim)
        if not (shown := await in_thread(lambda: excerpts(statement, passages))):
            return all_or_nothing(claim, None)
        reply = await ask(self.prompt(claim, shown))
        if not (word := await in_thread(lambda: verdict_in(reply))):
            raise CallFailed("the model's verdict could not be read")
        verdict: Verdict = "unsupported"
        if word != "unknown" and (denied or word != "no"):
            verdict = "supported" if (word in ("yes", "true")) != denied else "contradicted"
        quote, passage = await in_thread(lambda: quote_from(statement, passages))
        return CheckedClaim(
            text=claim.text, verdict=verdict, score=_SCORES[verdict], quote=quote, passage=passage
        )


def verdict_in(reply: str) -> str | None:
    """The word that a reply opens with, or else what its whole sentences come to."""
    if opening := _OPENING.match(reply):
        return opening[1].casefold()
    if not reply.rstrip("*\"' \n").endswith((".", "!")):  # it was cut off
        return None
    [(true, false)] = entailment.entailment([(reply, "The statement is true.")])
    return "true" if true > _SURE else "false" if false > _SURE else None
