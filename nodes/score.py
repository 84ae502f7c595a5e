"""The chance that the answer is right, and whether that is enough to give it."""

from functools import cache
from typing import cast

from aurora_cot.answers import same_answer
from aurora_cot.confidence import calibration
from aurora_cot.confidence.signals import Signals, evidence_signals, raw_confidence, vote_signals
from aurora_cot.core.state import Candidate, Draft, Refusal, State, Update
from aurora_cot.models import embedder
from aurora_cot.nodes.cited.doubt import needs_another_look
from aurora_cot.nodes.cited.in_force import held_to_current
from aurora_cot.nodes.drafts import standing
from aurora_cot.nodes.fingerprint import fingerprint
from aurora_cot.nodes.run import Run
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.verifiers.fit import wholly_supported


async def score(state: State, run: Run) -> Update:
    if state["rationales"]:
        await run.deps.model.learn_weights()  # a resumed run may not have called the model yet
    return await in_thread(lambda: _checked_and_scored(state, run))


def _checked_and_scored(state: State, run: Run) -> Update:
    update = held_to_current(state)
    update |= _score(cast(State, state | update), run)
    has_failed = not update["confidence_signals"]  # it declined, or the check withheld it
    if has_failed and needs_another_look(cast(State, state | update), run):
        update["sampled"] = [{**draft, "refuted": True} for draft in state["sampled"]]
    return update


def _score(state: State, run: Run) -> Update:
    recipe, winner = fingerprint(run, documents=bool(state["documents"])), state["candidate"]
    if not winner or state["refusal"]:
        return {"recipe": recipe, "confidence": 0.0, "calibrated": False, "confidence_signals": {}}
    if state["to_check"]:
        return {"recipe": recipe, **_checked(winner, state)}
    if state["answered_by"] == "escalation":  # no fit or vote of ours describes its answer
        signals = _support(state, run)
        confidence, calibrated = (
            raw_confidence({"agreement": winner["agreement"], **signals}),
            False,
        )
        signals["models_agreement"] = winner["agreement"]
    else:
        confidence, calibrated, signals = calibration.estimate(
            _signals(winner, state, run),
            state["question"],
            embedder.embed,
            model=run.deps.model.identity,
            question_type=run.kind.name,
            recipe=recipe,
        )
    refusal = None
    small_talk = run.kind.format.whole_reply and not run.kind.factual  # it cannot be right or wrong
    if confidence < run.settings.min_confidence and not small_talk:
        refusal = Refusal(
            status="low_confidence",
            reason=f"The answer is withheld: its confidence, {confidence:.2f}, "
            f"is below the minimum of {run.settings.min_confidence:.2f}.",
        )
    return {
        "recipe": recipe,
        "agreement": winner["agreement"],
        "confidence": confidence,
        "calibrated": calibrated,
        "confidence_signals": signals,
        "refusal": refusal,
    }


def _checked(given: Candidate, state: State) -> Update:
    """For an answer written elsewhere, the chance that all of it is supported."""
    scores = [claim["score"] for claim in state["answer_claims"]]
    signals = evidence_signals(state["answer_claims"], None)
    signals["wholly_supported"] = round(wholly_supported(scores), 4)
    if state["sampled"]:
        signals["agreement"] = given["agreement"]
    return {
        "agreement": signals.get("agreement", 0.0),
        "confidence": signals["wholly_supported"],
        "confidence_signals": signals,
    }


def _signals(winner: Candidate, state: State, run: Run) -> Signals:
    elected = next(iter(state["votes"]), winner["answer"])

    @cache
    def backs(answer: str | None) -> bool:
        if answer is None or answer == elected:
            return answer is not None
        return same_answer(answer, elected, run.kind, state["question"])

    def is_program(draft: Draft) -> bool:
        return draft.get("computed", False)

    return {
        "agreement": winner["agreement"],
        **vote_signals(standing(state["sampled"]), state["revised"], backs, is_program),
        **_support(state, run),
    }


def _support(state: State, run: Run) -> Signals:
    claims = state["answer_claims"]
    signals = evidence_signals(claims, state["knowledge"].get("margin"))
    if run.plan.way == "cite":
        signals["relevance"] = state["knowledge"].get("relevance", 0.0)
        signals["first_look"] = float(not any(d.get("refuted") for d in state["sampled"]))
    if claims and run.kind.format.whole_reply and (run.plan.sources_only or state["grounded"]):
        signals["wholly_supported"] = round(wholly_supported([c["score"] for c in claims]), 4)
    return signals
