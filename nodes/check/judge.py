"""A second opinion: the chat model is asked about all the doubtful claims, in one call."""

import math
from collections.abc import Sequence

from aurora_cot.core.errors import AuroraError, ModelError
from aurora_cot.core.state import CheckedClaim, Passage, Update, Verdict
from aurora_cot.nodes.check.state import (
    CheckState,
    Item,
    claim_of,
    finding_of,
    rests_on_passages,
    supported,
)
from aurora_cot.nodes.prompts import Prompt, quote
from aurora_cot.nodes.run import Inquiry, Run
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.text.figures import figures
from aurora_cot.text.sentences import sentences
from aurora_cot.verifiers import Claim
from aurora_cot.verifiers.chat import verdicts_in
from aurora_cot.verifiers.facts import facts_of, yes_or_no
from aurora_cot.verifiers.fit import log_odds
from aurora_cot.verifiers.local import SUPPORTED, excerpts
from aurora_cot.verifiers.marks import plain

VERIFY = Prompt(
    "verify",
    """Passage: {passages}

Question: {question}
Proposed answer: {answer}

Does the passage give this as the answer to exactly this question, rather than to a different \
one? Reply only "yes" or "no".""",
)

JUDGE = Prompt(
    "judge",
    """Passages:
{passages}

{statement}

Going by the passages alone, is each statement true or false? If they do not tell, it is unknown. \
Reply with a line for each: its number, and only "true", "false" or "unknown".""",
)

MOST_CLAIMS = 12
# How far a verdict moves the log-odds of a claim's score. No word lifts an invented figure.
WEIGHT = 3.0
EMBEDDED_WEIGHT = 1.0
# A short answer is delivered on its score, and its few words say little about it.
_SURE_VERDICT, _SURE_FRAGMENT = 0.6, 0.8
_UNDECIDED = 0.45


def doubtful(state: CheckState, inquiry: Inquiry) -> list[Item]:
    """Those that the chat model's word could turn. A user's own verifier has the last word."""
    plan, weight = inquiry.plan, _weight(inquiry)
    spend = plan.judge and state["may_spend"] and rests_on_passages(state, plan.sources_only)
    # Preset `paper` buys only the call that decides whether to withhold.
    decides = plan.sources_only and inquiry.settings.judge is not False and not plan.judge
    # Asked about its own reply, the embedded model confirms what the passages merely leave out.
    is_own_judge = inquiry.deps.model.is_embedded and plan.way == "cite"

    def in_doubt(item: Item) -> bool:
        was_polled = state["given"] and item["is_answer"]
        if was_polled or not (spend or (decides and item["is_answer"])):
            return False
        finding, claim = finding_of(item), claim_of(item)
        if item["unchecked"]:  # the local verifier could not run
            return True
        if is_own_judge:
            return False
        if _applies_a_rule(item, state):
            return True
        forms = {fact.form for fact in facts_of(claim)}
        sure = (
            _SURE_FRAGMENT
            if "answer" in forms
            else _SURE_VERDICT
            if "verdict" in forms
            else SUPPORTED
        )
        reach = weight / 2 if finding["verdict"] == "contradicted" else weight
        open_to_it = abs(log_odds(finding["score"])) < reach and finding["score"] < sure
        return open_to_it and not claim.silence

    if inquiry.deps.verifier or not state["passages"]:
        return []
    found = sorted(filter(in_doubt, state["items"]), key=lambda item: not item["is_answer"])
    return found[:MOST_CLAIMS]


async def judge(state: CheckState, run: Run) -> Update:
    due = doubtful(state, run)
    claims, shown = list(map(claim_of, due)), state["passages"][:MOST_CLAIMS]
    words: list[str | None] = [None] * len(due)
    try:
        if not any(item["unchecked"] for item in due):
            shown = await in_thread(lambda: excerpts(claims, state["passages"]))
        reply = await run.ask(_prompt(claims, shown, run), brief=8 + 8 * len(due))
        words = await in_thread(lambda: verdicts_in(reply.text, len(due)))
        if not all(words):
            run.warn("The model's verdict on a claim could not be read.", degraded=True)
    except ModelError:
        raise
    except AuroraError as error:
        run.warn(f"The call to judge the doubtful claims was lost: {error}", degraded=True)
    judged = {
        id(item): _judged(_reopened(item, state), word, shown[0], _weight(run))
        for item, word in zip(due, words, strict=True)
    }
    return {"items": [judged.get(id(item), item) for item in state["items"]]}


def _applies_a_rule(item: Item, state: CheckState) -> bool:
    """Whether it is a failed "No." or "Not yet.", for which the reply gives supported reasons.

    To see that 70% is less than the 85% of a rule is past a small verifier.
    """
    claim, reasons = claim_of(item), [each for each in state["items"] if each is not item]
    said = plain(claim.text)
    is_verdict = yes_or_no(said) or (said.startswith("Not ") and not figures(said))
    is_bare = item["is_answer"] and claim.short and is_verdict
    has_case = figures(claim.question) or len(sentences(claim.question)) > 1
    is_reasoned = reasons and all(map(supported, reasons))
    return bool(is_bare and has_case and is_reasoned) and not supported(item)


def _reopened(item: Item, state: CheckState) -> Item:
    """Such a verdict rests on its reasons, whatever sentence the verifier read it against."""
    if not _applies_a_rule(item, state):
        return item
    reason = next(finding_of(each) for each in state["items"] if each is not item)
    open_: CheckedClaim = {**reason, "text": claim_of(item).text, "verdict": "unsupported"}
    return {**item, "finding": {**open_, "score": _UNDECIDED}}


def _weight(inquiry: Inquiry) -> float:
    return EMBEDDED_WEIGHT if inquiry.deps.model.is_embedded else WEIGHT


def _prompt(claims: Sequence[Claim], passages: Sequence[Passage], run: Run) -> str:
    first, shown = claims[0], quote(passages)
    # A small model that is asked for a bike's weight will offer its load limit.
    if len(claims) == 1 and first.short and not yes_or_no(plain(first.text)):
        return run.fill(VERIFY, passages=shown, question=first.question, answer=plain(first.text))
    lines = [f"Statements from a reply to: {first.question}" if first.question else "Statements:"]
    for number, claim in enumerate(claims, start=1):
        lead = "The answer is:" if claim.short else claim.lead
        lines.append(f"{number}. {plain(f'{lead} {claim.text}')}")
    return run.fill(JUDGE, passages=shown, statement="\n".join(lines))


def _judged(item: Item, word: str | None, closest: Passage, weight: float) -> Item:
    if not word:
        return {**item, "unchecked": True}
    first, agrees = finding_of(item), word in ("yes", "true")
    odds = (0 if item["unchecked"] else log_odds(first["score"])) + (weight if agrees else -weight)
    score = round(1 / (1 + math.exp(-odds)), 4)
    verdict: Verdict = "supported"
    if score < SUPPORTED:
        refuted = first["verdict"] == "contradicted" or (word == "false" and first["quote"])
        verdict = "contradicted" if refuted else "unsupported"
    passage = first["passage"] or (closest if verdict == "supported" else None)
    finding: CheckedClaim = {**first, "verdict": verdict, "score": score, "passage": passage}
    return {**item, "finding": finding, "unchecked": False}
