"""Format `choice`: the choices that a question lists, and the one that a reply picks."""

import re
from collections.abc import Mapping
from functools import cached_property
from string import ascii_uppercase

from aurora_cot.answers import prose
from aurora_cot.answers.formats.base import ProseFormat, Reader
from aurora_cot.answers.phrases import Phrases, picked

_LABEL = r"[A-Za-z]|\d{1,2}"
# The surest style comes first. One list keeps to one style.
_STYLES = [
    re.compile(style.replace("LABEL", _LABEL), re.MULTILINE)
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
_HEADING = re.compile(r"(?:answer )?(?:choices|options):\s*\Z", re.IGNORECASE)

_MARKED = re.compile(
    rf"[(\[]({_LABEL})[)\]]|\b(?i:option|choice|letter) ({_LABEL})\b|(?<![^\s])([A-Za-z])\)"
)
_UNMARKED = re.compile(
    r"\b(?:is|be|it's|choose|pick|think|with|so) ([A-J])(?=\W*$|[,:)]| because)"
    r"|(?:^|\b(?:[Ss]o|think|that) |, )([A-J])(?= is )"
)
_OPENING_LABEL = re.compile(
    rf"""["'{{$]?(?:(?i:(?:the\ |die\ |la\ )?(?:option|opción|choice|letter))\ |选项\ ?)?
    (?: [(\[]["']?({_LABEL})["']?[)\]]
      | ({_LABEL})(?=["'}}$]?(?:[，、]|选项|[).:,;!](?!\w)|$|/|\ [-–—(&"]
                            |\ (?:or|and|because|since|as|is)\b))
      | ([B-HJ-Z])(?=\ )
    )""",
    re.VERBOSE,
)
_ANOTHER = re.compile(
    r"""["'}).:]*(?: \([^()]{2,}\))?\s*(?:[,;]? ?(?:or|and|and/or|&) |[,;] |/|(?=\(\w\)))"""
    r"(?:possibly |maybe )?"
)
_VERDICT = re.compile(r"\b(?:is|seems) (?:the )?(?:correct|best|right|most)\b|[-:] correct\b", re.I)
_NAMED = re.compile(rf"\b(?:is|are|be):? (?:option |choice )?\((?:{_LABEL})\)")
_SECOND_THOUGHT = re.compile(r"(?i)\b(?:but|however|wait|actually),? (?:that|this|it|no)\b")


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
    stem = _HEADING.sub("", _without_bullet(question[: marks[0].start()])).strip()
    choices = {
        mark[1].upper(): _without_bullet(text).removesuffix(" or").strip(",; \r")
        for mark, text in zip(marks, texts, strict=True)
    }
    if any(text in ("", "and", "or") for text in choices.values()):  # "compare (a) and (b)"
        return question.strip(), {}
    return f"{stem}\n{instruction.strip()}".strip(), choices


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
    return mark[0] == f"{mark[1]})" and bool(re.search(r"\([^():\n]*[-+,*/^] ?\Z", before))


class Choice(ProseFormat):
    name = "choice"
    instruction = "the label of the best choice"
    free_form = False

    def reader(self, question: str) -> Reader:
        return ChoiceReader(question)

    def claim(self, answer: str, question: str = "") -> str | None:
        return parse_choices(question)[1].get(answer)


class ChoiceReader(Reader):
    @cached_property
    def options(self) -> Mapping[str, str]:
        return parse_choices(self.question)[1]

    @cached_property
    def _labels(self) -> set[str]:
        return set(self.options or ascii_uppercase[:10])

    @cached_property
    def _texts(self) -> Phrases:
        return Phrases(self.options)

    def value(self, value: str) -> str | None:
        if value.upper() in self.options:
            return value.upper()
        return self.stated(value)

    def stated(self, passage: str) -> str | None:
        label, rest = self._opening(passage)
        if label is None:
            if re.match(r"(?i)either|both|neither|none|all of", passage):
                raise prose.Unclear
            return self._mentioned(prose.first_sentence(passage))
        if link := _ANOTHER.match(rest):
            other, after = self._opening(rest[link.end() :])
            is_ruled_on = re.match(r" (?:is|are|does|would)\b", after)
            if other not in (None, label) and not is_ruled_on:
                raise prose.Unclear
        return label

    def leading(self, opening: str) -> str | None:
        line = opening.partition("\n")[0]
        label, rest = self._opening(line)
        if label is None:
            return None
        goes_through_all = re.search(r"(?:\n|\. )\(?[Bb2][).:] ", opening)
        if label in "A1" and goes_through_all and (rest.strip(".") or "\n" not in opening):
            return None
        if re.match(r"\)? (?!because|since|as |or |and )\w", rest):  # a sentence about it
            return None
        return self.stated(line)

    def concluded(self, ending: list[str]) -> str | None:
        verdicts = [sentence for sentence in ending if _VERDICT.search(sentence)]
        ends_in_a_list = len(ending) > 1 and all(map(_MARKED.match, ending[:2]))
        for sentence in verdicts if ends_in_a_list else verdicts + ending[:1]:
            if label := self._mentioned(sentence):
                return label
        return None

    def announced(self, reply: str) -> str | None:
        first = prose.first_sentence(reply)
        marked = {(mark[1] or mark[2] or mark[3]).upper() for mark in _MARKED.finditer(reply)}
        is_alone = len(marked & self._labels) == 1 and not _SECOND_THOUGHT.search(reply)
        return self._mentioned(first) if is_alone and _NAMED.search(first) else None

    def _opening(self, passage: str) -> tuple[str | None, str]:
        """The choice that a passage opens with, by label, text or both, and what follows it."""
        mark = _OPENING_LABEL.match(passage)
        by_text, rest = self._texts.opening(passage)
        if not mark:
            return by_text, rest
        label = (mark[1] or mark[2] or mark[3]).upper()
        offered = label in self._labels or (label.isdigit() and not self.options)
        if by_text and not mark[1] and (not offered or len(rest) < len(passage) - mark.end()):
            return by_text, rest
        if not offered:
            raise prose.Unclear
        rest = passage[mark.end() :]
        named, after = self._texts.opening(rest.lstrip(").:,-–— "))
        return label, after if named == label else rest

    def _mentioned(self, sentence: str) -> str | None:
        marks = [
            (label, mark.start())
            for mark in _MARKED.finditer(sentence)
            if (label := (mark[1] or mark[2] or mark[3]).upper()) in self._labels
        ]
        marks += [
            (label, mark.start())
            for mark in _UNMARKED.finditer(sentence)
            if (label := mark[1] or mark[2]) in self._labels
        ]
        return picked(sentence, marks or self._texts.mentions(sentence))
