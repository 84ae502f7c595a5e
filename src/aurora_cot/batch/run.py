"""Asks many questions at once, and goes on where an earlier run left off."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from aurora_cot.batch.identity import changes
from aurora_cot.batch.journal import Journal, Status
from aurora_cot.batch.lines import CsvLines, JsonLines
from aurora_cot.batch.output import Output
from aurora_cot.core.errors import AuroraError, InputError, ModelError
from aurora_cot.core.usage import add_tokens
from aurora_cot.runtime import progress
from aurora_cot.tables import Row

MAX_FAILURES_IN_A_ROW = 10


@dataclass
class Summary:
    """The state of the whole output, earlier runs included."""

    done: int = 0
    """Rows with a result, the degraded ones among them."""
    failed: int = 0
    degraded: int = 0
    left: int = 0
    tokens: int | None = 0
    """None if the model's server did not report them."""
    stopped: str | None = None
    """A sentence on why the batch ended early, if it did."""
    over_budget: bool = False
    """Whether it was the token budget that stopped it, and no fault."""
    asked: int = field(default=0, compare=False)
    seconds: float = field(default=0, compare=False)
    """What this run alone asked, and how long that took once the model had started."""
    unanswered: Counter[str] = field(default_factory=Counter, compare=False)
    """Of those, how many got no answer, by their `answer_status`."""
    changed: list[str] = field(default_factory=list, compare=False)
    """What is no longer as it was when the output was begun, such as the prompts."""

    @property
    def complete(self) -> bool:
        return not (self.failed or self.left or self.stopped)


@dataclass
class BatchRun:
    """Asks each row that the journal lacks at its position, and records the result there."""

    positions: Sequence[int]
    rows: Iterable[Row]
    ask: Callable[[Row], Awaitable[Mapping[str, Any]]]
    journal: Journal
    lines: JsonLines | CsvLines
    redo_degraded: bool
    token_budget: int | None

    def __post_init__(self) -> None:
        self._kept: tuple[Status, ...] = ("done",) if self.redo_degraded else ("done", "degraded")
        self._wanted = len(self.positions) - self.journal.count(*self._kept)
        self._summary = Summary(
            self.journal.count("done", "degraded"), tokens=self.journal.tokens()
        )
        self._failures_in_a_row = 0

    def note_changes(self, now: Mapping[str, Any]) -> None:
        """The journal keeps its first identity, so this is said while the rows are mixed."""
        earlier = {"weights": None, **(self.journal.identity() or {})}
        if changed := changes(earlier, now):
            self._summary.changed += changed
            progress.notice(
                f"Since this output was begun, these have changed: {', '.join(changed)}. Its "
                "answers are kept, and each new one names its recipe; --overwrite asks all again."
            )

    async def finish(
        self,
        concurrency: int,
        start: Callable[[], Awaitable[tuple[int, str | None]]] | None,
        description: str,
        unit: str,
        output: Output | None = None,
    ) -> Summary:
        """An `output` is kept up with the journal as the rows finish.

        `start` is awaited only if there is something to ask, and then overrules `concurrency`.
        """
        summary, total, began = self._summary, len(self.positions), time.monotonic()
        if kept := total - self._wanted:
            progress.notice(f"Keeping {kept:,} of {total:,} rows from an earlier run.")
        if output:
            output.rewind(next(filter(self._is_wanted, self.positions), total + 1))
        try:
            if start and self._wanted and self._may_go_on():
                concurrency, weights = await start()
                began = time.monotonic()
                if weights and summary.done:
                    self.note_changes({"weights": weights})
                elif weights:
                    self.journal.amend((self.journal.identity() or {}) | {"weights": weights})
            with progress.bar(description, self._wanted, unit) as bar:
                await self._ask_all(concurrency, bar, output)
        except ModelError as error:
            summary.stopped = str(error)
        finally:
            if output:
                output.write_up_to()
        count = Counter(map(self.journal.status, self.positions))
        summary.done = count["done"] + count["degraded"]
        summary.failed, summary.degraded = count["failed"], count["degraded"]
        summary.left, summary.seconds = count[None], time.monotonic() - began
        return summary

    def _is_wanted(self, position: int) -> bool:
        return self.journal.status(position) not in self._kept

    async def _ask_all(self, concurrency: int, bar: Any, output: Output | None) -> None:
        placed = zip(self.positions, self.rows, strict=True)
        wanted = ((position, row) for position, row in placed if self._is_wanted(position))
        upcoming = next(wanted, None)
        running: dict[asyncio.Task[None], int] = {}
        try:
            while True:
                while upcoming and len(running) < concurrency and self._may_go_on():
                    running[asyncio.create_task(self._answer(*upcoming))] = upcoming[0]
                    upcoming = next(wanted, None)
                if not running:
                    return
                if output:
                    output.write_up_to(min(running.values()))
                finished, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                for task in finished:
                    task.result()
                    del running[task]
                    self._summary.asked += 1
                bar.set_postfix_str(self._spending(), refresh=False)
                bar.update(len(finished))
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    async def _answer(self, position: int, row: Row) -> None:
        try:
            result = await self.ask(row)
        except ModelError:
            raise
        except Exception as error:
            self._fail(position, row, error)
            return
        summary, tokens = self._summary, result.get("usage", {}).get("total_tokens")
        status: Status = "degraded" if result.get("degraded") else "done"
        self.journal.record(position, status, tokens, self.lines.line(row, result))
        summary.tokens, summary.done = add_tokens([summary.tokens, tokens]), summary.done + 1
        if (why := result.get("answer_status", "answered")) != "answered":
            summary.unanswered[why] += 1
        self._failures_in_a_row = 0

    def _fail(self, position: int, row: Row, error: Exception) -> None:
        earlier = self.journal.status(position)
        message = str(error) if isinstance(error, AuroraError) else repr(error)
        if earlier != "degraded":  # A weak answer is better than none.
            self.journal.record(position, "failed", 0, self.lines.line(row, {"error": message}))
        # Bad questions say nothing of the server, and rows that always fail must not bar the rest.
        if earlier != "failed" and not isinstance(error, InputError):
            self._failures_in_a_row += 1
        if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW and not self._summary.stopped:
            self._summary.stopped = f"{MAX_FAILURES_IN_A_ROW} questions in a row failed. {message}"

    def _may_go_on(self) -> bool:
        summary = self._summary
        if self.token_budget is not None and not summary.stopped:
            if summary.tokens is None:
                summary.stopped = "The model's server reports no tokens, so no budget can be kept."
            elif summary.tokens >= self.token_budget:
                summary.stopped = f"The budget of {self.token_budget:,} tokens is spent; raise it."
                summary.over_budget = True
        return not summary.stopped

    def _spending(self) -> str:
        if (spent := self._summary.tokens) is None:
            return "tokens unknown"
        to_come = (self._wanted - self._summary.asked) * spent // max(self._summary.done, 1)
        return f"{spent:,} tokens of about {spent + to_come:,}"
