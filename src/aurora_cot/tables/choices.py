"""Choices that a file keeps apart from their question."""

import re
from collections.abc import Mapping, Sequence
from string import ascii_uppercase
from typing import Any

from aurora_cot.documents.limits import Unreadable
from aurora_cot.tables.headings import simplify
from aurora_cot.tables.row import as_list

_ONE_CHOICE = re.compile(r"(?:answerchoice|choice|option|opt|answer|)([a-z])|(?:choice|option)(\d)")
_ALL_CHOICES = ("choices", "options", "answerchoices")
_LABELLED = re.compile(r"(?:^|[\s,;|])\(?([A-Za-z])[).:]\s*")
_MARKER = "Answer Choices:"


def choice_columns(headings: Sequence[str]) -> dict[str, str]:
    """Each label with its heading, where the headings count A, B, ... or 'option 1', ..."""
    found = {
        (match[1] or match[2]).upper(): heading
        for heading in headings
        if (match := _ONE_CHOICE.fullmatch(simplify(heading)))
    }
    for labels in (ascii_uppercase, "0123456789", "123456789"):
        count = next((n for n, label in enumerate(labels) if label not in found), len(labels))
        if count >= 2:
            return {label: found[label] for label in labels[:count]}
    return {}


def packed_choices(record: Mapping[str, Any]) -> dict[str, Any]:
    """Each label with its choice, where one field holds them all."""
    value = next((v for name, v in record.items() if simplify(name) in _ALL_CHOICES), None)
    if isinstance(value, str):
        value = _unpack(value.strip())
    if isinstance(value, dict):
        if not isinstance(value.get("text"), list):
            return {str(label): choice for label, choice in value.items()}
        labels = value.get("label")
        if isinstance(labels, list) and len(labels) == len(value["text"]):
            return dict(zip(map(str, labels), value["text"], strict=True))
        value = value["text"]
    if not isinstance(value, list):
        return {}
    _check_count(len(value))
    if all(isinstance(choice, dict) and "text" in choice for choice in value):
        pairs = zip(ascii_uppercase, value, strict=False)
        return {str(choice.get("label", letter)): choice["text"] for letter, choice in pairs}
    labelled = _by_label("\n".join(map(str, value)), len(value))
    return labelled or dict(zip(ascii_uppercase, value, strict=False))


def fold(question: str, choices: Mapping[str, str], answer: str | None) -> tuple[str, str | None]:
    """The question with its choices lettered, and the answer as a letter if it gave a label."""
    has_them = _MARKER.casefold() in question.casefold()
    if not question or has_them or sum(map(bool, choices.values())) < 2:
        return question, answer
    _check_count(len(choices))
    letters = dict(zip(choices, ascii_uppercase, strict=False))
    offered = " ".join(f"({letters[label]}) {text}" for label, text in choices.items() if text)
    if answer in letters and answer not in choices.values():
        answer = letters[answer]
    return f"{question} {_MARKER} {offered}", answer


def _unpack(cell: str) -> Any:
    """A cell as pandas writes a list, as a person labels choices, or split at its separators."""
    if unpacked := as_list(cell) or _by_label(cell):
        return unpacked
    separator = next((mark for mark in ("\n", "|", ";", ", ", ",") if mark in cell), None)
    return cell.split(separator) if separator else None


def _by_label(text: str, count: int | None = None) -> dict[str, str]:
    marks: list[re.Match[str]] = []
    for mark in _LABELLED.finditer(text):
        if mark[1].upper() == ascii_uppercase[len(marks) : len(marks) + 1]:
            marks.append(mark)
    if len(marks) < 2 or marks[0].start() > 0 or count not in (None, len(marks)):
        return {}
    ends = [mark.start() for mark in marks[1:]] + [len(text)]
    return {
        mark[1].upper(): text[mark.end() : end].strip(" \n,;|")
        for mark, end in zip(marks, ends, strict=True)
    }


def _check_count(count: int) -> None:
    if count > len(ascii_uppercase):
        raise Unreadable(f"a question has {count} choices, and the letters label only 26")
