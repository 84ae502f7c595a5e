"""Whether a prompt fits a model's context, judged without the model's tokenizer.

Most servers refuse a prompt that does not fit. Ollama drops its start and answers all the same,
and it does so again if the reply outgrows the context.
"""

import string
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import BaseMessage

OLLAMA_DEFAULT = 4096
_OLLAMA_LEAST = 2048  # the default of its older releases
_TURN_TOKENS = 8


def prompt_tokens(messages: Sequence[BaseMessage]) -> int:
    """A generous guess. A digit or a sign is often a token by itself, and a letter seldom is."""
    written = "".join(message.text for message in messages).encode(errors="replace")
    signs = len(written) - len(
        written.translate(None, (string.digits + string.punctuation).encode())
    )
    foreign = len(written) - len(written.decode("ascii", errors="ignore"))
    letters = len(written) - signs - foreign
    return signs + foreign // 3 + letters // 4 + _TURN_TOKENS * len(messages)


def size_for(tokens: int) -> int:
    """A context that holds them. Sizes double, since Ollama loads its model again for each."""
    return max(OLLAMA_DEFAULT, 1 << (tokens - 1).bit_length())


def refuse_if_cut(
    messages: Sequence[BaseMessage],
    reply: BaseMessage,
    loaded: Callable[[], Sequence[Mapping[str, Any]]],
    asked: int | None = None,
) -> None:
    """Raise unless Ollama had room for the whole exchange.

    `loaded` lists its models, as `/api/ps` does. That knows better than the context that was
    `asked` for, which Ollama lowers to the model's own in silence.
    """
    usage = getattr(reply, "usage_metadata", None) or {}
    needed = max(prompt_tokens(messages), usage.get("total_tokens", 0))
    if needed < min(_OLLAMA_LEAST, asked or _OLLAMA_LEAST):
        return
    name = reply.response_metadata.get("model_name", "")
    try:
        sizes = [m["context_length"] for m in loaded() if m["name"] in (name, f"{name}:latest")]
    except Exception:  # an old release, or a proxy that passes on only the chat
        sizes = []
    context = next(filter(None, [*sizes, asked]), size_for(usage.get("input_tokens", 0)))
    if needed >= context:
        raise ContextOverflowError(
            f"Ollama drops what exceeds its context length of {context} tokens, "
            "which OLLAMA_CONTEXT_LENGTH or num_ctx sets"
        )
