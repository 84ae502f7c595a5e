"""Writes the result: the answer with its sources, or why there is none, and what it cost."""

from pydantic import JsonValue

from aurora_cot.core.state import Candidate, Passage, Refusal, State, Update
from aurora_cot.core.usage import usage
from aurora_cot.nodes.refusals import no_winner
from aurora_cot.nodes.research import looked_for, with_sources
from aurora_cot.nodes.run import Run
from aurora_cot.nodes.tally import in_order, passages_read
from aurora_cot.verifiers import Claim
from aurora_cot.verifiers.words import supporting


def respond(state: State, run: Run) -> Update:
    winner, refusal = state["candidate"], state["refusal"]
    if winner and not refusal:
        outcome = _answer(winner, state, run)
    else:
        outcome = _refuse(refusal or no_winner(state, run), state, run)
    ledger = [*state["ledger"], run.entry()]
    demonstrated = any(draft.get("demonstrated", True) for draft in state["sampled"])
    return {
        **outcome,
        "question_type": run.kind.name,
        "answer_claims": state["answer_claims"],
        "answered_by": state["answered_by"],
        "answer_review": state["answer_review"],
        "answer_fields": state["answer_fields"],
        "field_agreement": state["field_agreement"],
        "demonstrations": state["demonstrations"] if demonstrated else [],
        "degraded": any(entry["degraded"] for entry in ledger),
        "usage": usage(ledger),
        "warnings": list(dict.fromkeys(text for entry in ledger for text in entry["warnings"])),
    }


def _answer(winner: Candidate, state: State, run: Run) -> Update:
    answer = winner["answer"]
    value: JsonValue
    if state["to_check"]:
        value = answer
    elif "value" in winner:
        value = winner["value"]
    else:
        value = run.kind.format.to_json(answer, state["question"], winner["text"])
    ours = not state["to_check"] and state["answered_by"] != "reviewer"
    if run.plan.guessing_off and not (state["grounded"] or state["grounded_in"]) and ours:
        run.warn("The model worked this answer out; it does not stand in your sources.")
    cited = state["grounded_in"] or _from_wikis(winner, state, run)
    return {
        "answer": answer,
        "answer_status": "answered",
        "answer_value": value,
        "reply": with_sources(winner["text"], cited, state["knowledge"]),
    }


def _refuse(refusal: Refusal, state: State, run: Run) -> Update:
    reply = refusal["reason"]
    run.warn(reply)
    if refusal["status"] in ("unreadable", "declined"):
        # Nothing is being withheld, so the user gets what one plain call would have said.
        texts = (draft["text"].strip() for draft in in_order(state["sampled"]))
        if said := next(filter(None, texts), None):
            reply += f" It wrote:\n\n{said}"
    elif refusal["status"] == "not_in_sources":
        reply = with_sources(f"{reply} {looked_for(state['knowledge'])}", [], state["knowledge"])
    return {
        "answer": None,
        "answer_status": refusal["status"],
        "answer_value": None,
        "reply": reply,
        "grounded": False,
        "grounded_in": [],
    }


def _from_wikis(winner: Candidate, state: State, run: Run) -> list[Passage]:
    """The wiki passages that share the answer's words. They are cited, but ground nothing."""
    words = run.kind.format.claim(winner["answer"], state["question"]) or ""
    claim = Claim(words, state["question"], short=True, context=winner["text"])
    return supporting(claim, [p for p in passages_read(state, run) if not p.get("own")])
