"""Step 6, self-consistency: the majority answer, and how well the rationales agree on it."""

from collections.abc import Sequence

from aurora_cot.answers import Tally, count_votes, same_answer
from aurora_cot.confidence.signals import laplace
from aurora_cot.core.state import Candidate, Draft, State, Update
from aurora_cot.nodes.cited.natural import concludes
from aurora_cot.nodes.drafts import shown, standing, stands_alone
from aurora_cot.nodes.run import Run


def vote(state: State, run: Run) -> Update:
    # A tie goes to the reply that read most, or to the plain call's, which stands until outvoted.
    samples = standing(state["sampled"])
    favoured = [draft for draft in samples if draft.get("look") or draft.get("plain")]
    update = elect(state, run, prefer=[draft["answer"] for draft in favoured + samples])
    if state["to_check"]:
        update["candidate"] = _given(state["to_check"], state, run)
    _warn_of_doubts(state, update["tie"], run)
    unchecked: Update = {"refusal": None, "answer_claims": [], "grounded": False, "grounded_in": []}
    return update | unchecked | {"revisions": shown(state["revised"])}


def elect(state: State, run: Run, prefer: Sequence[str | None]) -> Update:
    """The count and its winner. A tie goes to the answer with more support in `prefer`."""
    cast = ballots(state, run)
    answers = [ballot["answer"] for ballot in cast]
    tally = count_votes(answers, run.kind, prefer=prefer, question=state["question"])
    candidate = None
    if tally.winner is not None:
        text = next(ballot["text"] for ballot in cast if tally.agrees(ballot["answer"]))
        # A sure reply's probabilities stand in for the second sample, which was not asked for.
        voices = standing(state["sampled"]) * (2 if stands_alone(state["sampled"], run.plan) else 1)
        candidate = Candidate(
            answer=tally.winner,
            text=text,
            agreement=_agreement(tally, voices, state["revised"]),
            declined=sum(ballot["declined"] for ballot in cast),
            natural=run.plan.style == "natural" and not concludes(text),
        )
    return {"votes": tally.votes, "tie": tally.tie, "candidate": candidate}


def ballots(state: State, run: Run) -> list[Draft]:
    """Each revision, or its original where it gives no answer.

    But when the user's passages must decide, a revision that finds them silent is the last word.
    """
    cast = []
    revision_of = {revision["index"]: revision for revision in state["revised"]}
    for original in standing(state["sampled"]):
        revision = revision_of.get(original["index"], original)
        stands = revision["answer"] is None and original["answer"] is not None
        stands &= not (run.plan.sources_only and revision["declined"])
        if stands and not revision["lost"]:
            run.warn(f"Revision {revision['index'] + 1} gave no answer, so its original votes.")
        cast.append(original if stands else revision)
    return cast


def _given(text: str, state: State, run: Run) -> Candidate:
    """An answer written elsewhere stands. The vote only says how well it is backed."""
    question, cast = state["question"], ballots(state, run)
    stated = run.kind.format.read(text, question)
    backing = sum(
        same_answer(stated, ballot["answer"], run.kind, question)
        for ballot in cast
        if stated and ballot["answer"]
    )
    agreement = laplace(backing, len(cast))
    return Candidate(answer=text, text=text, agreement=agreement, declined=0)


def _warn_of_doubts(state: State, tie: bool, run: Run) -> None:
    samples = standing(state["sampled"])
    latest = state["revised"] or samples
    if tie:
        run.warn("The vote was a tie, so the answer is little better than a guess.")
    if len(latest) > 1 and (declined := sum(draft["declined"] for draft in latest)):
        run.warn(f"{declined} of {len(latest)} rationales say that the answer cannot be told.")
    texts = {draft["text"] for draft in samples}
    # There are few ways to write a short program, and a sample often follows the greedy path.
    by_chance = 600 if any(draft.get("plain") for draft in samples) else 150
    same = len(samples) > 1 and len(texts) == 1 and len(texts.pop()) > by_chance
    if same and not (run.plan.programs or run.plan.way == "cite"):
        run.warn(
            "All samples are the same, word for word, so sampling may be off "
            "(a cache, a fixed seed or temperature 0) and their agreement may mean little."
        )
    if run.over_budget:
        run.warn(f"The budget of {run.settings.token_budget} tokens was reached.")


def _agreement(tally: Tally, samples: Sequence[Draft], revisions: Sequence[Draft]) -> float:
    """Laplace's estimate of the chance that one more rationale would back the winner.

    Backing is averaged over before and after revision, since revisions read the same knowledge
    and so are not independent. A lost or unreadable rationale counts against the winner.
    """
    rounds = [drafts for drafts in (samples, revisions) if drafts]
    backing = sum(tally.agrees(d["answer"]) for drafts in rounds for d in drafts) / len(rounds)
    estimate = laplace(backing, len(samples))
    return min(estimate, 0.5) if tally.tie else estimate
