"""One request's replies, in the shapes of OpenAI's chat completions."""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Any

from aurora_cot.engine.request import Request
from aurora_cot.engine.scheduler import End, Failed, Job, Scheduler, Token
from aurora_cot.engine.text import ReplyText, Vocabulary

Json = dict[str, Any]


@dataclass
class _Choice:
    index: int
    decoder: ReplyText
    text: str = ""
    tokens: list[Json] = field(default_factory=list)
    reason: str | None = None


class Completion:
    def __init__(
        self, request: Request, prompt: list[int], room: int, model: str, vocabulary: Vocabulary
    ) -> None:
        self._request = request
        self._header = {"id": uuid.uuid4().hex, "created": int(time.time()), "model": model}
        self._events: asyncio.Queue[tuple[Job, Token | End | Failed]] = asyncio.Queue()
        self.jobs = {
            Job(prompt, request.config(index, room), request.grammar, self._deliver): _Choice(
                index, ReplyText(vocabulary.tokenizer, request.stops)
            )
            for index in range(request.n)
        }

    async def chunks(self, scheduler: Scheduler) -> AsyncIterator[Json]:
        while not all(choice.reason for choice in self.jobs.values()):
            job, event = await self._events.get()
            if isinstance(event, Failed):
                raise event
            if not (choice := self.jobs[job]).reason:
                yield self._chunk(choices=[self._advance(choice, event)])
                if choice.reason:
                    scheduler.cancel(job)
        yield self._chunk(choices=[], usage=self._usage())

    def whole(self) -> Json:
        choices = [
            self._described(choice, choice.tokens) | {"message": _message(choice.text)}
            for choice in self.jobs.values()
        ]
        body = {"object": "chat.completion", "choices": choices, "usage": self._usage()}
        return self._header | body

    def _deliver(self, job: Job, event: Token | End | Failed) -> None:
        self._events.put_nowait((job, event))

    def _advance(self, choice: _Choice, event: Token | End) -> Json:
        tokens = []
        if isinstance(event, End):
            text, choice.reason = choice.decoder.held, event.reason
        else:
            piece, text = choice.decoder.add(event.id)
            tokens.append({"token": piece, "logprob": event.logprob, "top_logprobs": []})
            choice.reason = "stop" if choice.decoder.stopped else None
        choice.text += text
        choice.tokens += tokens
        return self._described(choice, tokens) | {"delta": _message(text)}

    def _described(self, choice: _Choice, tokens: list[Json]) -> Json:
        logprobs = {"content": tokens} if self._request.logprobs else None
        return {"index": choice.index, "finish_reason": choice.reason, "logprobs": logprobs}

    def _chunk(self, **body: Any) -> Json:
        return self._header | {"object": "chat.completion.chunk"} | body

    def _usage(self) -> Json:
        first = next(iter(self.jobs))
        written = sum(len(choice.tokens) for choice in self.jobs.values())
        return {
            "prompt_tokens": len(first.prompt),
            "completion_tokens": written,
            "total_tokens": len(first.prompt) + written,
            "prompt_tokens_details": {"cached_tokens": first.cached},
        }


def _message(text: str) -> Json:
    return {"role": "assistant", "content": text}
