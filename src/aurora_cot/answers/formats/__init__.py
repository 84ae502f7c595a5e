"""The answer formats: one object each, and the names that a question type gives them by."""

from collections.abc import Mapping, Sequence

from aurora_cot.answers.formats.choices import Choice, Label
from aurora_cot.answers.formats.free_text import FreeText
from aurora_cot.answers.formats.general import Date, General, List, Mathematics, Measure, Parts, Set
from aurora_cot.answers.formats.letters import Letters
from aurora_cot.answers.formats.long import Long
from aurora_cot.answers.formats.numbers import Number
from aurora_cot.answers.formats.protocol import AnswerFormat
from aurora_cot.answers.formats.yes_no import YesNo

__all__ = ["NAMES", "AnswerFormat", "Label", "find_format"]

_FIXED: Mapping[str, AnswerFormat] = {
    form.name: form
    for form in (
        *(Number(), Choice(), YesNo(), Letters(), FreeText(), General()),
        *(Mathematics(), Measure(), Date(), List(), Set(), Parts(), Long()),
    )
}
NAMES = (*_FIXED, Label.name)


def find_format(chosen: str | AnswerFormat, labels: Sequence[str] = ()) -> AnswerFormat:
    """The format that a name stands for. An object stands for itself."""
    if chosen == Label.name:
        return Label(labels)
    if labels:
        raise ValueError(f"labels go only with answer_format {Label.name!r}")
    return _FIXED[chosen] if isinstance(chosen, str) else chosen
