"""The join after each wave of samples. It calls no model; its router chooses what comes next."""

from collections.abc import Sequence

from aurora_cot.answers import count_votes
from aurora_cot.core.state import Draft, Passage, Rationale, State, Update
from aurora_cot.nodes.research import evidence
from aurora_cot.nodes.run import Inquiry, Run


def tally(state: State, run: Run) -> Update:
    samples = in_order(state["sampled"])
    answers = [draft["answer"] for draft in samples]
    votes = count_votes(answers, run.kind, question=state["question"]).votes
    return {"rationales": shown(samples), "initial_votes": votes}


def passages_read(state: State, inquiry: Inquiry) -> list[Passage]:
    """Those that reached the rationales, directly or through their revision."""
    were_read = state["revised"] or inquiry.plan.evidence == "first"
    return evidence(state["knowledge"]) if were_read else []


def in_order(drafts: Sequence[Draft]) -> list[Draft]:
    return sorted(drafts, key=lambda draft: draft["index"])


def shown(drafts: Sequence[Draft]) -> list[Rationale]:
    return [{"text": d["text"], "answer": d["answer"]} for d in drafts if not d["lost"]]
