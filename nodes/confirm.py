"""The pause after step 1, where a person accepts or corrects the type."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model, model_validator

from aurora_cot.core.state import State, Update
from aurora_cot.nodes.pause import check_can_pause, latest_reply
from aurora_cot.nodes.run import Run


def confirm(state: State, run: Run) -> Update:
    check_can_pause(run, "Confirming the type", "confirm=False")
    choices = list(run.deps.types)
    proposed = str(state.get("question_type") or state["kind"])
    pause = {"question": state["question"], "question_type": proposed, "choices": choices}
    if proposed not in choices:
        pause["problem"] = f"{proposed!r} is not a question type; pick one of the choices."
    form = _form(proposed, choices)
    # A valid edit of the state is a reply in itself.
    edited = proposed != state["kind"] and proposed in choices
    name = latest_reply(pause, form, form(question_type=proposed) if edited else None).question_type
    return {"question_type": name, "kind": name, "type_given": name != state["kind"]}


def _form(proposed: str, choices: Sequence[str]) -> Any:
    class Reply(BaseModel):
        model_config = ConfigDict(extra="forbid")

        @model_validator(mode="before")
        @classmethod
        def _spell_out(cls, reply: object) -> object:
            if reply is True:
                return {"question_type": proposed}
            return reply if isinstance(reply, dict) else {"question_type": reply}

    field = Field(description="The type of the question.", json_schema_extra={"default": proposed})
    names: Any = Literal[tuple(choices)]
    return create_model("Confirmation", __base__=Reply, question_type=(names, field))
