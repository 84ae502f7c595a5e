"""The options that a question offers, however it lists them, and the one that an answer is."""

import re
from collections.abc import Mapping

from aurora_cot.answers.formats.choices import parse_choices
from aurora_cot.answers.values import wording

_HEADING = r"(?:options|choices|labels|categories|optionen|opciones|选项) ?[:：]"
_BULLETED = re.compile(rf"(?i){_HEADING}\s*((?:[-*•] [^\n]{{1,200}}\s*){{1,30}})\Z")
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
_ROMAN_MARK = re.compile(rf"(?i)(?<!\S)\(?({'|'.join(_ROMAN)})[).] ")
_NAME = r"""["'“]?[\w/+-]{1,30}(?: (?!or |oder |o )[\w/+-]{1,30}){0,2}["'”]?"""
_IN_A_SENTENCE = re.compile(
    rf"""(?ix:\b(?:classify|categori[sz]e|label|tag|route|rate|mark|triage|klassifiziere|clasifica)\b
        [^.:?\n]{{0,80}}?\ (?:as|into|to|als|como)(?:\ either|\ one\ of)?:?\ (?!one\ of)
      | [:：]\ )"""
    rf"({_NAME}(?:(?:,? (?:or|oder|o) |, ){_NAME}){{1,20}})(?= ?(?:[.:?\n(]|$))"
)


def offered_options(question: str) -> dict[str, str]:
    """Each option's text by its label. An option with no label is its own."""
    if labelled := parse_choices(question)[1] or _roman(question):
        return labelled
    if bulleted := _BULLETED.search(question[-3000:]):
        texts = re.split(r"(?:^|\s)[-*•] ", bulleted[1])[1:]
    elif listed := _IN_A_SENTENCE.search(question):
        texts = re.split(r",? (?:or|oder|o) |, ", listed[1])
    else:
        return {}
    texts = [text.strip().strip("\"'“”") for text in texts]
    return {text: text for text in texts} if len(texts) > 1 else {}


def option_named(answer: str, options: Mapping[str, str]) -> str | None:
    """The option that an answer is, by its label, its text or both, and with nothing else."""
    answer = re.sub(r"(?i)^(?:option|choice|opción|选项) ?", "", answer)
    spelt = wording.key(answer)
    by_text = [label for label, text in options.items() if spelt == wording.key(text)]
    by_label = [
        label
        for label, text in options.items()
        if spelt in (wording.key(label), wording.key(f"({label}) {text}"))
    ]
    return next(iter(by_label + by_text if answer.startswith("(") else by_text + by_label), None)


def _roman(question: str) -> dict[str, str]:
    _, *pieces = _ROMAN_MARK.split(question)
    labels, texts = pieces[::2], pieces[1::2]
    if len(labels) < 2 or tuple(map(str.lower, labels)) != _ROMAN[: len(labels)]:
        return {}
    lines = (text.strip().partition("\n")[0].strip(",; ") for text in texts)
    return dict(zip(labels, lines, strict=True))
