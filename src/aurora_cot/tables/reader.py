"""Opens a file by its kind, and makes a row of each of its records."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from aurora_cot.core.errors import InputError
from aurora_cot.documents.decoding import decode, without_debris
from aurora_cot.documents.formats import TEXT, check_kind
from aurora_cot.documents.limits import Unreadable, check_size
from aurora_cot.planning.question_types import BUILT_IN_TYPES
from aurora_cot.tables import choices
from aurora_cot.tables.delimited import read_table, read_text
from aurora_cot.tables.headings import ANSWER, QUESTION, NoColumn, best_matches, only, simplify
from aurora_cot.tables.json_records import read_json
from aurora_cot.tables.row import Row, TableOptions, as_text

MAX_FILE_BYTES = 100_000_000

_TYPE_NAMES = {simplify(name): name for name in BUILT_IN_TYPES}
_TEXT_READERS = (
    dict.fromkeys((".csv", ".tsv"), read_table)
    | dict.fromkeys((".json", ".jsonl", ".ndjson"), read_json)
    | dict.fromkeys((".txt", ""), read_text)
)


def read_rows(path: Path | str, options: TableOptions = TableOptions()) -> Iterator[Row]:  # noqa: B008
    """Each question in turn. Raises InputError, on reaching the fault, for a file that has one."""
    path = Path(path)
    number = 0
    with reading(path):
        for number, record in enumerate(records(path, options), 1):
            if number == 1:
                _check_columns(tuple(record), options)
            yield _row(number, record, options)
        if not number:
            raise Unreadable("it holds no questions")


@contextmanager
def reading(name: Path | str) -> Iterator[None]:
    """Words each fault of the file as an InputError that names it."""
    try:
        yield
    except Unreadable as error:
        raise InputError(f"Cannot read {name}: {error}.") from error
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from error


def rows_of(records: Iterable[Mapping[str, Any]]) -> Iterator[Row]:
    """Records from Python, read as those of a file are."""
    with reading("the examples"):
        for number, record in enumerate(records, 1):
            if not isinstance(record, Mapping):
                raise Unreadable(f"number {number} is a {type(record).__name__}, not a dict")
            yield _row(number, {str(key): value for key, value in record.items()}, TableOptions())


def records(path: Path, options: TableOptions) -> Iterator[Mapping[str, Any]]:
    check_size(path.stat().st_size, MAX_FILE_BYTES)
    if not path.is_file():
        raise Unreadable("it is a folder, pipe or device; name a file")
    suffix = path.suffix.lower()
    if suffix in (".xlsx", ".xlsm"):
        from aurora_cot.tables.workbook import read_workbook  # openpyxl is slow to import

        return read_workbook(path.read_bytes(), options)
    if suffix not in _TEXT_READERS:
        raise Unreadable("save it as .csv, .tsv, .xlsx, .json, .jsonl or .txt")
    check_kind(content := path.read_bytes(), TEXT)
    try:
        text = decode(content, options.encoding)
    except LookupError as error:
        raise Unreadable(f"--encoding {options.encoding!r} is unknown; try cp1252") from error
    except Unreadable as error:
        raise Unreadable(f"{error}, or name its --encoding") from error
    return _TEXT_READERS[suffix](without_debris(text), options)


class _Layout(NamedTuple):
    question: str | None
    answer: str | None
    choices: dict[str, str]


@lru_cache(maxsize=64)
def _layout(headings: tuple[str, ...], options: TableOptions) -> _Layout:
    question = only(headings, QUESTION, options.question_column, "question")
    others = tuple(heading for heading in headings if heading != question)
    answer = only(others, ANSWER, options.answer_column, "answer")
    return _Layout(question, answer, choices.choice_columns([h for h in others if h != answer]))


def _check_columns(headings: tuple[str, ...], options: TableOptions) -> None:
    question, answer, _ = _layout(headings, options)
    if question is None:
        raise NoColumn("question", options.question_column, headings)
    if answer is None and options.answer_column:
        raise NoColumn("answer", options.answer_column, headings)


def _row(number: int, record: Mapping[str, Any], options: TableOptions) -> Row:
    layout = _layout(tuple(record), options)
    columns = dict(record)
    question = columns.pop(layout.question) if layout.question else None
    if isinstance(question, dict) and "stem" in question:
        columns = {name: part for name, part in question.items() if name != "stem"} | columns
        question = question["stem"]
    if isinstance(question, dict | list):
        raise Unreadable(f"question {number} is not text; name another --question-column")
    offered = {label: record[heading] for label, heading in layout.choices.items()}
    question, answer = choices.fold(
        as_text(question),
        {k: as_text(v) for k, v in (offered or choices.packed_choices(columns)).items()},
        as_text(record[layout.answer]) or None if layout.answer else None,
    )
    return Row(number, question, _question_type(columns), answer, columns)


def _question_type(columns: Mapping[str, Any]) -> str | None:
    rank, found = best_matches(columns, (("questiontype",), ("type",)))
    name = as_text(columns[found[0]]).lower() if found else ""
    if built_in := _TYPE_NAMES.get(simplify(name)):
        return built_in
    # A column headed just "type" often holds the user's own categories.
    return name if name and rank == 0 else None
