"""The claims that a reply makes: all that its reader sees, less what asserts nothing."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import zip_longest
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from aurora_cot.planning.cues import is_foreign
from aurora_cot.text.figures import figures, follows
from aurora_cot.text.sentences import Span, sentence_spans
from aurora_cot.text.words import stem, words
from aurora_cot.verifiers import entailment, fit
from aurora_cot.verifiers.amounts import firm, without_figures
from aurora_cot.verifiers.base import Claim
from aurora_cot.verifiers.facts import unfenced, yes_or_no
from aurora_cot.verifiers.lexicon import meaning, words_of
from aurora_cot.verifiers.marks import is_json, plain

Kind = Literal["claim", "silence", "remark"]
KINDS: tuple[Kind, ...] = get_args(Kind)
_MAY_BE_SILENCE = 0.01
_MOST_CONTEXT = 2000
_LONGEST_FRAGMENT = 6
_LONGEST_LABEL = 4
_ASKS = ("?", "？", "؟")
_NOT_PROSE = re.compile(
    r"""^\ *(?P<fenced>```(?s:.*?)(?:```|\Z))
    | ^(?P<header>.*\|.*)\n(?=.*\|)[ |:]*-[-|: \r]*(?P<rows>(?:\n.*\|.*)*)$
    | ^[#* ]*(?:Sources?|References)[:* ]*\n+(?:\ *[-*\[\d].*\n?)+\s*\Z""",
    re.MULTILINE | re.VERBOSE,
)
_HEADING = re.compile(r"#+ .*|\*\*[^*]*[^*.!]\*\*:?|.*[:：]\**", re.DOTALL)


@dataclass(frozen=True)
class _Part:
    span: Span
    role: Literal["sentence", "heading", "item", "data"]
    lead: str = ""


def kinds(sentences: Sequence[str]) -> list[Kind]:
    """Whether each states a fact, says that the sources or writer cannot tell, or does neither."""
    return list(map(_kind_of, sentences))


def _kind_of(sentence: str) -> Kind:
    heads, signals = fit.shipped(), kind_signals(sentence, fit.vocabulary("kinds"))
    chances = dict(zip(KINDS, fit.softmax(fit.apply(heads["kinds"], signals)), strict=True))
    likeliest = max(KINDS, key=chances.__getitem__)
    if likeliest == "remark" or not needs_reading(sentence, chances["silence"]):
        return likeliest
    return "silence" if fit.apply(heads["silence"], grammar_of(sentence))[0] > 0 else "claim"


def needs_reading(sentence: str, chance_of_silence: float) -> bool:
    """Whether the entailment model, which knows only English, is to have the last word."""
    return chance_of_silence >= _MAY_BE_SILENCE and not is_foreign(sentence)


@lru_cache(maxsize=256)
def grammar_of(sentence: str) -> NDArray[np.float32]:
    """Words alone cannot tell "does not say whether it applies" from "does not apply"."""
    return entailment.ENCODER.read([(plain(sentence), "The answer is unknown.")])[0].pooled


def kind_signals(sentence: str, known: Mapping[str, int]) -> fit.Array:
    """Its meaning, its shape, and which it has of the words that sentences without a fact use."""
    text = plain(sentence)
    stems = stems_of(text)
    used = np.zeros(len(known))
    used[[known[each] for each in stems if each in known]] = 1
    shape = [
        text.endswith((":", "：")),
        text.endswith("!"),
        bool(_HEADING.fullmatch(sentence)),
        any(map(str.isdigit, text)),
        1 - used.sum() / max(1, len(stems)),
    ]
    return np.concatenate([meaning(text), np.array(shape) / 2, used / 3])


def stems_of(text: str) -> set[str]:
    return {stem(word[0]) for word in words(text.replace("n't", " not"))}


def split_claims(reply: str, question: str = "") -> list[tuple[Span, Claim]]:
    """Each claim, with its place in the reply."""
    found: list[tuple[Span, Claim]] = []
    parts = list(_parts(reply))
    for part, after in zip_longest(parts, parts[1:]):
        start, end = part.span
        text = reply[start:end]
        if (kind := _kind(text, part, after, question)) == "remark":
            continue
        claim = Claim(text, question, context=reply[max(0, start - _MOST_CONTEXT) : start])
        # A heading that is checked by itself must not fail the prose under it too.
        is_checked = part.role == "sentence" and found and plain(found[-1][1].text) == part.lead
        claim = replace(claim, lead="" if is_checked else part.lead, silence=kind == "silence")
        opens = question and not found and part.role in ("sentence", "heading") and kind == "claim"
        if opens and _is_a_fragment(plain(text), question):
            claim = replace(claim, short=True)
        found.append((part.span, claim))
    return found


def _kind(text: str, part: _Part, after: _Part | None, question: str) -> Kind:
    said = plain(text)
    if not any(map(str.isalnum, said)):
        return "remark"
    if part.role == "data" or yes_or_no(said):
        return "claim"
    # A label such as "Allowed:" or "Notice" is checked with what stands under it.
    longest = (
        _LONGEST_LABEL if said.endswith(":") else 2 * (after is not None and after.role == "item")
    )
    is_label = part.role == "heading" and after and len(said.split()) <= longest
    kind: Kind = "remark" if is_label or said.endswith(_ASKS) else kinds([text])[0]
    is_an_entry = part.role == "item" and part.lead and not said.endswith((*_ASKS, "!"))
    is_the_reply = part.role == "heading" and question and not after and not part.span[0]
    if kind == "remark" and (is_an_entry or is_the_reply):
        return "claim"
    return "claim" if kind != "claim" and _has_a_new_figure(said, question) else kind


def _has_a_new_figure(text: str, question: str) -> bool:
    """A price or a date is checked, however politely it is put."""
    written = [each.figure for each in firm(text) if not each.written.isalpha()]
    return any(not any(follows(each, asked) for asked in figures(question)) for each in written)


def _is_a_fragment(answer: str, question: str) -> bool:
    """Whether it means something only with its question, as "On Fridays." does."""
    restates = words_of(without_figures(answer)).keys() & words_of(question).keys()
    return len(answer.split()) <= (3 if restates else _LONGEST_FRAGMENT)


def _parts(reply: str) -> Iterator[_Part]:
    if is_json(reply):
        yield _Part((0, len(reply)), "data")
        return
    done = 0
    for block in _NOT_PROSE.finditer(reply):
        yield from _prose(reply, done, block.start())
        done = block.end()
        if block["fenced"] and is_json(unfenced(block["fenced"])):
            yield _Part(block.span("fenced"), "data")
        elif block["header"]:
            for row in re.compile(r"\S.*\S").finditer(reply, *block.span("rows")):
                yield _Part(row.span(), "data", block["header"].strip())
    yield from _prose(reply, done, len(reply))


def _prose(reply: str, begin: int, stop: int) -> Iterator[_Part]:
    lead = ""
    for start, end in ((begin + a, begin + b) for a, b in sentence_spans(reply[begin:stop])):
        text, before = reply[start:end], reply[reply.rfind("\n", 0, start) + 1 : start]
        bullet = next(iter(before.split()), "").strip("*") or before.strip()
        listed = bullet in ("-", "*", "+", "•") or bullet.rstrip(".)").isdigit()
        if _HEADING.fullmatch(text):
            yield _Part((start, end), "heading")
            lead = plain(text)
        elif listed:
            yield _Part((start, end), "item", lead)
        else:
            yield _Part(
                (start, end), "sentence", lead if len(lead.split()) <= _LONGEST_LABEL else ""
            )
            lead = ""
