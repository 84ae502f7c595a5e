"""Splits what the user will read into claims, one of which may be the answer."""

from dataclasses import asdict

from aurora_cot.confidence.signals import laplace
from aurora_cot.core.state import CheckedClaim
from aurora_cot.nodes.check.state import CheckState, Item
from aurora_cot.nodes.run import Run
from aurora_cot.text.sentences import Span
from aurora_cot.text.words import terms
from aurora_cot.verifiers import Claim
from aurora_cot.verifiers.claims import split_claims
from aurora_cot.verifiers.facts import yes_or_no
from aurora_cot.verifiers.marks import plain

# The words in which our prompts ask for the answer.
_ENDING = frozenset(terms("So therefore thus the final correct answer is"))


def items_of(state: CheckState, run: Run) -> list[Item]:
    found: list[tuple[Span | None, Claim]] = [
        (span, claim)
        for span, claim in split_claims(state["candidate"]["text"], state["question"])
        # A user's verifier looks for support, which a silence cannot have.
        if not (claim.silence and run.deps.verifier)
    ]
    polled = _polled(state, run) if state["given"] else None
    if state["candidate"].get("natural"):
        facts = [claim for _, claim in found if not claim.silence]
        # A sentence that only leads into a list or a table is not yet the answer.
        answer = min(facts, key=lambda claim: plain(claim.text).endswith(":"), default=None)
    elif answer := _short_answer(state, run, polled):
        repeats = [pair for pair in found if _repeats(pair[1], answer, state)]
        found = [pair for pair in found if pair not in repeats]
        found.append((repeats[-1][0] if repeats else None, answer))
    return [
        Item(
            claim=asdict(claim),
            span=list(span) if span else None,
            is_answer=claim is answer,
            finding=polled if claim is answer else None,
            unchecked=False,
        )
        for span, claim in found
    ]


def _short_answer(state: CheckState, run: Run, polled: CheckedClaim | None) -> Claim | None:
    """None where the answer is the whole reply, or a label, which no passage would hold."""
    if state["given"]:
        return polled and Claim(polled["text"], state["question"], short=True)
    winner, form = state["candidate"], run.kind.format
    words = form.claim(winner["answer"], state["question"]) or yes_or_no(winner["answer"])
    if form.whole_reply or not words:
        return None
    return Claim(words, state["question"], short=True, context=winner["text"])


def _polled(state: CheckState, run: Run) -> CheckedClaim | None:
    """How a given answer fares in the vote of our own samples, if one was held."""
    form, votes = run.kind.format, state["votes"]
    answer = form.read(state["candidate"]["text"], state["question"]) if votes else None
    if answer is None or form.whole_reply:
        return None
    agreeing = sum(n for other, n in votes.items() if form.same(answer, other, state["question"]))
    # Free text may say the same in other words, which only the verifier can tell.
    if not agreeing and form.free_form and not form.numeric:
        return None
    score = laplace(agreeing, sum(votes.values()))
    leading = max(votes, key=votes.__getitem__)
    outvoted = 2 * votes[leading] > sum(votes.values())
    return CheckedClaim(
        text=answer,
        verdict="supported" if score > 0.5 else "contradicted" if outvoted else "unsupported",
        score=score,
        quote=leading,
        passage=None,
    )


def _repeats(claim: Claim, answer: Claim, state: CheckState) -> bool:
    """Whether a sentence says no more than the short answer, as "So the answer is 30." does."""
    label = "" if state["given"] else state["candidate"]["answer"]
    known = set(terms(f"{answer.text} {label}")) - _ENDING
    said = set(terms(plain(claim.text))) - _ENDING
    return said == known or (said < known and (claim.short or "answer" in claim.text.casefold()))
