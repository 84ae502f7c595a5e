"""Checks each value: code finds where it stands, and the verifier reads it as a claim."""

import asyncio
import json
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from aurora_cot.answers import fields
from aurora_cot.answers.fields import Path
from aurora_cot.core.state import CheckedClaim, Passage, Update, Verdict
from aurora_cot.models.structured import json_in
from aurora_cot.nodes.extract import locating, options
from aurora_cot.nodes.extract.election import deciding, elect
from aurora_cot.nodes.extract.state import Extraction, Leaf
from aurora_cot.nodes.run import Run
from aurora_cot.nodes.typed_output.schema import Schema
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.text.dates import moments
from aurora_cot.text.figures import figures
from aurora_cot.text.words import terms
from aurora_cot.verifiers import Claim, entailment
from aurora_cot.verifiers.base import ELLIPSIS, read_findings
from aurora_cot.verifiers.local import LocalVerifier

_OPPOSITE: dict[Verdict, Verdict] = {"supported": "contradicted", "contradicted": "supported"}
_MOST_RIVALS = 8
_MOST_PARTICLES = 3  # the "of" and "van der" of a name


async def verify(state: Extraction, run: Run) -> Update:
    values = elect(state, run.deps.response_format)
    if not state["checked"]:
        return {"values": values, "leaves": []}
    values = fields.without_repeats(values)
    known = {str((leaf["path"], leaf["value"])): leaf for leaf in state.get("leaves", [])}
    leaves = []
    for path, value in fields.leaves(values):
        leaf = known.get(str((path, value)))
        if value is None:  # a value that was withdrawn keeps the reason
            leaf = next(
                (each | {"value": None} for each in known.values() if each["path"] == path), None
            )
        elif not leaf:
            leaf = await _Field(path, values, state, run).checked(value)
        if leaf:
            values = fields.replaced(values, path, leaf["value"])
            leaves.append(leaf)
    return {"values": values, "leaves": leaves}


def _is_a_sentence(value: Any) -> bool:
    return sum(map(str.islower, str(value).split())) > _MOST_PARTICLES


