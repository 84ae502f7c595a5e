"""The options that a question offers, however it lists them, and the one that an answer is."""

import re
from collections.abc import Mapping
from string import ascii_uppercase

from aurora_cot.answers.values import wording

LABEL = r"[A-Za-z]|\d{1,2}"
# The surest style comes first. One list keeps to one style.
_STYLES = [
    re.compile(style.replace("LABEL", LABEL), re.MULTILINE)
    for style in (
        r"(?<!\w)\((LABEL)\)",
        r"（(LABEL)）",
        r"(?<![A-Za-z])([A-Z])(?:[、．]|\.(?=[\u3400-\u9fff]))",
        r"(?<!\w)\[(LABEL)\]",
        r"(?<![^\s,;])(LABEL)\)",
        r"^[ \t*-]{0,8}(LABEL)(?:[.:]| -)\*{0,2}\s",
        r"(?<!\S)(?<![a-z] (?=[Aa]))([A-Za-z])[.:]\s",  # not "from town A. Then"
    )
]
_CHOICES_FOLLOW = re.compile(r"(?i)(?:answer )?(?:choices|options):\s*\Z")
_HEADING = r"(?:options|choices|labels|categories|optionen|opciones|选项) ?[:：]"
_BULLETED = re.compile(rf"(?i){_HEADING}\s*((?:[-*•] [^\n]{{1,200}}\s*){{1,30}})\Z")
_OPTION = re.compile(r"(?i)^(?:option|choice|opción|选项) ?")
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
_ROMAN_MARK = re.compile(rf"(?i)(?<!\S)\(?({'|'.join(_ROMAN)})[).] ")
_NAME = r"""["'“]?[\w/+-]{1,30}(?: (?!or |oder |o )[\w/+-]{1,30}){0,2}["'”]?"""
_IN_A_SENTENCE = re.compile(
    rf"""(?ix:\b(?:classify|categori[sz]e|label|tag|route|rate|mark|triage|klassifiziere|clasifica)\b
        [^.:?\n]{{0,80}}?\ (?:as|into|to|als|como)(?:\ either|\ one\ of)?:?\ (?!one\ of)
      | [:：]\ )"""
    rf"({_NAME}(?:(?:,? (?:or|oder|o) |, ){_NAME}){{1,20}})(?= ?(?:[.:?\n(]|$))"
)


def parse_choices(question: str) -> tuple[str, dict[str, str]]:
    """Split a question into its stem and its choices by label. Letters become capitals."""
    runs = [run for style in _STYLES for run in _runs(style, question) if len(run) > 1]
    if not runs:
        return question.strip(), {}
    # Numbered statements in the stem come before the choices, so the last list is the one.
    marks = max(runs, key=lambda run: (not run[0][1].isdigit(), run[-1].end()))
    ends = [mark.start() for mark in marks[1:]] + [len(question)]
    texts = [question[mark.end() : end].strip() for mark, end in zip(marks, ends, strict=True)]
    texts[-1], _, instruction = texts[-1].partition("\n")
    stem = _CHOICES_FOLLOW.sub("", _without_bullet(question[: marks[0].start()])).strip()
    choices = {
        mark[1].upper(): _without_bullet(text).removesuffix(" or").strip(",; \r")
        for mark, text in zip(marks, texts, strict=True)
    }
    if any(text in ("", "and", "or") for text in choices.values()):  # "compare (a) and (b)"
        return question.strip(), {}
    return f"{stem}\n{instruction.strip()}".strip(), choices


def offered_options(question: str) -> dict[str, str]:
    """Each option's text by its label. An option with no label is its own."""
    if labelled := parse_choices(question)[1] or _roman(question):
        return labelled
    if bulleted := _BULLETED.search(question[-3000:]):
        bullet = bulleted[1][:2]
        texts = f" {bulleted[1]}".replace("\n", " ").split(f" {bullet}")[1:]
    elif listed := _IN_A_SENTENCE.search(question):
        texts = re.split(r",? (?:or|oder|o) |, ", listed[1])
    else:
        return {}
    texts = [text.strip().strip("\"'“”") for text in texts]
    return {text: text for text in texts} if len(texts) > 1 else {}


def option_named(answer: str, options: Mapping[str, str]) -> str | None:
    """The option that an answer is, by its label, its text or both, and with nothing else."""
    if not options:
        return None
    answer = _OPTION.sub("", answer)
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


def _without_bullet(text: str) -> str:
    """A bulleted list leaves the next item's bullet at the end of a text."""
    above, _, last_line = text.rpartition("\n")
    return above.rstrip() if last_line.strip() in ("-", "*", "•", "**") else text


def _runs(style: re.Pattern[str], question: str) -> list[list[re.Match[str]]]:
    """Each series of marks that counts up from A or from 1."""
    runs: list[list[re.Match[str]]] = []
    marks = [mark for mark in style.finditer(question) if not _closes_a_bracket(mark)]
    for labels in (list(ascii_uppercase), [str(number) for number in range(1, 27)]):
        run: list[re.Match[str]] = []
        for mark in marks:
            if mark[1].upper() == labels[0]:
                run = [mark]
                runs.append(run)
            elif run and [mark[1].upper()] == labels[len(run) : len(run) + 1]:
                run.append(mark)
    return runs


def _closes_a_bracket(mark: re.Match[str]) -> bool:
    """The "a)" of "(x - a)" is no label."""
    before = mark.string[max(mark.start() - 20, 0) : mark.start()]
    is_open = before.rfind("(") > max(map(before.rfind, "):\n"))
    return mark[0] == f"{mark[1]})" and is_open and before.rstrip(" ").endswith(tuple("-+,*/^"))
