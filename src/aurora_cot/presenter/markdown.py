"""A result as Markdown. What others wrote goes in as code, which no viewer renders or fetches."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from aurora_cot.presenter.citations import Citation, citation
from aurora_cot.presenter.facts import VERDICT_WORDS
from aurora_cot.presenter.steps import STEPS
from aurora_cot.presenter.summary import Summary


def as_markdown(summary: Summary) -> str:
    parts = ["# AuRoRA run", *_question(summary), "\n".join(_facts(summary))]
    parts += [summary.reply and _block(summary.reply), "\n".join(_sources(summary))]
    if summary.answer is None and (summary.guess or summary.claims):
        parts += ["## Rejected, and not the answer", summary.guess and _block(summary.guess)]
    elif summary.claims or summary.fields:
        parts.append("## Fields" if summary.fields else "## Claims")
    parts.append("\n".join(map(_claim, summary.fields or summary.claims)))
    for number, step in enumerate(STEPS, 1):
        reason = summary.skipped.get(step.name)
        parts.append(f"## {number}. {step.title}")
        parts += [f"Skipped. {reason}"] if reason else _section(step.name, summary)
    if summary.warnings:
        parts += ["## Warnings", "\n".join(f"- {_span(text)}" for text in summary.warnings)]
    return "\n\n".join(filter(None, parts)) + "\n"


def _question(summary: Summary) -> Iterator[str]:
    asked = summary.result.get("asked", {})
    for turn in asked.get("earlier_turns", ()):
        yield "Asked earlier:" if turn["role"] == "user" else "Answered:"
        yield _block(turn["content"])
    yield from ("Question:", _block(asked.get("question", summary.result["question"])))
    if summary.understood:
        yield from ("Understood as:", _block(summary.understood))


def _facts(summary: Summary) -> Iterator[str]:
    result = summary.result
    if summary.headline:
        yield f"- {'Check' if summary.checked else 'Answer'}: {_span(summary.headline)}"
    if summary.origin:
        yield f"- {_span(summary.origin)}"
    if summary.has_baseline:
        yield f"- Zero-shot baseline: {_span(summary.spelled(result['baseline_answer']))}"
    yield from (f"- {name}: {fact.value}. {fact.note}" for name, fact in summary.facts.items())
    yield f"- Engine: {_span(result.get('engine'))}, preset {_span(result.get('preset'))}"
    yield f"- Feedback: {_span(result['verdict'])}"
    if result["correction"]:
        yield f"- The right answer, by that feedback: {_span(result['correction'])}"


def _sources(summary: Summary) -> Iterator[str]:
    for number, place, quotes in summary.sources:
        yield f"- {f'[{number}] is from' if number else 'From'} {_cite(place)}"
        yield from (f"  - {_span(quote)}" for quote in quotes)


def _claim(claim: Mapping[str, Any]) -> str:
    line = f"- {VERDICT_WORDS[claim['verdict']]}: {_span(claim['text'])}"
    place = f", from {_cite(citation(claim['passage']))}" if claim["passage"] else ""
    return f"{line}\n  - {_span(claim['quote'])}{place}" if claim["quote"] else line


def _section(step: str, summary: Summary) -> Iterator[str]:
    result = summary.result
    knowledge = result["knowledge"]
    match step:
        case "identify":
            yield f"Type: {_span(result['question_type'])}"
        case "sample":
            for number, shown in enumerate(result["demonstrations"], 1):
                yield f"Demonstration {number}:"
                yield _block(f"{shown['question']}\n{shown['rationale']}")
            yield from _drafts("Sample", "rationales", summary)
        case "retrieve":
            if knowledge["model"]:
                yield from ("The model's knowledge:", _block(knowledge["model"]))
            yield "\n".join(
                f"1. {did} {_span(query)}: {_span(found)}" for did, query, found in summary.hops
            )
            for number, passage in enumerate(knowledge["passages"], 1):
                yield f"Passage {passage.get('number', number)}, from {_cite(citation(passage))}:"
                yield _block(passage["text"])
        case "refine":
            yield _block(knowledge["refined"])
        case "revise":
            yield from _drafts("Revision", "revisions", summary)
        case "vote":
            yield "\n".join(
                f"- {row.now} for {_span(row.answer)}"
                + (f", was {row.before} before revision" if row.before != row.now else "")
                for row in summary.votes
            )


def _drafts(noun: str, key: str, summary: Summary) -> Iterator[str]:
    for draft in summary.drafts(key):
        if draft.text is None:
            yield f"{noun} {draft.number}: this call was lost."
        else:
            yield f"{noun} {draft.number}, answer {_span(summary.spelled(draft.answer))}:"
            yield _block(draft.text)


def _cite(cited: Citation) -> str:
    place = [_span(part) for part in (cited.name, cited.location) if part]
    return ", ".join([*place, f"<{cited.link}>"] if cited.link else place)


def _block(text: str) -> str:
    fence = _fence(text, 3)
    return f"{fence}text\n{text.strip()}\n{fence}"


def _span(text: str | None) -> str:
    if not (line := " ".join((text or "").split())):
        return "none"
    fence = _fence(line, 1)
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
