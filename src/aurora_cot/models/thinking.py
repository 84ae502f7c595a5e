"""Separates what a model thought aloud from what it then said, however it marks the two."""

import re
from typing import NamedTuple

from aurora_cot.models import quirks

_END = re.compile("|".join(quirks.THINKING_ENDS))
# A mark in a JSON string, a quotation or a code span is text that the model is passing on.
_QUOTED = r'(?<!\\)"(?:[^"\\\n]|\\.)*"|`[^`\n]*`'
_MARK = re.compile(
    f"(?P<quoted>{_QUOTED})|(?P<end>{_END.pattern})"
    f"|(?P<start>{'|'.join(quirks.THINKING_STARTS)})|{quirks.FRAMING}"
)


class Parted(NamedTuple):
    text: str
    thought: bool
    """Whether any thinking was dropped. With its thinking off, a model may write an empty block."""
    opened: bool
    """Whether it ended a thinking block that it had not begun, so that its chat template had."""


def part(raw: str, *, opened: bool = False) -> Parted:
    """`opened` says that the chat template began a thinking block, which the text may not end."""
    said, thought, at = "", "", 0
    thinking, unbegun = opened, False
    while mark := (_END if thinking else _MARK).search(raw, at):
        if thinking:
            thought += raw[at : mark.start()]
        else:
            said += raw[at : mark.end() if mark["quoted"] else mark.start()]
            if mark["end"]:
                unbegun |= bool(said.strip()) and not thought
                said, thought = "", thought + said
        thinking, at = mark.lastgroup == "start", mark.end()
    if thinking:
        return Parted(said.strip(), bool((thought + raw[at:]).strip()), unbegun)
    return Parted((said + raw[at:]).strip(), bool(thought.strip()), unbegun)
