"""The claims that a reply makes: its sentences, less those that assert nothing about the world."""

import json
import re
from collections.abc import Iterator, Sequence

from aurora_cot.core.state import CheckedClaim, Verdict
from aurora_cot.verifiers.base import Claim
from aurora_cot.verifiers.sentences import Span, sentence_spans
from aurora_cot.verifiers.statements import affirmed, answered, is_yes_no
from aurora_cot.verifiers.terms import terms

_SOURCE = r"""
    (?:(?:the|this|these|that|your|both|all)\ )?
    (?:(?:given|provided|above|following|available|retrieved|first|second|third|three|two)\ )*
    (?:passages?|context|documents?|sources?|text|articles?|excerpts?|information|knowledge)
    (?:\ \d{1,2}(?:(?:,|,?\ and|\ &)\ (?:passage\ )?\d{1,2})*\b)?(?:\ (?:provided|given|above))?
    (?:\ in\ the\ (?:\w+\ )?passages?)?
"""
_ATTRIBUTION = re.compile(
    rf"""
    \b(?:based\ (?:solely\ )?on|according\ to|(?:as\ )?(?:stated|mentioned|described|noted)\ in
        |as\ per|^from|^in)\ {_SOURCE}(?=\W*$|[,:)]|\ (?:the|it|there|you|a)\b),?
    | \b{_SOURCE}\ (?:also\ |clearly\ |explicitly\ )?
      (?:states?|says?|mentions?|notes?|explains?|suggests?|indicates?|describes?|discuss(?:es)?
        |provides?|considers?
        |specif(?:y|ies)|confirms?|highlights?|shows?|reports?|tells?\ us)\b(?:\ that\b)?:?
    | [(\[](?:see\ |from\ )?{_SOURCE}[)\]] | \[\d{{1,3}}(?:,\ ?\d{{1,3}})*\]
    | \b(?:passages?|documents?)\ \d\d?\b:?
    | \b(?:it(?:'s|\ is)\ (?:also\ )?(?:important|worth)\ (?:to\ note|noting)|please\ note)\ that\b
    | ^(?:in\ (?:summary|conclusion|short|addition)|to\ (?:summari[sz]e|sum\ up)),
    | (?:^\**|(?<=,\ )|\b(?:so|therefore|thus|hence),?\ )(?:the\ )?(?:final\ |correct\ )?
      answer\**(?:\ is\b:?|:)\**
    | \*\*+ | `
    """,
    re.IGNORECASE | re.VERBOSE,
)
# The entailment model takes "in contrast" for a contradiction of the passage.
_CONNECTIVE = re.compile(
    r"""(?:(?:so|therefore|thus|hence|however|additionally|also|furthermore|moreover|overall|finally
    |lastly|first|next|then|meanwhile|alternatively|similarly|on\ the\ other\ hand|in\ contrast
    |for\ example|for\ instance|to\ summari[sz]e),\ |note:\ )+(?=\S)""",
    re.IGNORECASE | re.VERBOSE,
)
_CHATTER = re.compile(
    r"""
    \W*(?: (?:sure|certainly|of\ course|okay|hello|hi|thanks|thank\ you|good\ luck)\b
           [\w ,]{0,30}\W*$
         | (?:sure\W+)?here(?:'s|\ is|\ are)\b[^:]*:?\W*$
         | (?:I\ )?hope\ (?:this|that)\b | (?:please\ )?let\ me\ know | feel\ free\ to\ ask
         | if\ you\ have\ any\ (?:\w+\ )?questions | I(?:'d|\ would|'m|\ am)\ (?:be\ )?happy\ to
         | (?:(?:first|next|now|then),?\ )?
           (?:let(?:'s|\ us|\ me)|(?:we|I)\ (?:need|have|want)\ to\ (?:find|determine|calculate
                |check|look|know|identify|compare|work)|the\ question\ (?:asks|is))\b[^=]*$
         | to\ (?:find|determine|calculate|answer)\b[^=]*\b(?:we|I)\b[^=]*$
         | (?:therefore,\ )?I\ (?:can|am\ able\ to)\ (?:\w+ly\ )?answer\b[^:]*$ | \(?word\ count )
    """,
    re.IGNORECASE | re.VERBOSE,
)
# What the sources are about, or leave unsaid, cannot be looked up in them.
_SILENCE = re.compile(
    r"""
    \b(?:passages?|documents?|context|sources?|text|article)\b[^.;]{0,40}?
      (?:\bnot|n't)\ (?:\w+ly\ )?(?:say|state|mention|specify|contain|provide|give|include|cover
                                   |address|explain|discuss|offer)\b
    | \b(?:not|n't|no)\ (?:\w+\ ){0,2}(?:mention(?:ed)?|information|specified|stated|provided)\b
      .*\b(?:passages?|documents?|context|sources?|text|article)\b
    | \b(?:it|they)\ do(?:es)?\ not
      \ (?:mention|specify|provide\ (?:\w+\ )?(?:information|details))\b
    | ^The\ (?:passages?|documents?)\ provides?\ information\ (?:about|on)\b[^\d:]*$
    | \b(?:unable|not\ possible|impossible)\ to\ (?:answer|determine|say|tell|provide)\b
    | \bI\ (?:do\ not|don't)\ know\b | \bI\ can(?:not|'t)\ (?:answer|determine|say|tell|provide)\b
    | \bcannot\ be\ (?:determined|answered)\b
    """,
    re.IGNORECASE | re.VERBOSE,
)
_GOES_ON = re.compile(r"\b(?:but|however|although|though|yet)\b|;", re.IGNORECASE)
_ANSWER_CUE = re.compile(r"\banswer\**(?: is\b|:)", re.IGNORECASE)
_OPENING_VERDICT = re.compile(r"(?:yes|no)(?=[,;:!.] | [-–—])", re.IGNORECASE)
_MOST_CONTEXT = 2000
_CODE = re.compile(r"^ *```.*?(?:^ *```|\Z)", re.DOTALL | re.MULTILINE)
_SOURCE_LIST = re.compile(
    r"^\W*(?:Sources?|References):\W*\n(?: *[-*\[\d].*\n?)+\s*\Z", re.MULTILINE
)
_TABLE_HEAD = re.compile(r"^\|.*\n\|[-:| ]+$", re.MULTILINE)
_HEADING = re.compile(r"#+ .*|\*\*[^*]*[^*.]\*\*:?|.*:\**", re.DOTALL)


