"""Answers a table of questions into an output file, by a graph here or on an Agent Server."""

import hashlib
import json
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any

from aurora_cot.batch import remote
from aurora_cot.batch.job import DEFAULT_CONCURRENCY, Job, unattended
from aurora_cot.batch.lines import line_format
from aurora_cot.batch.output import open_output
from aurora_cot.batch.run import BatchRun, Summary
from aurora_cot.core.errors import AuroraError
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.storage.digest import digest
from aurora_cot.tables import Row


@dataclass(frozen=True)
class Runner:
    """How a batch is run. None of it but the server changes what the answers are."""

    concurrency: int | None = None
    redo_degraded: bool = False
    overwrite: bool = False
    server: str | None = None
    token_budget: int | None = None
    """It covers earlier runs on the same output too."""

    async def describe(self, job: Job) -> dict[str, Any]:
        """What decides the answers. A server's model and sources are its operator's affair."""
        shared = {"type": job.question_type, "instructions": job.instructions}
        if job.documents:
            shared["--document"] = digest(job.documents)
        if self.server is None:
            return await in_thread(job.describe) | shared
        settings = job.settings.model_dump(mode="json")
        return {"server": remote.check_address(self.server), "settings": settings} | shared

    async def start(self, job: Job) -> tuple[int, str | None]:
        """How many questions to ask at once, and the embedded model's weights."""
        await job.start()
        return self.concurrency or job.concurrency(), job.deps.model.weights

    async def run(
        self,
        rows: Callable[[], Iterable[Row]],
        out: Path,
        job: Job,
        *,
        identity: dict[str, Any] | None = None,
        description: str = "Answering",
        may_grow: bool = False,
    ) -> Summary:
        """Write each row's result to `out`, asking only for those that it lacks.

        `identity` is the job's description, for a caller who has it already. An output made with
        another, or from other rows, is refused; under `may_grow`, the rows may go on past its last.
        """
        identity = identity or await self.describe(job)
        server = remote.connect(self.server, unattended(job.settings)) if self.server else None
        async with server or nullcontext(job.invoke) as invoke:
            with tempfile.TemporaryFile() as spool:
                questions = await in_thread(lambda: _Questions(rows(), spool))
                lines = line_format(out, questions.headings, () if server else job.fields)
                identity = identity | {"input": questions.name(questions.count)}
                identity = json.loads(json.dumps(identity))  # as the journal will give it back
                extends = questions.begin_with if may_grow else lambda _: False
                with open_output(out, identity, lines.header, self.overwrite, extends) as output:
                    lines.keep_columns(next(output.journal.lines()))
                    run = BatchRun(
                        range(1, questions.count + 1),
                        questions,
                        lambda row: invoke(job.request(row)),
                        output.journal,
                        lines,
                        self.redo_degraded,
                        self.token_budget,
                    )
                    run.note_changes(identity)
                    start = None if server else lambda: self.start(job)
                    at_once = self.concurrency or DEFAULT_CONCURRENCY
                    return await run.finish(at_once, start, description, "question", output)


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
        hashed = hashlib.sha256()
        for line in islice(self._spool, count):
            hashed.update(line)
        return f"{count} rows, digest {hashed.hexdigest()[:16]}"

    def begin_with(self, name: str) -> bool:
        return name == self.name(int(name.split()[0]))

    def __iter__(self) -> Iterator[Row]:
        self._spool.seek(0)
        return (Row(**json.loads(line)) for line in self._spool)
