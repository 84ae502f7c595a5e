"""Formats `choice` and `label`: the one that a reply picks of the answers on offer."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from string import ascii_uppercase

from aurora_cot.answers import prose
from aurora_cot.answers.formats.base import ProseFormat
from aurora_cot.answers.formats.options import LABEL, parse_choices

_WORD = re.compile(
    r"(?i)(?P<article>\b(?:an?|the) (?!or |and )(?=[\w\"']))|(?<!\w)-?\d+(?:[.,/]\d+)*|\w+[+#]*"
)
_MARKED = re.compile(
    rf"[(\[]({LABEL})[)\]]|\b(?i:option|choice|letter) ({LABEL})\b|(?<![^\s])([A-Za-z])\)"
)
_UNMARKED = re.compile(
    r"\b(?:is|be|it's|choose|pick|think|with|so) ([A-J])(?=\W*$|[,:)]| because)"
    r"|(?:^|\b(?:[Ss]o|think|that) |, )([A-J])(?= is )"
)
_OPENING_LABEL = re.compile(
    rf"""["'{{$]?(?:(?i:(?:the\ |die\ |la\ )?(?:option|opción|choice|letter))\ |选项\ ?)?
    (?: [(\[]["']?({LABEL})["']?[)\]]
      | ({LABEL})(?=["'}}$]?(?:[，、]|选项|[).:,;!](?!\w)|$|/|\ [-–—(&"]
                            |\ (?:or|and|because|since|as|is)\b))
      | ([B-HJ-Z])(?=\ )
    )""",
    re.VERBOSE,
)
_ANOTHER = re.compile(
    r"""["'}).:]*(?: \([^()]{2,}\))?\s*(?:[,;]? ?(?:or|and|and/or|&) |[,;] |/ ?|(?=\(\w\)))"""
    r"(?:possibly |maybe )?"
)
_DENIED_BEFORE = re.compile(
    r"(?i)(?:\b(?:not|never|neither|nor|than|unlike|instead of|eliminate|rule out|non)|n't)"
    r"[ -](?:(?:be|an?|the|in|very|really) )*\W?$"
)
_DENIED_AFTER = re.compile(
    r"(?i)[^,;]*?(?:\b(?:is|are|does|do|would)(?: not|n't)|\b(?:wrong|incorrect|unlikely))\b"
)
_VERDICT = re.compile(r"\b(?:is|seems) (?:the )?(?:correct|best|right|most)\b|[-:] correct\b", re.I)
_SECOND_LABEL = re.compile(r"(?:\n|\. )\(?[Bb2][).:] ")
_SPEAKS_OF_IT = re.compile(r"\)? (?!because|since|as |or |and )\w")
_ANNOUNCES = re.compile(
    rf"[^.\n]*\b(?:is|are|be):? (?:option |choice )?\((?:{LABEL})\)"
    r"(?!(?is:.*\b(?:but|however|wait|actually),? (?:that|this|it|no)\b))"
)


class Offer:
    """Answers by their text, without regard to case, punctuation, articles or a plural's s.

    Those that have `labels` are also known by them.
    """

    def __init__(self, texts: Mapping[str, str], labels: Collection[str] = ()) -> None:
        self._texts, self._labels = texts, labels
        phrases = [(answer, [word for word, _ in _words(text)]) for answer, text in texts.items()]
        self._longest_first = sorted(filter(all, phrases), key=lambda phrase: -len(phrase[1]))

    def stated(self, passage: str) -> str | None:
        answer, rest = self.opening(passage)
        if answer is None:
            if passage.lower().startswith(("either", "both", "neither", "none", "all of")):
                raise prose.Unclear
            return self.mentioned(prose.first_sentence(passage))
        if link := _ANOTHER.match(rest):
            other, after = self.opening(rest[link.end() :])
            is_ruled_on = after.split()[:1] in (["is"], ["are"], ["does"], ["would"])
            if other not in (None, answer) and not is_ruled_on:
                raise prose.Unclear
        return answer

    def opening(self, passage: str) -> tuple[str | None, str]:
        """The answer that a passage opens with, by label, text or both, and what follows it."""
        by_text, rest = self._opening_text(passage)
        if not (self._labels and (mark := _OPENING_LABEL.match(passage))):
            return by_text, rest
        label = _label(mark)
        offered = label in self._labels or (label.isdigit() and not self._texts)
        if by_text and not mark[1] and (not offered or len(rest) < len(passage) - mark.end()):
            return by_text, rest
        if not offered:
            raise prose.Unclear
        rest = passage[mark.end() :]
        named, after = self._opening_text(rest.lstrip(").:,-–— "))
        return label, after if named == label else rest

    def mentioned(self, sentence: str) -> str | None:
        """The one answer that a sentence names without ruling it out."""
        marks = [*_MARKED.finditer(sentence), *_UNMARKED.finditer(sentence)]
        by_label = [(_label(mark), mark.start()) for mark in marks if _label(mark) in self._labels]
        answers = {
            answer
            for answer, start in by_label or [each[:2] for each in self.by_text(sentence)]
            if not _DENIED_BEFORE.search(sentence[:start])
            and not _DENIED_AFTER.match(prose.first_clause(sentence[start:]))
        }
        if len(answers) > 1:
            raise prose.Unclear
        return answers.pop() if answers else None

    def by_text(self, passage: str) -> Iterator[tuple[str, int, int]]:
        """Each answer whose text the passage holds, with its start and its end."""
        words = _words(passage)
        stems, at = [stem for stem, _ in words], 0
        while at < len(words):
            for answer, phrase in self._longest_first:
                if stems[at : at + len(phrase)] == phrase:
                    yield answer, words[at][1].start(), words[at + len(phrase) - 1][1].end()
                    at += len(phrase) - 1
                    break
            at += 1

    def _opening_text(self, passage: str) -> tuple[str | None, str]:
        for answer, text in self._texts.items():
            if text.casefold() in (passage.casefold(), passage.casefold().removesuffix(".")):
                return answer, ""
        for answer, start, end in self.by_text(passage):
            if start == _words(passage)[0][1].start():
                return answer, passage[end:]
        return None, passage


def _label(mark: re.Match[str]) -> str:
    return next(filter(None, mark.groups())).upper()


def _words(text: str) -> list[tuple[str, re.Match[str]]]:
    return [
        (word[0].casefold().removesuffix("s") if len(word[0]) > 3 else word[0].casefold(), word)
        for word in _WORD.finditer(text.replace("_", " "))
        if not word["article"]
    ]


@lru_cache(maxsize=64)
def choices_of(question: str) -> Offer:
    texts = parse_choices(question)[1]
    return Offer(texts, set(texts or ascii_uppercase[:10]))


class Choice(ProseFormat):
    name = "choice"
    instruction = "the label of the best choice"
    free_form = False

    def options(self, question: str) -> Mapping[str, str]:
        return parse_choices(question)[1]

    def claim(self, answer: str, question: str = "") -> str | None:
        return self.options(question).get(answer)

    def value(self, value: str, question: str) -> str | None:
        is_a_label = value.upper() in self.options(question)
        return value.upper() if is_a_label else self.stated(value, question)

    def stated(self, passage: str, question: str) -> str | None:
        return choices_of(question).stated(passage)

    def leading(self, opening: str, question: str) -> str | None:
        line = opening.partition("\n")[0]
        label, rest = choices_of(question).opening(line)
        if label is None or _SPEAKS_OF_IT.match(rest):
            return None
        goes_through_all = label in "A1" and _SECOND_LABEL.search(opening)
        if goes_through_all and (rest.strip(".") or "\n" not in opening):
            return None
        return self.stated(line, question)

    def concluded(self, reply: str, question: str) -> str | None:
        ending = prose.ending(reply)
        sentences = [sentence for sentence in ending if _VERDICT.search(sentence)]
        if len(ending) < 2 or not all(map(_MARKED.match, ending[:2])):  # it ends in no list
            sentences += ending[:1]
        # The first sentence may give the answer, and the others only explain it.
        if len(set(map(_label, _MARKED.finditer(reply)))) == 1 and _ANNOUNCES.match(reply[:2000]):
            sentences.append(prose.first_sentence(reply))
        return next(filter(None, map(choices_of(question).mentioned, sentences)), None)


class Label(ProseFormat):
    """One of the question type's own labels, spelt as the type spells it."""

    name = "label"
    free_form = False

    def __init__(self, labels: Sequence[str]) -> None:
        if len(set(labels)) < 2:
            raise ValueError("answer_format 'label' needs at least two different labels")
        self.labels = tuple(labels)
        self.instruction = f"one of: {', '.join(labels)}"
        self._offer = Offer(self.options(""))

    def options(self, question: str) -> Mapping[str, str]:
        return {label: label.replace("_", " ") for label in self.labels}

    def claim(self, answer: str, question: str = "") -> str | None:
        return None

    def value(self, value: str, question: str) -> str | None:
        return value if value in self.labels else self.stated(value, question)

    def stated(self, passage: str, question: str) -> str | None:
        return self._offer.stated(passage) or self._the_other(prose.first_sentence(passage))

    def leading(self, opening: str, question: str) -> str | None:
        label, rest = self._offer.opening(prose.first_clause(opening))
        return self.stated(opening, question) if label and not rest.strip("\"'") else None

    def concluded(self, reply: str, question: str) -> str | None:
        return self._offer.mentioned("".join(prose.ending(reply)[:1]))

    def _the_other(self, sentence: str) -> str | None:
        """Of two labels, denying the one gives the other."""
        denied, rest = self._offer.opening(sentence.partition("not ")[2])
        others = [label for label in self.labels if label != denied]
        is_plain = denied and not rest.strip(".") and len([*self._offer.by_text(sentence)]) == 1
        return others[0] if is_plain and len(others) == 1 else None
