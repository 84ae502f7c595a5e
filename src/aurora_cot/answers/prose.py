"""Where a reply gives its answer, whatever the answer's format."""

import re
from collections import deque
from dataclasses import dataclass
from itertools import pairwise

from aurora_cot.text.sentences import stops
from aurora_cot.text.words import words

# No answer is longer, and no reply changes its mind more often. These bounds are what lets the
# formats' patterns be written for clarity: they never see more than a short passage.
MAX_PASSAGE = 500
MAX_STATEMENTS = 12

_CUE = re.compile(
    r"""
    \b(?P<supposed>
        (?:if|whether|suppose|unless|whose|check|verify)\ (?:the\ |my\ |our\ |an\ )?
    )?
    (?:
        answer
        (?: \ \([^()\n]{1,40}\)
          | \ (?:to|for|here|in|from|among|that|based)\b(?:(?!answer)[^.:\n]){0,120}?
        )?
      | (?:correct|best|right|likely|appropriate|suitable|final)\ (?:answer\ )?(?:choice|option)
      | best\ (?:fit|match)
      | final\ result
    )
    (?:
        ,?\ (?:(?:then|therefore|thus),?\ )?
        (?:is|(?:would|should|must|will|seems\ to|appears\ to|has\ to)\ be|remains)\b\ ?:?
      | \ ?[:=] | \ [-–—](?=\ )
    )
    | ^(?:final\ )?answer$
    | \b(?:(?:end)?antwort|endergebnis)(?:\ (?:ist|lautet)\b\ ?:?|\ ?:|$)
    | \brespuesta(?:\ (?:final|correcta))?(?:\ (?:es|sería)\b\ ?:?|\ ?:|$)
    | 答案(?:应该|就)?(?:[是为]\ ?:?|\ ?:|$) | 答:
    """,
    re.IGNORECASE | re.VERBOSE | re.MULTILINE,
)
_HEDGE = re.compile(
    r"""
    (?:[\s:,]
      | \.{3}
      | (?!(?-i:[A-Z][a-z]+\ [A-Z][a-z]))  # a name, such as "Still Life"
        (?:therefore|thus|then|still|indeed|actually|clearly|definitely|simply|obviously
          |probably|(?:most\ )?likely|also|daher|somit|entonces)\b(?=[,:]?\s\S)
    )*
    """,
    re.IGNORECASE | re.VERBOSE,
)
# After a cue, these talk about the answer, or start the reasoning under the heading "Answer:".
_NO_ANSWER_YET = re.compile(
    r"""
    based\ on | supported\ by | consistent\ with | derived\ | obtained\ | found\ by
    | the\ same\ as\ (?:before|above) | as\ follows
    | [Ff]irst, | [Ll]et(?:'s|\ us|\ me)\b | Step\ 1 | [Tt]o\ (?:find|solve|determine)\b
    | [Ww]e\ (?:start|begin|need|know)\b
    | \(?[A1][).]\ .*\n\(?[B2][).]\s
    """,
    re.VERBOSE,
)
_RETRACTION = re.compile(
    r"""
    \b(?: no,?\ wait\b | wait,?\ (?:no[,.:]|actually\b)
        | (?:wait|actually|hmm|oops|sorry)[,.!]?\ (?:but\ )?
          (?: (?:that|this)(?:'s|\ is|\ was)\ (?:wrong|incorrect|not\ right|not\ correct)\b
            | I\ made\ an?\ (?:mistake|error)\b )
    )[,.:;!\s]*
    """,
    re.IGNORECASE | re.VERBOSE,
)
# Unlike a document, a reply may start a sentence in lower case, or on a new line with no stop.
_BREAK = re.compile(r"\n|(?<=\d\.) (?=[a-z]{2})")
_CLAUSE_END = re.compile(
    r"[,;]\s|[.!](?:\s|$)|\n|\s[-–]\s|—|\s(?:because|since|but|although|though|as|which)\s"
)
_COMMENTS = {"correct", "incorrect", "as follows", "below", "above", "reasonable", "consistent"}
_COMMENTS |= {"verified", "confirmed"}
_PLACEHOLDER_DEFINED = re.compile(r"(?<=answer is )X(?: = |: |,? where X (?:is|=) | \((.+)\))")
_PLACEHOLDER_ALONE = re.compile(r"(?<=\s)(?:So t|T)he answer is X\.?\s*\Z")
_OPEN_BRACKET = re.compile(r"[(\[][^][()\n]*\Z")
_NEXT_QUESTION = re.compile(r"(?:\n|(?<=\. ))(?:Q|Question|User|Human)(?: ?\d{1,2})?:")


