"""Requests that are not questions, which go to the model in one call and come back untouched.

A chat front end asks its model for titles, tags and suggestions, and parses what comes back.
A vote would multiply their cost, and a rationale or a line on confidence would break them.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, cast

from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.runnables import RunnableConfig

from aurora_cot.core.state import Question, Result
from aurora_cot.core.usage import usage
from aurora_cot.nodes.begin import MAX_TURNS, clean_slate
from aurora_cot.nodes.events import REPLY_SINK
from aurora_cot.nodes.run import Dependencies, Run, blank_question, share
from aurora_cot.storage.text import storable
from aurora_cot.web.chores import ends, is_chore
from aurora_cot.web.requests import ANY_OBJECT

_ASKS_FOR_JSON = re.compile(
    r"\b(?:reply|respond|answer|return|output|give|extract)\b[^.?\n]{0,120}"
    r"\b(?:as|in|only|with)(?: (?:an?|valid|raw|strict|pure))* JSON\b|\bJSON (?:only\b|format:)",
    re.IGNORECASE,
)
_NAMES_JSON = re.compile(r"\bJSON\b( array| list)?", re.IGNORECASE)
_FENCED = re.compile(r"```\w*\n(.*)```", re.DOTALL)
_SKIPPED = "The request was no question to vote on, so it went to the model in one call."


def passes_through(
    question: Question, schema: Mapping[str, Any] | None, deps: Dependencies
) -> bool:
    if question.get("question_type") or question.get("question_documents"):
        return False
    if is_chore(question):
        return True
    # JSON of no stated shape cannot be voted on, but the operator's sources and threshold hold.
    shapeless = schema == ANY_OBJECT or (schema is None and _find(_ASKS_FOR_JSON, question))
    return bool(shapeless) and not (deps.sources.has_own or deps.settings.min_confidence)


async def pass_through(
    question: Question, schema: Mapping[str, Any] | None, deps: Dependencies, config: RunnableConfig
) -> Result:
    """A result with no votes and no confidence."""
    asked = storable(question["question"])
    instructions = question.get("answer_instructions") or ""
    state = blank_question("open", deps) | {"instructions": instructions}
    run = Run("passthrough", deps, state, config)
    if len(question.get("earlier_turns", [])) > MAX_TURNS:
        run.warn("The start of the conversation was not read.")
    named = _find(_NAMES_JSON, question)
    if schema is None and named and not named[1] and is_chore(question):
        schema = ANY_OBJECT
    wants_json = bool(schema is not None or named)

    def conversation(room: float) -> list[BaseMessage]:
        turns = share(question.get("earlier_turns", [])[::-1], room)[::-1]
        speakers = {"user": HumanMessage, "assistant": AIMessage}
        return [*(speakers[t["role"]](storable(t["content"])) for t in turns), HumanMessage(asked)]

    sink = None if wants_json else config.get("configurable", {}).get(REPLY_SINK)
    on_text = (lambda text: sink({"offset": 0, "text": text})) if sink else None
    reply = await run.ask_to_fit(conversation, instructed=True, schema=schema, on_text=on_text)
    text, value = reply.text, reply.value
    if wants_json and value is None:
        bare = fenced[1].strip() if (fenced := _FENCED.fullmatch(text)) else text
        with suppress(ValueError, RecursionError):
            value, text = json.loads(bare), bare
    entry, failed = run.entry(), schema is not None and reply.value is None
    result = clean_slate() | {
        "question": asked,
        "question_type": "open",
        "answer": None if failed else text,
        "answer_status": "invalid_output" if failed else "answered",
        "answer_value": None if failed else text if value is None else value,
        "reply": "The model did not write the JSON that was asked for." if failed else text,
        "skipped": {"vote": _SKIPPED},
        "usage": usage([entry]),
        "warnings": entry["warnings"],
    }
    return cast("Result", {key: result[key] for key in Result.__annotations__ if key in result})


def _find(pattern: re.Pattern[str], question: Question) -> re.Match[str] | None:
    system = question.get("answer_instructions") or ""
    return pattern.search(ends(question["question"])) or pattern.search(ends(system))
