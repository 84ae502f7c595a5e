"""What an earlier release left in the store, and today's has no use for."""

from langgraph.store.base import BaseStore

# With it the page signed the copies of runs that its tabs kept.
_SIGNING_KEY = ("aurora", "page"), "signing-key"


async def upgrade_store(store: BaseStore) -> None:
    if await store.aget(*_SIGNING_KEY):
        await store.adelete(*_SIGNING_KEY)
