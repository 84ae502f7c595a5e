"""`aurora check`: answers that were written elsewhere, and what an exit code makes of them."""

import asyncio
import re
import sys
from collections import Counter, deque
from collections.abc import AsyncIterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import click

from aurora_cot.batch.job import DEFAULT_CONCURRENCY, Job, documents_in
from aurora_cot.batch.lines import JsonLines
from aurora_cot.cli import report
from aurora_cot.cli.batch import table_of
from aurora_cot.cli.given import Flags, read_documents, setup_of
from aurora_cot.cli.running import run
from aurora_cot.cli.terminal import print_json, say
from aurora_cot.core.errors import AuroraError, InputError, ModelError
from aurora_cot.presenter import count
from aurora_cot.tables import Row
from aurora_cot.tables.answers import Answers, read_answers

Checked = tuple[int, Mapping[str, Any]]
"""An exit code and a result, or for a row that has none, its `error`."""

PASSED, UNCHECKED, INVALID, FAILED = 0, 1, 2, 3
_WORDS = {
    PASSED: "passed",
    FAILED: "failed",
    INVALID: "had bad input",
    UNCHECKED: "could not be checked",
}
_NAMES_A_TABLE = re.compile(r"\S+\.(?:csv|tsv|xlsx|jsonl?)", re.IGNORECASE)
_NAMES_A_TEXT = re.compile(r"\S+\.(?:txt|md)", re.IGNORECASE)


def check(answer: str | None, file: Path | None, **flags: Any) -> None:
    if (answer is None) == (file is None):
        raise InputError("Give either an answer to check, or --file with a table of them.")
    if answer and _NAMES_A_TABLE.fullmatch(answer):
        raise InputError(f"To check the answers in a file, give --file {answer}.")
    if answer and _NAMES_A_TEXT.fullmatch(answer):
        raise InputError(f"To check the text of a file, give: aurora check - < {answer}")
    checking = _Checking(flags)
    if file:
        work = checking.table(read_answers(file, table_of(flags)))
    else:
        work = checking.one(sys.stdin.read() if answer == "-" else answer or "")
    sys.exit(run(work, "Run the same command to start again."))


class _Checking:
    def __init__(self, flags: Flags) -> None:
        setup = setup_of(flags, ("none",))
        self._flags = flags
        self._documents = read_documents(flags["document"])
        self._job = Job(setup.graph(), setup.settings)
        self._has_documents = bool(self._documents) or self._job.deps.sources.has_own

    async def one(self, answer: str) -> int:
        code, result = await self._check(answer, "", [])
        if self._flags["as_json"]:
            print_json(result)
        else:
            report.print_check("Check", _WORDS[code], result, brief=False)
        return code

    async def table(self, answers: Answers) -> int:
        against = "the model's own answers, as no column is headed 'documents'"
        if answers.documents_column:
            against = f"the column {answers.documents_column!r}"
        elif self._has_documents:
            against = "your documents"
        say(f"Checking the column {answers.answer_column!r} against {against}.")
        codes: Counter[int] = Counter()
        async for row, (code, result) in self._in_order(answers):
            codes[code] += 1
            if self._flags["as_json"]:
                click.echo(JsonLines().line(row, {"passed": code == PASSED, **result}), nl=False)
            elif code != PASSED:
                report.print_check(f"Row {row.number}", _WORDS[code], result, brief=True)
        tally = ", ".join(f"{codes[code]:,} {_WORDS[code]}" for code in _WORDS if codes[code])
        say(f"Of {count(len(answers.rows), 'answer')}, {tally}.")
        # A run that left rows unchecked must not look like one that merely found faults.
        return min(filter(None, codes), default=PASSED)

    async def _in_order(self, answers: Answers) -> AsyncIterator[tuple[Row, Checked]]:
        running: deque[asyncio.Task[tuple[Row, Checked]]] = deque()
        try:
            for row in answers.rows:
                running.append(asyncio.create_task(self._row(row, answers.documents_column)))
                if len(running) == DEFAULT_CONCURRENCY:
                    yield await running.popleft()
            while running:
                yield await running.popleft()
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    async def _row(self, row: Row, column: str | None) -> tuple[Row, Checked]:
        documents = documents_in(row.columns.get(column)) if column else []
        if column and not (documents or self._has_documents):
            return row, (INVALID, {"error": f"Its {column!r} is empty."})
        try:
            return row, await self._check(row.answer or "", row.question, documents)
        except ModelError:  # no other row would fare better
            raise
        except AuroraError as error:
            code = INVALID if isinstance(error, InputError) else UNCHECKED
            return row, (code, {"error": str(error)})

    async def _check(self, answer: str, question: str, documents: Sequence[Any]) -> Checked:
        result = await self._job.invoke(
            {
                "question": question or self._flags["question"] or "",
                "question_type": self._flags["type"],
                "answer_to_check": answer,
                "question_documents": [*documents, *self._documents],
            }
        )
        claims, least = result["answer_claims"], self._job.settings.min_confidence
        if least and claims:
            passed = result["confidence"] >= least
        else:
            passed = all(claim["verdict"] == "supported" for claim in claims)
        return PASSED if passed else UNCHECKED if result["degraded"] else FAILED, result