def split_claims(reply: str, question: str = "") -> list[tuple[Span, Claim]]:
    """Each claim, with its place in the reply."""
    spans = list(_claim_spans(reply))
    found: list[tuple[Span, Claim]] = []
    for start, end in spans:
        text, before = reply[start:end], reply[max(0, start - _MOST_CONTEXT) : start]
        bare = asserted(text)
        verdict = _OPENING_VERDICT.match(bare) if not found else None
        fragment = len(bare.split()) <= 4 and (len(spans) == 1 or _ANSWER_CUE.search(text))
        short = bool(question and (yes_or_no(bare) or (fragment and not verdict)))
        if verdict and not short and is_yes_no(question):
            at = start + text.index(verdict[0])
            found.append(((at, at + len(verdict[0])), Claim(verdict[0], question, short=True)))
        if short or not yes_or_no(bare) or len(spans) == 1:
            found.append(((start, end), Claim(text, question, short, before)))
    return found


def mark(claim: str, verdict: Verdict) -> str:
    return f"{claim} [{verdict}]"


def marked(reply: str, failed: Sequence[CheckedClaim]) -> str:
    """The reply with each of these claims' verdicts after it. A mark would break JSON."""
    if is_json(reply):
        return reply
    pieces, done = [], 0
    for claim in failed:
        if (start := reply.find(claim["text"], done)) >= 0:
            pieces += [reply[done:start], mark(claim["text"], claim["verdict"])]
            done = start + len(claim["text"])
    return "".join([*pieces, reply[done:]])


def is_json(reply: str) -> bool:
    try:
        return isinstance(json.loads(reply), dict | list)
    except (ValueError, RecursionError):
        return False


def states_the_answer(sentence: str) -> bool:
    return bool(_ANSWER_CUE.search(sentence))


def _claim_spans(reply: str) -> Iterator[Span]:
    prose = reply.replace("’", "'")
    for pattern in (_CODE, _SOURCE_LIST, _TABLE_HEAD):
        prose = pattern.sub(lambda found: "\n" * len(found[0]), prose)
    spans = list(sentence_spans(prose))
    for start, end in spans:
        if _asserts(prose[start:end], alone=len(spans) == 1):
            yield start, end


def asserted(claim: str) -> str:
    """A claim without its citation marks, emphasis, or "according to the passage"."""
    bare = _ATTRIBUTION.sub(" ", claim.replace("’", "'"))
    return re.sub(r" (?=[.,](?!\d))", "", " ".join(bare.split())).lstrip(",: ")


def stated(claim: Claim) -> tuple[str, bool]:
    """The claim as a plain statement, and whether the claim denies it."""
    text = asserted(claim.text)
    if opening := _CONNECTIVE.match(text):
        text = text[opening.end() :]
    if not claim.short or not claim.question or _restates(text, claim.question):
        return text, False
    if verdict := yes_or_no(text):
        return affirmed(claim.question), verdict == "no"
    return answered(claim.question, text), False


def _restates(answer: str, question: str) -> bool:
    """Whether an answer is a whole sentence, which holds its question's words already."""
    said, asked = ({term.key for term in terms(text)} for text in (answer, question))
    return len(answer.split()) > 4 and bool(asked) and 4 * len(asked & said) >= 3 * len(asked)


def _asserts(sentence: str, *, alone: bool) -> bool:
    bare = asserted(sentence)
    found = terms(bare)
    measures = any(term.unit not in ("", "date") for term in found)
    if sentence.endswith(("?", "？")) or (_CHATTER.match(bare) and not measures):
        return False
    if (silence := _SILENCE.search(sentence)) and not _GOES_ON.search(sentence, silence.end()):
        return False
    if _HEADING.fullmatch(sentence) and not alone:
        return len(found) > 8 or measures
    return any(term.kind != "negation" for term in found) or bool(yes_or_no(bare))


def yes_or_no(answer: str) -> str | None:
    """The verdict, if the answer is nothing more."""
    word = answer.strip(" .!*\"'").casefold()
    return {"yes": "yes", "true": "yes", "no": "no", "false": "no"}.get(word)
