"""How to reach a model, and the bounds on each call."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from aurora_cot.core.errors import InputError
from aurora_cot.runtime.loopback import is_web_address

_RESERVED_FIELDS = {
    "max_completion_tokens": "--max-tokens",
    "max_tokens": "--max-tokens",
    "messages": "the question",
    "model": "--model",
    "n": "--samples",
    "stream": "the caller",
    "temperature": "--temperature",
}


@dataclass(frozen=True)
class ModelOptions:
    """An option left empty takes a default that suits the model."""

    base_url: str | None = field(default=None, repr=False)  # it may hold a password
    api_key: str | None = field(default=None, repr=False)
    timeout: float | None = None
    """Seconds for one call, not counting its wait behind our other calls."""
    max_tokens: int | None = None
    """The longest reply, thinking included."""
    extra_body: Mapping[str, Any] | None = None
    share_requests: bool | None = None
    """Whether samples of one prompt come from one request, with `n`."""

    def __post_init__(self) -> None:
        if self.base_url is not None and not is_web_address(self.base_url):
            raise InputError("--base-url must be an address such as http://localhost:11434/v1.")
        if self.timeout is not None and not 0 < self.timeout < math.inf:
            raise InputError(f"--timeout must be a number of seconds above 0, not {self.timeout}.")
        if self.max_tokens is not None and self.max_tokens < 1:
            raise InputError(f"--max-tokens must be at least 1, not {self.max_tokens}.")
        if self.extra_body is not None:
            _check_extra_body(self.extra_body)


def _check_extra_body(body: Mapping[str, Any]) -> None:
    try:
        json.dumps({**body}, allow_nan=False)
    except (TypeError, ValueError):
        raise InputError('--extra-body must be a JSON object, such as {"top_p": 0.9}.') from None
    for name, source in _RESERVED_FIELDS.items():
        if name in body:
            raise InputError(f"Take '{name}' out of --extra-body: it is set by {source}.")
