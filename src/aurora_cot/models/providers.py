"""LangChain's chat model classes: what each is known to take, and how it is asked for that.

A host's model is never changed. Whatever differs is set on a copy, made once.
"""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from langchain_core.messages import BaseMessage
from pydantic import SecretStr

from aurora_cot.models import context, quirks
from aurora_cot.models.routes import Route, describe
from aurora_cot.models.structured import response_format
from aurora_cot.runtime.concurrency import in_thread

Fields = dict[str, Any]
Close = Callable[[], Awaitable[None]]

_LIMIT_FIELDS = (
    *("max_tokens", "max_completion_tokens", "max_output_tokens", "max_new_tokens"),
    "num_predict",
)
_SEED_FIELDS = ("seed", "random_seed")
_THINKING_FIELDS = ("reasoning", "reasoning_effort", "thinking", "thinking_budget")
_SET_PER_CALL = {"temperature", "n", "stop", "stop_sequences", *_LIMIT_FIELDS, *_SEED_FIELDS}
_CONNECT_SECONDS = 10
_OLLAMA_PORT = 11434
_FEWEST_RESPONSE_TOKENS = 16


class Parameters(NamedTuple):
    """What one request asks for."""

    step: str
    messages: Sequence[BaseMessage]
    limit: int
    limit_name: str
    optional: Fields
    """What a call can do without, by OpenAI's names. `response_format` is a bare schema."""


class Provider:
    """Any chat model. Parameters go in the fields that it has, since its calls may take none."""

    lacks: tuple[str, ...] = ("n", "logprobs", "response_format")
    """The parameters that the class cannot send."""
    any_root = False
    """Whether a schema may describe something other than an object."""
    closes_objects = False
    """Whether an object with keys of the model's choosing would be forced to stay empty."""
    limit_names: tuple[str, ...] = ("max_tokens",)
    sync_client_fields: tuple[str, ...] = ("http_client",)

    def __init__(self, route: Route, extra_body: Mapping[str, Any], patience: float) -> None:
        """`patience` is when a client should drop a blocking call that nobody awaits any more."""
        self._route, self._patience = route, patience
        own = vars(route.model)
        self._fields = set(getattr(type(route.model), "model_fields", ()))
        bound = self._flattened(dict(route.kwargs))
        bodies = own.get("extra_body"), bound.pop("extra_body", None), extra_body
        body = self._flattened({k: v for each in bodies for k, v in (each or {}).items()})
        self._given = own | (own.get("model_kwargs") or {}) | bound | body
        self._bound, self._body = _unmanaged(bound), _unmanaged(body)
        self._name = bound.get("model") or describe(route.model)[0]
        self.profile: Mapping[str, Any] = own.get("profile") or {}
        """LangChain's record of the model's limits, or the host's own."""
        limits = (x for x in self._settings(_LIMIT_FIELDS) if isinstance(x, int) and x > 0)
        self.own_limit = next(limits, None)
        self.seed = next(iter(self._settings(_SEED_FIELDS)), None)
        keys = [v.get_secret_value() for v in self._given.values() if isinstance(v, SecretStr)]
        self.secrets = [key.strip() for key in keys if len(key.strip()) > 3]
        is_new_gemini = bool(re.search(quirks.NEW_GEMINI, self._name))
        self.thinks = self._thinks(unasked=self.profile.get("reasoning_output", is_new_gemini))
        self.refused = set(self.lacks)
        if is_new_gemini or not self.profile.get("temperature", True):
            self.refused.add("temperature")
        if not self.profile.get("structured_output", True):
            self.refused.add("response_format")
        self.model = self._adopt(route.model)

    @property
    def prefers_sync(self) -> bool:
        """Whether the host changed how sync calls are made, which an async call would bypass."""
        ancestors = type(self.model).__mro__
        overrides = any("_generate" in vars(c) and "_agenerate" not in vars(c) for c in ancestors)
        own_client = any(vars(self.model).get(name) for name in self.sync_client_fields)
        return overrides or (own_client and not self._route.http_options)

    def spell(self, sent: Parameters) -> tuple[Fields, Fields]:
        """The fields to set on a copy of the model, and the arguments of the call."""
        fields = {
            "temperature": sent.optional.get("temperature"),
            **dict.fromkeys(_SEED_FIELDS, sent.optional.get("seed")),
            **dict.fromkeys(_LIMIT_FIELDS, sent.limit),
        }
        rest = {k: v for k, v in (self._bound | self._body).items() if k not in self._fields}
        return self._known(fields), rest

    def with_new_async_client(self) -> tuple[Any, Close] | None:
        """A copy for one event loop, and how to close it. None if the client cannot be remade."""
        return None

    async def review(self, prompt: Sequence[BaseMessage], choices: Sequence[BaseMessage]) -> None:
        """Correct a response's usage, or raise if the server read only a part of the prompt."""

    def _flattened(self, given: Fields) -> Fields:
        """A host's arguments, under the names of the model's fields."""
        return given

    def _adopt(self, model: Any) -> Any:
        """Our copy of the model. A subclass also corrects here what is known of it."""
        # A client's retries multiply ours. Gemini's counts attempts, and takes 0 for its default.
        fields = self._known({"stop": None, "max_retries": 1, **self._bound, **self._body})
        return model.model_copy(update=fields) if fields else model

    def _thinks(self, unasked: bool) -> bool:
        settings = self._settings(_THINKING_FIELDS)
        return any(map(_is_on, settings)) if settings else unasked

    def _settings(self, names: Sequence[str]) -> list[Any]:
        return [self._given[name] for name in names if self._given.get(name) is not None]

    def _known(self, fields: Fields) -> Fields:
        return {name: value for name, value in fields.items() if name in self._fields}

    def _cleared(self, model: Any, **fields: Any) -> Any:
        """A copy that sends only the parameters that each call gives it."""
        kept = _unmanaged(model.model_kwargs)
        update = {**dict.fromkeys(_SET_PER_CALL), "cache": False, "model_kwargs": kept, **fields}
        return model.model_copy(update=self._known(update))


