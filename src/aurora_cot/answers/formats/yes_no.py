"""Format `yes-no`."""

import re

from pydantic import JsonValue

from aurora_cot.answers import prose
from aurora_cot.answers.formats.base import ProseFormat
from aurora_cot.text.words import terms

_YES = "yes|true|ja|wahr|sí|verdadero|是的|是|对|正确|会|能|可以"
_NO = "no|false|nein|falsch|falso|否|不[是对会能]?|不可以|错误?"
# The word as a verdict: not the "no" of "no one" or the "true" of "true north".
_WORD = rf"""
    (?P<word>yes\b|(?:{_YES}|{_NO})
      (?=["')\]]*(?:$|[，,.;:!\n—–]|\ [-–—(]
         |\ (?:because|since|as|but|it|they|he|she|if|for|in|at|according|based|given|unless)\b)))
"""
_OPENING = re.compile(rf"""["'(\[]*(?:an?\ (?:\w+\ )?["']?)?{_WORD}""", re.IGNORECASE | re.VERBOSE)
_WITHIN = re.compile(
    rf"""(?:^|[,:;—]\ ?|\b(?:so|is|be|say|therefore|thus|hence|probably|likely|it's)\ )
    ["']?{_WORD}""",
    re.IGNORECASE | re.VERBOSE,
)
_BOTH = re.compile(
    r"""\b(?:yes|no|true|false)["']?(?:,? (?:or|and|nor) | ?/ ?)["']?(?:yes|no|true|false)\b"""
    r"(?! [a-z])",
    re.IGNORECASE,
)
_POLAR = re.compile(
    r"(?im)(?:^|[.:,?] )(?:is|are|was|were|can|could|do|does|did|will|would|has|have|should) "
    r"(\w[^.?\n]{0,200})\?"
)
_UNDECIDED = ("maybe", "perhaps", "possibly", "neither", "both", "depend", "not as ", "not so ")
_NOT = re.compile(r"(?i)\b(?:not|never|cannot|\w+n't)\b")
_OPPOSITE = re.compile(r"^(?:un|im(?=[mp])|il(?=l)|ir(?=r)|in(?!flamm|valuab))")


def verdict_of(answer: str) -> tuple[str | None, str]:
    """The yes or no that an answer opens with, and what it goes on to say."""
    verdict = re.match(rf"(?P<word>{_YES}|{_NO})(?:$|[,;:，] ?| [-–—] )", answer, re.IGNORECASE)
    return (_meaning(verdict), answer[verdict.end() :]) if verdict else (None, answer)


def _meaning(verdict: re.Match[str]) -> str:
    return "yes" if verdict["word"].casefold() in _YES.split("|") else "no"


class YesNo(ProseFormat):
    name = "yes-no"
    instruction = "yes or no"
    free_form = False
    strict = True

    def claim(self, answer: str, question: str = "") -> str | None:
        return None

    def to_json(self, answer: str, question: str = "", reply: str = "") -> JsonValue:
        return answer == "yes"

    def value(self, value: str, question: str) -> str | None:
        short = {"y": "yes", "1": "yes", "n": "no", "0": "no"}
        return short.get(value.lower()) or self.stated(value, question)

    def stated(self, passage: str, question: str) -> str | None:
        sentence = prose.first_sentence(passage)
        if sentence.lower().removeprefix("probably ").rstrip(".! ") == "not":
            return "no"
        if sentence.lower().removeprefix("it ").startswith(_UNDECIDED):
            raise prose.Unclear
        verdict = self.leading(sentence, question) or self.concluded(sentence, question)
        return verdict or self._echo(sentence, question)

    def _echo(self, sentence: str, question: str) -> str | None:
        """The question's own words as the verdict: "not safe" or "unsafe", to "Is it safe?"."""
        polar = _POLAR.findall(question[-2000:])
        if not polar or {"or", "than"} & set(polar[-1].split()) or _NOT.search(polar[-1]):
            return None
        asked = terms(polar[-1])
        clause, denials = _NOT.subn("", prose.first_clause(sentence))
        said = terms(clause)
        if said and said[-1] not in asked and _OPPOSITE.match(said[-1]):
            said[-1], denials = _OPPOSITE.sub("", said[-1]), denials + 1
        in_order = said == [word for word in asked if word in said]
        is_a_name = len(said) == 1 and polar[-1].split()[-1][0].isupper()
        if not said or said[-1:] != asked[-1:] or not in_order or is_a_name or denials > 1:
            return None
        return "no" if denials else "yes"

    def leading(self, opening: str, question: str) -> str | None:
        if _BOTH.match(opening.lstrip("\"'(")):
            raise prose.Unclear
        verdict = _OPENING.match(opening)
        return _meaning(verdict) if verdict else None

    def concluded(self, reply: str, question: str) -> str | None:
        for sentence in prose.ending(reply)[:3]:
            found = {_meaning(each) for each in _WITHIN.finditer(sentence)}
            if len(found) > 1 or (found and _BOTH.search(sentence)):
                raise prose.Unclear
            if found:
                return found.pop()
        return None