class _Field:
    def __init__(self, path: Path, values: dict[str, Any], state: Extraction, run: Run) -> None:
        schema: Schema = run.deps.response_format
        self.path, self.run, self.instructions = path, run, state["instructions"]
        self.checks = run.plan.check or run.plan.sources_only
        self.meaning = schema.meaning(path)
        self.readings = deciding(state, str(path[0]))
        read = sorted({number for reading in self.readings for number in reading["passages"]})
        self.passages = [state["passages"][number] for number in read]
        self.in_list = any(isinstance(step, int) for step in path)
        self.values = values
        # An item's other values belong to the one that names it.
        name = fields.name_of_item(values, path)
        self.owner = name[1] if name and name[0] != path else ""
        self.topic = {*terms(f"{self.meaning.name} {self.meaning.description} {self.owner}")}
        self.is_weak = run.deps.model.is_embedded and self.readings[0]["purpose"] != "escalate"
        if self.owner:
            self.passages = self._holding(self.owner, and_next=True) or self.passages

    async def checked(self, value: Any) -> Leaf:
        if isinstance(value, bool) or self.meaning.labels:
            return await self._chosen(value)
        return await self._copied(value)

    async def _copied(self, value: Any) -> Leaf:
        text = "\n".join(passage["text"] for passage in self.passages)
        if not (holding := self._holding(value)):
            value = locating.with_year_mended(value, text)
            holding = self._holding(value)
        spelt = value if holding else locating.respelt(value, self.meaning.name, text)
        if not (holding := holding or self._holding(spelt)):
            return await self._absent(value, text)
        places = [(p, span) for p in holding for span in locating.spans(spelt, p["text"])]
        quotes = [(locating.sentence_at(span, p["text"]), p, span) for p, span in places]
        quote, passage, (start, end) = max(quotes, key=lambda q: len(self.topic & {*terms(q[0])}))
        # An item is read in its own sentence: the list's other items are no rivals of it.
        alone = self.in_list and (not self.owner or locating.spans(self.owner, quote))
        evidence = [passage | {"text": quote}] if alone else self.passages
        leaf = await self._read(value, passage["text"][start:end], evidence, stands=1.0)
        if alone and leaf["unfounded"] and not await in_thread(lambda: self._denies(quote, leaf)):
            score = self._score(value, leaf["score"], stands=1.0)
            leaf |= {"verdict": "unsupported", "score": score, "unfounded": False}
        shows_it = leaf["verdict"] == "supported" and locating.spans(value, leaf["quote"] or "")
        if alone or (leaf["verdict"] != "contradicted" and not shows_it):
            leaf |= {"quote": quote, "passage": passage}
        # Loath to write null, a small model copies a sentence, which the text cannot but support.
        if self.is_weak and _is_a_sentence(value) and await self._is_out_of_place(value, quote):
            leaf |= {"verdict": "unsupported", "score": 0.0, "unfounded": True}
        return leaf

    async def _absent(self, value: Any, text: str) -> Leaf:
        """A value that does not stand in the text was worked out, reworded or made up."""
        leaf = await self._read(value, str(value), self.passages, stands=0.0)
        if leaf["verdict"] == "contradicted":
            # Any figure differs from a total. To deny it, one must be given for this very field.
            quote = leaf["quote"] or ""
            is_a_figure = not isinstance(value, str) or moments(value)
            if not is_a_figure or (figures(quote) and self.topic & {*terms(quote)}):
                return leaf
        elif leaf["verdict"] == "supported" and not self._must_stand(value):
            return leaf
        leaf |= {"verdict": "unsupported"}
        return leaf | {"unfounded": await in_thread(lambda: self._is_made_up(leaf, text))}

    def _denies(self, sentence: str, leaf: Leaf) -> bool:
        """The verifier takes "the guest is X" to be denied by any sentence that does not say so."""
        claims = self._claims(leaf["value"], str(leaf["value"]))
        readings = entailment.entailment([(sentence, claim) for claim in claims])
        return all(contradicts > options.DENIED for _, contradicts in readings)

    async def _is_out_of_place(self, value: str, sentence: str) -> bool:
        """Whether a name was asked for, or it is a whole sentence in a list of names."""
        if isinstance(self.path[-1], int) and terms(value) == terms(sentence):
            items = [item for at, item in fields.leaves(self.values) if at[:-1] == self.path[:-1]]
            if 2 * sum(map(_is_a_sentence, items)) < len(items):
                return True
        return await in_thread(lambda: options.is_a_name(self._subjects()[0]))

    def _must_stand(self, value: Any) -> bool:
        """A name in a list is never reworded, and a word such as "me" names nothing."""
        return isinstance(value, str) and (value.istitle() if self.in_list else not terms(value))

    async def _chosen(self, value: Any) -> Leaf:
        if self.is_weak and not self.in_list and self.checks:
            choice = await in_thread(lambda: self._scored(value))
            if choice.value is not None:
                return self._leaf(choice)
            if isinstance(value, bool):
                return self._leaf(choice._replace(value=None if self.meaning.nullable else False))
        leaf = await self._read(value, str(value), self.passages)
        is_ours = value is True and leaf["unfounded"] and not self.run.deps.verifier
        if is_ours and not await in_thread(lambda: self._denies(leaf["quote"] or "", leaf)):
            return leaf | {"verdict": "unsupported", "score": 0.4, "unfounded": False}
        if leaf["verdict"] == "contradicted":
            rivals = [each for each in self.meaning.labels or (True, False) if each != value]
            read = (self._read(each, str(each), self.passages) for each in rivals[:_MOST_RIVALS])
            best = max(await asyncio.gather(*read), key=lambda rival: rival["score"], default=leaf)
            if best["verdict"] == "supported":
                return {**leaf, "instead": best}
            leaf |= {"verdict": "unsupported", "unfounded": False}
        if leaf["verdict"] == "unsupported" and self.checks and not self.run.deps.verifier:
            # A label is a judgment, whose word need not stand in the text as the verifier expects.
            choice = await in_thread(lambda: self._scored(value))
            if choice.value == value:
                return self._leaf(choice)
        silent = isinstance(value, bool) and not leaf["quote"] and leaf["verdict"] != "supported"
        return leaf | {"unfounded": silent and self.meaning.nullable and self.run.plan.sources_only}

    def _scored(self, written: Any) -> options.Choice:
        if isinstance(written, bool):
            return options.flag(self._claims(True, "")[0], self.passages)
        return options.label(self._subjects()[-1], self.meaning.labels, self.passages)

    def _leaf(self, choice: options.Choice) -> Leaf:
        return Leaf(
            path=self.path,
            claim=f"{self._subjects()[0]}: {json.dumps(choice.value, ensure_ascii=False)}",
            value=choice.value,
            verdict="supported" if choice.passage else "unsupported",
            score=round(float(choice.score), 4),
            quote=choice.passage["quote"] if choice.passage else None,
            passage=choice.passage,
            unfounded=False,
        )

    async def _read(
        self, value: Any, words: str, passages: Sequence[Passage], stands: float | None = None
    ) -> Leaf:
        """`words` are the value as the text spells it."""
        findings = await self._verify(self._claims(value, words), passages)
        # One wording that is borne out is enough, and so is one that is denied, failing that.
        order = ("unsupported", "contradicted", "supported")
        found = max(findings, key=lambda each: (order.index(each["verdict"]), each["score"]))
        verdict, score = found["verdict"], found["score"]
        if value is False:
            verdict = _OPPOSITE.get(verdict, verdict)
            score = (1 - score) / (2 if verdict == "unsupported" else 1)
        if verdict != "contradicted" and stands is not None:
            score = self._score(value, score, stands)
        return Leaf(
            path=self.path,
            claim=f"It is false that: {found['text']}" if value is False else found["text"],
            value=value,
            verdict=verdict,
            score=round(score, 4),
            quote=found["quote"] and found["quote"].partition(ELLIPSIS)[0],
            passage=found["passage"],
            unfounded=verdict == "contradicted",
        )

    def _score(self, value: Any, support: float, stands: float) -> float:
        """The verifier's word, whether the text holds the value, and how surely it was written."""
        chances = [c for r in self.readings if (c := r["chances"].get(json.dumps(value)))]
        return round(fmean([support, stands, *chances[:1]]), 4)

    async def _verify(self, texts: list[str], passages: Sequence[Passage]) -> list[CheckedClaim]:
        async def ask(prompt: str) -> str:
            return (await self.run.ask(prompt)).text

        claims = [Claim(text) for text in texts]
        findings: object = [{"verdict": "unsupported"}] * len(claims)
        if self.checks:
            findings = await (self.run.deps.verifier or LocalVerifier()).verify(
                claims, passages, ask
            )
        return read_findings(findings, claims, "The verifier")

    def _claims(self, value: Any, words: str) -> list[str]:
        """A flag's claim is that it is true."""
        whose = f"{self.owner} - " if self.owner else ""
        if isinstance(value, bool):
            return [f"{whose}{self.meaning.description or self.meaning.name.capitalize()}."]
        if fields.is_prose(value) and value.endswith("."):
            return [value]
        if isinstance(self.path[-1], int):
            return [f"{whose}{subject}: {words}" for subject in self._subjects()]
        return [f"{whose}{subject} is {words}." for subject in self._subjects()]

    def _subjects(self) -> list[str]:
        return [*filter(None, [self.meaning.description, f"The {self.meaning.name or 'answer'}"])]

    def _holding(self, value: object, and_next: bool = False) -> list[Passage]:
        held = {n for n, p in enumerate(self.passages) if locating.spans(value, p["text"])}
        return [p for n, p in enumerate(self.passages) if n in held or (and_next and n - 1 in held)]

    def _is_made_up(self, leaf: Leaf, text: str) -> bool:
        """Of a value that does not stand in the text, and that the verifier could not confirm."""
        value, instructions = leaf["value"], self.instructions
        if locating.spans(value, instructions):  # it is an example's, unless it is today's date
            return not moments(str(value)) or any(json_in(instructions))
        if fields.is_prose(value) and not self.in_list:
            return self.run.plan.sources_only and not leaf["quote"]
        if not isinstance(value, str) or moments(value):
            worked_out = locating.may_be_worked_out(value, f"{instructions}\n{text}")
            return self.run.plan.sources_only or not worked_out
        if self.in_list or self._must_stand(value):
            return True
        return not options.flag(leaf["claim"], self.passages).value