class OpenAI(Provider):
    """ChatOpenAI, AzureChatOpenAI and the classes built on them, on either of OpenAI's APIs."""

    lacks = ()

    def _adopt(self, model: Any) -> Any:
        import openai

        self._url = model.root_async_client.base_url
        self._responses_api = model._use_responses_api(model.model_kwargs | self._bound)
        self.any_root = self._route.embedded is not None
        has_efforts = "reasoning_effort_levels" in self.profile
        if has_efforts or re.match(quirks.OPENAI_REASONER, self._name):
            self.thinks = self._thinks(unasked=True)
            # Where its profile allows a temperature, that holds only with reasoning turned off.
            self.refused |= {"n", "stop", *(("temperature", "logprobs") * self.thinks)}
        # OpenAI's reasoning models refuse the old name, and Ollama silently ignores the new.
        is_official = self._url.host.endswith(("openai.com", "azure.com"))
        if self._responses_api:
            self.refused |= {"n", "logprobs", "seed", "stop"}
            self.limit_names = ("max_completion_tokens",)
        elif has_efforts or is_official or "azure_endpoint" in self._fields:
            self.limit_names = ("max_completion_tokens", "max_tokens")
        else:
            self.limit_names = ("max_tokens", "max_completion_tokens")
        timeout = model.request_timeout or openai.Timeout(self._patience, connect=_CONNECT_SECONDS)
        clients = _clients(model, "async_client", max_retries=0, timeout=timeout)
        if model.root_client:
            clients |= _clients(model, "client", max_retries=0, timeout=timeout)
        # A slow server may read a prompt for longer than LangChain waits for a stream's chunk.
        return self._cleared(
            model, extra_body=None, stream_usage=False, stream_chunk_timeout=None, **clients
        )

    def spell(self, sent: Parameters) -> tuple[Fields, Fields]:
        arguments = self._bound | _picked(sent, "n", "logprobs", "seed", "temperature")
        body = dict(self._body)
        # As an argument, LangChain would rename max_tokens.
        (body if sent.limit_name == "max_tokens" else arguments)[sent.limit_name] = sent.limit
        if self._responses_api:
            arguments[sent.limit_name] = max(sent.limit, _FEWEST_RESPONSE_TOKENS)
            # By default OpenAI keeps the prompt, passages and all.
            arguments["store"] = bool(self._given.get("store"))
        if "response_format" in sent.optional:
            # As an argument, it makes the chat client raise on a reply that was cut off.
            place = arguments if self._responses_api else body
            place["response_format"] = response_format(sent.optional["response_format"])
        if body:
            arguments["extra_body"] = body
        if "stream" not in sent.optional:
            arguments["stream"] = False  # a stream would interleave the choices
        if self._route.http_options:  # a server on this machine, which may log or script by step
            arguments["extra_headers"] = {"X-Aurora-Step": quote(sent.step)}
        return {"stream_usage": True} if "stream_options" in sent.optional else {}, arguments

    def with_new_async_client(self) -> tuple[Any, Close] | None:
        import openai

        if self.model.http_async_client and not self._route.http_options:
            return None
        http = openai.DefaultAsyncHttpxClient(**self._route.http_options)
        clients = _clients(self.model, "async_client", http_client=http)
        return self.model.model_copy(update=clients), http.aclose

    async def review(self, prompt: Sequence[BaseMessage], choices: Sequence[BaseMessage]) -> None:
        def loaded() -> Any:
            url = str(self._url.join("../api/ps"))
            return self.model.root_client.get(url, cast_to=object)["models"]

        build = choices[0].response_metadata.get("system_fingerprint") or ""
        if build == "fp_ollama" or self._url.port == _OLLAMA_PORT:
            # Through this API, no request can set Ollama's context.
            await in_thread(lambda: context.refuse_if_cut(prompt, choices[0], loaded))
        elif len(choices) > 1 and re.match(r"b\d+-", build):
            await in_thread(lambda: self._recount(choices))

    def _recount(self, choices: Sequence[Any]) -> None:
        """llama.cpp counts only the first choice's tokens, so its tokenizer is asked for all."""
        import openai

        if not (usage := choices[0].usage_metadata):
            return
        client, url, counted = self.model.root_client, str(self._url.join("../tokenize")), 0
        try:
            for choice in choices:
                tokens = client.post(url, body={"content": choice.text}, cast_to=object)["tokens"]
                counted += len(tokens) + (choice.response_metadata["finish_reason"] == "stop")
            written = max(counted, usage["output_tokens"])
        except (openai.OpenAIError, LookupError, TypeError, ValueError):
            written = 0  # read as unknown
        choices[0].usage_metadata = {**usage, "output_tokens": written}


