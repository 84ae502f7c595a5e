"""The quirks of LangChain's chat model classes: how each takes parameters and keeps its clients.

A host's model is never changed. Whatever differs is set on a copy, made once.
"""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import BaseMessage
from langchain_core.outputs import LLMResult
from pydantic import SecretStr

from aurora_cot.models import context
from aurora_cot.models.routes import Route
from aurora_cot.models.structured import is_strict
from aurora_cot.runtime.concurrency import in_thread

Close = Callable[[], Awaitable[None]]

_LIMIT_FIELDS = (
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "max_new_tokens",
    "num_predict",
)
_SEED_FIELDS = ("seed", "random_seed")
_SET_PER_CALL = {"temperature", "n", "stop", "stop_sequences", *_LIMIT_FIELDS, *_SEED_FIELDS}
_CONNECT_SECONDS = 10
_OLLAMA_PORT = 11434


@dataclass(frozen=True)
class Parameters:
    """What one request asks for. An empty one is not sent."""

    prompt_tokens: int
    """A guess."""
    limit: int
    limit_name: str
    temperature: float | None
    seed: int | None
    n: int
    stop: tuple[str, ...]
    stream: bool
    stream_options: bool
    system: bool
    logprobs: bool
    schema: Mapping[str, Any] | None


class Provider:
    """Any chat model. Parameters go in the fields that it has, since its calls may take none."""

    takes: frozenset[str] = frozenset()
    """Which of `n`, `logprobs` and `response_format` the class can send."""
    any_root = False
    """Whether a schema may describe something other than an object."""
    closes_objects = False
    """Whether an object with keys of the model's choosing would be forced to stay empty."""
    limit_names: tuple[str, ...] = ("max_tokens",)
    sync_client_fields: tuple[str, ...] = ("http_client",)

    def __init__(self, route: Route, extra_body: Mapping[str, Any], patience: float) -> None:
        """`patience` is when a client should drop a blocking call that nobody awaits any more."""
        self._route, self._patience = route, patience
        original: Any = route.model
        self._fields = set(getattr(type(original), "model_fields", ()))
        bound = dict(route.kwargs)
        body = {
            **(vars(original).get("extra_body") or {}),
            **(bound.pop("extra_body", None) or {}),
            **extra_body,
        }
        self._given = vars(original) | (vars(original).get("model_kwargs") or {}) | bound | body
        self._bound, self._body = _unmanaged(bound), _unmanaged(body)
        self.model = self._adopt(original)

    @property
    def own_limit(self) -> int | None:
        """The token limit that the host gave its model."""
        limits = map(self._given.get, _LIMIT_FIELDS)
        return next((limit for limit in limits if isinstance(limit, int) and limit > 0), None)

    @property
    def seed(self) -> int | None:
        return next((s for s in map(self._given.get, _SEED_FIELDS) if s is not None), None)

    @property
    def thinks(self) -> bool:
        """Whether it is known, before any reply, that the model reasons."""
        asked = map(self._given.get, ("reasoning", "reasoning_effort", "thinking"))
        return any(value and not re.search("none|disabled", str(value)) for value in asked)

    @property
    def secrets(self) -> list[str]:
        keys = [v.get_secret_value() for v in self._given.values() if isinstance(v, SecretStr)]
        return [key.strip() for key in keys if len(key.strip()) > 3]

    def spell(self, parameters: Parameters) -> tuple[dict[str, Any], dict[str, Any]]:
        """The fields to set on a copy of the model, and the arguments of the call."""
        fields = {
            "temperature": parameters.temperature,
            **dict.fromkeys(_SEED_FIELDS, parameters.seed),
            **dict.fromkeys(_LIMIT_FIELDS, parameters.limit),
        }
        rest = {k: v for k, v in (self._bound | self._body).items() if k not in self._fields}
        return self._known(fields), rest

    def with_new_async_client(self) -> tuple[Any, Close] | None:
        """A copy for one event loop, and how to close it. None if the client cannot be remade."""
        return None

    @property
    def prefers_sync(self) -> bool:
        """Whether the host changed how sync calls are made, which an async call would bypass."""
        ancestors = type(self.model).__mro__
        overrides = any("_generate" in vars(c) and "_agenerate" not in vars(c) for c in ancestors)
        own_client = any(vars(self.model).get(name) for name in self.sync_client_fields)
        return overrides or (own_client and not self._route.http_options)

    def recount(self, result: LLMResult) -> None:
        """Correct the usage of a response with several choices. This may block."""

    async def confirm_read(self, messages: Sequence[BaseMessage], reply: BaseMessage) -> None:
        """Raise if the server wrote this reply to only a part of the prompt."""

    def _adopt(self, model: Any) -> Any:
        # A client's retries multiply ours. Gemini's counts attempts, and takes 0 for its default.
        fields = self._known({"stop": None, "max_retries": 1, **self._bound, **self._body})
        return model.model_copy(update=fields) if fields else model

    def _known(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in fields.items() if name in self._fields}

    def _cleared(self, model: Any, **fields: Any) -> Any:
        """A copy that sends only the parameters that each call gives it."""
        kept = _unmanaged(model.model_kwargs)
        update = {**dict.fromkeys(_SET_PER_CALL), "cache": False, "model_kwargs": kept, **fields}
        return model.model_copy(update=self._known(update))


