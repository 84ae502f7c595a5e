"""LangChain's chat model classes: how each takes parameters and keeps its clients."""

from collections.abc import Mapping
from typing import Any

from aurora_cot.models.providers.anthropic import Anthropic
from aurora_cot.models.providers.base import Close, Parameters, Provider
from aurora_cot.models.providers.gemini import Gemini
from aurora_cot.models.providers.ollama import Ollama
from aurora_cot.models.providers.openai import OpenAI
from aurora_cot.models.routes import Route

__all__ = ["Close", "Parameters", "Provider", "provider_for"]

# By name, so that no provider's package is imported for another's model.
_KNOWN: dict[str, type[Provider]] = {
    "BaseChatOpenAI": OpenAI,
    "ChatAnthropic": Anthropic,
    "ChatGoogleGenerativeAI": Gemini,
    "ChatOllama": Ollama,
}


def provider_for(route: Route, extra_body: Mapping[str, Any], patience: float) -> Provider:
    ancestors = (cls.__name__ for cls in type(route.model).__mro__)
    provider = next((_KNOWN[name] for name in ancestors if name in _KNOWN), Provider)
    return provider(route, extra_body, patience)
