"""Checks a claim by the words that it shares with a passage.

That catches an answer that comes from nowhere in the passages. It cannot catch one that is in them
but answers another question.
"""

import re
from collections.abc import Sequence

from aurora_cot.core.state import CheckedClaim, Passage
from aurora_cot.text.figures import figures, follows
from aurora_cot.text.words import terms
from aurora_cot.verifiers.base import Ask, Claim, all_or_nothing
from aurora_cot.verifiers.marks import plain

_NEGATION = re.compile(r"\b(?:not?|never|none|cannot)\b|n['’]t\b", re.IGNORECASE)


class WordVerifier:
    async def verify(
        self, claims: Sequence[Claim], passages: Sequence[Passage], ask: Ask
    ) -> list[CheckedClaim]:
        return [all_or_nothing(c, next(iter(supporting(c, passages)), None)) for c in claims]


def supporting(claim: Claim, passages: Sequence[Passage]) -> list[Passage]:
    said = plain(claim.text)
    literal = set(terms(said))
    # A yes or a label is in no passage, so there the question and its reasoning stand in.
    wanted = literal or set(terms(f"{claim.question} {claim.context}"))
    enough = max(1, len(wanted) * (0.5 if literal else 0.25))

    def supports(passage: Passage) -> bool:
        text = f"{passage['title']} {passage.get('location', '')} {passage['text']}"
        return (
            len(wanted.intersection(terms(text))) >= enough
            and all(any(follows(each, given) for given in figures(text)) for each in figures(said))
            and bool(_NEGATION.search(text) or not _NEGATION.search(said))
        )

    return list(filter(supports, passages))
