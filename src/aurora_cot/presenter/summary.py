"""What there is to say of a result, whether it has ended or not."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from textwrap import shorten
from typing import Any, NamedTuple

from aurora_cot.answers import offered_options
from aurora_cot.presenter.citations import Source, citation, sources
from aurora_cot.presenter.facts import Fact, claims_in_a_sentence, confidence, cost, evidence
from aurora_cot.verifiers.marks import without_citations

Claim = Mapping[str, Any]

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
_HOPS = {"names": "Followed", "missing": "Then sought", "whole": "Read"}
_SOURCES = "\n\nSources:\n"
_VERDICT = re.compile(r"\s\[(?:unsupported|contradicted)\]")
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


@dataclass(frozen=True)
class Summary:
    result: Mapping[str, Any]

    @property
    def answer(self) -> str | None:
        """None if it was withheld, even where a stored review keeps what was rejected."""
        given = self.result.get("answer_status") in ("answered", None)
        return self.result.get("answer") if given else None

    @property
    def checked(self) -> bool:
        """Whether the answer was written elsewhere, and given to be checked."""
        return bool(self.result.get("asked", {}).get("answer_to_check"))

    @property
    def understood(self) -> str:
        """A follow-up as it was restated, if that is not as it was typed."""
        question: str = self.result.get("question", "")
        typed = self.result.get("asked", {}).get("question", question)
        return "" if question.strip() == typed.strip() else question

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
        """The short answer, or why there is none. None where the reply is best read first."""
        if self.answer is None:
            return _WHY_NO_ANSWER.get(self.result.get("answer_status", ""), "No answer")
        if self.checked:
            return claims_in_a_sentence(self.claims) or "It makes no claim to check."
        long = len(self.answer) > _LONGEST_HEADLINE or "\n" in self.answer
        return None if long or self.fields or self.reply_leads else self.spelled(self.answer)

    @property
    def reply_leads(self) -> bool:
        """Whether the reply gives the answer as it is: whole, by its opening, or with citations."""
        answer, reply = _bare(self.answer or ""), _bare(self.reply)
        if not answer or self.answer == self.reply:
            return len(answer) > _LONGEST_BARE_ANSWER
        if without_citations(self.reply)[1] and answer.casefold() in reply.casefold():
            return True
        rest = reply.removeprefix(answer)
        return rest != reply and (len(answer) > _LONGEST_BARE_ANSWER or rest[:1] in ".!?。\n")

    @property
    def gist(self) -> str:
        return self.headline or self.answer or ""

    @property
    def claims(self) -> Sequence[Claim]:
        return self.result.get("answer_claims") or ()

    @property
    def fields(self) -> list[Claim]:
        """Each field of a typed answer, as a claim. An empty one claims nothing."""
        return [
            {**field, "path": path, "shown": shown, "text": f"{path}: {shown}"}
            | ({"verdict": "unstated"} if field["value"] is None else {})
            for path, field in (self.result.get("answer_fields") or {}).items()
            for shown in [json.dumps(field["value"], ensure_ascii=False)]
        ]

    @property
    def main_claim(self) -> Claim | None:
        """The check of the short answer, which comes last among the claims."""
        if self.checked or self.answer is None or not (self.headline and self.claims):
            return None
        last = self.claims[-1]
        return last if last["text"].casefold() in self.headline.casefold() else None

    @property
    def explanation(self) -> str:
        """What the reply adds to the headline. The page has its own marks for failed claims."""
        reply = self.reply.strip() if self.checked else _VERDICT.sub("", self.reply).strip()
        if self.checked or not self.headline:
            return reply
        # The bare answer, or a closing sentence that says no more.
        answer = re.escape(self.headline)
        repeated = rf"(?:\A|(?:\A|(?<=\n)|(?<=[.!?] ))(?:the )?answer(?: is|:) ){answer}\.?\Z"
        return re.sub(repeated, "", reply, flags=re.IGNORECASE).rstrip()

    @property
    def reply(self) -> str:
        """The reply without its list of sources, and without a rejected guess."""
        reply: str = self.result["reply"]
        if self.answer is None:
            return "" if self.guess == reply else reply
        return reply.removesuffix(f"{_SOURCES}{self._listed}")

    @property
    def guess(self) -> str:
        """What the model wrote, where a refusal passes that on."""
        reply: str = self.result["reply"]
        gave_none = self.result.get("answer_status") in ("declined", "unreadable")
        return reply if gave_none and reply not in self.result["warnings"] else ""

    @property
    def _listed(self) -> str:
        _, found, listed = self.result["reply"].rpartition(_SOURCES)
        return str(listed) if found and self.result["reply"] != self.answer else ""

    @property
    def sources(self) -> list[Source]:
        if self.answer is None or self.checked:
            return []
        found = list(sources(self.result, self.reply, self._listed))
        numbered = [source for source in found if source.number]
        named = {source.place for source in numbered}
        return numbered + list({s.place: s for s in found if s.place not in named}.values())

    @property
    def facts(self) -> dict[str, Fact]:
        spent = {"Cost": cost(self.result["usage"])}
        # After a correction, the confidence and the evidence describe the answer it replaced.
        if self.answer is None or self.result.get("answered_by") == "reviewer":
            return spent
        return {
            "Confidence": confidence(self.result, checked=self.checked),
            "Evidence": evidence(self.result, checked=self.checked),
            **spent,
        }

    @property
    def origin(self) -> str:
        """Who had the last word, if it was not the vote."""
        if review := self.result.get("answer_review"):
            proposed = shorten(self.spelled(review["proposed"]), 120)
            was = f"The model had proposed “{proposed}”."
            told = {"accept": "Accepted in review.", "correct": f"Corrected in review. {was}"}
            return told.get(review["verdict"], was)
        if self.result.get("answered_by") == "escalation":
            return "The vote was in doubt, so a stronger model gave this answer."
        return ""

    @property
    def votes(self) -> list[Votes]:
        """None for a lone reply, which no vote chose."""
        result = self.result
        now = result["votes"]
        before = result["initial_votes"] if result["revisions"] else now
        if sum(now.values()) < 2 and len(result["rationales"]) < 2:
            return []
        return [
            Votes(self.spelled(a), now.get(a, 0), before.get(a, 0), a == self.answer)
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
    def skipped(self) -> dict[str, str]:
        """Each step that did not run, with the reason."""
        result = self.result
        passed_by = ("refine", "revise") if result.get("answer_status") else ()
        unused = [step for step in passed_by if step not in result["usage"]["by_step"]]
        reasons = dict.fromkeys(unused, "This way of answering has no use for it.")
        return {**reasons, **result.get("skipped", {})}

    @property
    def has_baseline(self) -> bool:
        return "baseline" in self.result["usage"]["by_step"]

    @property
    def hops(self) -> list[tuple[str, str, str]]:
        """Each step of the research: what it did, its query, and where it found more."""
        knowledge = self.result["knowledge"]

        def found(numbers: Sequence[int]) -> str:
            added = (p for p in knowledge["passages"] if p.get("number") in numbers)
            return "; ".join(dict.fromkeys(citation(p).name for p in added)) or "nothing new"

        return [
            (_HOPS.get(hop["kind"], "Searched for"), hop["query"], found(hop["passages"]))
            for hop in knowledge.get("hops", ())
        ]

    @property
    def warnings(self) -> list[str]:
        """What neither the reply nor the count of claims says. One cause makes one sentence."""
        alike, texts = defaultdict(list), self.result.get("warnings") or []
        # The last is then the reason for the refusal, where the reply is in the model's words.
        refused = self.result.get("answer_status") in ("declined", "unreadable", "not_in_sources")
        for text in texts[:-1] if refused else texts:
            if not (self.result.get("reply", "").startswith(text) or _COUNTS_CLAIMS.search(text)):
                cause = text.partition(": ")[2]
                alike[cause or "".join(c for c in text if not c.isdigit())].append(text)
        return [_and_more(first, len(rest)) for first, *rest in alike.values()]


def _and_more(warning: str, more: int) -> str:
    what, _, cause = warning.partition(": ")
    folded = f"{what.rstrip('.')} (and {more} more like it)"
    return warning if not more else f"{folded}: {cause}" if cause else f"{folded}."


def _bare(text: str) -> str:
    """Without citations, verdicts, bold type or a last full stop."""
    return without_citations(_VERDICT.sub("", text))[0].replace("**", "").rstrip(".")
