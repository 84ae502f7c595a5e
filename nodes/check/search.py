"""Looks up each claim of an answer written elsewhere, since one search covers a few at most."""

from aurora_cot.core.state import Update
from aurora_cot.nodes.check.state import CheckState, claim_of
from aurora_cot.nodes.run import Run
from aurora_cot.verifiers.claims import stated

MOST_SEARCHES = 40
PASSAGES_A_CLAIM = 2


async def search(state: CheckState, run: Run) -> Update:
    passages, items = list(state["passages"]), state["items"]
    if len(items) > MOST_SEARCHES:
        run.warn(f"Your sources were searched for the first {MOST_SEARCHES} claims only.")
    for item in items[:MOST_SEARCHES]:
        statement, _ = stated(claim_of(item))
        found = await run.deps.sources.gather(
            statement, [], run.config, limit=PASSAGES_A_CLAIM, wikis=False, known=passages
        )
        run.warn(*found.warnings, degraded=found.lost)
        passages += found.passages
        if found.lost:
            break
    return {"passages": passages}
