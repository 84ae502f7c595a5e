"""Reads a chat model's verdicts on statements."""

import re

from aurora_cot.verifiers import entailment

_OPENING = re.compile(r"\W*(true|false|unknown|yes|no)(?:\W*$|[*\"']*\s*[.,;:!(\n–—-])", re.I)
_NUMBERED = re.compile(r"^\W*(?:statement )?(\d+)[.:)]\W*(.+)", re.IGNORECASE | re.MULTILINE)
_SURE = 0.9


def verdicts_in(reply: str, count: int) -> list[str | None]:
    """One for each of so many statements, by number or in order. A lone word is said of all."""
    numbered = {int(number): line for number, line in _NUMBERED.findall(reply)}
    listed = [each for each in re.split(r"[\n,]", reply) if _OPENING.fullmatch(each)]
    if len(listed) == count > 1:
        return list(map(verdict_in, listed))
    if not numbered and (count == 1 or len(reply.split()) == 1):
        return [verdict_in(reply)] * count
    return [verdict_in(numbered.get(number, "")) for number in range(1, count + 1)]


def verdict_in(reply: str) -> str | None:
    """The word that a reply opens with, or else what its whole sentences come to."""
    if opening := _OPENING.match(reply):
        return opening[1].casefold()
    if not reply.rstrip("*\"' \n").endswith((".", "!")):  # it was cut off
        return None
    [(true, false)] = entailment.entailment([(reply, "The statement is true.")])
    return "true" if true > _SURE else "false" if false > _SURE else None
