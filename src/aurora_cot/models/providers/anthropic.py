"""ChatAnthropic."""

from typing import Any

from aurora_cot.models.providers.base import Close, Parameters, Provider
from aurora_cot.models.structured import response_format


class Anthropic(Provider):
    lacks = frozenset({"n", "logprobs"})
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
        return None if limit == self.profile.get("max_output_tokens", 4096) else limit

    @property
    def _thinks_unasked(self) -> bool:
        """Those that still take a temperature think only when they are told to."""
        return not self.profile.get("temperature", True)

    @property
    def refused(self) -> set[str]:
        return super().refused | ({"temperature"} if self.thinks else set())

    def spell(self, parameters: Parameters) -> tuple[dict[str, Any], dict[str, Any]]:
        arguments: dict[str, Any] = {**self._bound, "max_tokens": parameters.limit}
        budget = (self._given.get("thinking") or {}).get("budget_tokens", 0)
        if budget >= parameters.limit:  # the API refuses a limit that leaves no room for text
            arguments["max_tokens"] += budget
        if parameters.temperature is not None:
            arguments["temperature"] = min(parameters.temperature, 1.0)
        if parameters.schema is not None:
            arguments["response_format"] = response_format(parameters.schema)
        if self._body:
            arguments["extra_body"] = self._body
        return {}, arguments

    def with_new_async_client(self) -> tuple[Any, Close] | None:
        if any(vars(self.model).get(name) for name in ("async_client", "http_async_client")):
            return None
        copy = self.model.model_copy()
        return copy, copy._async_client.close
