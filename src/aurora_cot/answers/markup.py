r"""From a raw reply to plain prose: no thinking, Markdown, LaTeX or JSON.

Markup that marks an answer (\boxed, a JSON field, a tag) becomes a line "Answer: ...".
Every repeat in these patterns is bounded or cannot fail, which keeps their time linear.
"""

import re

from aurora_cot.answers import latex
from aurora_cot.text.sentences import bullet_length

_TAG = r"[<\[](?P<closing>/?)(?:think|thinking|thought)[>\]]"
_THINKING_TAG = re.compile(_TAG, re.IGNORECASE)
# A tag in a JSON string, a quotation or a code span is text that the model is passing on.
_TAG_OR_QUOTE = re.compile(rf'(?i){_TAG}|(?<!\\)"(?:[^"\\\n]|\\.)*"|`[^`\n]*`')

_CHARACTERS = str.maketrans(
    {"−": "-", "‘": "'", "’": "'", "“": '"', "”": '"', "：": ":", "。": ". ", "⁄": "/", "\r": "\n"}
    | dict.fromkeys("\u00a0\u2009\u202f\t", " ")
    | dict(zip("０１２３４５６７８９（）％", "0123456789()%", strict=True))
    | dict.fromkeys("\u200b\ufeff", "")
    | {"½": " 1/2", "⅓": " 1/3", "⅔": " 2/3", "¼": " 1/4", "¾": " 3/4", "⅛": " 1/8"}
)

_JSON_ANSWER = r"""(?i)["'](?:final[_ ]?)?answer["'] ?: ?"""
_OTHER_FIELDS = r"(?:,[^{}]*)?\}?"
_OWN_LINE = r"\nAnswer: \1\n"
# Numbered lines that end a sentence or hold a sum are the steps of the working.
_LISTED_ANSWER = re.compile(
    r"(?i)(answer(?: is:?|:)\**) ?\n+"
    r"((?:(?:[-*•] .{1,200}|\d\d?[.)] [^=\n]{0,80}[^=.:\n])(?:\n|\Z)){2,50}"
    r"|(?:(?:[a-z] = )?[\w*][^=:\n]{0,40}(?<![.!?,])(?:\n|\Z)){2,50}(?=\n|\Z))"
)
_BOLD = re.compile(r"\*\*([^*\n]{1,200})\*\*")

_TAGS = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r" {2,}", " "),
        (_JSON_ANSWER + r'"((?:[^"\\\n]|\\.){0,400})"' + _OTHER_FIELDS, _OWN_LINE),
        (_JSON_ANSWER + r"(\[[^\]]{0,99}\]|[^,}\n]{1,99}(?=[,}\n]))" + _OTHER_FIELDS, _OWN_LINE),
        (r"(?i)<(?:final_)?answer>\s{0,9}", r"\nAnswer: "),
        (r"(?i)</(?:final_)?answer>|<br ?/?>|<\|\w{1,20}\|>|</s>|^ ?```\w{0,20} ?$", r"\n"),
        (r"(?i)</?(?:b|i|u|p|em|strong)>|<<[^<>\n]{1,80}>>", ""),
        (r"#### ?(?=[-$]{0,2}\d[\d,./]{0,40}(?: [a-z%]{1,20})? ?$)", r"\nAnswer: "),
    )
]
_MARKDOWN = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        # The dollar signs around LaTeX
        (r"(?<![\\\w])\$([^$\s](?:[^$\n]{0,80}[^$\s\\])?)\$(?!\d)|^ ?\$\.? ?$", r"\1"),
        (r"(?<![\\\w])(?<!\d )\$ ([^$\n]{1,200}) \$(?! ?\d)", r"\1"),
        (r'\\([$%&_"])', r"\1"),
        # An asterisk between two numbers is arithmetic.
        (r"(?:(?<=[\d)])|(?<=[^a-zA-Z*][a-z]))\*\*(?=\d)", "^"),
        (r"(?:(?<=[\d)])|(?<=[^a-zA-Z*][a-z]))(?: \* |\*)(?=[\d($])", " × "),
        (r"^ ?(?:#{1,6}|>|[-•]) |\*{2,}|\*(?!\.[a-z])|[`✅✔]", ""),
        (r"(?<!\w)(_{1,3})([^_\n]{1,200})\1(?!\.?\w)", r"\2"),
        (r" {2,}", " "),
        (r"^ | $", ""),
        (r"\n{2,}", r"\n"),
    )
]


def strip_thinking(text: str) -> str:
    """Drop what a model thought aloud, also when the opening or the closing tag is missing."""
    return _said_aloud(text).strip()


def _said_aloud(text: str) -> str:
    kept: list[str] = []
    start, thinking = 0, False
    while tag := (_THINKING_TAG if thinking else _TAG_OR_QUOTE).search(text, start):
        if tag["closing"] and not thinking:
            kept.clear()  # the chat template opened the block, so all before it is thought
        elif not thinking:
            kept.append(text[start : tag.end() if tag["closing"] is None else tag.start()])
        start, thinking = tag.end(), tag["closing"] == ""
    return "".join(kept) + ("" if thinking else text[start:])


def plain(text: str) -> str:
    """A last line break is kept: it shows that the line before it was finished."""
    text = _LISTED_ANSWER.sub(_on_one_line, _said_aloud(text).translate(_CHARACTERS))
    return _rewritten(latex.as_text(_rewritten(text, _TAGS)), _MARKDOWN).lstrip()


def _rewritten(text: str, rewrites: list[tuple[re.Pattern[str], str]]) -> str:
    for pattern, replacement in rewrites:
        text = pattern.sub(replacement, text)
    return text


def _on_one_line(listed: re.Match[str]) -> str:
    items = [line[bullet_length(line) :].strip(" .") for line in listed[2].splitlines()]
    separator = "; " if any("," in item for item in items) else ", "
    return f"{listed[1]} {separator.join(items)}\n"


def highlight(text: str) -> str | None:
    """The one phrase in bold on the last line, unless it is a heading."""
    line = strip_thinking(text).rpartition("\n")[2]
    phrases: list[str] = _BOLD.findall(line)
    if len(phrases) != 1 or line.lstrip("-#0123456789. ").startswith("**"):
        return None
    return plain(phrases[0]).strip()
