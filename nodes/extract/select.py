"""Finds the text to fill the schema from, and the passages that each field is read in."""

import asyncio
import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from aurora_cot.core.state import Passage, Update
from aurora_cot.knowledge.citations import place
from aurora_cot.knowledge.injection import without_orders
from aurora_cot.knowledge.keywords import KeywordIndex
from aurora_cot.knowledge.ranking import in_context, score
from aurora_cot.knowledge.source import document_of, identity
from aurora_cot.models import embedder, reranker
from aurora_cot.nodes.extract.state import Extraction, Reading
from aurora_cot.nodes.run import Inquiry, Run
from aurora_cot.nodes.typed_output.schema import Schema
from aurora_cot.planning import cues
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.text.passages import split

QUESTION = "the question"
"""The source of the passages that the question itself holds."""

SMALL_FOLDER = 30_000
"""The words of the largest folder that is treated as one document, and not searched."""

_PASSAGE_WORDS = 80
_OPENING_WORDS = 100
_FIELDS_A_READING = 6
_SHORTLIST = 12


def room(inquiry: Inquiry) -> int:
    """The words of one reading. The embedded model is slow, and loses its way in a long text."""
    return 500 if inquiry.deps.model.is_embedded else 2_500


def list_room(inquiry: Inquiry) -> int:
    """The same for a list, of which the embedded model overlooks items in a longer piece."""
    return 220 if inquiry.deps.model.is_embedded else room(inquiry)


async def select(state: Extraction, run: Run) -> Update:
    schema: Schema = run.deps.response_format
    question, sources = state["question"], run.deps.sources
    passages = await _own_passages(state, run) if run.plan.own_sources else []
    # Beside documents, a question of one line only points at them.
    is_pasted = cues.holds_its_text(question) and ("\n" in question or not run.plan.own_sources)
    kind = run.deps.types[state["kind"]]
    if is_pasted and not kind.format.numeric:  # a word problem is to be solved, not copied from
        pieces = split(question, _PASSAGE_WORDS)
        passages += [Passage(text=piece, title=QUESTION, source=QUESTION) for piece in pieces]
    checked = bool(passages) or run.plan.sources_only
    if not checked and sources.has_wiki and kind.factual:
        found = await sources.gather(question, [question], run.config, limit=run.plan.top_k)
        run.warn(*found.warnings, degraded=found.lost)
        passages = found.passages
    passages = [{**passage, "number": n} for n, passage in enumerate(passages, 1)]

    best: dict[str, list[int]] = {}
    due = [Reading(fields=[*schema.fields], passages=[*range(len(passages))], purpose="first")]
    if words_in(passages) > room(run):
        best = await in_thread(lambda: _ranked(passages, schema, question))
        due = _readings(passages, best, run)
    if checked and not passages:
        due = []
    return {"passages": passages, "checked": checked, "best": best, "due": due}


def in_pieces(fields: list[str], passages: Sequence[Passage], words: int) -> Iterator[Reading]:
    """Readings that cover the whole text."""
    start = 0
    while fields and start < len(passages):
        piece = _within(range(start, len(passages)), passages, words)
        yield Reading(fields=fields, passages=piece, purpose="whole")
        start += len(piece)


def opening(passages: Sequence[Passage]) -> list[int]:
    """Where a document says what it is, whose it is and of when."""
    return _within(range(len(passages)), passages, _OPENING_WORDS + _PASSAGE_WORDS // 2)


def words_in(passages: Iterable[Passage]) -> int:
    # By length too, for the scripts that have no spaces.
    return sum(max(len(p["text"].split()), len(p["text"].encode()) // 8) for p in passages)


async def _own_passages(state: Extraction, run: Run) -> list[Passage]:
    sources, schema = run.deps.sources, run.deps.response_format
    question, limit = state["question"], run.plan.top_k
    held = await in_thread(sources.held)
    whole = held is not None and words_in(held) <= SMALL_FOLDER
    # Even a folder that is read whole is searched once, which names its unreadable files.
    queries = [question, *(f"{schema.about(name)} {question}" for name in schema.fields)]
    queries = queries[: 1 if whole else None] if sources.has_own else []
    searches = (
        sources.gather(query, [], run.config, limit=limit, wikis=False) for query in queries
    )
    findings = await asyncio.gather(*searches)
    for found in findings:
        run.warn(*found.warnings, degraded=found.lost)
    if not whole:
        held = [*{identity(p): p for found in findings for p in found.passages}.values()]
        if schema.lists:
            run.warn("The sources were searched, not read whole, so a list may be incomplete.")
    passages: list[Passage] = []
    for passage in [*state["documents"], *(held or [])]:
        if (text := without_orders(passage["text"])) != passage["text"]:
            run.warn(f"Orders to a model were left out of {place(passage)}.")
        if text:
            passages.append({**passage, "text": text})
    return passages


def _ranked(passages: Sequence[Passage], schema: Schema, question: str) -> dict[str, list[int]]:
    # Among several documents, the question may say which is meant.
    several = len(set(map(document_of, passages))) > 1
    texts = [in_context(passage) if several else passage["text"] for passage in passages]
    vectors, words = embedder.embed(texts), KeywordIndex(texts)
    best = {}
    for name in schema.fields:
        query = schema.about(name)
        if several or not query:
            query = f"{query} {question[:300]}"
        scores = score(vectors @ embedder.embed([query])[0], words.shares(query))
        shortlist = np.argsort(-scores)[:_SHORTLIST]
        scores[shortlist] += 0.03 * (
            12 + np.array(reranker.scores(query, [texts[n] for n in shortlist]))
        )
        best[name] = np.argsort(-scores)[:50].tolist()
    return best


def _readings(passages: Sequence[Passage], best: dict[str, list[int]], run: Run) -> list[Reading]:
    """The embedded model first looks whether a list is given in one place, as parties are."""
    lists = [] if run.deps.model.is_embedded else run.deps.response_format.lists
    searched, due = [name for name in best if name not in lists], []
    for start in range(0, len(searched), _FIELDS_A_READING):
        fields = searched[start : start + _FIELDS_A_READING]
        in_turn = itertools.chain(opening(passages), *zip(*map(best.get, fields), strict=True))
        chosen = _within(dict.fromkeys(in_turn), passages, max(room(run), 120 * len(fields)))
        due.append(Reading(fields=fields, passages=sorted(chosen), purpose="first"))
    return [*due, *in_pieces(lists, passages, room(run))]


def _within(places: Iterable[int], passages: Sequence[Passage], words: int) -> list[int]:
    """The first of them that fit, and one at least."""
    taken: list[int] = []
    for number in places:
        words -= words_in([passages[number]])
        if taken and words < 0:
            break
        taken.append(number)
    return taken
