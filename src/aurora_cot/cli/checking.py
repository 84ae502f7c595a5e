"""Checks answers that were written elsewhere, and says what an exit code should make of them."""

import asyncio
from collections import Counter, deque
from collections.abc import AsyncIterator, Mapping, Sequence
from enum import IntEnum
from pathlib import Path
from typing import Any

import click

from aurora_cot.batch.job import DEFAULT_CONCURRENCY, Job, documents_in
from aurora_cot.batch.lines import JsonLines
from aurora_cot.cli import report
from aurora_cot.cli.terminal import count, print_json, say
from aurora_cot.core.errors import AuroraError, InputError, ModelError
from aurora_cot.graph.setup import Setup
from aurora_cot.tables import Row, TableOptions
from aurora_cot.tables.answers import Answers, read_answers

Checked = Mapping[str, Any]
"""A result, or for a row that has none, its `error`."""


class Outcome(IntEnum):
    """Each is its exit code."""

    PASSED = 0
    UNCHECKED = 1
    INVALID = 2
    FAILED = 3


_WORDS = {
    Outcome.PASSED: "passed",
    Outcome.FAILED: "failed",
    Outcome.INVALID: "had bad input",
    Outcome.UNCHECKED: "could not be checked",
}


class Checking:
    def __init__(
        self,
        setup: Setup,
        question: str,
        question_type: str | None,
        documents: Sequence[Any],
        as_json: bool,
    ) -> None:
        self._job = Job(setup.graph(), setup.settings)
        self._shared = {"question": question, "question_type": question_type}
        self._documents = documents
        self._has_documents = bool(documents) or self._job.deps.sources.has_own
        self._as_json = as_json

    async def one(self, answer: str) -> Outcome:
        result = await self._check(answer, "", [])
        outcome = self._outcome(result)
        if self._as_json:
            print_json(result)
        else:
            report.print_check("Check", _WORDS[outcome], result, brief=False)
        return outcome

    async def table(self, path: Path, options: TableOptions) -> Outcome:
        answers = read_answers(path, options)
        say(self._announcement(answers))
        outcomes: Counter[Outcome] = Counter()
        async for row, outcome, checked in self._in_order(answers):
            outcomes[outcome] += 1
            if self._as_json:
                line = JsonLines().line(row, {"passed": outcome is Outcome.PASSED, **checked})
                click.echo(line, nl=False)
            elif outcome is not Outcome.PASSED:
                report.print_check(f"Row {row.number}", _WORDS[outcome], checked, brief=True)
        tally = ", ".join(f"{outcomes[each]:,} {_WORDS[each]}" for each in _WORDS if outcomes[each])
        say(f"Of {count(len(answers.rows), 'answer')}, {tally}.")
        # A run that left rows unchecked must not look like one that merely found faults.
        return min(filter(None, outcomes), default=Outcome.PASSED)

    def _announcement(self, answers: Answers) -> str:
        against = "the model's own answers, as no column is headed 'documents'"
        if answers.documents_column:
            against = f"the column {answers.documents_column!r}"
        elif self._has_documents:
            against = "your documents"
        return f"Checking the column {answers.answer_column!r} against {against}."

    async def _in_order(self, answers: Answers) -> AsyncIterator[tuple[Row, Outcome, Checked]]:
        running: deque[asyncio.Task[tuple[Row, Outcome, Checked]]] = deque()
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

    async def _row(self, row: Row, column: str | None) -> tuple[Row, Outcome, Checked]:
        documents = documents_in(row.columns.get(column)) if column else []
        try:
            if column and not (documents or self._has_documents):
                raise InputError(f"Its {column!r} is empty.")
            result = await self._check(row.answer or "", row.question, documents)
        except ModelError:  # no other row would fare better
            raise
        except AuroraError as error:
            outcome = Outcome.INVALID if isinstance(error, InputError) else Outcome.UNCHECKED
            return row, outcome, {"error": str(error)}
        return row, self._outcome(result), result

    async def _check(self, answer: str, question: str, documents: Sequence[Any]) -> Checked:
        return await self._job.invoke(
            {
                **self._shared,
                **({"question": question} if question else {}),
                "answer_to_check": answer,
                "question_documents": [*documents, *self._documents],
            }
        )

    def _outcome(self, result: Checked) -> Outcome:
        claims, least = result["answer_claims"], self._job.settings.min_confidence
        if least and claims:
            passed = result["confidence"] >= least
        else:
            passed = all(claim["verdict"] == "supported" for claim in claims)
        if passed:
            return Outcome.PASSED
        return Outcome.UNCHECKED if result["degraded"] else Outcome.FAILED
