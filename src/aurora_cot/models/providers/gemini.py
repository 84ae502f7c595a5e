"""ChatGoogleGenerativeAI."""

from typing import Any

from aurora_cot.models.providers.base import Close, Parameters, Provider


class Gemini(Provider):
    lacks = frozenset({"n", "logprobs"})

    def spell(self, parameters: Parameters) -> tuple[dict[str, Any], dict[str, Any]]:
        fields, arguments = super().spell(parameters)
        if parameters.schema is not None:
            arguments["response_mime_type"] = "application/json"
            arguments["response_json_schema"] = parameters.schema
        return fields | {"n": 1}, arguments

    def with_new_async_client(self) -> tuple[Any, Close] | None:
        copy = self.model.model_copy().validate_environment()
        return copy, copy.client.aio.aclose
