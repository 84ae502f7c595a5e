"""What a step hands to the model layer, and what it gets back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from langchain_core.messages import BaseMessage


@dataclass(frozen=True)
class SampleGroup:
    """Calls that share a prompt, so that one request may serve them all."""

    group: str
    size: int


@dataclass(frozen=True)
class Request:
    step: str
    messages: Sequence[BaseMessage]
    temperature: float = 0.0
    brief: int | None = None
    """The most tokens of visible text that the step can use, if fewer than the ceiling."""
    stop: Sequence[str] = ()
    sample_group: SampleGroup | None = None
    visible: bool = False
    """Whether the call may show in a host's `messages` stream."""
    logprobs: bool = False
    """Whether to ask for the reply's `tokens`."""
    schema: Mapping[str, Any] | None = None
    """A JSON schema for the reply's `value`. The model is told of it after the prompt."""
    described: bool = False
    """Whether the prompt already says what the schema asks for, so that it need not be told."""
    labels: Sequence[str] = ()
    """In place of a schema: the reply's `value` is to be one of these."""
    on_text: Callable[[str], None] | None = None
    """Gets all the text so far as it grows, and last the reply's own. A retry starts it again."""

    @property
    def streams(self) -> bool:
        return self.visible or self.on_text is not None


class Token(NamedTuple):
    text: str
    logprob: float


@dataclass(frozen=True)
class Reply:
    text: str
    """Without any thinking, and trimmed at the first stop string."""
    finished: bool
    """False when the reply was cut off or filtered."""
    calls: int
    """Requests answered: 0 for a sample that was served by another's request."""
    input_tokens: int | None
    output_tokens: int | None
    warnings: Sequence[str] = ()
    cached_tokens: int | None = None
    """Those of the input tokens that the server did not have to read again, if it says."""
    tokens: Sequence[Token] | None = None
    """The tokens that spell the text, if they were asked for and the server gave them."""
    value: Any = None
    """The label, or the JSON that fits the schema, which is then all the text. Else None."""
