"""Passages as sentences and rows that know their headings, and the few that bear on a claim."""

import json
import math
import re
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from aurora_cot.core.state import Passage
from aurora_cot.documents import Block, blocks_of
from aurora_cot.text.sentences import LONGEST, sentences
from aurora_cot.text.units import stated_scale, unit_at
from aurora_cot.text.words import terms
from aurora_cot.verifiers.fit import Array
from aurora_cot.verifiers.lexicon import Words, words_of

SHORTLIST = 40
"""Only so many sentences are compared with a claim, which bounds the work on a long document."""

_WIDEST_ROW = 30
_LONGEST_NAME = 80
_NUMBERING = re.compile(r"\b(?:document|pages?|slides?|rows?|lines?|sample) \d+(?:[-–]\d+)?\b")
_IN_A_NAME = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=\w)[_.](?=[^\W\d])")
_CELL = re.compile(
    r"(?P<name>\w[^:;.]{0,80}(?:\.\w[^:;.]{0,40}){0,6}): (?P<value>[^;]*?)(?P<end>; |\.?$)"
)
_SHORT_MINUTES = re.compile(r"\b\d\d?:0\b")
_lock = threading.Lock()


@dataclass(frozen=True, eq=False)
class Sentence:
    """Or a list's item, or a row."""

    number: int
    passage: Passage
    quote: str
    text: str
    """As the entailment model reads it."""
    scope: str
    """The title, headings and lead-in, which it takes for granted."""
    scale: str = ""
    """For a row, the scale that its source states elsewhere, as in "in thousands"."""

    @cached_property
    def words(self) -> Words:
        return {**words_of(self.scope), **words_of(self.text)}


class Evidence:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self.sentences: list[Sentence] = []
        self._holding: dict[str, list[int]] = defaultdict(list)
        described: set[tuple[str, str]] = set()
        scales = scales_by_source(passages)
        for passage in passages:
            blocks = blocks_of(passage["text"])
            # "Pets in the flat:" says nothing yet, and is read with each item under it.
            leads = {each.lead for each in blocks if len(each.lead.split()) < 8}
            for block in blocks:
                scale = scales[passage["source"]] if block.cells else ""
                for quote, lead in _pieces(block) if block.text not in leads else ():
                    self._add(passage, quote, _scope(passage, block.heading, lead), scale)
            # What a document says of itself, such as its sender or status, is evidence too.
            stated = passage.get("metadata", {}).items()
            about = "; ".join(
                f"{k}: {v}" for k, v in stated if isinstance(v, str) and k not in passage
            )
            if about and (passage["source"], about) not in described:
                described.add((passage["source"], about))
                self._add(passage, about[:LONGEST], passage["title"])

    def _add(self, passage: Passage, quote: str, scope: str, scale: str = "") -> None:
        sentence = Sentence(len(self.sentences), passage, quote, legible(quote), scope, scale)
        self.sentences.append(sentence)
        for term in set(terms(f"{scope} {sentence.text}")):
            self._holding[term].append(sentence.number)

    def shortlist(self, text: str) -> list[Sentence]:
        """The sentences that share most with a text, in their own order."""
        if len(self.sentences) <= SHORTLIST:
            return self.sentences
        shared: dict[int, float] = defaultdict(float)
        for term in dict.fromkeys(terms(text)):
            for number in (holding := self._holding.get(term, [])):
                shared[number] += math.log(1 + len(self.sentences) / len(holding))
        best = sorted(shared, key=shared.__getitem__, reverse=True)
        chosen = list(dict.fromkeys([*best[:SHORTLIST], *range(SHORTLIST)]))[:SHORTLIST]
        return [self.sentences[number] for number in sorted(chosen)]

    def distinction(self, words: Words) -> Array:
        """How well each word tells one sentence from the others, from 0 to 1."""
        counts = np.array([len(self._holding.get(term, "")) or 1 for term in words])
        total = len(self.sentences) + 1
        return np.asarray(np.log(1 + total / counts) / math.log(1 + total))


def scales_by_source(passages: Sequence[Passage]) -> dict[str, str]:
    """A table is often cut off from the sentence that gives its scale."""
    texts = defaultdict(list)
    for passage in passages:
        texts[passage["source"]].append(passage["text"])
    return {source: stated_scale(found) for source, found in texts.items()}


def evidence_in(passages: Sequence[Passage]) -> Evidence:
    """Every step of a check reads the same passages, which are therefore split only once."""
    with _lock:
        return _remembered(json.dumps(passages))


@lru_cache(maxsize=8)
def _remembered(passages: str) -> Evidence:
    return Evidence(json.loads(passages))


def legible(row: str) -> str:
    """With a record's names in words. The model overlooks "sso: false", but not "not sso"."""

    def in_words(cell: re.Match[str]) -> str:
        name, value = _IN_A_NAME.sub(" ", cell["name"]), cell["value"]
        subject, _, last = name.rpartition(" ")
        if name != cell["name"] and value[:1].isdigit() and unit_at(last)[1] == len(last):
            name = f"{subject} ({last})"  # as in total_cents
        match value.casefold():
            case "false" | "no":
                return f"not {name}{cell['end']}"
            case "null":
                return ""
            case "none (empty)":
                value = "none"
            case "true":
                value = "yes"
        return f"{name}: {value}{cell['end']}"

    return _CELL.sub(in_words, _SHORT_MINUTES.sub(r"\g<0>0", row)).strip()


def _pieces(block: Block) -> Iterator[tuple[str, str]]:
    """Each sentence, row or part of a wide row, with what introduces it."""
    if not block.cells:
        yield from ((sentence, block.lead) for sentence in sentences(block.text))
        return
    cells = block.text.split("; ")
    # A nested record first says what it belongs to, and then under which key.
    keys = [n for n, cell in enumerate(cells[:-1]) if n and ": " not in cell and " " not in cell]
    name = legible(cells[0])[:_LONGEST_NAME]
    lead = f"{name}, {_IN_A_NAME.sub(' ', cells[keys[-1]])}" if keys else block.lead
    run: list[str] = []
    for cell in cells[keys[-1] + 1 :] if keys else cells:
        if run and len(" ".join([*run, cell]).split()) > _WIDEST_ROW:
            yield "; ".join(run), lead
            run, lead = [], lead if name in lead else f"{lead} {name}"
        if len(parts := sentences(cell)) > 1:
            yield from ((part, lead or name) for part in parts)
        else:
            run.append(cell)
    if run:
        yield "; ".join(run), lead


def _scope(passage: Passage, *within: str) -> str:
    """Less a "page 3", which would bear out any other 3."""
    places = (passage["title"], passage.get("location", ""), passage.get("heading", ""), *within)
    parts = (
        part.strip(" ,:") for place in places for part in _NUMBERING.sub("", place).split(" > ")
    )
    title, *rest = [*dict.fromkeys(filter(None, parts))] or [""]
    is_repeated = set(terms(title)) <= set(terms(" ".join(rest)))  # a file's name often is
    return ", ".join(rest if rest and is_repeated else [title, *rest])
