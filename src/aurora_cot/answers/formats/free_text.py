"""Format `text`: a short free answer, read whole, kept as written and compared by value."""

import re
from itertools import dropwhile, takewhile

from aurora_cot.answers import prose, values
from aurora_cot.answers.formats.base import ProseFormat
from aurora_cot.answers.formats.yes_no import verdict_of
from aurora_cot.answers.values import wording
from aurora_cot.text.words import HAN, terms

_MAX_WORDS = 30  # more than this is reasoning, not an answer
# Chinese has no spaces, and about two characters to a word.
_WORD = re.compile(rf"[{HAN}]{{1,2}}|[^\s{HAN}]+")

_BECAUSE = re.compile(r",? (?:because|according to|weil|porque)\b|，因为")
_REMARK = re.compile(
    r"(?:, (?:since|as|which|who|where|so|da|denn|ya que)\b|; (?:however|see)\b"
    r"|, not (?=the |an? |[A-Z])"
    r"| [-–—] (?=(?:it|its|it's|this|that|they|the|an?|as|see) [a-z]))(?!.*(?:, and |; ))"
)
_ASKS_WHY = re.compile(r"(?i)\b(?:why|how come|drove|caused?|reasons?|warum|por qué)\b|为什么")
_CITATION = re.compile(r"(?<=[\w%\"]{2}) ?\[\d+(?:, ?\d+)*\]| \((?i:source|see)\b[^()]*\)")
_CONNECTIVE = re.compile(
    r"(?i)(?:so|therefore|thus|hence|in short|in conclusion|also|daher|somit|por lo tanto|así que)"
    r"\b,? |(?:所以|因此)，?"
)
_COPULA = re.compile(r" (?:is|are|was|were|ist|sind|es|son):? ")
_PREAMBLE = re.compile(r"(?i)(?:let|step|sure|ok|okay|well|hmm|certainly|of course|\w+ question)\b")
_PLEASANTRIES = ("i hope", "hope ", "let me know", "feel free", "if you have", "if you need")
_QUOTATION = re.compile(r"""(["'$])((?:(?!\1)[^"]|(?<=\w)'(?=\w))+?)[.,]?\1""")
# The mark of a factorial, and the last point of "D.C.", belong to the answer.
_KEPT_MARK = re.compile(r"(?:[\d)]!(?=\.)|\b[a-z]!|\b[A-Z]\.[A-Z]\.)(?=\.?$)")


class FreeText(ProseFormat):
    name = "text"
    instruction = "a few words"
    keeps_wording = True

    def same(self, a: str, b: str, question: str = "") -> bool:
        return values.same(a, b, question)

    def value(self, value: str, question: str) -> str | None:
        return _tidy(value)

    def stated(self, passage: str, question: str) -> str | None:
        sentence = prose.first_sentence(passage)
        if not _ASKS_WHY.search(question[-300:]):
            sentence = _BECAUSE.split(sentence)[0]
        sentence = _REMARK.split(sentence)[0]
        if len(sentence) > prose.MAX_PASSAGE - 50:
            raise prose.Unclear  # it may go on beyond the passage
        answer = _tidy(_without_echo(sentence.removeprefix("that "), question))
        if answer is None or prose.is_a_comment(answer) or answer.endswith(":"):
            return None
        return answer

    def leading(self, opening: str, question: str) -> str | None:
        sentence = prose.first_sentence(opening)
        if _PREAMBLE.match(sentence) or sentence.endswith((":", "?", " is")) or sentence == "1.":
            return None
        if sentence == opening or _is_a_list(opening.splitlines()[:2]):
            return None
        answer = self.stated(opening, question)
        is_short = answer and len(_WORD.findall(answer)) <= 4 and not _COPULA.search(answer)
        return answer if is_short else None

    def concluded(self, reply: str, question: str) -> str | None:
        ending = list(
            dropwhile(lambda it: it.lower().startswith(_PLEASANTRIES), prose.ending(reply))
        )
        if not ending or ending[0].lower().endswith(("?", "answer is")):
            return None
        if _is_a_list(ending[:2]):
            items = list(takewhile(_is_an_item, ending))
            is_whole = len(items) < len(ending) or sum(map(len, items)) < prose.MAX_PASSAGE // 2
            return _tidy("; ".join(reversed(items))) if is_whole else None
        connective = _CONNECTIVE.match(ending[0])
        if len(ending) > 3 and not (connective or _takes_up(question, ending[0])):
            return None  # the last line of a longer text does not stand for it
        answer = self.stated(ending[0][connective.end() if connective else 0 :], question)
        return answer if answer and len(_WORD.findall(answer)) <= _MAX_WORDS else None


def _takes_up(question: str, sentence: str) -> bool:
    asked = set(terms(question[-1000:]))
    return not asked or "=" in sentence or not asked.isdisjoint(terms(sentence))


def _without_echo(sentence: str, question: str) -> str:
    """Of "X is Y", keep the side that does not merely repeat the question."""
    sides = _COPULA.split(sentence, maxsplit=1)
    asked = {*wording.key(question[-1000:]), "it", "of"}
    news = [side for side in sides if not asked.issuperset(wording.key(side))]
    has_parts = len(_COPULA.findall(sentence)) > 1 or verdict_of(sentence)[0]
    return news[0] if len(news) == 1 and not has_parts else sentence


def _is_an_item(line: str) -> bool:
    return not line.rstrip().endswith((".", ":", "!", "?")) and "=" not in line and len(line) < 60


def _is_a_list(lines: list[str]) -> bool:
    return len(lines) > 1 and all(map(_is_an_item, lines))


def _tidy(answer: str) -> str | None:
    answer = " ".join(_CITATION.sub("", answer).split())
    if answer.count('"') == 1:  # its partner lies outside the answer, unless it marks inches
        marks_inches = answer.partition('"')[0][-1:].isdigit()
        answer = answer if marks_inches else answer.rstrip(".").strip('"')
    kept = _KEPT_MARK.search(answer)
    answer = answer[: kept.end()] if kept else answer.rstrip(".,;! ")
    if quoted := _QUOTATION.fullmatch(answer):
        answer = quoted[2].strip()
    return answer if answer.strip(" .,;:!?\"'$*_\\…–—-") else None