class OpenAI(Provider):
    """ChatOpenAI, AzureChatOpenAI, and the classes built on them."""

    def _adopt(self, model: Any) -> Any:
        import openai

        responses_api = model._use_responses_api(model.model_kwargs | self._bound)
        self._responses_api = responses_api
        self.takes = frozenset(["response_format", *(() if responses_api else ("n", "logprobs"))])
        self.any_root = self._route.embedded is not None
        # OpenAI's reasoning models refuse the old name, and Ollama silently ignores the new.
        self.limit_names = ("max_tokens", "max_completion_tokens")
        host = model.root_async_client.base_url.host
        if (
            responses_api
            or host.endswith(("openai.com", "azure.com"))
            or "azure_endpoint" in self._fields
        ):
            self.limit_names = self.limit_names[::-1]
        self._client_options: dict[str, Any] = {"max_retries": 0}
        if model.request_timeout is None:
            self._client_options["timeout"] = openai.Timeout(
                self._patience, connect=_CONNECT_SECONDS
            )
        clients = self._clients("async_client", model.root_async_client)
        if model.root_client:
            clients |= self._clients("client", model.root_client)
        # A slow server may read a prompt for longer than LangChain waits for a stream's chunk.
        return self._cleared(
            model, extra_body=None, stream_usage=False, stream_chunk_timeout=None, **clients
        )

    @property
    def thinks(self) -> bool:
        return super().thinks or bool(
            re.match(r"o\d|gpt-[5-9](?!.*chat)", self.model.model_name or "")
        )

    def spell(self, parameters: Parameters) -> tuple[dict[str, Any], dict[str, Any]]:
        arguments: dict[str, Any] = {"temperature": parameters.temperature, "seed": parameters.seed}
        body = dict(self._body)
        # As an argument, LangChain would rename max_tokens.
        place = body if parameters.limit_name == "max_tokens" else arguments
        place[parameters.limit_name] = parameters.limit
        if parameters.schema is not None:
            # As an argument, it makes the chat client raise on a reply that was cut off.
            place = arguments if self._responses_api else body
            place["response_format"] = _response_format(parameters.schema)
        arguments |= {"extra_body": body or None, "logprobs": parameters.logprobs or None}
        if self._responses_api and self._given.get("store") is None:
            arguments["store"] = False  # or OpenAI keeps the prompt, passages and all
        if parameters.n > 1:
            arguments["n"] = parameters.n
        if not parameters.stream:
            arguments["stream"] = False  # a stream would interleave the choices
        fields = {"stream_usage": True} if parameters.stream_options else {}
        return fields, self._bound | {k: v for k, v in arguments.items() if v is not None}

    def with_new_async_client(self) -> tuple[Any, Close] | None:
        import openai

        if self.model.http_async_client and not self._route.http_options:
            return None
        http = openai.DefaultAsyncHttpxClient(**self._route.http_options)
        clients = self._clients("async_client", self.model.root_async_client, http_client=http)
        return self.model.model_copy(update=clients), http.aclose

    def recount(self, result: LLMResult) -> None:
        """llama.cpp counts only the first choice's tokens, so its tokenizer is asked for all."""
        import openai

        choices: list[Any] = result.generations[0]
        usage = choices[0].message.usage_metadata
        build = (result.llm_output or {}).get("system_fingerprint") or ""
        if not usage or not re.match(r"b\d+-", build):
            return
        client, counted = self.model.root_client, 0
        url = str(client.base_url.join("../tokenize"))
        try:
            for choice in choices:
                tokens = client.post(url, body={"content": choice.text}, cast_to=object)["tokens"]
                counted += len(tokens) + (choice.generation_info["finish_reason"] == "stop")
        except (openai.OpenAIError, LookupError, TypeError, ValueError):
            choices[0].message.usage_metadata = {**usage, "output_tokens": 0}  # read as unknown
        else:
            written = max(counted, usage["output_tokens"])
            choices[0].message.usage_metadata = {**usage, "output_tokens": written}

    async def confirm_read(self, messages: Sequence[BaseMessage], reply: BaseMessage) -> None:
        """Through Ollama's OpenAI API, no request can set the context."""
        client = self.model.root_client

        def loaded() -> Any:
            return client.get(str(client.base_url.join("../api/ps")), cast_to=object)["models"]

        signed = reply.response_metadata.get("system_fingerprint") == "fp_ollama"
        if signed or self.model.root_async_client.base_url.port == _OLLAMA_PORT:
            await in_thread(lambda: context.refuse_if_cut(messages, reply, loaded))

    def _clients(self, field: str, root: Any, **options: Any) -> dict[str, Any]:
        root = root.with_options(**self._client_options, **options)
        return {f"root_{field}": root, field: root.chat.completions}


