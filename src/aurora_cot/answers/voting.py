"""Counting answers by value, and telling when more samples would not change the winner."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import comb

from aurora_cot.answers.reading import Kind, same_answer


@dataclass(frozen=True)
class Tally:
    votes: dict[str, int]  # the winner first, then by falling count
    winner: str | None
    tie: bool
    winning_spellings: frozenset[str] = field(default=frozenset(), repr=False)

    def agrees(self, answer: str | None) -> bool:
        """Whether one of the counted answers voted with the winner."""
        return answer in self.winning_spellings


def count_votes(
    answers: Sequence[str | None],
    kind: Kind,
    *,
    prefer: Sequence[str | None] = (),
    question: str = "",
) -> Tally:
    """A tie goes to the answer with more support in `prefer`, the more typical, the first by name.

    Nothing depends on the order of the answers, so neither does it on which call finished first.
    """
    counts = Counter(answer for answer in answers if answer is not None)
    if not counts:
        return Tally({}, None, tie=False)
    typical = {answer: kind.format.centrality(answer, list(counts.elements())) for answer in counts}
    groups = {
        min(group, key=lambda each: (-typical[each], -counts[each], len(each), each)): group
        for group in kind.format.group(list(counts), question)
    }
    votes = {name: sum(counts[answer] for answer in group) for name, group in groups.items()}

    def support(name: str) -> int:
        return sum(
            same_answer(name, other, kind, question) for other in prefer if other is not None
        )

    ranked = sorted(votes, key=lambda name: (-votes[name], -support(name), -typical[name], name))
    winner = ranked[0]
    return Tally(
        votes={name: votes[name] for name in ranked},
        winner=winner,
        tie=len(ranked) > 1 and votes[ranked[1]] == votes[winner],
        winning_spellings=frozenset(groups[winner]),
    )


def settled(votes: Mapping[str, int], threshold: float = 0.87) -> bool:
    """The Beta rule of Aggarwal et al. 2023 (arXiv 2305.11860).

    With a and b the two highest counts, P(Beta(a+1, b+1) > 1/2) must reach the threshold. That is
    the chance of at most a heads in a+b+1 tosses of a fair coin.
    """
    a, b, *_ = [*sorted(votes.values(), reverse=True), 0, 0]
    tosses = a + b + 1
    chance = Fraction(sum(comb(tosses, heads) for heads in range(a + 1)), 2**tosses)
    return a > 0 and chance >= Fraction(str(threshold))
