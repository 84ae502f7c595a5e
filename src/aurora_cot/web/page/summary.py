"""A result in plain words. The screen and the Markdown download both read it, so they agree."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from textwrap import shorten
from typing import Any, NamedTuple

from aurora_cot.answers import offered_options
from aurora_cot.graph.setup import Setup
from aurora_cot.verifiers.claims import mark
from aurora_cot.web.page.citations import Citation, citation
from aurora_cot.web.page.facts import Fact, claims_in_a_sentence, facts
from aurora_cot.web.visitors import folders_of, public

_WHY_NO_ANSWER = {
    "unreadable": "No answer could be read",
    "declined": "The model could not tell",
    "not_in_sources": "The sources do not say",
    "contradicted": "The sources contradict the model",
    "unchecked": "The answer could not be checked",
    "source_failed": "A source could not be read",
    "budget_spent": "The token budget ran out",
    "low_confidence": "Too uncertain to answer",
    "rejected": "Rejected in review",
    "invalid_output": "No reply fitted the schema",
}
_HOPS = {"names": "Followed the names", "missing": "Still needed", "whole": "Read whole"}
_COUNTS_CLAIMS = re.compile(r"do not support \d+ of the answer's")
_LONGEST_HEADLINE = 160
_LONGEST_BARE_ANSWER = 30


class Draft(NamedTuple):
    number: int
    text: str | None
    """None for a call that was lost."""
    answer: str | None = None


class Votes(NamedTuple):
    answer: str
    now: int
    before: int
    won: bool


def summarise(result: Mapping[str, Any], engines: Mapping[str, Setup]) -> "Summary":
    return Summary(public(result, folders_of(engines)))


@dataclass(frozen=True)
class Summary:
    result: Mapping[str, Any]

    def spelled(self, answer: str | None) -> str:
        """An answer, with the option's text if it is an option's label."""
        if answer is None:
            return "no answer"
        option = self._options.get(answer, answer)
        return answer if option == answer else f"({answer}) {option}"

    @cached_property
    def _options(self) -> Mapping[str, str]:
        return offered_options(self.result.get("question", ""))

    @property
    def headline(self) -> str | None:
        """The short answer. A long one is the reply itself."""
        answer = self.result["answer"]
        if answer is None:
            return _WHY_NO_ANSWER.get(self.result.get("answer_status", ""), "No answer")
        if self.checked:
            return claims_in_a_sentence(self.claims) or "It makes no claim that could be checked."
        longest = _LONGEST_BARE_ANSWER if answer == self.reply else _LONGEST_HEADLINE
        return None if len(answer) > longest or "\n" in answer else self.spelled(answer)

    @property
    def checked(self) -> bool:
        """Whether the answer was written elsewhere, and given to be checked."""
        return bool(self.result.get("asked", {}).get("answer_to_check"))

    @property
    def gist(self) -> str:
        return self.headline or self.reply

    @property
    def claims(self) -> Sequence[Mapping[str, Any]]:
        return self.result.get("answer_claims") or ()

    @property
    def main_claim(self) -> Mapping[str, Any] | None:
        """The check of the short answer, which comes last among the claims."""
        if self.checked or self.result["answer"] is None or not (self.headline and self.claims):
            return None
        last = self.claims[-1]
        return last if last["text"].casefold() in self.headline.casefold() else None

    @property
    def explanation(self) -> str:
        """What the reply adds to the headline. The page has its own marks for failed claims."""
        reply = self.reply.strip()
        if self.checked:
            return reply
        for verdict in {claim["verdict"] for claim in self.claims}:
            reply = reply.replace(mark("", verdict), "")
        if not self.headline:
            return reply
        # The bare answer, or a closing sentence that says no more.
        answer = re.escape(self.headline)
        repeated = rf"(?:\A|(?:\A|(?<=\n)|(?<=[.!?] ))(?:the )?answer(?: is|:) ){answer}\.?\Z"
        return re.sub(repeated, "", reply, flags=re.IGNORECASE).rstrip()

    @property
    def reply(self) -> str:
        """The reply without its list of sources, which `cited` gives."""
        reply: str = self.result["reply"]
        if self.result["answer"] is None:
            return reply
        return reply.rpartition("\n\nSources:\n")[0] if self.cited else reply

    @property
    def cited(self) -> list[Citation]:
        result = self.result
        if "\n\nSources:\n" not in result["reply"] or result["reply"] == result["answer"]:
            return []
        listed, found = (
            result["reply"].rpartition("\n\nSources:\n")[2],
            result["knowledge"]["passages"],
        )
        passages = result["grounded_in"] or [
            passage
            for passage in found
            if passage["source"] in listed or citation(passage).name in listed
        ]
        return list(dict.fromkeys(map(citation, passages)))

    @property
    def facts(self) -> dict[str, Fact]:
        return facts(self.result, checked=self.checked)

    @property
    def origin(self) -> str:
        """Who had the last word, if it was not the vote."""
        if review := self.result.get("answer_review"):
            proposed = f"The model had proposed “{shorten(self.spelled(review['proposed']), 120)}”."
            return {
                "accept": "Accepted in review.",
                "correct": f"Corrected in review. {proposed}",
                "reject": proposed,
            }[review["verdict"]]
        if self.result.get("answered_by") == "escalation":
            return "The vote was in doubt, so a stronger model gave this answer."
        return ""

    @property
    def votes(self) -> list[Votes]:
        result = self.result
        now = result["votes"]
        before = result["initial_votes"] if result["revisions"] else now
        return [
            Votes(self.spelled(a), now.get(a, 0), before.get(a, 0), a == result["answer"])
            for a in {**now, **before}
        ]

    def drafts(self, key: str) -> list[Draft]:
        """The rationales or the revisions, lost ones included, by the numbers that warnings use."""
        kept = [
            Draft(draft.get("number", place), draft["text"], draft["answer"])
            for place, draft in enumerate(self.result.get(key, ()), 1)
        ]
        lost = [Draft(number, None) for number in self.result.get("lost", {}).get(key, ())]
        return sorted([*kept, *lost], key=lambda draft: draft.number)

    def original(self, revision: Draft) -> Draft | None:
        samples = self.drafts("rationales")
        # A result stored without numbers leaves out lost calls, and its lists may not line up.
        if "lost" not in self.result and len(samples) != len(self.result["revisions"]):
            return None
        return next((sample for sample in samples if sample.number == revision.number), None)

    @property
    def has_baseline(self) -> bool:
        return "baseline" in self.result["usage"]["by_step"]

    @property
    def hops(self) -> list[tuple[str, str, str]]:
        """Each step of the research: what it did, its query, and the passages that it added."""
        return [
            (_HOPS.get(hop["kind"], "Searched for"), hop["query"], _added(hop["passages"]))
            for hop in self.result["knowledge"].get("hops", ())
        ]

    @property
    def warnings(self) -> list[str]:
        """Those that neither the reply nor the count of claims already gives."""
        texts, reply = self.result.get("warnings") or (), self.result.get("reply", "")
        news = (t for t in texts if not (reply.startswith(t) or _COUNTS_CLAIMS.search(t)))
        return list(news)


def _added(numbers: Sequence[int]) -> str:
    """Passages are numbered as they are found, so a hop's are consecutive."""
    if len(numbers) > 1:
        return f"Added passages {numbers[0]} to {numbers[-1]}."
    return f"Added passage {numbers[0]}." if numbers else "Found nothing new."
