"""Many replies at once, through one pipeline that batches them a token at a time."""

import asyncio
import itertools
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import openvino as ov
import openvino_genai as genai

# A step holds the interpreter, so requests are read and answered in this pause between two.
_PAUSE = 0.001
_BLOCK = 32  # tokens that the pipeline caches as one
_REMEMBERED_PROMPTS = 32


@dataclass(frozen=True)
class Token:
    id: int
    logprob: float


@dataclass(frozen=True)
class End:
    reason: str


class Failed(Exception):
    """A request that cannot be answered. The kinds are llama.cpp's, by which clients know them."""

    def __init__(self, message: str, status: int = 503, kind: str = "unavailable_error") -> None:
        self.status = status
        self.body = {"error": {"code": status, "type": kind, "message": message}}


def invalid(message: str, kind: str = "invalid_request_error") -> Failed:
    return Failed(message, 400, kind)


@dataclass(eq=False)
class Job:
    """One reply. Several never share a request of the pipeline's, which garbles their grammar."""

    prompt: list[int]
    config: genai.GenerationConfig
    schema: str | None
    deliver: Callable[["Job", Token | End | Failed], None]
    cached: int = 0
    written: int = 0
    handle: Any = field(default=None, repr=False)


class Scheduler:
    def __init__(self, load: Callable[[], genai.ContinuousBatchingPipeline], slots: int) -> None:
        self._load = load
        self._pipeline = load()
        self._slots = slots
        self._waiting: deque[list[Job]] = deque()
        self._primer: Any = None
        self._running: list[Job] = []
        self._read: deque[list[int]] = deque(maxlen=_REMEMBERED_PROMPTS)
        self._refused: dict[str | None, Failed] = {}
        self._numbers = itertools.count()
        self._work = asyncio.Event()

    @property
    def load(self) -> dict[str, int]:
        return {"running": len(self._running), "waiting": sum(map(len, self._waiting))}

    def submit(self, jobs: Sequence[Job]) -> None:
        """Replies to one prompt, at most as many as there are slots."""
        self._waiting.append(list(jobs))
        self._work.set()

    def cancel(self, job: Job) -> None:
        if job in self._running:
            self._running.remove(job)
            job.handle.cancel()
        for group in self._waiting:
            if job in group:
                group.remove(job)

    async def run(self) -> None:
        while True:
            if not (self._waiting or self._pipeline.has_non_finished_requests()):
                self._work.clear()
                await self._work.wait()
            try:
                self._admit()
                if self._pipeline.has_non_finished_requests():
                    self._pipeline.step()
            except RuntimeError as error:
                self._recover(error)
            self._collect()
            await asyncio.sleep(_PAUSE)

    def _admit(self) -> None:
        """Prompts are read in turn, so that each finds in the cache what it shares with others."""
        while self._waiting and all(job.written for job in self._running):
            group = self._waiting[0]
            if group and group[0].schema not in self._refused:
                if len(self._running) + len(group) > self._slots or not self._is_primed(group):
                    return
                for job in group:
                    self._running.append(job)
                    job.handle = self._add(job.prompt, job.config)
            else:
                for job in group:
                    job.deliver(job, self._refused[job.schema])
            if self._primer:
                self._primer.cancel()
            self._primer = None
            self._waiting.popleft()

    def _is_primed(self, group: list[Job]) -> bool:
        """Several replies wait until their prompt has been read once, by a request of no length.

        If one of them read it, its own tokens would fill the prompt's last block in the cache,
        and each of the others would read that block again.
        """
        if self._primer:
            return bool(self._primer.get_status() != genai.GenerationStatus.RUNNING)
        prompt = group[0].prompt
        # The pipeline does not say what it found cached, so that is reckoned from the last prompts.
        shared = (_common_length(prompt[:-1], other) for other in self._read)
        group[0].cached = max(shared, default=0) // _BLOCK * _BLOCK
        self._read.append(prompt)
        if len(group) > 1:
            self._primer = self._add(prompt, genai.GenerationConfig(max_new_tokens=1))
        return not self._primer

    def _add(self, prompt: list[int], config: genai.GenerationConfig) -> Any:
        tokens = ov.Tensor(np.array([prompt], np.int64))
        return self._pipeline.add_request(next(self._numbers), tokens, config)

    def _collect(self) -> None:
        for job in list(self._running):
            reason = genai.GenerationFinishReason.NONE
            while job.handle.can_read():
                for output in job.handle.read().values():
                    reason = output.finish_reason
                    for token in map(Token, output.generated_ids, output.generated_log_probs):
                        job.written += 1
                        job.deliver(job, token)
            status = job.handle.get_status()
            if status != genai.GenerationStatus.RUNNING:
                self._running.remove(job)
                ended = End("length" if reason == genai.GenerationFinishReason.LENGTH else "stop")
                ignored = status == genai.GenerationStatus.IGNORED
                job.deliver(job, Failed("The engine's cache is full.") if ignored else ended)

    def _recover(self, error: RuntimeError) -> None:
        """A step that failed leaves the pipeline unusable. The usual cause is a schema."""
        cause = str(error).strip().rpartition("\n")[2].rpartition(": ")[2]
        starting = {job.schema for job in self._running if job.schema and not job.written}
        if "xgrammar" in str(error) and len(starting) == 1:
            refusal = f"The json_schema of response_format is not supported: {cause}"
            self._refused[starting.pop()] = invalid(refusal)
        for job in self._running:
            job.handle = None
            if job.written or job.schema not in self._refused:
                job.deliver(job, Failed(f"The engine had to start again ({cause})."))
            else:
                job.deliver(job, self._refused[job.schema])
        self._running.clear()
        self._read.clear()
        self._primer = None
        del self._pipeline  # first, since two would not fit a small machine
        self._pipeline = self._load()


def _common_length(one: list[int], other: list[int]) -> int:
    return sum(itertools.takewhile(bool, map(int.__eq__, one, other)))
