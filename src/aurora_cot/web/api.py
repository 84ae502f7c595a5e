"""`/v1/chat/completions`, for any OpenAI client, with `/v1/models` and `/v1/check`."""

import asyncio
import json
from collections.abc import AsyncIterator, Callable, Coroutine, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, cast, get_args

from fastapi import FastAPI, Request, Response
from fastapi.responses import StreamingResponse
from langchain_core.runnables import RunnableConfig
from starlette.exceptions import HTTPException

from aurora_cot.core.errors import AuroraError
from aurora_cot.core.settings import Preset, Settings
from aurora_cot.core.state import Result
from aurora_cot.graph.builder import Graph
from aurora_cot.graph.hosting import readable
from aurora_cot.graph.setup import Setup
from aurora_cot.graph.wiring import wire
from aurora_cot.knowledge import read_question_documents
from aurora_cot.nodes.begin import check_question
from aurora_cot.nodes.events import REPLY_SINK
from aurora_cot.nodes.run import Dependencies
from aurora_cot.planning.question_types import find_type
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.web.plain import ask_plainly
from aurora_cot.web.replies import (
    AsciiJSON,
    Completion,
    Refusal,
    as_written,
    event,
    refusal_for,
)
from aurora_cot.web.requests import ChatRequest, CheckRequest
from aurora_cot.web.visitors import folders_of, log_losses, public, with_models

MAX_QUESTIONS_AT_ONCE = 256
KEEP_ALIVE_SECONDS = 10

_SCHEMAS_KEPT = 32
_UNATTENDED: dict[str, Any] = {"confirm": False, "review_below": 0}

_Work = Callable[[RunnableConfig], Coroutine[Any, Any, Any]]


class _Engine:
    def __init__(self, setup: Setup) -> None:
        self.deps: Dependencies = with_models(setup.deps())
        self.graph = wire(self.deps)
        self._typed = lru_cache(_SCHEMAS_KEPT)(
            lambda schema: wire(replace(self.deps, response_format=json.loads(schema)))
        )

    async def graph_for(self, schema: Mapping[str, Any] | None) -> Graph:
        if schema is None:
            return self.graph
        return await in_thread(lambda: self._typed(json.dumps(schema)))


@dataclass(frozen=True)
class _Offer:
    engine: _Engine
    settings: Settings | None
    """None for the model alone."""


def _offers(engines: Mapping[str, Setup], plain: bool) -> dict[str, _Offer]:
    """The names that a caller may give as `model`. The first engine's have no suffix."""
    offers = {}
    for rank, (name, setup) in enumerate(engines.items()):
        engine, suffix = _Engine(setup), f"@{name}" if rank else ""
        offers[f"aurora{suffix}"] = _Offer(engine, Settings(**_UNATTENDED))
        for preset in get_args(Preset):
            settings = Settings(**_UNATTENDED, preset=preset)
            offers[f"aurora-{preset}{suffix}"] = _Offer(engine, settings)
        if plain:
            offers[f"aurora-plain{suffix}"] = _Offer(engine, None)
        # So that a client of the model itself need change nothing but its base URL.
        offers[name.removeprefix("openai:")] = offers[f"aurora{suffix}"]
    return offers


