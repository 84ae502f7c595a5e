"""Looks further for the claims that failed, since one search covers a few topics at most."""

from aurora_cot.core.state import Update
from aurora_cot.nodes.check.state import CheckState, Item, claim_of, finding_of, supported
from aurora_cot.nodes.check.verify import verified
from aurora_cot.nodes.run import Inquiry, Run
from aurora_cot.verifiers.marks import plain

MOST_SEARCHES = 40
PASSAGES_A_CLAIM = 2


def sought(state: CheckState, inquiry: Inquiry) -> list[Item]:
    """In an answer written elsewhere, also what it says that the sources leave out."""
    free = state["given"] or (state["candidate"].get("natural") and inquiry.plan.sources_only)
    if not free or not (inquiry.deps.sources.has_own or state["unread"]):
        return []
    return [
        item
        for item in state["items"]
        if not item["unchecked"]
        and (not supported(item) or (state["given"] and not finding_of(item)["passage"]))
    ]


async def search(state: CheckState, run: Run) -> Update:
    passages, due = list(state["passages"]), sought(state, run)
    if len(due) > MOST_SEARCHES:
        run.warn(f"Your sources were searched for {MOST_SEARCHES} of the claims only.")
    for claim in map(claim_of, due[:MOST_SEARCHES]):
        found = await run.deps.sources.gather(
            plain(f"{claim.question if claim.short else claim.lead} {claim.text}"),
            [],
            run.config,
            limit=PASSAGES_A_CLAIM,
            wikis=False,
            documents=state["unread"],
            known=passages,
        )
        run.warn(*found.warnings, degraded=found.lost)
        passages += found.passages
        if found.lost:
            break
    due = due if len(passages) > len(state["passages"]) else []
    return {"passages": passages, "items": await verified(state["items"], due, passages, run)}
