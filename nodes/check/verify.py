"""Has the verifier check each claim against the passages."""

from collections.abc import Sequence

from aurora_cot.core.errors import AuroraError
from aurora_cot.core.state import Passage, Update
from aurora_cot.nodes.check.claims import items_of
from aurora_cot.nodes.check.state import CheckState, Item, claim_of
from aurora_cot.nodes.run import Run
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.verifiers.base import all_or_nothing, read_findings
from aurora_cot.verifiers.local import LocalVerifier


async def verify(state: CheckState, run: Run) -> Update:
    items = await in_thread(lambda: items_of(state, run))
    due = [item for item in items if not item["finding"]]
    return {"items": await verified(items, due, state["passages"], run)}


async def verified(
    items: Sequence[Item], due: Sequence[Item], passages: Sequence[Passage], run: Run
) -> list[Item]:
    """The items, with a finding for those that are due. If the verifier fails, it warns."""

    async def ask(prompt: str) -> str:
        return (await run.ask(prompt)).text

    verifier, claims = run.deps.verifier or LocalVerifier(), list(map(claim_of, due))
    try:
        given, unchecked = await verifier.verify(claims, passages, ask) if due else [], False
    except AuroraError as error:
        run.warn(f"The verifier failed: {error}", degraded=True)
        given, unchecked = [all_or_nothing(claim, None) for claim in claims], True
    findings = read_findings(given, claims, f"{type(verifier).__name__}.verify")
    found = dict(zip(map(id, due), findings, strict=True))
    return [
        {**item, "finding": found[id(item)], "unchecked": unchecked} if id(item) in found else item
        for item in items
    ]
