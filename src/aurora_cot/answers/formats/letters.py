"""Format `letters`: a string of letters, in small letters and with nothing between them."""

import re

from aurora_cot.answers import prose
from aurora_cot.answers.formats.base import ProseFormat

_QUOTED = r"""(?<!\w)["']([^"'\n]{1,80})["'](?!\w)"""
_SEPARATOR = r"(?:,? and |, ?| ?[-+] ?| )"
_LETTERS = re.compile(
    rf"""["']?\w["']?(?:{_SEPARATOR}["']?\w\b["']?)+(?!\w)"""  # t, k and w
    rf"|{_QUOTED}(?:{_SEPARATOR}{_QUOTED})*"  # "tk" + "w"
    # Small models scatter quotes and spaces through the string: 'ab'c, or abc d.
    r"""|["']?\w+(?:[-']\w+| \w\b)*["']?(?=[)\]]?(?:$|[.,;!]| \(| (?:or|because) ))"""
)
_RESULT = re.compile(
    r"(?:\b(?:is|be|gives(?: us)?|get|have|forms?|makes?|spells?|yields|results in)\b:?|[=:→]|->) ?"
)
_PROSE = {"the", "of", "is", "to", "and", "in", "not", "that", "too", "very"}
_ABOUT_LETTERS = ("letter", "character", "spell", "revers")
_NOT_LETTERS = {"correct", "right", "wrong", "incorrect", "follows", "below", "above"}


class Letters(ProseFormat):
    name = "letters"
    instruction = "the resulting letters"
    free_form = False

    def value(self, value: str, question: str) -> str | None:
        return None if _is_prose(value, question) else _joined(value)

    def stated(self, passage: str, question: str) -> str | None:
        sentence = prose.first_sentence(passage).rpartition("=")[2].strip()
        answer, rest = _opening(sentence)
        if answer is None:
            phrase = sentence.lower().removesuffix(".").split()
            if 1 < len(phrase) <= 8 and "".join(phrase).isalnum() and _PROSE.isdisjoint(phrase):
                if _is_prose(sentence, question):
                    raise prose.Unclear
                return _joined(sentence)
            return self.concluded(sentence, question)
        link, _, other = rest.partition(" or ")
        if link in ("", ",") and _opening(other)[0] not in (None, answer):
            raise prose.Unclear
        return answer

    def leading(self, opening: str, question: str) -> str | None:
        answer, rest = _opening(opening.partition("\n")[0])
        return None if rest.strip(".") or answer in ("sure", "okay", "ok", "solution") else answer

    def concluded(self, reply: str, question: str) -> str | None:
        sentence = "".join(prose.ending(reply)[:1])
        for result in reversed(list(_RESULT.finditer(sentence))):
            if answer := _opening(sentence[result.end() :])[0]:
                return answer
        quoted = [each for each in re.findall(_QUOTED, sentence) if each not in question]
        return _joined(quoted[-1]) if quoted else None


def _is_prose(text: str, question: str) -> bool:
    """Several real words, where the question does not ask about letters."""
    is_wordy = sum(len(word.strip(".,\"'")) > 2 for word in text.split()) > 2 and bool(question)
    return is_wordy and not any(word in question.lower() for word in _ABOUT_LETTERS)


def _opening(passage: str) -> tuple[str | None, str]:
    passage = passage.lstrip("([")
    match = _LETTERS.match(passage)
    if not match or match[0].lower() in _NOT_LETTERS:
        return None, passage
    return _joined(match[0].replace(" and ", "")), passage[match.end() :]


def _joined(letters: str) -> str | None:
    return "".join(filter(str.isalnum, letters.lower())) or None
