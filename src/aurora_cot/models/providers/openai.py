"""ChatOpenAI, AzureChatOpenAI and the classes built on them, on either of OpenAI's APIs."""

import re
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from langchain_core.messages import BaseMessage

from aurora_cot.models import context, quirks
from aurora_cot.models.providers.base import Close, Parameters, Provider
from aurora_cot.models.structured import response_format
from aurora_cot.runtime.concurrency import in_thread

STEP_HEADER = "X-Aurora-Step"

_CONNECT_SECONDS = 10
_OLLAMA_PORT = 11434
_FEWEST_RESPONSE_TOKENS = 16


class OpenAI(Provider):
    def _adopt(self, model: Any) -> Any:
        import openai

        self._responses_api = model._use_responses_api(model.model_kwargs | self._bound)
        self.lacks = frozenset(("n", "logprobs", "seed", "stop") if self._responses_api else ())
        self.any_root = self._route.embedded is not None
        has_efforts = "reasoning_effort_levels" in self.profile
        self._is_reasoner = has_efforts or bool(re.match(quirks.OPENAI_REASONER, self._name))
        self._url = model.root_async_client.base_url
        is_official = self._url.host.endswith(("openai.com", "azure.com"))
        # OpenAI's reasoning models refuse the old name, and Ollama silently ignores the new.
        if self._responses_api:
            self.limit_names = ("max_completion_tokens",)
        elif has_efforts or is_official or "azure_endpoint" in self._fields:
            self.limit_names = ("max_completion_tokens", "max_tokens")
        else:
            self.limit_names = ("max_tokens", "max_completion_tokens")
        timeout = model.request_timeout or openai.Timeout(self._patience, connect=_CONNECT_SECONDS)
        self._client_options = {"max_retries": 0, "timeout": timeout}
        clients = self._clients("async_client", model.root_async_client)
        if model.root_client:
            clients |= self._clients("client", model.root_client)
        # A slow server may read a prompt for longer than LangChain waits for a stream's chunk.
        return self._cleared(
            model, extra_body=None, stream_usage=False, stream_chunk_timeout=None, **clients
        )

    @property
    def _thinks_unasked(self) -> bool:
        return self._is_reasoner or super()._thinks_unasked

    @property
    def refused(self) -> set[str]:
        if not self._is_reasoner:
            return super().refused
        # Where its profile allows a temperature, that holds only with reasoning turned off.
        return super().refused | {"n", "stop", *(("temperature", "logprobs") * self.thinks)}

    def spell(self, parameters: Parameters) -> tuple[dict[str, Any], dict[str, Any]]:
        arguments: dict[str, Any] = {"temperature": parameters.temperature, "seed": parameters.seed}
        body = dict(self._body)
        # As an argument, LangChain would rename max_tokens.
        place = body if parameters.limit_name == "max_tokens" else arguments
        place[parameters.limit_name] = parameters.limit
        if self._responses_api:
            place[parameters.limit_name] = max(parameters.limit, _FEWEST_RESPONSE_TOKENS)
            # By default OpenAI keeps the prompt, passages and all.
            arguments["store"] = bool(self._given.get("store"))
        if parameters.schema is not None:
            # As an argument, it makes the chat client raise on a reply that was cut off.
            place = arguments if self._responses_api else body
            place["response_format"] = response_format(parameters.schema)
        arguments |= {"extra_body": body or None, "logprobs": parameters.logprobs or None}
        if parameters.n > 1:
            arguments["n"] = parameters.n
        if not parameters.stream:
            arguments["stream"] = False  # a stream would interleave the choices
        if self._route.http_options:  # a server on this machine, which may log or script by step
            arguments["extra_headers"] = {STEP_HEADER: quote(parameters.step)}
        fields = {"stream_usage": True} if parameters.stream_options else {}
        return fields, self._bound | {k: v for k, v in arguments.items() if v is not None}

    def with_new_async_client(self) -> tuple[Any, Close] | None:
        import openai

        if self.model.http_async_client and not self._route.http_options:
            return None
        http = openai.DefaultAsyncHttpxClient(**self._route.http_options)
        clients = self._clients("async_client", self.model.root_async_client, http_client=http)
        return self.model.model_copy(update=clients), http.aclose

    async def review(self, prompt: Sequence[BaseMessage], choices: Sequence[BaseMessage]) -> None:
        build = choices[0].response_metadata.get("system_fingerprint") or ""
        if build == "fp_ollama" or self._url.port == _OLLAMA_PORT:
            # Through this API, no request can set Ollama's context.
            await in_thread(lambda: context.refuse_if_cut(prompt, choices[0], self._ollama_models))
        elif len(choices) > 1 and re.match(r"b\d+-", build):
            await in_thread(lambda: self._recount(choices))

    def _ollama_models(self) -> Any:
        url = str(self._url.join("../api/ps"))
        return self.model.root_client.get(url, cast_to=object)["models"]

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

    def _clients(self, field: str, root: Any, **options: Any) -> dict[str, Any]:
        root = root.with_options(**self._client_options, **options)
        return {f"root_{field}": root, field: root.chat.completions}
