"""What went wrong, in words for a visitor, who has no command line and no access to the server."""

from collections.abc import Callable
from typing import Any

from langchain_core.callbacks import AsyncCallbackHandler

from aurora_cot.core.errors import InputError


class Gone(InputError):
    """The server does not have what the page asked for."""


class Setbacks(AsyncCallbackHandler):
    """Reports each failed attempt at a model call, which may be retried for minutes."""

    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report

    async def on_llm_error(self, error: BaseException, **_: Any) -> None:
        status = getattr(error, "status_code", None) or 0
        if status == 429:
            self._report("The model's server is over its rate limit.")
        elif status >= 500:
            self._report(f"The model's server is failing (error {status}).")
        elif not status and isinstance(error, Exception):
            self._report("The model's server is not answering.")

    async def on_llm_end(self, *_: Any, **__: Any) -> None:
        self._report("")
