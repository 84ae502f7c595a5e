"""Auto-CoT (Zhang et al. 2023): one short, sound demonstration from each cluster of a pool."""

from collections.abc import Awaitable, Callable, Sequence

from aurora_cot.core.state import Demonstration
from aurora_cot.demo_store.pools import PoolEntry
from aurora_cot.models import embedder

TRIES = 3
MAX_QUESTION_WORDS = 60
MAX_RATIONALE_WORDS = 100

Writer = Callable[[PoolEntry], Awaitable[str | None]]
"""Gives the model's rationale for an entry, or None unless it reaches the entry's answer."""


def cluster(entries: Sequence[PoolEntry], k: int) -> list[list[PoolEntry]]:
    """At most k groups of like questions, each ordered from its centre outwards."""
    if len(entries) <= k:
        return [[entry] for entry in entries]

    from sklearn.cluster import KMeans

    vectors = embedder.embed([entry.question for entry in entries])
    means = KMeans(n_clusters=k, n_init=10, random_state=0).fit(vectors)
    _, nearest = embedder.nearest(vectors, means.cluster_centers_, len(entries))
    groups = [
        [entries[i] for i in order if means.labels_[i] == label]
        for label, order in enumerate(nearest)
    ]
    return [group for group in groups if group]


async def demonstrate(group: Sequence[PoolEntry], write: Writer | None) -> Demonstration | None:
    """The most central question that the model solves briefly, or else one the pool solves."""
    short_first = sorted(group, key=lambda e: len(e.question.split()) > MAX_QUESTION_WORDS)
    if write:
        for entry in short_first[:TRIES]:
            rationale = await write(entry)
            if rationale and len(rationale.split()) <= MAX_RATIONALE_WORDS:
                return {"question": entry.question, "rationale": rationale, "answer": entry.answer}
    for entry in short_first:
        if entry.rationale:
            rationale = f"{entry.rationale} The answer is {entry.answer}."
            return {"question": entry.question, "rationale": rationale, "answer": entry.answer}
    return None
