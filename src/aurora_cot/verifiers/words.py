"""Checks a claim by the words that it shares with a passage.

That catches an answer that comes from nowhere in the passages. It cannot catch one that is in them
but answers another question.
"""

import re
from collections.abc import Sequence

from aurora_cot.answers import in_digits
from aurora_cot.core.state import CheckedClaim, Passage
from aurora_cot.verifiers.base import Ask, Claim, all_or_nothing

_NEGATION = re.compile(r"\b(?:no|never|none|cannot)\b|n['’]t\b")
_FILLER = re.compile(
    r"the|and|for|are|was|yes|you|your|that|this|with|from|they|does|can|per|what|which|"
    r"answer|passages?|states?|says?"
)
# Like a figure, each of these changes a policy outright: 30 weeks or "not 30 days" is not 30 days.
_DECISIVE = re.compile(r"\d.*|not|minut|hour|day|week|month|year")


class WordVerifier:
    async def verify(
        self, claims: Sequence[Claim], passages: Sequence[Passage], ask: Ask
    ) -> list[CheckedClaim]:
        return [all_or_nothing(c, next(iter(supporting(c, passages)), None)) for c in claims]


def supporting(claim: Claim, passages: Sequence[Passage]) -> list[Passage]:
    literal = _terms(claim.text)
    # A yes or a label is in no passage, so there the question and its reasoning stand in.
    wanted = literal or _terms(f"{claim.question} {claim.context}")
    decisive = set(filter(_DECISIVE.fullmatch, literal))
    enough = max(1, len(wanted) * (0.5 if literal else 0.25))

    def supports(passage: Passage) -> bool:
        terms = _terms(f"{passage['title']} {passage.get('location', '')} {passage['text']}")
        return decisive <= terms and len(wanted & terms) >= enough

    return list(filter(supports, passages))


def _terms(text: str) -> set[str]:
    """Numbers by value, and words by their first five letters, which forgives most endings."""
    plain = _NEGATION.sub(" not ", in_digits(text).casefold())
    terms = set()
    for number, word in re.findall(r"(\d+(?:,\d{3})*(?:\.\d+)?)|([^\W\d_]+)", plain):
        if number:
            terms.add(f"{float(number.replace(',', '')):.12g}")
        elif len(word) > 2 and not _FILLER.fullmatch(word):
            terms.add(word.replace("daily", "day").removesuffix("ly").removesuffix("s")[:5])
    return terms
