"""Blocks packed into short passages: every word of one is paid for in several prompts."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from aurora_cot.documents.blocks import Block
from aurora_cot.documents.placing import LONGEST_HEADING
from aurora_cot.text.passages import DOCUMENT_WORDS, length, split
from aurora_cot.text.sentences import sentences

_CLAUSE_WORDS = 30


def passages_of(blocks: list[Block], words: int = DOCUMENT_WORDS) -> list[Block]:
    """A block for each passage, whose text holds the leads and footnotes that it needs."""
    return [
        passage
        for _, section in groupby(_shown(blocks), key=lambda block: block.place)
        for run in _runs(list(section), words)
        if any(map(str.isalnum, (passage := _joined(run)).text))
    ]


def _shown(blocks: list[Block]) -> Iterator[Block]:
    """A heading is in its passages' place. It is in their text only where that is not enough."""
    waiting: list[Block] = []
    for block, after in pairwise([*blocks, Block("", "heading", level=-(2**31))]):
        if block.kind != "heading":
            yield from (heading._replace(heading=block.heading) for heading in waiting)
            yield block
            waiting = []
        elif after.kind == "heading" and after.level <= block.level:
            # With nothing under it, it may be a statement in its own right.
            yield from (heading._replace(heading=block.heading) for heading in [*waiting, block])
            waiting = []
        elif block.page or block.slide or block.notes or len(block.text) > LONGEST_HEADING:
            waiting.append(block)


def _runs(blocks: list[Block], words: int) -> Iterator[list[Block]]:
    several = sum(length(block.text) for block in blocks) > words
    run: list[Block] = []
    size = 0.0
    for block in blocks:
        whole = length(block.text) <= words
        is_long = length(block.text) > _CLAUSE_WORDS
        if block.kind == "item" and is_long and sentences(block.text)[2:]:
            block = block._replace(kind="paragraph", lead="")  # such a clause stands by itself
        for text in [block.text] if whole else split(block.text, words):
            # A short paragraph, such as a question in a FAQ, belongs with the next.
            goes_on = block.lead or (run and run[-1].kind == block.kind != "paragraph")
            full = size + length(text) > words and (whole or size >= words / 3)
            if run and (full or (several and not goes_on and size >= words / 3)):
                yield run
                run, size = [], 0
            run.append(block._replace(text=text))
            size += length(text)
    yield run


def _joined(run: list[Block]) -> Block:
    first = run[0]
    leads = [line for line in first.lead.splitlines() if not first.heading.endswith(line)]
    text = "\n".join([*leads, *(block.text for block in run)])
    notes = dict.fromkeys(n for block in run for n in block.notes if f"[note {n[0]}]" in block.text)
    whole = Block(text, notes=tuple(notes)).in_full
    return first._replace(text=whole, kind="paragraph", level=0, lead="", cells=(), notes=())
