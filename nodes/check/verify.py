"""Checks claims against the passages: by the verifier, then by the chat model if in doubt."""

from collections.abc import Sequence

from aurora_cot.core.errors import AuroraError, ModelError
from aurora_cot.core.state import CheckedClaim, Passage, Update
from aurora_cot.nodes.check.state import Item, Task, claim_of
from aurora_cot.nodes.prompts import Prompt, quote
from aurora_cot.nodes.run import Run
from aurora_cot.verifiers import Claim
from aurora_cot.verifiers.base import all_or_nothing, read_findings
from aurora_cot.verifiers.chat import ChatVerifier
from aurora_cot.verifiers.claims import stated, yes_or_no
from aurora_cot.verifiers.local import LocalVerifier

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

Statement: {statement}

Going by the passages alone, is the statement true or false? If they do not tell, it is unknown. \
Reply only "true", "false" or "unknown".""",
)


async def verify(task: Task, run: Run) -> Update:
    items = task["items"]
    findings = await findings_for([claim_of(item) for item in items], task["passages"], run)
    if findings is None:
        return {"items": [_unchecked(item) for item in items]}
    pairs = zip(items, findings, strict=True)
    return {"items": [{**item, "step": "verify", "finding": finding} for item, finding in pairs]}


async def findings_for(
    claims: Sequence[Claim], passages: Sequence[Passage], run: Run
) -> list[CheckedClaim] | None:
    """The verifier's findings, or None and a warning if it could not do its work."""

    async def ask(prompt: str) -> str:
        return (await run.ask(prompt)).text

    verifier = run.deps.verifier or LocalVerifier()
    try:
        found = await verifier.verify(claims, passages, ask)
    except AuroraError as error:
        run.warn(f"The verifier failed: {error}", degraded=True)
        return None
    return read_findings(found, claims, f"{type(verifier).__name__}.verify")


async def judge(task: Task, run: Run) -> Update:
    item: Item = {**task["items"][0], "step": "judge"}

    def prompt(claim: Claim, passages: Sequence[Passage]) -> str:
        shown = quote(passages)
        # A small model that is asked for a bike's weight will offer its load limit.
        if claim.short and not yes_or_no(claim.text):
            return run.fill(VERIFY, passages=shown, question=claim.question, answer=claim.text)
        return run.fill(JUDGE, passages=shown, statement=stated(claim)[0])

    async def ask(text: str) -> str:
        return (await run.ask(text, brief=16, stop=["\n\n"])).text

    try:
        [finding] = await ChatVerifier(prompt).verify([claim_of(item)], task["passages"], ask)
    except ModelError:
        raise
    except AuroraError as error:
        run.warn(f"The call to judge a claim was lost: {error}", degraded=True)
        return {"items": [{**item, "unchecked": True}]}
    first = None if item["unchecked"] else item["finding"]
    if first and (first["verdict"] == "supported") == (finding["verdict"] == "supported"):
        firmer = max if first["verdict"] == "supported" else min
        finding = {**first, "score": firmer(first["score"], finding["score"])}
    return {"items": [{**item, "finding": finding, "unchecked": False}]}


def _unchecked(item: Item) -> Item:
    return {**item, "finding": all_or_nothing(claim_of(item), None), "unchecked": True}
