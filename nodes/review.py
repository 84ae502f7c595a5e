"""The pause on a doubtful answer, where a person accepts, corrects or rejects it."""

from collections.abc import Callable
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from aurora_cot.core.state import Candidate, Refusal, Review, State, Update
from aurora_cot.nodes.pause import latest_reply
from aurora_cot.nodes.run import Inquiry, Run

_SHOWN = ("question", "confidence", "calibrated", "votes", "answer_claims")


def needs_review(state: State, inquiry: Inquiry) -> bool:
    """An answer that is withheld only for its confidence is one that a person may release."""
    refusal = state["refusal"]
    reviewable = not refusal or refusal["status"] == "low_confidence"
    doubtful = state["confidence"] < inquiry.settings.review_below
    small_talk = inquiry.kind.format.whole_reply and not inquiry.kind.factual
    exempt = small_talk or state["to_check"]
    return bool(state["candidate"]) and reviewable and doubtful and not exempt


def review(state: State, run: Run) -> Update:
    winner = state["candidate"]
    assert winner
    pause = {key: value for key, value in state.items() if key in _SHOWN}
    pause |= {"answer": winner["answer"], "reply": winner["text"]}
    pause |= {"verdicts": ["accept", "correct", "reject"]}

    def read(written: str) -> str | None:
        return run.kind.format.normalise(written, state["question"])

    reply = latest_reply(pause, _form(read, run.kind.format.instruction))
    update: Update = {
        "answer_review": Review(verdict=reply.verdict, proposed=winner["answer"]),
        "refusal": None,
    }
    if reply.verdict == "reject":
        update["refusal"] = Refusal(status="rejected", reason="A reviewer rejected the answer.")
    elif reply.verdict == "correct":
        update |= {
            "candidate": Candidate(
                answer=read(reply.answer) or "", text=reply.answer, agreement=0, declined=0
            ),
            "answered_by": "reviewer",
            "grounded": False,
            **{key: [] for key in ("grounded_in", "answer_claims")},
            **{key: {} for key in ("answer_fields", "field_agreement")},
        }
    return update


def _form(read: Callable[[str], str | None], form: str) -> type[BaseModel]:
    class Verdict(BaseModel):
        model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

        verdict: Literal["accept", "correct", "reject"]
        answer: str = Field(default="", description="The right answer, for a correction.")

        @model_validator(mode="before")
        @classmethod
        def _spell_out(cls, reply: Any) -> Any:
            if isinstance(reply, bool):
                return {"verdict": "accept" if reply else "reject"}
            return (
                {"verdict": "correct", **reply} if isinstance(reply, dict) else {"verdict": reply}
            )

        @model_validator(mode="after")
        def _has_its_answer(self) -> Self:
            if self.verdict == "correct" and read(self.answer) is None:
                raise ValueError(f"a correction needs an answer that is {form}")
            if self.verdict != "correct" and self.answer.strip():
                raise ValueError("an answer goes only with the verdict 'correct'")
            return self

    return Verdict