def openai_api(engines: Mapping[str, Setup], *, plain: bool = False) -> FastAPI:
    api = FastAPI(openapi_url=None)
    offers = _offers(engines, plain)
    folders = [folder for setup in engines.values() for folder in folders_of(setup.deps())]
    running: set[asyncio.Task[Result]] = set()

    def find(model: str) -> _Offer:
        if model not in offers:
            raise Refusal(
                404, "model_not_found", f"No such model; choose from: {', '.join(offers)}."
            )
        return offers[model]

    def start(work: _Work, config: RunnableConfig) -> asyncio.Task[Result]:
        if len(running) >= MAX_QUESTIONS_AT_ONCE:
            raise Refusal(429, "rate_limit_exceeded", "Too many questions at once; retry shortly.")
        run = asyncio.create_task(_finish(work, config, folders))
        running.add(run)
        run.add_done_callback(running.discard)
        return run

    @api.exception_handler(Refusal)
    async def refuse(request: Request, refusal: Refusal) -> Response:
        return refusal.response()

    @api.exception_handler(AuroraError)
    async def explain(request: Request, error: AuroraError) -> Response:
        return refusal_for(error).response()

    @api.exception_handler(HTTPException)
    async def no_route(request: Request, error: HTTPException) -> Response:
        served = "POST /v1/chat/completions, POST /v1/check and GET /v1/models"
        message = f"{error.detail}; this server has {served}."
        return Refusal(error.status_code, "unknown_url", message).response()

    @api.get("/models")
    async def models() -> Response:
        return AsciiJSON({"object": "list", "data": [_card(name) for name in offers]})

    @api.get("/models/{name:path}")
    async def model(name: str) -> Response:
        find(name)
        return AsciiJSON(_card(name))

    @api.post("/chat/completions")
    async def complete(request: Request) -> Response:
        body = ChatRequest.read(await request.body())
        work, completion = await _prepare(body, find(body.model))
        if body.stream:
            with_usage = bool(body.stream_options and body.stream_options.include_usage)
            return _Stream(partial(start, work), completion, with_usage)
        return await _unless_abandoned(start(work, {}), request, completion.whole)

    @api.post("/check")
    async def check(request: Request) -> Response:
        body = CheckRequest.read(await request.body())
        offer = find(body.model)
        if offer.settings is None:
            raise Refusal(400, "invalid_value", "model: a plain model checks nothing.")
        work = partial(offer.engine.graph.ainvoke, body.as_input(), context=offer.settings)
        return await _unless_abandoned(start(work, {}), request, lambda result: result)

    return api


def _card(name: str) -> dict[str, object]:
    return {"id": name, "object": "model", "created": 0, "owned_by": "aurora-cot"}


async def _prepare(body: ChatRequest, offer: _Offer) -> tuple[_Work, Completion]:
    """A bad request is refused here, since a stream that has begun can give no status."""
    schema, deps = body.json_schema, offer.engine.deps
    if offer.settings is None:
        plainly = partial(ask_plainly, deps.model, body.turns(), schema)
        return plainly, Completion(body.model, as_written)
    question = body.question()
    check_question(question["question"])
    if given := question.get("question_type"):
        find_type(given, deps.types)
    if body.stream and (documents := question.get("question_documents")):
        await in_thread(lambda: read_question_documents(documents))
    graph = await offer.engine.graph_for(schema)
    typed = schema is not None or deps.response_format is not None
    work = partial(graph.ainvoke, question, context=offer.settings)
    return work, Completion(body.model, as_written if typed else readable)


async def _finish(work: _Work, config: RunnableConfig, folders: list[Path]) -> Result:
    try:
        result = await work(config)
    except Exception as error:
        raise refusal_for(error) from error
    log_losses(result)
    return cast(Result, public(result, folders))


async def _unless_abandoned(
    run: asyncio.Task[Result], request: Request, shape: Callable[[Result], object]
) -> Response:
    hang_up = asyncio.ensure_future(request.receive())  # after the body, only a disconnect comes
    try:
        await asyncio.wait([run, hang_up], return_when=asyncio.FIRST_COMPLETED)
    finally:
        hang_up.cancel()
        run.cancel()
    return AsciiJSON(shape(run.result())) if run.done() else Response(None, 499)


class _Stream(StreamingResponse):
    """Sends a reply as it is written if it is known to be final. Comments keep the line open."""

    def __init__(
        self,
        start: Callable[[RunnableConfig], asyncio.Task[Result]],
        completion: Completion,
        with_usage: bool,
    ) -> None:
        written: asyncio.Queue[Mapping[str, Any] | None] = asyncio.Queue()
        self._run = run = start({"configurable": {REPLY_SINK: written.put_nowait}})
        run.add_done_callback(lambda _: written.put_nowait(None))

        async def events() -> AsyncIterator[str]:
            yield completion.opening()
            while True:
                try:
                    piece = await asyncio.wait_for(written.get(), KEEP_ALIVE_SECONDS)
                except TimeoutError:
                    yield ": working\n\n"
                    continue
                if piece is None:
                    break
                yield completion.piece(piece)
            try:
                for chunk in completion.closing(run.result(), with_usage=with_usage):
                    yield chunk
            except Refusal as refusal:
                yield event(refusal.body)

        headers = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
        super().__init__(events(), headers=headers, media_type="text/event-stream")

    async def __call__(self, *connection: Any) -> None:
        try:
            await super().__call__(*connection)
        finally:
            self._run.cancel()