class Unclear(Exception):
    """The reply gives its answer here, and it is not one single answer."""


@dataclass(frozen=True)
class Statement:
    """What follows a cue such as "the answer is"."""

    text: str
    closed: bool  # it would be whole even if the reply was cut off
    ended: bool  # and so would its whole sentence


def statements(reply: str) -> list[Statement]:
    """The reply's stated answers, the latest first."""
    cues = deque((cue for cue in _CUE.finditer(reply) if not cue["supposed"]), MAX_STATEMENTS)
    found = []
    for cue in reversed(cues):
        passage = _passage(reply, cue.end())
        if _OPEN_BRACKET.search(reply, max(0, cue.start() - 80), cue.start()):
            passage = _within_bracket(passage)
        if hedge := _HEDGE.match(passage):
            passage = passage[hedge.end() :]
        if not _NO_ANSWER_YET.match(passage):
            ended = passage.endswith(".") or first_sentence(passage) != passage
            found.append(Statement(passage.partition("\n")[0], is_closed(passage), ended))
    return found


def _within_bracket(passage: str) -> str:
    """In "(The answer is Lima)", the bracket ends the sentence and is no part of the answer."""
    depth = 1
    for place, character in enumerate(passage.partition("\n")[0]):
        depth += (character in "([") - (character in ")]")
        if not depth:
            return passage[:place].rstrip(". ") + "."
    return passage


def is_a_comment(statement: str) -> bool:
    """Whether it speaks of the answer, as in "the answer is correct", and gives none."""
    return statement.rstrip(".:!, ") in _COMMENTS


def standing_part(reply: str) -> str:
    """The reply without what it took back, and without what it ran on into."""
    return _RETRACTION.split(_without_run_on(reply))[-1]


def without_placeholder(reply: str, question: str) -> str:
    """A model may copy the X of the prompt's "The answer is X". A second X shows it is meant."""
    if _has_an_x(question):
        return reply
    reply = _PLACEHOLDER_DEFINED.sub(r"\1", reply)
    rest = _PLACEHOLDER_ALONE.sub("", reply)
    return reply if rest != reply and _has_an_x(rest) else rest


def _has_an_x(text: str) -> bool:
    return any(word[0] == "X" for word in words(text))


def _without_run_on(reply: str) -> str:
    """A model that was shown examples may go on to ask, and answer, a question of its own."""
    question = _NEXT_QUESTION.search(reply)
    if question and not reply.startswith("A:", reply.find("\n", question.end()) + 1):
        # Before any answer, "Question:" is more likely our own question restated.
        cue = _CUE.search(reply)
        question = cue and _NEXT_QUESTION.search(reply, cue.end())
    if question and not reply.endswith((":", "step."), 0, question.start()):
        return reply[: question.start()]
    return reply


def opening(reply: str) -> str:
    return _passage(reply, 0).removeprefix("A: ")


def ending(reply: str) -> list[str]:
    """The last few sentences, the latest first."""
    found = sentences(reply[-MAX_PASSAGE:])
    if len(reply) > MAX_PASSAGE:
        del found[:1]  # it has lost its start
    return found[::-1]


def sentences(passage: str) -> list[str]:
    parts = [part for line in _BREAK.split(passage) for part in _split(line)]
    return [part for part in parts if any(map(str.isalnum, part))]


def first_sentence(passage: str) -> str:
    return _split(_BREAK.split(passage, maxsplit=1)[0])[0]


def _split(line: str) -> list[str]:
    return [line[a:b].lstrip() for a, b in pairwise([0, *stops(line), len(line)])]


def first_clause(passage: str) -> str:
    return _CLAUSE_END.split(passage, maxsplit=1)[0]


def is_closed(passage: str) -> bool:
    return bool(
        _CLAUSE_END.search(passage) or re.fullmatch(r'\(\w\)(?! or| and).*|"[^"]+"', passage)
    )


def _passage(reply: str, start: int) -> str:
    passage = reply[start : start + MAX_PASSAGE]
    if len(reply) > start + MAX_PASSAGE:
        return passage[: max(map(passage.rfind, " \n")) + 1]  # half a number is another number
    return passage
