"""The model alone, in one call, for a chat front end's titles, tags and suggestions."""

from collections.abc import Mapping
from typing import Any

from langchain_core.messages import convert_to_messages
from langchain_core.runnables import RunnableConfig

from aurora_cot.core.usage import add_tokens
from aurora_cot.models import Model
from aurora_cot.models.messages import Request
from aurora_cot.nodes.events import REPLY_SINK


async def ask_plainly(
    model: Model,
    turns: list[tuple[str, str]],
    schema: Mapping[str, Any] | None,
    config: RunnableConfig,
) -> dict[str, Any]:
    """As much of a result as there is with no sources, no vote and no check."""
    *earlier, (role, last) = turns
    # Some front ends ask for a title in a closing system message, which few servers take.
    messages = convert_to_messages([*earlier, (role if role == "assistant" else "user", last)])
    sink = None if schema else config.get("configurable", {}).get(REPLY_SINK)
    on_text = (lambda text: sink({"offset": 0, "text": text})) if sink else None
    reply = await model.ask(Request("plain", messages, schema=schema, on_text=on_text), config)
    failed = schema is not None and reply.value is None
    return {
        "answer": None if failed else reply.text,
        "answer_status": "invalid_output" if failed else "answered",
        "reply": "The model did not write the JSON that was asked for." if failed else reply.text,
        "warnings": list(reply.warnings),
        "usage": {
            "calls": reply.calls,
            "input_tokens": reply.input_tokens,
            "output_tokens": reply.output_tokens,
            "total_tokens": add_tokens([reply.input_tokens, reply.output_tokens]),
        },
    }