class Anthropic(Provider):
    lacks = ("n", "logprobs")
    closes_objects = True
    sync_client_fields = ("client", "http_client")

    def _adopt(self, model: Any) -> Any:
        # Left unset, the field holds the most that the model can write.
        if self.own_limit == self.profile.get("max_output_tokens", 4096):
            self.own_limit = None
        # Those that still take a temperature think only when they are told to.
        self.thinks = self._thinks(unasked="temperature" in self.refused)
        if self.thinks:
            self.refused.add("temperature")
        timeout = model.default_request_timeout or self._patience
        copy = self._cleared(model, max_retries=0, default_request_timeout=timeout)
        for cached in ("_client_params", "_client", "_async_client"):
            vars(copy).pop(cached, None)
        return copy

    def spell(self, sent: Parameters) -> tuple[Fields, Fields]:
        arguments = self._bound | {"max_tokens": sent.limit}
        budget = (self._given.get("thinking") or {}).get("budget_tokens", 0)
        if budget >= sent.limit:  # the API refuses a limit that leaves no room for text
            arguments["max_tokens"] += budget
        if "temperature" in sent.optional:
            arguments["temperature"] = min(sent.optional["temperature"], 1.0)
        if "response_format" in sent.optional:
            arguments["response_format"] = response_format(sent.optional["response_format"])
        if self._body:
            arguments["extra_body"] = self._body
        return {}, arguments

    def with_new_async_client(self) -> tuple[Any, Close] | None:
        if any(vars(self.model).get(name) for name in ("async_client", "http_async_client")):
            return None
        copy = self.model.model_copy()
        return copy, copy._async_client.close


