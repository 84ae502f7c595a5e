"""What is known of any chat model before it is called.

A host's model is never changed. Whatever differs is set on a copy, made once.
"""

import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import BaseMessage
from pydantic import SecretStr

from aurora_cot.models import quirks
from aurora_cot.models.routes import Route, describe

Close = Callable[[], Awaitable[None]]

_LIMIT_FIELDS = (
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "max_new_tokens",
    "num_predict",
)
_SEED_FIELDS = ("seed", "random_seed")
_THINKING_FIELDS = ("reasoning", "reasoning_effort", "thinking", "thinking_budget")
_SET_PER_CALL = {"temperature", "n", "stop", "stop_sequences", *_LIMIT_FIELDS, *_SEED_FIELDS}


@dataclass(frozen=True)
class Parameters:
    """What one request asks for. An empty one is not sent."""

    step: str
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

    lacks = frozenset({"n", "logprobs", "response_format"})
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
        original: Any = route.model
        self._fields = set(getattr(type(original), "model_fields", ()))
        bound = dict(route.kwargs)
        body = {
            **(vars(original).get("extra_body") or {}),
            **(bound.pop("extra_body", None) or {}),
            **extra_body,
        }
        self._given = vars(original) | (vars(original).get("model_kwargs") or {}) | bound | body
        self._bound, self._body = unmanaged(bound), unmanaged(body)
        self._name = bound.get("model") or describe(original)[0]
        self.profile: Mapping[str, Any] = vars(original).get("profile") or {}
        """LangChain's record of the model's limits, or the host's own."""
        self._is_new_gemini = bool(re.search(quirks.NEW_GEMINI, self._name))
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
        settings = [each for each in map(self._given.get, _THINKING_FIELDS) if each is not None]
        return any(map(_is_on, settings)) if settings else self._thinks_unasked

    @property
    def _thinks_unasked(self) -> bool:
        return bool(self.profile.get("reasoning_output", self._is_new_gemini))

    @property
    def refused(self) -> set[str]:
        """The parameters that it is known, before any call, not to take."""
        takes = {
            "temperature": self.profile.get("temperature", True) and not self._is_new_gemini,
            "response_format": self.profile.get("structured_output", True),
        }
        return {*self.lacks, *(name for name, taken in takes.items() if not taken)}

    @property
    def secrets(self) -> list[str]:
        keys = [v.get_secret_value() for v in self._given.values() if isinstance(v, SecretStr)]
        return [key.strip() for key in keys if len(key.strip()) > 3]

    @property
    def prefers_sync(self) -> bool:
        """Whether the host changed how sync calls are made, which an async call would bypass."""
        ancestors = type(self.model).__mro__
        overrides = any("_generate" in vars(c) and "_agenerate" not in vars(c) for c in ancestors)
        own_client = any(vars(self.model).get(name) for name in self.sync_client_fields)
        return overrides or (own_client and not self._route.http_options)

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

    async def review(self, prompt: Sequence[BaseMessage], choices: Sequence[BaseMessage]) -> None:
        """Correct a response's usage, or raise if the server read only a part of the prompt."""

    def _adopt(self, model: Any) -> Any:
        # A client's retries multiply ours. Gemini's counts attempts, and takes 0 for its default.
        fields = self._known({"stop": None, "max_retries": 1, **self._bound, **self._body})
        return model.model_copy(update=fields) if fields else model

    def _known(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in fields.items() if name in self._fields}

    def _cleared(self, model: Any, **fields: Any) -> Any:
        """A copy that sends only the parameters that each call gives it."""
        kept = unmanaged(model.model_kwargs)
        update = {**dict.fromkeys(_SET_PER_CALL), "cache": False, "model_kwargs": kept, **fields}
        return model.model_copy(update=self._known(update))


def unmanaged(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in _SET_PER_CALL}


def _is_on(setting: Any) -> bool:
    if isinstance(setting, Mapping):
        setting = setting.get("effort") or setting.get("type") or setting.get("enabled", True)
    return setting not in (False, "none", "disabled")
