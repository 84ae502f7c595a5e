"""Results and errors in the shapes of OpenAI's chat completions API."""

import json
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from starlette.responses import JSONResponse

from aurora_cot.core.errors import CallFailed, InputError, ModelError, PromptTooLong
from aurora_cot.core.state import Result
from aurora_cot.nodes.events import ReplyPieces
from aurora_cot.web.visitors import explain


class Refusal(Exception):
    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.status = status
        kind = "invalid_request_error" if status < 500 else "server_error"
        self.body = {"error": {"message": message, "type": kind, "param": None, "code": code}}

    def response(self) -> JSONResponse:
        # Our own calls were retried already; a client's retry would pay for the whole run again.
        headers = {"Retry-After": "2"} if self.status == 429 else {"x-should-retry": "false"}
        return AsciiJSON(self.body, self.status, headers)


class AsciiJSON(JSONResponse):
    """Escapes all but ASCII, so that even half a surrogate pair can be sent back."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()


def refusal_for(error: Exception) -> Refusal:
    match error:
        case InputError():
            return Refusal(400, "invalid_value", explain(error))
        case PromptTooLong():
            return Refusal(400, "context_length_exceeded", explain(error))
        case ModelError() | CallFailed():
            return Refusal(502, "model_failed", explain(error))
        case _:
            return Refusal(500, "internal_error", explain(error))


class Completion:
    """One reply, whole or as server-sent events."""

    def __init__(self, model: str, content: Callable[[Result], str | None]) -> None:
        """Where `content` gives none, the result's reply is sent as a refusal."""
        self._head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time())}
        self._head["model"] = model
        self._content = content
        self._pieces = ReplyPieces()

    def whole(self, result: Result) -> dict[str, Any]:
        content = self._content(result)
        refusal = result["reply"] if content is None else None
        message = {"role": "assistant", "content": content, "refusal": refusal}
        return self._head | {
            "object": "chat.completion",
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": _usage(result),
            "aurora": result,
        }

    def opening(self) -> str:
        return self._chunk({"role": "assistant", "content": ""})

    def piece(self, written: Mapping[str, Any]) -> str:
        """For an event of the final reply."""
        return self._chunk({"content": self._pieces.after_event(written)})

    def closing(self, result: Result, *, with_usage: bool) -> Iterator[str]:
        if (content := self._content(result)) is None:
            yield self._chunk({"refusal": result["reply"]})
        else:
            yield self._chunk({"content": self._pieces.rest_of(content)})
        yield self._chunk({}, "stop", aurora=result)
        if with_usage:
            yield self._chunk({}, choices=[], usage=_usage(result))
        yield "data: [DONE]\n\n"

    def _chunk(self, delta: dict[str, str], finish: str | None = None, **fields: Any) -> str:
        choices = [{"index": 0, "delta": delta, "finish_reason": finish}]
        return event(self._head | {"object": "chat.completion.chunk", "choices": choices} | fields)


def as_written(result: Result) -> str | None:
    """The answer alone, for a caller that will parse it."""
    return result["answer"]


def event(body: object) -> str:
    return f"data: {json.dumps(body)}\n\n"


def _usage(result: Result) -> dict[str, int | None] | None:
    usage = result["usage"]
    if usage["total_tokens"] is None:
        return None
    return {
        "prompt_tokens": usage["input_tokens"],
        "completion_tokens": usage["output_tokens"],
        "total_tokens": usage["total_tokens"],
    }
