"""A user's own question types, read from a TOML file."""

import tomllib
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from aurora_cot.core.errors import InputError
from aurora_cot.documents.decoding import decode
from aurora_cot.documents.limits import Unreadable
from aurora_cot.planning.question_types import BUILT_IN_TYPES, QuestionType

VERSION = 1

_MAX_BYTES = 1_000_000
_MAX_LINES_SEARCHED = 1000
_KEYS = [key for key in QuestionType.model_fields if key != "name"]


class TomlFile:
    """A TOML file that can say where each of its keys is."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with path.open("rb") as file:
                content = file.read(_MAX_BYTES + 1)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        if len(content) > _MAX_BYTES:
            raise InputError(f"{path} is over the limit of {_MAX_BYTES:,} bytes.")
        self._text = _decode(content, path)
        try:
            self.data = tomllib.loads(self._text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{path} is not valid TOML: {error}.") from error

    def place(self, *keys: str) -> str:
        """Such as `types.toml, line 7, types.refund.k`."""
        line = next((f"line {n}, " for n, data in self._prefixes() if _holds(data, keys)), "")
        return f"{self.path}, {line}{'.'.join(keys)}"

    def _prefixes(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """The data after each statement, with the statement's first line. tomllib keeps none."""
        lines = self._text.split("\n")[:_MAX_LINES_SEARCHED]
        first = 1
        for last in range(1, len(lines) + 1):
            with suppress(ValueError):
                yield first, tomllib.loads("\n".join(lines[:last]) + "\n")
                first = last + 1


def load_types(path: Path | str) -> list[QuestionType]:
    """The types that a file adds or overrides. The error names every mistake in them."""
    file = TomlFile(Path(path))
    version = file.data.get("version", VERSION)
    if type(version) is not int or version != VERSION:
        raise InputError(
            f"{file.place('version')}: this release reads version {VERSION}, not {version!r}; "
            "correct it, or upgrade aurora-cot."
        )
    mistakes = [
        f"{file.place(key)}: unknown key; each type goes in a table [types.NAME]."
        for key in file.data
        if key not in ("version", "types")
    ]
    tables = file.data.get("types", {})
    if not isinstance(tables, dict):
        raise InputError(f"{file.place('types')}: each type goes in a table [types.NAME].")
    types = []
    for name, table in tables.items():
        try:
            types.append(_read_type(file, name, table))
        except InputError as mistake:
            mistakes.append(str(mistake))
    if mistakes:
        raise InputError("\n".join(mistakes))
    if not types:
        raise InputError(f"{path} holds no type; each goes in a table [types.NAME].")
    return types


def known_types(path: Path | None) -> dict[str, QuestionType]:
    """The built-in types, joined by those of a file if there is one."""
    return {**BUILT_IN_TYPES, **{kind.name: kind for kind in (load_types(path) if path else [])}}


def _read_type(file: TomlFile, name: str, table: object) -> QuestionType:
    def mistake(problem: str, *key: str) -> str:
        return f"{file.place('types', name, *key)}: {problem}."

    if not isinstance(table, dict):
        raise InputError(mistake("each type goes in a table [types.NAME]"))
    mistakes = [
        mistake(f"unknown key; the keys are {', '.join(_KEYS)}", key)
        for key in table
        if key not in _KEYS
    ]
    fields: dict[str, Any] = dict(BUILT_IN_TYPES.get(name, {"name": name}))
    fields |= {key: value for key, value in table.items() if key in _KEYS}
    if isinstance(fields.get("labels"), list):
        fields["labels"] = tuple(fields["labels"])
    if isinstance(pool := fields.get("pool"), str):
        fields["pool"] = (file.path.parent / Path(pool.replace("\\", "/")).expanduser()).absolute()
        if not fields["pool"].is_file():
            mistakes.append(mistake(f"there is no file {fields['pool']}", "pool"))
    try:
        kind = QuestionType.model_validate(fields, strict=True)
    except ValidationError as error:
        for problem in error.errors():
            key = [key for key in table if key in problem["loc"][:1]]
            mistakes.append(mistake(_explain(problem), *key))
    if mistakes:
        raise InputError("\n".join(mistakes))
    return kind


def _explain(problem: Any) -> str:
    if problem["type"] == "missing":
        return f"{problem['loc'][0]} is missing"
    if problem["loc"] == ("name",):
        return "a name is a lower-case letter, then up to 39 more, digits, '-' or '_'"
    if problem["type"] == "value_error":
        return str(problem["ctx"]["error"])
    expected = {"tuple_type": "a list of strings", "is_instance_of": "a file's path"}.get(
        problem["type"]
    )
    message = f"should be {expected}" if expected else problem["msg"].partition(" ")[2]
    return f"{problem['input']!r} {message}"


def _holds(data: Any, keys: tuple[str, ...]) -> bool:
    return not keys or (
        isinstance(data, dict) and keys[0] in data and _holds(data[keys[0]], keys[1:])
    )


def _decode(content: bytes, path: Path) -> str:
    try:
        return unicodedata.normalize("NFC", decode(content))  # as a model writes a label's accents
    except Unreadable as error:
        raise InputError(f"{path} is not text; save it as UTF-8.") from error
