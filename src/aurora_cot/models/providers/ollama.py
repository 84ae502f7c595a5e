"""ChatOllama."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import BaseMessage

from aurora_cot.models import context
from aurora_cot.models.providers.base import Close, Parameters, Provider, unmanaged
from aurora_cot.runtime.concurrency import in_thread


class Ollama(Provider):
    lacks = frozenset({"n"})
    any_root = True
    sync_client_fields = ("sync_client_kwargs",)
    _raised_context: int | None = None

    def _adopt(self, model: Any) -> Any:
        # An `options` argument would replace every field, the temperature and limit among them.
        for given in (self._bound, self._body):
            options = given.pop("options", {})
            self._given |= options
            given |= self._known(unmanaged(options))
        if "think" in self._body:
            self._given["reasoning"] = self._body["reasoning"] = self._body.pop("think")
        return super()._adopt(model)

    @property
    def _context(self) -> int | None:
        """The host's own, which may be all that its memory allows, or else the most yet needed."""
        return self.model.num_ctx or self._raised_context

    def spell(self, parameters: Parameters) -> tuple[dict[str, Any], dict[str, Any]]:
        fields, arguments = super().spell(parameters)
        needed = context.size_for(parameters.prompt_tokens + parameters.limit)
        if needed > (self._raised_context or context.OLLAMA_DEFAULT):
            self._raised_context = needed
        fields["num_ctx"] = self._context
        wanted = {"format": parameters.schema, "logprobs": parameters.logprobs}
        return fields, arguments | {name: value for name, value in wanted.items() if value}

    def with_new_async_client(self) -> tuple[Any, Close] | None:
        copy = self.model.model_copy()._set_clients()
        return copy, copy._async_client.close

    async def review(self, prompt: Sequence[BaseMessage], choices: Sequence[BaseMessage]) -> None:
        def loaded() -> Any:
            return self.model._client.ps().models

        await in_thread(lambda: context.refuse_if_cut(prompt, choices[0], loaded, self._context))
