"""How a row and its result are written, as a line of JSON Lines or of CSV."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from aurora_cot.core.errors import InputError
from aurora_cot.tables import Row

_CSV_RESULT = (
    *("question_type", "answer", "confidence", "votes", "baseline_answer", "reply", "degraded"),
    *("warnings", "total_tokens", "seconds", "error"),
    # New columns go last, for readers that count.
    *("calibrated", "grounded", "answer_status", "answer_value", "answered_by", "recipe"),
    "failed_claims",
)
# A user's column with one of these names gets a prefix. The list is closed: a key that results
# gain later takes a prefix itself, so that no column of a user's is ever renamed by an upgrade.
_RESERVED = frozenset(
    {"row", "error", "question", "question_type", "answer", "reply", "votes", "initial_votes"}
    | {"tie", "confidence", "calibrated", "agreement", "recipe", "grounded", "grounded_in"}
    | {"demonstrations", "rationales", "revisions", "knowledge", "baseline_answer", "skipped"}
    | {"degraded", "usage", "warnings"}
)
# Valid within JSON, but many readers of lines break at them.
_LINE_BREAKS = {ord(character): f"\\u{ord(character):04x}" for character in "\x85\u2028\u2029"}
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


class JsonLines:
    header = b""

    def keep_columns(self, header: bytes) -> None:
        """Each line names its own."""

    def line(self, row: Row, result: Mapping[str, Any]) -> bytes:
        names = _free_names(row.columns, _RESERVED, "input_")
        theirs = {names[heading]: value for heading, value in row.columns.items()}
        keys = _free_names(result, theirs, "aurora_")
        ours = {keys[key]: value for key, value in result.items()}
        record = {"row": row.number, **theirs, "question": row.question, **ours}
        return json_line(record)


class CsvLines:
    def __init__(self, headings: Iterable[str], fields: Iterable[str]) -> None:
        self._theirs = _free_names(headings, _RESERVED | {"total_tokens", "seconds"}, "input_")
        keys = [*_CSV_RESULT, *(f"answer.{name}" for name in fields)]
        self._ours = _free_names(keys, self._theirs.values(), "aurora_")
        # Without the byte order mark, Excel reads UTF-8 as the local code page.
        headings = ["row", *self._theirs.values(), "question", *self._ours.values()]
        self.header = "\ufeff".encode() + csv_line(headings)

    def keep_columns(self, header: bytes) -> None:
        """Write under an output's existing header, which lacks any column added since."""
        (headings,) = csv.reader(io.StringIO(header.decode("utf-8-sig"), newline=""))
        written = headings[len(self._theirs) + 2 :]
        self._ours = {key: name for key, name in self._ours.items() if name in written}

    def line(self, row: Row, result: Mapping[str, Any]) -> bytes:
        warnings = list(result.get("warnings", ()))
        if "recipe" in result and "recipe" not in self._ours:
            warnings.append(f"Answered after an upgrade, by recipe {result['recipe']}.")
        flat = {**result.get("usage", {}), **result, "warnings": "\n".join(warnings)}
        flat["failed_claims"] = "\n".join(
            f"[{claim['verdict']}] {claim['text']}"
            for claim in result.get("answer_claims", ())
            if claim["verdict"] != "supported"
        )
        if isinstance(value := result.get("answer_value"), dict):
            flat |= {f"answer.{name}": part for name, part in value.items()}
        theirs = map(row.columns.get, self._theirs)
        return csv_line([row.number, *theirs, row.question, *map(flat.get, self._ours)])


def line_format(out: Path, headings: Iterable[str], fields: Iterable[str]) -> JsonLines | CsvLines:
    match out.suffix.lower():
        case ".jsonl" | ".ndjson":
            return JsonLines()
        case ".csv":
            return CsvLines(headings, fields)
    raise InputError(f"Cannot write {out}: give the output a name that ends in .jsonl or .csv.")


def read_output(out: Path) -> Iterator[dict[str, Any]]:
    """The rows of a JSON Lines output, without a last line that a kill left unfinished."""
    try:
        with out.open("rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    record = json.loads(line)
                except (ValueError, RecursionError):
                    record = None
                if isinstance(record, dict):
                    yield record
                elif line.strip() and line.endswith(b"\n"):
                    raise InputError(f"Line {number} of {out} is not a batch's row of JSON Lines.")
    except OSError as error:
        raise InputError(f"Cannot read {out}: {error.strerror}.") from error


def _free_names(headings: Iterable[str], taken: Iterable[str], prefix: str) -> dict[str, str]:
    """The output's name for each heading: its own, unless that is taken."""
    taken = set(map(str.casefold, taken))
    names = {heading: heading for heading in headings}
    for heading in names:
        if heading.casefold() in taken:
            name = heading
            while name.casefold() in taken or name in names.values():
                name = f"{prefix}{name}"
            names[heading] = name
    return names


def json_line(record: Mapping[str, Any]) -> bytes:
    return _encode(json.dumps(record, ensure_ascii=False).translate(_LINE_BREAKS) + "\n")


def csv_line(values: Iterable[Any]) -> bytes:
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerow(map(_cell, values))
    return _encode(text.getvalue())


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    # A spreadsheet would run it as a formula.
    return f"'{value}" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")  # JSON input can hold half a surrogate pair.
