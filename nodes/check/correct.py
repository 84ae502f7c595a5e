"""The paper's step 5 made exact: a failed claim is revised once, against its own evidence."""

from dataclasses import asdict, replace

from aurora_cot.core.errors import CallFailed
from aurora_cot.core.state import Update
from aurora_cot.nodes.check.state import Task, claim_of
from aurora_cot.nodes.check.verify import findings_for
from aurora_cot.nodes.prompts import Prompt, quote
from aurora_cot.nodes.run import Run
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.verifiers import Claim
from aurora_cot.verifiers.claims import asserted, split_claims
from aurora_cot.verifiers.evidence import excerpts
from aurora_cot.verifiers.terms import terms

CORRECT = Prompt(
    "correct",
    """Passages:
{passages}

Sentence: {sentence}

The passages do not bear this sentence out. Rewrite it so that it says only what they say, \
changing as few words as you can. Reply with that one sentence, or with "none" if they say \
nothing on the matter.""",
)


async def correct(task: Task, run: Run) -> Update:
    [item] = task["items"]
    return {"items": [{**item, "step": "correct", **await _revision(claim_of(item), task, run)}]}


async def _revision(claim: Claim, task: Task, run: Run) -> Update:
    """The revised claim and its finding, or nothing unless the verifier supports it."""
    shown = await in_thread(lambda: excerpts(asserted(claim.text), task["passages"]))
    prompt = run.fill(CORRECT, passages=quote(shown), sentence=claim.text)
    try:
        reply = await run.ask(prompt, instructed=True, brief=160, stop=["\n\n"])
    except CallFailed as error:
        run.warn(f"A claim could not be revised: {error}", degraded=True)
        return {}
    text = reply.text.strip().removeprefix("Sentence:").strip().strip('"')
    if not reply.finished or len(split_claims(text)) != 1 or not _same_matter(claim.text, text):
        return {}
    revised = replace(claim, text=text)
    findings = await findings_for([revised], task["passages"], run)
    if not findings or findings[0]["verdict"] != "supported":
        return {}
    run.warn(f"A claim was revised to agree with your sources. It had said: {claim.text}")
    return {"claim": asdict(revised), "finding": findings[0]}


def _same_matter(claim: str, revision: str) -> bool:
    """Any sentence copied from a passage is supported, but is no revision of this one."""
    before, after = ({term.key for term in terms(asserted(text))} for text in (claim, revision))
    return len(before & after) >= max(1, min(len(before), len(after)) / 2)
