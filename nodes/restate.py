"""Makes a follow-up in a conversation into a question that stands alone."""

import json
import re

from aurora_cot.core.errors import CallFailed
from aurora_cot.core.state import State, Update
from aurora_cot.nodes.prompts import Prompt
from aurora_cot.nodes.run import Run, share
from aurora_cot.planning.plan import identification
from aurora_cot.runtime.concurrency import in_thread

_QUOTED = "The follow-up could not be restated, so it is asked with the conversation quoted."
_STATES_AN_ANSWER = re.compile(r"\banswer(?: is|:)[^?]*$", re.IGNORECASE)

RESTATE = Prompt(
    "restate",
    """Rewrite the last message as one question that can be understood without the conversation. \
Include every name, number and choice that it relies on. If it already stands alone, repeat it \
unchanged. Do not answer it: reply with the question only.

Conversation:
{conversation}

Last message: {question}""",
)


async def restate(state: State, run: Run) -> Update:
    question, turns = state["question"], state["history"] or []
    if await _goes_on_from_the_conversation(state, run):
        return {}
    lines = [f"{turn['role']}: {json.dumps(turn['content'], ensure_ascii=False)}" for turn in turns]

    def newest(room: float) -> str:
        return "\n".join(share(lines[::-1], room)[::-1])

    quoted = {"question": f"Earlier in the conversation:\n{newest(1)}\n\n{question}"}
    try:
        reply = await run.ask_to_fit(
            lambda room: run.fill(RESTATE, conversation=newest(room), question=question)
        )
    except CallFailed as error:
        run.warn(f"{_QUOTED} The call was lost: {error}", degraded=True)
        return quoted
    answered = _STATES_AN_ANSWER.search(reply.text) or (_asks(question) and not _asks(reply.text))
    if reply.finished and not answered:
        return {"question": reply.text}
    run.warn(_QUOTED)
    return quoted


async def _goes_on_from_the_conversation(state: State, run: Run) -> bool:
    """A long answer is written with the conversation in view, so only a search needs more."""
    name = state.get("question_type")
    if not name and identification(run.settings) == "classifier":
        name = await in_thread(lambda: run.deps.demos.classifier.classify(state["question"]))
    kind = run.deps.types.get(name or "")
    searched = kind and kind.factual and (run.deps.sources.has_own or state["documents"])
    return bool(kind and kind.format.whole_reply and not searched)


def _asks(text: str) -> bool:
    return any(mark in text for mark in "?？؟")
