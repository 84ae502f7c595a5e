"""Asks many questions at once, and goes on where an earlier run left off."""

import asyncio
import hashlib
import json
import tempfile
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import IO, Any

from aurora_cot.batch.identity import changes
from aurora_cot.batch.journal import Journal, Status
from aurora_cot.batch.lines import CsvLines, JsonLines, line_format, read_output
from aurora_cot.batch.output import Output, open_output
from aurora_cot.core.errors import AuroraError, InputError, ModelError
from aurora_cot.runtime import progress
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.tables import Row

__all__ = ["Ask", "BatchRun", "Engine", "Summary", "read_output", "run_batch"]

MAX_FAILURES_IN_A_ROW = 10

Ask = Callable[[Row], Awaitable[Mapping[str, Any]]]


@dataclass(frozen=True)
class Engine:
    """What is known only once the model has started."""

    concurrency: int
    weights: str | None = None


@dataclass(frozen=True)
class Summary:
    """The state of the whole output, earlier runs included."""

    done: int
    """Rows with a result, the degraded ones among them."""
    failed: int
    degraded: int
    left: int
    tokens: int | None
    """None if the model's server did not report them."""
    stopped: str | None
    """A sentence on why the batch ended early, if it did."""
    over_budget: bool = False
    """Whether it was the token budget that stopped it, and no fault."""
    asked: int = field(default=0, compare=False)
    seconds: float = field(default=0, compare=False)
    """What this run alone asked, and how long that took once the model had started."""
    unanswered: Mapping[str, int] = field(default_factory=dict, compare=False)
    """Of those, how many got no answer, by their `answer_status`."""
    changed: Sequence[str] = field(default=(), compare=False)
    """What is no longer as it was when the output was begun, such as the prompts."""

    @property
    def complete(self) -> bool:
        return not (self.failed or self.left or self.stopped)


async def run_batch(
    rows: Callable[[], Iterable[Row]],
    ask: Ask,
    out: Path,
    *,
    identity: Mapping[str, Any],
    concurrency: int,
    start: Callable[[], Awaitable[Engine]] | None = None,
    redo_degraded: bool = False,
    token_budget: int | None = None,
    overwrite: bool = False,
    description: str = "Answering",
    may_grow: bool = False,
    fields: Sequence[str] = (),
) -> Summary:
    """Write the result of `ask` for each row to `out`, asking only for those that it lacks.

    `identity` is whatever decides the results besides the rows. An output made with other choices,
    or from other rows, is refused; under `may_grow`, the rows may go on past its last. `start` is
    awaited only if there is something to ask, and then overrules `concurrency`. `token_budget`
    covers earlier runs on the same output too. A CSV gives a column to each of a schema's `fields`.
    """
    with tempfile.TemporaryFile() as spool:
        questions = await in_thread(lambda: _Questions(rows(), spool))
        lines = line_format(out, questions.headings, fields)
        identity = {**identity, "input": questions.name(questions.count)}
        extends = questions.begin_with if may_grow else lambda _: False
        with open_output(out, identity, lines.header, overwrite, extends) as output:
            lines.keep_columns(next(output.journal.lines()))
            positions, journal = range(1, questions.count + 1), output.journal
            run = BatchRun(positions, questions, ask, journal, lines, redo_degraded, token_budget)
            run.note_changes(output.journal.identity() or {}, identity)
            return await run.finish(concurrency, start, description, "question", output)


class _Questions:
    """The rows, copied aside: a fault in the file shows before anything is paid for, and an edit
    during the run cannot reach the output."""

    def __init__(self, rows: Iterable[Row], spool: IO[bytes]) -> None:
        self._spool = spool
        self.count = 0
        self.headings: dict[str, None] = {}
        try:
            for row in rows:
                spool.write(json.dumps(vars(row)).encode() + b"\n")
                self.count += 1
                self.headings.update(dict.fromkeys(row.columns))
            spool.flush()
        except OSError as error:
            raise AuroraError(
                f"Cannot write in {tempfile.gettempdir()} ({error.strerror}); make room there."
            ) from error

    def name(self, count: int) -> str:
        """What a journal records of so many of the rows, from the first."""
        self._spool.seek(0)
        digest = hashlib.sha256()
        for line in islice(self._spool, count):
            digest.update(line)
        return f"{count} rows, digest {digest.hexdigest()[:16]}"

    def begin_with(self, name: str) -> bool:
        return name == self.name(int(name.split()[0]))

    def __iter__(self) -> Iterator[Row]:
        self._spool.seek(0)
        return (Row(**json.loads(line)) for line in self._spool)


