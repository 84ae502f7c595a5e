"""A file of questions with gold answers: a publisher's benchmark, or the user's own table."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from langchain_core.documents import Document

from aurora_cot.answers import parse_choices, read_value
from aurora_cot.batch.job import documents_in
from aurora_cot.core.errors import InputError
from aurora_cot.evaluation.examples import GENERAL_FORMAT, Example
from aurora_cot.evaluation.grading import json_object
from aurora_cot.evaluation.publishers import read_published
from aurora_cot.planning.question_types import BUILT_IN_TYPES, QuestionType, find_type
from aurora_cot.runtime.progress import notice
from aurora_cot.tables import Row, TableOptions, read_rows

UNANSWERABLE = ("unanswerable", "not answerable", "cannot be answered", "no answer")

# What a spreadsheet or a data frame leaves where there was no value.
_NO_VALUE = re.compile(r"#(?:N/A|DIV/0!|(?:NAME|NULL|NUM|REF|VALUE)[!?])|NaN|nan|(?i:n/a)")
_BARE_NUMBER = re.compile(r"[-+−]?(?:\d[\d,]*)?\.?\d+(?:/\d+|[eE][-+]?\d+)?%?")
_MIDNIGHT = re.compile(r"(?<=^\d{4}-\d\d-\d\d)[ T]00:00(?::00)?$")  # as a data frame saves a date
# Dates as spreadsheets save them: day and month either way round, a short year, or a count of days.
_EITHER_WAY = re.compile(r"0?([1-9]|1[0-2])([/-])(?!0?\1\2)(?:0?[1-9]|1[0-2])\2\d{4}")
_SHORT_YEAR = re.compile(r"\d\d?([/.-])(?:\d\d?|[A-Za-z]{3})\1\d\d")
_DAY_COUNT = re.compile(r"[2-5]\d{4}")
_ASKS_FOR_A_DATE = re.compile(r"(?i)\bwhen (?:is|was|are|were|do|does|did|will)\b|\bdate\b")


def read_examples(
    path: Path,
    options: TableOptions | None = None,
    types: Mapping[str, QuestionType] = BUILT_IN_TYPES,
    question_type: str | None = None,
) -> list[Example]:
    """`question_type` gives the answers' format to the rows of a table that name no type."""
    options = options or TableOptions()
    names_columns = options.question_column or options.answer_column
    if not names_columns and (published := read_published(path)):
        return published.examples
    return examples_from(read_rows(path, options), path, types, question_type)


def examples_from(
    rows: Iterable[Row],
    origin: object,
    types: Mapping[str, QuestionType],
    question_type: str | None = None,
) -> list[Example]:
    examples = []
    for row in rows:
        try:
            name = row.question_type or question_type
            examples.append(_example(row, find_type(name, types) if name else None))
        except InputError as error:
            raise InputError(f"Cannot use question {row.number} of {origin}: {error}") from error
    if unclear := next(filter(_has_unclear_date, examples), None):
        notice(
            f"The gold answer {unclear.gold!r} of question {unclear.number} may be a date that is "
            "misread; write every date as 2027-03-05."
        )
    return examples


def _has_unclear_date(example: Example) -> bool:
    gold = example.gold or ""
    if _DAY_COUNT.fullmatch(gold):
        return bool(_ASKS_FOR_A_DATE.search(example.question))
    return bool(_EITHER_WAY.fullmatch(gold) or _SHORT_YEAR.fullmatch(gold))


def _example(row: Row, kind: QuestionType | None) -> Example:
    if not row.question:
        raise InputError("it is empty; fill it in or delete the row.")
    # A person rejected an answer and gave no other. No answer is known to be right, so none is.
    answer = row.answer or (UNANSWERABLE[0] if row.column("rejected_answer") else None)
    if not answer or (_NO_VALUE.fullmatch(answer) and not (kind and kind.labels)):
        raise InputError(
            "it has no gold answer; give one in a column 'answer' (or name the column with "
            "--answer-column), or write 'unanswerable'."
        )
    answer = _MIDNIGHT.sub("", answer)
    example = Example(
        number=row.number,
        question=row.question,
        gold=None,
        answer_format=kind.answer_format if kind else _format_of(row.question, answer),
        labels=kind.labels if kind else (),
        question_type=kind.name if kind else None,
        documents=tuple(map(_as_json, documents_in(row.column("question_documents")))),
        instructions=row.column("answer_instructions") or None,
    )
    offered = [*example.labels, *parse_choices(row.question)[1].values()]
    word = answer.casefold().strip(" .")
    if word in UNANSWERABLE and word not in map(str.casefold, offered):
        return example
    gold = answer if json_object(answer) else read_value(answer, example.kind, row.question)
    if gold is None:
        raise InputError(
            f"its gold answer {answer[:60]!r} cannot be read in the format "
            f"'{example.kind.format.name}'; mend the answer or the row's type."
        )
    return example.model_copy(update={"gold": gold})


def _as_json(document: object) -> object:
    """A saved run holds its questions' documents, so LangChain's become dicts."""
    if not isinstance(document, Document):
        return document
    metadata = json.loads(json.dumps(document.metadata, default=str))
    return metadata | {"text": document.page_content} | ({"id": document.id} if document.id else {})


def _format_of(question: str, gold: str) -> str:
    choices = parse_choices(question)[1]
    # A numbered list may be the steps of a puzzle, but a lettered one is there to choose from.
    if "A" in choices or gold.casefold() in map(str.casefold, [*choices, *choices.values()]):
        return "choice"
    if gold.casefold().rstrip(".") in ("yes", "no", "true", "false"):
        return "yes-no"
    return "number" if _BARE_NUMBER.fullmatch(gold) else GENERAL_FORMAT
