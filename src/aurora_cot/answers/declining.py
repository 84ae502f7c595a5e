"""Replies that conclude that the answer cannot be told."""

import re

from aurora_cot.answers import markup, prose

_CANNOT_TELL = re.compile(
    r"""
    (?:^\W*|\b(?:is|it's|are|remains?|still|currently)\ )
    (?:unknown|unclear|uncertain|undetermined|indeterminate|unknowable|unanswerable|inconclusive
      |not\ (?:known|clear|certain|sure|determinable|given|stated|specified|mentioned|provided))
    (?=\W*$|[,;]|\ \(|\ (?:whether|if|what|which|who|how|when|from|based|given|without|in|at|to)\b)
    | ^\W*(?:n/a|null|not\ (?:available|applicable|found)|no\ answer|no\ idea)\W*$
    | \b(?:can(?:not|'t|\ not)|could(?:\ not|n't))\ (?:\w+ly\ )?be\ (?:\w+ly\ )?
      (?:determined|told|known|answered|calculated|established|inferred|concluded)\b
    | \b(?:(?:^|I\ |we\ |one\ )can(?:not|'t|\ not)|(?:am|'m|we\ are|^)\ ?unable\ to
          |(?:impossible|not\ possible|no\ way|hard|difficult)\ to)
      \ (?:\w+ly\ )?(?:determine|tell|say|know|answer|calculate)\b
    | \bno\ way\ of\ (?:knowing|telling)\b
    | \b(?:I|we)\ (?:do\ not|don't)\ know\b | \bI(?:'m|\ am)\ (?:not\ sure|unsure)\b
    | \b(?:insufficient|(?:not|n't)\ (?:\w+\ )?(?:enough|sufficient)|\bno)
      \ (?:information|data|context)\b
    | \bno\ (?:definit\w+|clear|single)\ answer\b
    | \b(?:passages?|documents?|context|sources?|text|knowledge)\ (?:\w+\ )?do(?:es)?(?:\ not|n't)
      \ (?:say|state|mention|specify|contain|provide|give|include|cover)\b
    | \bnot\ (?:\w+\ )?in\ the\ (?:\w+\ )?(?:passages?|documents?|context|sources?|text)\b
    | (?:^\W*|\b(?:ist|es)\ )(?:unbekannt|unklar|desconocid[oa]|未知|不知道|不确定)\W*$
    | \bnicht\ (?:\w+\ )?(?:bestimm|beantworte|ermittel)[nte]+\b | \bich\ weiß\ (?:es\ )?nicht\b
    | \bno\ (?:se\ puede|es\ posible|puedo)\ (?:determinar|saber|responder)\b | \bno\ lo\ sé\b
    | 无法(?:确定|回答|判断|得知)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_GOES_ON = re.compile(
    r"\b(?:but|however|so|therefore|thus|still|probably|likely|assuming|let)\b|=", re.IGNORECASE
)
_SECOND_THOUGHTS = ("wait", "actually", "on second thought")
_ANSWERS_FIRST = re.compile(r"(?:yes|no|\(?[a-j]\)?|[-$]?[\d,.]+)(?:[,.!)]\s|\n)", re.IGNORECASE)


def declines(text: str) -> bool:
    """Whether the reply concludes that the answer cannot be told."""
    reply = prose.standing_part(markup.plain(text))
    return gives_up(reply, prose.statements(reply))


def gives_up(reply: str, statements: list[prose.Statement]) -> bool:
    for statement in statements:
        if statement.text:
            return cannot_tell(statement.text) or _takes_it_back(reply)
    return _concludes_cannot_tell(reply)


def cannot_tell(passage: str) -> bool:
    """Whether a stated answer, a choice or a label says so."""
    return bool(_CANNOT_TELL.search(prose.first_clause(passage[: prose.MAX_PASSAGE])))


def _concludes_cannot_tell(reply: str) -> bool:
    """For a reply that states no answer: it opens or ends by saying so, and leaves it there."""
    opening = prose.opening(reply)
    if _ANSWERS_FIRST.match(opening):
        return False
    passages = prose.ending(reply)[:1]
    if len(reply) <= prose.MAX_PASSAGE and _CANNOT_TELL.search(prose.first_sentence(opening)):
        passages.append(opening)
    return any(map(_has_the_last_word, passages))


def _takes_it_back(reply: str) -> bool:
    """For a reply that stated an answer: its last sentence has second thoughts, and gives up."""
    last = "".join(prose.ending(reply)[:1])
    return last.lower().removeprefix("but ").startswith(_SECOND_THOUGHTS) and _has_the_last_word(
        last
    )


def _has_the_last_word(passage: str) -> bool:
    doubts = list(_CANNOT_TELL.finditer(passage))
    return bool(doubts) and not _GOES_ON.search(passage, doubts[-1].end())
