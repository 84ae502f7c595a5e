"""Reads what a model returned: its text, how it ended, whether it thought, and what it cost."""

from collections.abc import Sequence
from typing import NamedTuple

from langchain_core.messages import BaseMessage

from aurora_cot.core.usage import Cost, add_tokens
from aurora_cot.models import logprobs, quirks, thinking
from aurora_cot.models.messages import Reply, Request
from aurora_cot.models.structured import OutputFormat
from aurora_cot.storage.text import storable


class Choice(NamedTuple):
    text: str
    cut: bool
    """It met the token limit."""
    stopped: bool
    """The server ended it, by a filter or an error."""
    thought: bool
    opened: bool
    """Its thinking began in the chat template."""
    tokens: Sequence[logprobs.Piece]


def read(
    messages: Sequence[BaseMessage], stop: Sequence[str], opened: bool
) -> tuple[list[Choice], Cost]:
    """`opened` says that this model's chat template is known to begin a thinking block."""
    # Every choice repeats the whole request's usage. Some servers write zeros for "not counted".
    usage = getattr(messages[0], "usage_metadata", None) or {}
    choices = [_choice(message, stop, opened, alone=len(messages) == 1) for message in messages]
    written = usage.get("output_tokens")
    if not written and (not usage.get("input_tokens") or any(choice.text for choice in choices)):
        written = None
    # LangChain puts the service tier before the name.
    details = usage.get("input_token_details", {})
    cached = next((count for name, count in details.items() if name.endswith("cache_read")), None)
    return choices, Cost(1, usage.get("input_tokens") or None, written, cached)


def visible_text(raw: str, stop: Sequence[str], opened: bool = False) -> str:
    text = thinking.part(storable(raw), opened=opened).text
    end = min((at for string in stop if (at := text.find(string)) >= 0), default=None)
    return text[:end].strip()


def _choice(message: BaseMessage, stop: Sequence[str], opened: bool, alone: bool) -> Choice:
    metadata = message.response_metadata
    endings = {str(metadata.get(key)).lower() for key in quirks.ENDING_KEYS}
    endings.add((metadata.get("incomplete_details") or {}).get("reason", ""))
    cut = bool(endings & quirks.CUT)
    raw = storable(message.text)
    text, thought_aloud, unbegun = thinking.part(raw, opened=opened and cut)
    usage = getattr(message, "usage_metadata", None) or {}
    blocks = {block.get("type") for block in message.content if isinstance(block, dict)}
    thought = (
        thought_aloud
        or blocks & quirks.THINKING_BLOCKS
        or message.additional_kwargs.get("reasoning_content")
        or usage.get("output_token_details", {}).get("reasoning")
        # ChatOpenAI drops reasoning fields, which leaves tokens that the text cannot account for.
        or (cut and not raw)
        or (cut and alone and usage.get("output_tokens", 0) > len(raw.encode(errors="replace")))
    )
    tokens = logprobs.read(metadata.get("logprobs"))
    stopped = bool(endings & quirks.STOPPED)
    if any(string in text for string in stop):
        text, cut, stopped = visible_text(text, stop), False, False
    return Choice(text, cut, stopped, bool(thought), unbegun, tokens)


def as_replies(
    choices: Sequence[Choice],
    costs: Sequence[Cost],
    request: Request,
    limit: int,
    output: OutputFormat | None,
) -> list[Reply]:
    """The last response's choices. The first of them bears the cost of all the responses."""
    _, *counts = map(add_tokens, zip(*costs, strict=True))
    warnings = _prompt_warnings(request, costs[-1].input_tokens)
    replies, calls = [], len(costs)
    for choice in choices:
        text, value = (output and output.parse(choice.text)) or (choice.text, None)
        text = storable(text)  # JSON may have spelled out half a surrogate pair
        finished = bool(choice.text) and not (choice.cut or choice.stopped)
        warnings = _reply_warnings(choice, request, limit) + warnings
        pieces = choice.tokens if request.logprobs else ()
        tokens = logprobs.spelling(pieces, [choice.text, text], choice.thought)
        read, written, cached = counts
        replies.append(Reply(text, finished, calls, read, written, warnings, cached, tokens, value))
        calls, counts, warnings = 0, [count and 0 for count in counts], ()  # unknown stays unknown
    return replies


def _reply_warnings(choice: Choice, request: Request, limit: int) -> tuple[str, ...]:
    reply = f"A reply in the {request.step} step"
    if choice.stopped:
        return (f"{reply} was filtered or broken off by the server.",)
    if choice.cut and not (choice.text and request.brief and request.brief <= limit):
        what = "was cut off" if choice.text else "was still empty"
        return (f"{reply} {what} at the token limit of {limit}; raise --max-tokens.",)
    if not choice.text:
        return (f"{reply} was empty; if the token limit of {limit} is why, raise --max-tokens.",)
    return ()


def _prompt_warnings(request: Request, reported: int | None) -> tuple[str, ...]:
    # A word is at least one token, so this few cannot be a matter of the tokenizer.
    words = sum(len(message.text.split()) for message in request.messages)
    if reported is None or words < 100 or reported > 0.9 * words:
        return ()
    return (
        "The server counted far fewer prompt tokens than were sent, so it may be cutting the "
        "prompt; raise its context length (Ollama: OLLAMA_CONTEXT_LENGTH or num_ctx; "
        "llama.cpp: --ctx-size).",
    )
