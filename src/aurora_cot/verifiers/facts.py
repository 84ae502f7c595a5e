"""A claim as the plain statements that are checked one by one: a row makes one for each cell."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from aurora_cot.documents import blocks_of
from aurora_cot.text.sentences import sentences
from aurora_cot.verifiers.base import Claim
from aurora_cot.verifiers.evidence import legible
from aurora_cot.verifiers.lexicon import words_of
from aurora_cot.verifiers.marks import is_json, plain

_VERDICT = re.compile(r"\W*(?:(?P<yes>yes|true)|no|false)(?:\W*$|[,;:!.] | ?[-–—] |—)", re.I)
_INVERTED = re.compile(
    r"""(?:^|,\ )(?:do|does|did|(?P<verb>am|is|are|was|were|has|have|can|could|may|must|should|will
    |would)(?=\ (?:I|you|he|she|it|we|they|there)\b))\ (?P<subject>\S+)""",
    re.IGNORECASE | re.VERBOSE,
)
_LONGEST_LEAD = 6


@dataclass(frozen=True)
class Fact:
    form: Literal["sentence", "answer", "verdict", "silence"]
    """An "answer" is a fragment, and a "verdict" a yes or no. Both need their question."""
    text: str
    """What it asserts."""
    lead: str = ""
    """What it is read after: its question, heading or lead-in."""
    denied: bool = False
    """It is a "no", and so says that the statement is false."""

    @property
    def statement(self) -> str:
        if self.form == "verdict":
            return _affirmed(self.text)
        if self.form == "silence":  # what it says is left open
            return self.text.rpartition(" whether ")[2]
        return f"{self.lead} {self.text}".strip()


def facts_of(claim: Claim) -> list[Fact]:
    if is_json(data := unfenced(claim.text)):
        return list(_values(data))
    if "|" in claim.lead:
        return list(_cells(claim.lead, claim.text))
    text, asked = plain(claim.text), _asked(claim.question)
    if claim.silence:
        return [Fact("silence", text)]
    if verdict := _VERDICT.match(text):
        rest = text[verdict.end() :]
        found = [Fact("sentence", rest)] if len(words_of(rest)) > (1 if asked else 0) else []
        answers = asked and (claim.short or len(claim.context.split()) < 12)
        return [Fact("verdict", asked, denied=not verdict["yes"]), *found] if answers else found
    if claim.short and asked:
        return [Fact("answer", text, asked)]
    # A long lead-in adds little to a whole sentence, and misleads the entailment model.
    needs_lead = min(len(claim.lead.split()), len(text.split())) <= _LONGEST_LEAD
    return [
        Fact("sentence", text, f"{claim.lead.rstrip(':')}:" if claim.lead and needs_lead else "")
    ]


def yes_or_no(answer: str) -> str | None:
    """The verdict, if the answer is nothing more."""
    verdict = _VERDICT.fullmatch(answer)
    return verdict and ("yes" if verdict["yes"] else "no")


def unfenced(text: str) -> str:
    return text.strip("`").removeprefix("json") if text.startswith("```") else text


def _cells(header: str, row: str) -> Iterator[Fact]:
    columns, (first, *cells) = (
        [plain(c) for c in r.removeprefix("|").split("|")] for r in (header, row)
    )
    subject = f"{columns[0]} {first}".strip()
    for column, cell in zip(columns[1:], cells, strict=False):
        if any(map(str.isalnum, cell)):
            yield Fact("sentence", legible(f"{subject}; {column}: {cell}"))
    if not any(cells):
        yield Fact("sentence", subject)


def _values(data: str) -> Iterator[Fact]:
    for record in blocks_of(data):
        cells = [f"{name}: {value}" for name, value in record.cells] or [record.text]
        # The first value names the record, unless it is a number or a yes or no.
        named = record.cells and record.cells[0][1][:1].isupper()
        for cell in cells:
            if text := legible(cell):
                yield Fact(
                    "sentence", text, f"{legible(cells[0])};" if named and cell != cells[0] else ""
                )


def _asked(question: str) -> str:
    """The last question in the text, since people give the circumstances first."""
    found = sentences(question) or [""]
    asked = next((each for each in reversed(found) if each.endswith(("?", "？"))), found[-1])
    return asked and f"{plain(asked).rstrip('?？.')}?"


def _affirmed(question: str) -> str:
    """What a "yes" says: "Can I return it?" becomes "I can return it.", where that is safe."""
    found = _INVERTED.search(question)
    if not found:
        return f"{question} Yes."
    verb = (found["verb"] or "").lower()
    opening = " ".join(filter(None, [question[: found.start()], found["subject"], verb]))
    return f"{opening[:1].upper()}{opening[1:]}{question[found.end() : -1]}."
