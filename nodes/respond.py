"""Writes the result: the answer with its sources, or why there is none, and what it cost."""

from pydantic import JsonValue

from aurora_cot.core.state import Candidate, Passage, Refusal, State, Update
from aurora_cot.core.usage import usage
from aurora_cot.knowledge.citations import closest_sentence
from aurora_cot.nodes.cited.natural import answer_first, concludes, own_refusal, short_answer
from aurora_cot.nodes.drafts import passages_read, standing
from aurora_cot.nodes.refusals import no_winner, unread_files
from aurora_cot.nodes.research import with_sources
from aurora_cot.nodes.run import Run
from aurora_cot.text.words import terms

OWN_WORK = "This is the model's own work, and is not from the documents. [unsupported]"

_MOST_CITED = 2
_LEAST_SHARED = 3


def respond(state: State, run: Run) -> Update:
    winner, refusal = state["candidate"], state["refusal"]
    if winner and not refusal:
        outcome = _answer(winner, state, run)
    else:
        outcome = _refuse(refusal or no_winner(state, run), state, run)
    ledger = [*state["ledger"], run.entry()]
    demonstrated = any(draft.get("demonstrated") for draft in state["sampled"])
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
    question, answer, text = state["question"], winner["answer"], winner["text"]
    if winner.get("natural"):  # the check may have marked it since the vote
        answer = text.strip() if run.kind.format.whole_reply else short_answer(text, question)
    value: JsonValue
    if state["to_check"]:
        value = answer
    elif "value" in winner:
        value = winner["value"]
    else:
        value = run.kind.format.to_json(answer, question, text)
    if run.plan.way == "cite" and concludes(text) and not run.kind.format.whole_reply:
        text = answer_first(text, run.kind.format.claim(answer, question) or answer)
    if _is_own_work(state, run):
        run.warn("The model worked this answer out; it does not stand in your sources.")
        text = f"{text.strip()}\n\n{OWN_WORK}"
    cited = state["grounded_in"] or _from_wikis(winner, state, run)
    return {
        "answer": answer,
        "answer_status": "answered",
        "answer_value": value,
        "reply": with_sources(text, cited, state["knowledge"]),
    }


def _is_own_work(state: State, run: Run) -> bool:
    """Whether there are sources to keep to, and the reply says things that rest on none of them."""
    plan, ours = run.plan, state["answered_by"] != "reviewer"
    let_through = plan.own_sources and not (plan.sources_only or run.settings.guess)
    asserts = state["answer_claims"] or not run.kind.format.whole_reply
    unfounded = asserts and not (state["grounded"] or state["grounded_in"])
    return bool(let_through and ours and unfounded) and plan.way in ("vote", "write")


def _refuse(refusal: Refusal, state: State, run: Run) -> Update:
    reply = refusal["reason"]
    run.warn(reply)
    drafts = [draft for draft in standing(state["sampled"]) if draft["text"].strip()]
    if refusal["status"] in ("unreadable", "declined") and drafts:
        # Nothing is being withheld, so the user gets what one plain call would have said.
        reply = drafts[0]["text"].strip()
    elif refusal["status"] == "not_in_sources" and drafts and drafts[0]["declined"]:
        reply = own_refusal(drafts[0]["text"], state["question"], state["instructions"]) or reply
    if refusal["status"] in ("not_in_sources", "contradicted", "source_failed"):
        reply = f"{reply} {unread_files(state)}".strip()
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
    needed = set(terms(run.kind.format.claim(winner["answer"], state["question"]) or ""))
    said = set(terms(f"{state['question']} {winner['text']}"))
    shared = [
        (len(said.intersection(terms(closest_sentence(passage, winner["text"])))), passage)
        for passage in passages_read(state, run)
        if not passage.get("own") and needed <= set(terms(f"{passage['title']} {passage['text']}"))
    ]
    best = sorted(shared, key=lambda pair: -pair[0])[:_MOST_CITED]
    return [passage for count, passage in best if count >= (1 if needed else _LEAST_SHARED)]
