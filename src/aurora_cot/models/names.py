"""Turns a model's name into a LangChain chat model."""

import os
import ssl
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from pydantic import SecretStr, ValidationError

from aurora_cot.core.errors import InputError, MissingExtra, ModelError
from aurora_cot.models import embedded, quirks
from aurora_cot.models.embedded.names import parse
from aurora_cot.models.options import ModelOptions
from aurora_cot.models.routes import Route
from aurora_cot.runtime.loopback import is_loopback

_OPENAI = "openai:"
# With a base URL, any other prefix is part of the model's own name, as in Ollama's "qwen3:8b".
_OWN_PROTOCOL = ("anthropic:", "azure_openai:", "google_genai:", "ollama:")
_EXTRAS = {"anthropic": "anthropic", "google_genai": "gemini", "ollama": "ollama"}


def check(name: str, options: ModelOptions) -> None:
    if not name.strip() or name.endswith(":"):
        raise InputError("--model needs a name, such as local or openai:gpt-5.4-mini.")
    if embedded.is_local(name):
        parse(name)
        if options.base_url:
            raise InputError("--base-url needs --model, with the name of a model on that server.")


def base_url(name: str, options: ModelOptions) -> str | None:
    if options.base_url or not name.startswith(_OPENAI):
        return options.base_url
    return os.environ.get("OPENAI_API_BASE") or os.environ.get("OPENAI_BASE_URL") or None


def load(name: str, options: ModelOptions) -> Route:
    """This blocks: it imports the provider's package, and may download a model."""
    if embedded.is_local(name):
        server = embedded.serve(name)
        return replace(_openai(server.model, server.base_url, server.api_key), embedded=server)
    url = base_url(name, options)
    if name.startswith(_OPENAI) or (url and not name.startswith(_OWN_PROTOCOL)):
        key = (options.api_key or os.environ.get("OPENAI_API_KEY", "")).strip()
        if not key and (not url or urlsplit(url).hostname in quirks.HOSTS_WITH_KEYS):
            raise ModelError(f"{name} needs an API key; set OPENAI_API_KEY.")
        if not (key.isascii() and key.isprintable()):
            raise ModelError(f"The API key for {name} holds a stray character; copy it again.")
        return _openai(name.removeprefix(_OPENAI), url, key or "no-key-given")
    route = _other_provider(name, options)
    if type(route.model).__name__ == "ChatAnthropic" and not _has_credentials(route.model):
        raise ModelError(f"{name} needs an API key; set ANTHROPIC_API_KEY.")
    return route


def _has_credentials(claude: Any) -> bool:
    """Anthropic's client is built without any, and fails only when it is called."""
    headers = {name.lower() for name in claude._client.default_headers}
    return bool(headers & {"x-api-key", "authorization"} or claude._client.custom_auth)


def _openai(name: str, url: str | None, key: str) -> Route:
    import openai
    from langchain_openai import ChatOpenAI

    http: dict[str, Any] = {}
    no_proxy: dict[str, Any] = {}
    if url and url.startswith("http://") and is_loopback(urlsplit(url).hostname):
        # Plain HTTP needs no certificates, and each client would take time to load them.
        http = {"trust_env": False, "verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}
        no_proxy = {
            "openai_proxy": None,
            "http_client": openai.DefaultHttpxClient(**http),
            "http_async_client": openai.DefaultAsyncHttpxClient(**http),
        }
    model = ChatOpenAI(
        model=name,
        base_url=url and url.rstrip("/").removesuffix("/chat/completions"),
        api_key=SecretStr(key),
        # LangChain chooses that API by the model's name, but few other servers have it.
        use_responses_api=False if url and urlsplit(url).hostname != "api.openai.com" else None,
        **no_proxy,
    )
    return Route(model, http_options=http)


def _other_provider(name: str, options: ModelOptions) -> Route:
    from langchain.chat_models import init_chat_model

    url_field = "azure_endpoint" if name.startswith("azure_openai:") else "base_url"
    given: dict[str, Any] = {url_field: options.base_url, "api_key": options.api_key}
    try:
        return Route(init_chat_model(name, **{k: v for k, v in given.items() if v}))
    except Exception as error:
        if isinstance(error, ImportError) and (extra := _EXTRAS.get(name.partition(":")[0])):
            raise ModelError(str(MissingExtra(name, extra))) from None
        # A validation error's own text quotes its input, key and all.
        cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else str(error)
        if "Unable to infer model provider" in cause:
            raise ModelError(
                f"No provider is known for the model '{name}'; write local, openai:NAME or "
                "another LangChain PROVIDER:NAME, or give its server with --base-url."
            ) from None
        raise ModelError(f"Cannot use {name}: {' '.join(cause.split()).rstrip('.')}.") from None
