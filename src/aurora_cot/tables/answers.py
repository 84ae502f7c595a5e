"""A file of answers to check. Unlike a file of questions, it needs no question."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from aurora_cot.documents.limits import Unreadable
from aurora_cot.tables.headings import NoColumn, Tiers, best_matches, tiers
from aurora_cot.tables.reader import reading, records
from aurora_cot.tables.row import Row, TableOptions, as_text

# Beside a "response", an "answer" is more likely to be the known one.
_ANSWER = ("answer_to_check", "response", "answer", "summary", "output")
_QUESTION: Tiers = (("question",), ("userinput", "query", "prompt", "input"))
_DOCUMENTS: Tiers = (
    ("questiondocuments",),
    ("documents", "document"),
    ("retrievedcontexts", "contexts", "context", "passages", "passage"),
    ("sources", "source"),
)


@dataclass(frozen=True)
class Answers:
    rows: list[Row]
    """Their `columns` hold all but the question."""
    answer_column: str
    documents_column: str | None


def read_answers(path: Path, options: TableOptions) -> Answers:
    with reading(path):
        found, answer = _with_answers(path, options)
        others = {heading: None for record in found for heading in record if heading != answer}
        question = _heading(others, tiers(_QUESTION, options.question_column))
        if options.question_column and not question:
            raise NoColumn("question", options.question_column, others)
    rows = [
        Row(
            number,
            as_text(record.get(question)) if question else "",
            answer=as_text(record.get(answer)),
            columns={heading: cell for heading, cell in record.items() if heading != question},
        )
        for number, record in enumerate(found, 1)
    ]
    return Answers(rows, answer, _heading(others, _DOCUMENTS))


def _with_answers(path: Path, options: TableOptions) -> tuple[list[Mapping[str, Any]], str]:
    for name in [options.answer_column] if options.answer_column else _ANSWER:
        # The readers find the header by its column of questions, which this one stands in for.
        with suppress(NoColumn):
            found = list(records(path, replace(options, question_column=name)))
            if not found:
                raise Unreadable("it holds no answers")
            if heading := _heading(found[0], tiers((), name)):
                return found, heading
    raise Unreadable(
        f"no column is headed {options.answer_column or 'answer'!r}; name the --answer-column"
    )


def _heading(headings: Mapping[str, Any], names: Tiers) -> str | None:
    return next(iter(best_matches(headings, names)[1]), None)
