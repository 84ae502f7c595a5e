"""A reply in the model's own words as an answer format: read whole, and voted on by meaning."""

import re
from dataclasses import dataclass
from itertools import takewhile

from pydantic import JsonValue

from aurora_cot.answers import AnswerFormat
from aurora_cot.answers.formats import find_format
from aurora_cot.knowledge.selecting import unmet_topics
from aurora_cot.models import reranker
from aurora_cot.nodes.cited.prompts import NOT_STATED
from aurora_cot.planning import cues
from aurora_cot.text.equations import with_sums_mended
from aurora_cot.text.figures import figures, follows
from aurora_cot.text.sentences import sentences
from aurora_cot.text.words import stem, terms, words
from aurora_cot.verifiers import entailment
from aurora_cot.verifiers.claims import kinds
from aurora_cot.verifiers.marks import plain, without_citations, without_closing_citations

_ANY = find_format("any")
# What our other prompts ask for, and what some models write unasked.
_CLOSING = re.compile(r"(?is)(?:^|(?<=[.!?\]\n\"”]))\s*(?:\w+,? )?\**the answer is\b[^\n]*\s*\Z")
_LINKS = frozenset(map(stem, ("the", "a", "an", "is", "are", "was", "were", "you", "your")))
_LEAD_WORDS, _REST_WORDS = 4, 8
_ENTAILED = 0.5


@dataclass(frozen=True)
class Natural(AnswerFormat):
    typed: AnswerFormat
    """The format of the question's type, which here only gives the answer's typed value."""

    name = "natural"
    instruction = _ANY.instruction

    def __post_init__(self) -> None:
        object.__setattr__(self, "whole_reply", self.typed.whole_reply)

    def read(self, reply: str, question: str = "", *, finished: bool = True) -> str | None:
        """It blocks."""
        if concludes(reply) and not self.whole_reply:
            return _ANY.read(without_citations(reply)[0], question, finished=finished)
        if self._declines(sentences(reply), question):
            return None
        return reply.strip() if self.whole_reply else short_answer(reply, question)

    def normalise(self, value: str, question: str = "") -> str | None:
        return value.strip() or None

    def same(self, a: str, b: str, question: str = "") -> bool:
        """One may add detail to the other, but give no other figure. It blocks."""
        if _ANY.same(a, b, question):
            return True
        return any(
            _figures_follow(*pair, question) and _entails(*pair, question)
            for pair in ((a, b), (b, a))
        )

    def to_json(self, answer: str, question: str = "", reply: str = "") -> JsonValue:
        if self.whole_reply:
            return answer
        found = figures(answer)
        opens = len(found) == 1 and found[0].start == 0  # as in "8 weeks' notice"
        bare = answer[: found[0].end] if opens else answer
        value = self.typed.normalise(bare, question) or self.typed.read(plain(reply), question)
        return answer if value is None else self.typed.to_json(value, question)

    def _declines(self, said: list[str], question: str) -> bool:
        """Whether what it says to the point is that it cannot tell. A caveat is no refusal."""
        telling = {
            text: kind for text, kind in zip(said, kinds(said), strict=True) if kind != "remark"
        }
        if "silence" not in telling.values():
            return not said
        if "claim" not in telling.values():
            return True
        if self.whole_reply:
            return False
        opening = next(iter(telling))
        if telling[opening] == "silence" and set(terms(opening)).isdisjoint(terms(question)):
            return True  # it names no part of the question, and so speaks of all of it
        silent = [text for text, kind in telling.items() if kind == "silence"]
        # A comma sets off the asker's circumstances, which are no part of what is asked.
        asked = [each.replace(",", "") for each in sentences(question) if each.endswith("?")]
        if telling[opening] == "claim" and any(unmet_topics(each, silent) for each in asked):
            return False  # it answers one part of the question, and says that another is open
        if NOT_STATED in telling:
            return True
        scores = dict(zip(telling, reranker.scores(question, list(telling)), strict=True))
        return telling[max(scores, key=scores.__getitem__)] == "silence"


def concludes(reply: str) -> bool:
    return bool(_CLOSING.search(reply))


def tidied(reply: str) -> str:
    """A small model's reply, less its guesses at citations and sums, and the escapes it copied."""
    return with_sums_mended(without_closing_citations(reply).replace('\\"', '"'))


def answer_first(reply: str, answer: str) -> str:
    """A reply that reasons its way to "The answer is X.", as a person would rather read it."""
    reasons = _CLOSING.sub("", reply).strip()
    return f"{answer[:1].upper()}{answer[1:].rstrip('.')}. {reasons}".strip()


def own_refusal(reply: str, question: str, instructions: str) -> str:
    """How the model declined, if that says nothing beyond what the host told it to. It blocks."""
    text = _CLOSING.sub("", without_citations(reply)[0]).strip()
    if terms(text) == terms(NOT_STATED):  # which is no way to speak to a customer
        return ""
    said, known = sentences(text), set(terms(f"{question} {instructions}"))
    for sentence, kind in zip(said, kinds(said), strict=True):
        new = [term for term in terms(sentence) if term not in known]
        if not all(map(str.isalpha, new)) or (
            kind == "claim" and 2 * len(new) > len(terms(sentence))
        ):
            return ""
    return text


def short_answer(reply: str, question: str) -> str:
    """The few words that lead the reply, or else all of it, since any part may hold a condition."""
    text = without_citations(reply)[0]
    said = sentences(text)
    if len(said) == 1:
        return _without_echo(plain(text), question)
    lead = plain(said[0])
    is_brief = len(lead.split()) <= _LEAD_WORDS and lead.endswith((".", "。"))
    # A bare yes or no would lose its "unless".
    return lead[:-1] if is_brief and figures(lead) else text


def _without_echo(sentence: str, question: str) -> str:
    """ "The deposit is $900." less what it repeats of "What is the deposit?"."""
    known = _LINKS | {stem(word[0]) for word in words(question)}
    found = list(words(sentence))
    echo = list(takewhile(lambda word: word[0].isalpha() and stem(word[0]) in known, found))
    rest = sentence[echo[-1].end() :] if echo else ""
    first = next(iter(terms(rest)), "") if rest.startswith(" ") else ""
    # Only a new figure or name is sure to stand alone, unlike the "not" of "Pets are not allowed".
    is_name = rest[1:2].isupper() and not echo[-1][0][0].isupper()
    stands_alone = first and first not in known and (is_name or not first.isalpha())
    # "Since 2003, Ida has run it" has not yet come to what it repeats.
    asked = set(terms(question))
    goes_on = len(rest.split()) > _REST_WORDS or 2 * len(asked & set(terms(rest))) > len(asked)
    is_a_choice = cues.offers_a_choice(question)  # whose answer is itself an echo
    is_enough = stands_alone and not (goes_on or is_a_choice)
    return (rest if is_enough else sentence).strip().removesuffix(".")


def _figures_follow(fuller: str, briefer: str, question: str) -> bool:
    given = figures(f"{fuller} {question}")
    return all(any(follows(figure, other) for other in given) for figure in figures(briefer))


def _entails(fuller: str, briefer: str, question: str) -> bool:
    return (
        entailment.entailment([(f"{question} {fuller}", f"{question} {briefer}")])[0][0]
        >= _ENTAILED
    )
