"""What went wrong, in words for a visitor, who has no command line and no access to the server."""

import logging
import re
import traceback
from collections.abc import Callable
from typing import Any

from langchain_core.callbacks import AsyncCallbackHandler

from aurora_cot.core.errors import AuroraError, InputError, ModelError

_FOR_THE_OPERATOR = re.compile(
    r"; [^;()]*(?:\s--[a-z]|\bAURORA_)[^;()]*(?=\.$)"  # advice about a flag or a variable
    r"| at https?://\S+?(?=[.,;]?(?:\s|$))"  # the model's address
    r"|, and guessing is off"
    r"|\[(?:Errno|WinError) -?\d+\] "
)


class Gone(InputError):
    """The server does not have what the page asked for."""


def explain(error: Exception) -> str:
    log = logging.getLogger("aurora_cot")
    if isinstance(error, ModelError):
        log.error("%s", error)
    if isinstance(error, AuroraError):
        return str(error) if isinstance(error, InputError) else for_visitor(str(error))
    # Where it happened, without the error's message, which may quote the question.
    trace = "".join(traceback.format_tb(error.__traceback__))
    log.error("%s on the page:\n%s", type(error).__name__, trace)
    return f"The server met an unexpected {type(error).__name__}; its log says where."


def for_visitor(sentence: str) -> str:
    return _FOR_THE_OPERATOR.sub("", sentence)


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