class Gemini(Provider):
    lacks = ("n", "logprobs")

    def spell(self, sent: Parameters) -> tuple[Fields, Fields]:
        fields, arguments = super().spell(sent)
        if "response_format" in sent.optional:
            arguments["response_mime_type"] = "application/json"
            arguments["response_json_schema"] = sent.optional["response_format"]
        return fields | {"n": 1}, arguments

    def with_new_async_client(self) -> tuple[Any, Close] | None:
        copy = self.model.model_copy().validate_environment()
        return copy, copy.client.aio.aclose


class Ollama(Provider):
    lacks = ("n",)
    any_root = True
    sync_client_fields = ("sync_client_kwargs",)
    _raised_context: int | None = None

    @property
    def _context(self) -> int | None:
        """The host's own, which may be all that its memory allows, or else the most yet needed."""
        return self.model.num_ctx or self._raised_context

    def _flattened(self, given: Fields) -> Fields:
        if "think" in given:
            given["reasoning"] = given.pop("think")
        # An `options` argument would replace every field, the temperature and limit among them.
        options = given.pop("options", {})
        return given | self._known(options)

    def spell(self, sent: Parameters) -> tuple[Fields, Fields]:
        fields, arguments = super().spell(sent)
        needed = context.size_for(context.prompt_tokens(sent.messages) + sent.limit)
        if needed > (self._raised_context or context.OLLAMA_DEFAULT):
            self._raised_context = needed
        if "response_format" in sent.optional:
            arguments["format"] = sent.optional["response_format"]
        return fields | {"num_ctx": self._context}, arguments | _picked(sent, "logprobs")

    def with_new_async_client(self) -> tuple[Any, Close] | None:
        copy = self.model.model_copy()._set_clients()
        return copy, copy._async_client.close

    async def review(self, prompt: Sequence[BaseMessage], choices: Sequence[BaseMessage]) -> None:
        def loaded() -> Any:
            return self.model._client.ps().models

        await in_thread(lambda: context.refuse_if_cut(prompt, choices[0], loaded, self._context))


# By name, so that no provider's package is imported for another's model.
_KNOWN: dict[str, type[Provider]] = {
    "BaseChatOpenAI": OpenAI,
    "ChatAnthropic": Anthropic,
    "ChatGoogleGenerativeAI": Gemini,
    "ChatOllama": Ollama,
}


def provider_of(model: object) -> type[Provider]:
    ancestors = (cls.__name__ for cls in type(model).__mro__)
    return next((_KNOWN[name] for name in ancestors if name in _KNOWN), Provider)


def _picked(sent: Parameters, *names: str) -> Fields:
    return {name: sent.optional[name] for name in names if name in sent.optional}


def _unmanaged(fields: Fields) -> Fields:
    return {name: value for name, value in fields.items() if name not in _SET_PER_CALL}


def _is_on(setting: Any) -> bool:
    if isinstance(setting, Mapping):
        setting = setting.get("effort") or setting.get("type") or setting.get("enabled", True)
    return setting not in (False, "none", "disabled")


def _clients(model: Any, field: str, **options: Any) -> Fields:
    """ChatOpenAI keeps each of its two clients in two fields."""
    root = getattr(model, f"root_{field}").with_options(**options)
    return {f"root_{field}": root, field: root.chat.completions}
