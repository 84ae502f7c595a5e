"""OpenVINO's server. It speaks as llama.cpp's does, so that one client serves both."""

import json
import math
import secrets
from collections.abc import AsyncIterator
from functools import partial

import openvino_genai as genai
from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from aurora_cot.engine.checkpoint import read_json
from aurora_cot.engine.completion import Completion, Json
from aurora_cot.engine.orders import Launch
from aurora_cot.engine.request import Request
from aurora_cot.engine.scheduler import Failed, Scheduler, invalid
from aurora_cot.engine.text import Vocabulary

_ACTIVATION_GROUP = 128
_TOKENS_A_STEP = 128  # a prompt is read in pieces, so that other replies and cancelling go on
_LARGEST_REQUEST = 2**22


class Server:
    def __init__(self, launch: Launch) -> None:
        config = read_json(launch.weights / "config.json")
        self._launch = launch
        self._context = min(launch.slot_context, config["max_position_embeddings"])
        self._vocabulary = Vocabulary(launch.weights)
        load = partial(_pipeline, launch, self._vocabulary.native, config["hidden_size"])
        self._scheduler = Scheduler(load, launch.slots)

    async def run(self) -> None:
        app = web.Application(middlewares=[self._guard], client_max_size=_LARGEST_REQUEST)
        app.add_routes(
            [web.get("/props", self._properties), web.post("/v1/chat/completions", self._complete)]
        )
        runner = web.AppRunner(app, handler_cancellation=True, access_log=None)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", self._launch.port).start()
        await self._scheduler.run()

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        given = request.headers.get("Authorization", "").encode(errors="replace")
        try:
            if not secrets.compare_digest(given, f"Bearer {self._launch.api_key}".encode()):
                raise Failed("Invalid API Key", 401, "authentication_error")
            return await handler(request)
        except Failed as failure:
            return web.json_response(failure.body, status=failure.status)

    async def _properties(self, _: web.Request) -> web.Response:
        described = {
            "total_slots": self._launch.slots,
            "default_generation_settings": {"n_ctx": self._context},
            "chat_template": self._vocabulary.native.chat_template,
        }
        return web.json_response(described | self._scheduler.load)

    async def _complete(self, http: web.Request) -> web.StreamResponse:
        try:
            request = Request.model_validate_json(await http.read())
        except ValidationError as error:
            first = error.errors()[0]
            field = ".".join(map(str, first["loc"])) or "request"
            raise invalid(f"'{field}': {first['msg']}") from None
        if request.n > self._launch.slots:
            raise invalid(f"'n' must be at most {self._launch.slots}")
        messages = [(message.role, message.text) for message in request.messages]
        prompt = self._vocabulary.prompt(messages, request.chat_template_kwargs)
        if (room := self._context - len(prompt)) < 1:
            raise invalid(
                f"request ({len(prompt)} tokens) exceeds the available context size "
                f"({self._context} tokens), try increasing it",
                "exceed_context_size_error",
            )
        completion = Completion(request, prompt, room, self._launch.alias, self._vocabulary)
        self._scheduler.submit(list(completion.jobs))
        try:
            chunks = completion.chunks(self._scheduler)
            if request.stream:
                return await _stream(http, chunks)
            async for _ in chunks:
                pass
            return web.json_response(completion.whole())
        finally:
            for job in completion.jobs:  # also reached when the caller hangs up
                self._scheduler.cancel(job)


async def _stream(http: web.Request, chunks: AsyncIterator[Json]) -> web.StreamResponse:
    first = await anext(chunks)  # until now, a failure can still have a status of its own
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(http)

    async def send(data: str) -> None:
        await response.write(f"data: {data}\n\n".encode())

    await send(json.dumps(first))
    try:
        async for chunk in chunks:
            await send(json.dumps(chunk))
    except Failed as failure:
        await send(json.dumps(failure.body))
    await send("[DONE]")
    return response


def _pipeline(
    launch: Launch, tokenizer: genai.Tokenizer, width: int
) -> genai.ContinuousBatchingPipeline:
    batching = genai.SchedulerConfig()
    batching.enable_prefix_caching = True
    batching.cache_size = launch.cache_mib // 1024
    batching.max_num_seqs = launch.slots
    batching.max_num_batched_tokens = _TOKENS_A_STEP
    return genai.ContinuousBatchingPipeline(
        str(launch.weights),
        tokenizer,
        batching,
        "CPU",
        INFERENCE_NUM_THREADS=launch.threads,
        ENABLE_CPU_PINNING=False,  # pinned threads stall whenever the machine has other work
        # Activations are rounded to eight bits too, in the weights' own groups. That is done only
        # from full floats, and a processor that has bfloat16 would otherwise use those.
        INFERENCE_PRECISION_HINT="f32",
        DYNAMIC_QUANTIZATION_GROUP_SIZE=math.gcd(width, _ACTIVATION_GROUP),
    )