class BatchRun:
    """Asks each row that the journal lacks at its position, and records the result there."""

    def __init__(
        self,
        positions: Sequence[int],
        rows: Iterable[Row],
        ask: Ask,
        journal: Journal,
        lines: JsonLines | CsvLines,
        redo_degraded: bool,
        token_budget: int | None,
    ) -> None:
        self._positions = positions
        self._rows = rows
        self._ask = ask
        self._journal = journal
        self._identity = journal.identity() or {}
        self._lines = lines
        self._token_budget = token_budget
        self._kept: tuple[Status, ...] = ("done",) if redo_degraded else ("done", "degraded")
        self._tokens = self._journal.tokens()
        self._answered = self._journal.count("done", "degraded")
        self._to_ask = len(positions) - journal.count(*self._kept)
        self._failures_in_a_row = 0
        self._stopped: str | None = None
        self._over_budget = False
        self._unanswered: Counter[str] = Counter()
        self._changed: list[str] = []

    def note_changes(self, earlier: Mapping[str, Any], now: Mapping[str, Any]) -> None:
        """The journal keeps its first identity, so this is said while the rows are mixed."""
        if changed := changes(earlier, json.loads(json.dumps(now))):
            self._changed += changed
            progress.notice(
                f"Since this output was begun, these have changed: {', '.join(changed)}. Its "
                "answers are kept, and each new one names its recipe; --overwrite asks all again."
            )

    async def finish(
        self,
        concurrency: int,
        start: Callable[[], Awaitable[Engine]] | None,
        description: str,
        unit: str,
        output: Output | None = None,
    ) -> Summary:
        """An `output` is kept up with the journal as the rows finish."""
        total = len(self._positions)
        if kept := total - self._to_ask:
            progress.notice(f"Keeping {kept:,} of {total:,} rows from an earlier run.")
        if output:
            output.rewind(next(filter(self._is_wanted, self._positions), total + 1))
        wanted, began = self._to_ask, time.monotonic()
        try:
            if start and wanted and self._may_go_on():
                engine = await start()
                self._note_weights(engine.weights)
                concurrency, began = engine.concurrency, time.monotonic()
            with progress.bar(description, self._to_ask, unit) as bar:
                await self._ask_all(concurrency, bar, output)
        except ModelError as error:
            self._stopped = str(error)
        finally:
            if output:
                output.write_up_to()
        count = Counter(map(self._journal.status, self._positions))
        done, failed, degraded = (
            count["done"] + count["degraded"],
            count["failed"],
            count["degraded"],
        )
        return Summary(
            *(done, failed, degraded, total - done - failed, self._tokens, self._stopped),
            over_budget=self._over_budget,
            asked=wanted - self._to_ask,
            seconds=time.monotonic() - began,
            unanswered=self._unanswered,
            changed=self._changed,
        )

    def _note_weights(self, weights: str | None) -> None:
        if not weights:
            return
        if self._answered:
            self.note_changes({"weights": None} | self._identity, {"weights": weights})
        else:
            self._journal.amend(self._identity | {"weights": weights})

    def _is_wanted(self, position: int) -> bool:
        return self._journal.status(position) not in self._kept

    async def _ask_all(self, concurrency: int, bar: Any, output: Output | None) -> None:
        placed = zip(self._positions, self._rows, strict=True)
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
                    self._to_ask -= 1
                bar.set_postfix_str(self._spending(), refresh=False)
                bar.update(len(finished))
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    async def _answer(self, position: int, row: Row) -> None:
        earlier = self._journal.status(position)
        try:
            result = await self._ask(row)
        except ModelError:
            raise
        except Exception as error:
            self._fail(position, row, error, earlier)
            return
        tokens = result.get("usage", {}).get("total_tokens")
        status: Status = "degraded" if result.get("degraded") else "done"
        self._journal.record(position, status, tokens, self._lines.line(row, result))
        self._tokens = None if self._tokens is None or tokens is None else self._tokens + tokens
        self._answered += 1
        if (why := result.get("answer_status", "answered")) != "answered":
            self._unanswered[why] += 1
        self._failures_in_a_row = 0

    def _fail(self, position: int, row: Row, error: Exception, earlier: Status | None) -> None:
        message = str(error) if isinstance(error, AuroraError) else repr(error)
        if earlier != "degraded":  # A weak answer is better than none.
            self._journal.record(position, "failed", 0, self._lines.line(row, {"error": message}))
        # Bad questions say nothing of the server, and rows that always fail must not bar the rest.
        if earlier != "failed" and not isinstance(error, InputError):
            self._failures_in_a_row += 1
        if self._failures_in_a_row >= MAX_FAILURES_IN_A_ROW and not self._stopped:
            self._stopped = f"{self._failures_in_a_row} questions in a row failed. {message}"

    def _may_go_on(self) -> bool:
        if self._token_budget is not None and not self._stopped:
            if self._tokens is None:
                self._stopped = "The model's server reports no tokens, so no budget can be kept."
            elif self._tokens >= self._token_budget:
                self._stopped = f"The budget of {self._token_budget:,} tokens is spent; raise it."
                self._over_budget = True
        return not self._stopped

    def _spending(self) -> str:
        if self._tokens is None:
            return "tokens unknown"
        expected = self._tokens + self._to_ask * self._tokens // max(self._answered, 1)
        return f"{self._tokens:,} tokens of about {expected:,}"