class Anthropic(Provider):
    takes = frozenset({"response_format"})
    closes_objects = True
    sync_client_fields = ("client", "http_client")

    def _adopt(self, model: Any) -> Any:
        timeout = model.default_request_timeout or self._patience
        copy = self._cleared(model, max_retries=0, default_request_timeout=timeout)
        for cached in ("_client_params", "_client", "_async_client"):
            vars(copy).pop(cached, None)
        return copy

    @property
    def own_limit(self) -> int | None:
        # Left unset, the field holds the most that the model can write.
        limit = super().own_limit
        return None if limit == (self.model.profile or {}).get("max_output_tokens", 4096) else limit

    def spell(self, parameters: Parameters) -> tuple[dict[str, Any], dict[str, Any]]:
        arguments: dict[str, Any] = {**self._bound, "max_tokens": parameters.limit}
        budget = (self._given.get("thinking") or {}).get("budget_tokens", 0)
        if budget >= parameters.limit:  # the API refuses a limit that leaves no room for text
            arguments["max_tokens"] += budget
        if parameters.temperature is not None and not self.thinks:
            arguments["temperature"] = min(parameters.temperature, 1.0)
        if parameters.schema is not None:
            arguments["response_format"] = _response_format(parameters.schema)
        if self._body:
            arguments["extra_body"] = self._body
        return {}, arguments

    def with_new_async_client(self) -> tuple[Any, Close] | None:
        if any(vars(self.model).get(name) for name in ("async_client", "http_async_client")):
            return None
        copy = self.model.model_copy()
        return copy, copy._async_client.close


class Ollama(Provider):
    takes = frozenset({"logprobs", "response_format"})
    any_root = True
    sync_client_fields = ("sync_client_kwargs",)
    _raised_context: int | None = None

    def _adopt(self, model: Any) -> Any:
        # An `options` argument would replace every field, the temperature and limit among them.
        for given in (self._bound, self._body):
            options = given.pop("options", {})
            self._given |= options
            given |= self._known(_unmanaged(options))
        if "think" in self._body:
            self._given["reasoning"] = self._body["reasoning"] = self._body.pop("think")
        return super()._adopt(model)

    def spell(self, parameters: Parameters) -> tuple[dict[str, Any], dict[str, Any]]:
        fields, arguments = super().spell(parameters)
        needed = context.size_for(parameters.prompt_tokens + parameters.limit)
        if needed > (self._raised_context or context.OLLAMA_DEFAULT):
            self._raised_context = needed
        fields["num_ctx"] = self._context
        wanted = {"format": parameters.schema, "logprobs": parameters.logprobs}
        return fields, arguments | {name: value for name, value in wanted.items() if value}

    async def confirm_read(self, messages: Sequence[BaseMessage], reply: BaseMessage) -> None:
        def loaded() -> Any:
            return self.model._client.ps().models

        await in_thread(lambda: context.refuse_if_cut(messages, reply, loaded, self._context))

    @property
    def _context(self) -> int | None:
        """The host's own, which may be all that its memory allows, or else the most yet needed."""
        return self.model.num_ctx or self._raised_context

    def with_new_async_client(self) -> tuple[Any, Close] | None:
        copy = self.model.model_copy()
        copy._set_clients()
        return copy, copy._async_client.close


def provider_for(route: Route, extra_body: Mapping[str, Any], patience: float) -> Provider:
    # By name, so that no provider's package is imported for another's model.
    known = {"BaseChatOpenAI": OpenAI, "ChatAnthropic": Anthropic, "ChatOllama": Ollama}
    ancestors = (cls.__name__ for cls in type(route.model).__mro__)
    provider = next((known[name] for name in ancestors if name in known), Provider)
    return provider(route, extra_body, patience)


def _response_format(schema: Mapping[str, Any]) -> dict[str, Any]:
    described = {"name": "reply", "schema": schema, "strict": is_strict(schema)}
    return {"type": "json_schema", "json_schema": described}


def _unmanaged(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in _SET_PER_CALL}
