"""Format `text`: a short free answer, read whole, kept as written and compared by value."""

import re
from itertools import dropwhile, takewhile

from aurora_cot.answers import prose, values
from aurora_cot.answers.formats.base import ProseFormat, Reader
from aurora_cot.answers.formats.yes_no import verdict_of
from aurora_cot.answers.languages import HAN
from aurora_cot.answers.values import wording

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
_PLEASANTRY = re.compile(r"(?i)(?:I )?hope\b|let me know|feel free|if you (?:have|need|want)\b")
_INITIAL = re.compile(r"(?<![\w°])([A-Z]\.) (?!(?:It|The|This|That|They|He|She|In|I|A)\b)")


class FreeText(ProseFormat):
    name = "text"
    instruction = "a few words"
    keeps_wording = True

    def reader(self, question: str) -> Reader:
        return FreeTextReader(question)

    def same(self, a: str, b: str, question: str = "") -> bool:
        return values.same(a, b, question)


class FreeTextReader(Reader):
    def value(self, value: str) -> str | None:
        return _tidy(value)

    def is_whole(self, statement: prose.Statement) -> bool:
        return statement.ended  # a comma may have been a list's

    def stated(self, passage: str) -> str | None:
        sentence = prose.first_sentence(_INITIAL.sub("\\1\u00a0", passage)).replace("\u00a0", " ")
        if not _ASKS_WHY.search(self.question[-300:]):
            sentence = _BECAUSE.split(sentence)[0]
        sentence = _REMARK.split(sentence)[0]
        if len(sentence) > prose.MAX_PASSAGE - 50:
            raise prose.Unclear  # it may go on beyond the passage
        answer = _tidy(self._without_echo(sentence.removeprefix("that ")))
        if answer is None or prose.is_a_comment(answer) or answer.endswith(":"):
            return None
        return answer

    def leading(self, opening: str) -> str | None:
        sentence = prose.first_sentence(opening)
        if _PREAMBLE.match(sentence) or sentence.endswith((":", "?", " is")) or sentence == "1.":
            return None
        if sentence == opening or _is_a_list(opening.splitlines()[:2]):
            return None
        answer = self.stated(opening)
        is_short = answer and len(_WORD.findall(answer)) <= 4 and not _COPULA.search(answer)
        return answer if is_short else None

    def concluded(self, ending: list[str]) -> str | None:
        ending = list(dropwhile(_PLEASANTRY.match, ending))
        if not ending or ending[0].lower().endswith(("?", "answer is")):
            return None
        if _is_a_list(ending[:2]):
            items = list(takewhile(_is_an_item, ending))
            is_whole = len(items) < len(ending) or sum(map(len, items)) < prose.MAX_PASSAGE // 2
            return _tidy("; ".join(reversed(items))) if is_whole else None
        connective = _CONNECTIVE.match(ending[0])
        if len(ending) > 3 and not (connective or self._takes_up_the_question(ending[0])):
            return None  # the last line of a longer text does not stand for it
        answer = self.stated(ending[0][connective.end() if connective else 0 :])
        return answer if answer and len(_WORD.findall(answer)) <= _MAX_WORDS else None

    def _takes_up_the_question(self, sentence: str) -> bool:
        asked = set(wording.content_words(self.question[-1000:]))
        return not asked or "=" in sentence or not asked.isdisjoint(wording.content_words(sentence))

    def _without_echo(self, sentence: str) -> str:
        """Of "X is Y", keep the side that does not merely repeat the question."""
        sides = _COPULA.split(sentence, maxsplit=1)
        asked = {*wording.key(self.question[-1000:]), "it", "of"}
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
        answer = re.sub(r'^"|(?<!\d)"\.?$', "", answer)
    if re.search(r"[\d)]!\.$|\b[a-z]!\.?$", answer):  # a factorial
        answer = answer.removesuffix(".")
    elif not re.search(r"\b[A-Z]\.[A-Z]\.$", answer):
        answer = answer.rstrip(".,;! ")
    if quoted := re.fullmatch(r"""(["'$])((?:(?!\1)[^"]|(?<=\w)'(?=\w))+?)[.,]?\1""", answer):
        answer = quoted[2].strip()
    return answer if re.search(r"""[^\s.,;:!?"'$*_\\…–—-]""", answer) else None
