"""Hands a caller the text of a reply while it is being written."""

import asyncio
import re
import time
from collections.abc import AsyncIterator, Iterator
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler

from aurora_cot.models.messages import Request
from aurora_cot.models.replies import visible_text

_INTERVAL = 0.05  # seconds between updates, each of which reads the whole text
_UNFINISHED_TAG = re.compile(r"[<\[◁][\w/|:]{0,20}\Z")


class TextStream(BaseCallbackHandler):
    """Follows one call through its attempts, and reports on the caller's own event loop."""

    run_inline = True

    def __init__(self, request: Request, opened: bool) -> None:
        """`opened` says that the text starts inside a thinking block."""
        self._on_text, self._stop, self._opened = request.on_text, request.stop, opened
        self._loop = asyncio.get_running_loop()
        self._attempt: UUID | None = None
        self._pieces: list[str] = []
        self._shown = ""
        self._due = 0.0
        self._pending = False

    def on_chat_model_start(self, *_: Any, run_id: UUID, **__: Any) -> None:
        self._attempt, self._pieces = run_id, []

    def on_llm_new_token(self, token: Any, *, chunk: Any = None, run_id: UUID, **_: Any) -> None:
        if not self._on_text or run_id != self._attempt:
            return
        self._pieces.append(token if chunk is None else chunk.text)
        if not self._pending:
            self._pending = True
            wait = max(0.0, self._due - time.monotonic())
            self._loop.call_soon_threadsafe(self._loop.call_later, wait, self._update)

    def show(self, text: str) -> None:
        if self._on_text and text != self._shown:
            self._shown, self._due = text, time.monotonic() + _INTERVAL
            self._on_text(text)

    def close(self) -> None:
        self._on_text = None

    def _update(self) -> None:
        self._pending = False
        written = _UNFINISHED_TAG.sub("", "".join(self._pieces))
        self.show(visible_text(written, self._stop, self._opened))

    # LangChain streams a call when one of its handlers has these two methods.
    def tap_output_iter(self, run_id: UUID, output: Iterator[Any]) -> Iterator[Any]:
        return output

    def tap_output_aiter(self, run_id: UUID, output: AsyncIterator[Any]) -> AsyncIterator[Any]:
        return output
