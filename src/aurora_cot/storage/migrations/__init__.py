"""The one place that knows what earlier releases stored. It converts as a thing is opened.

The first release is commit 7f2a425 and the second 94830eb. `tests/promises` has samples of both.
Nothing is rewritten on the disk until it is next saved.
"""

from aurora_cot.core.errors import AuroraError


def check_version(found: object, supported: int, what: object) -> None:
    """What a later release stored is refused, and so never overwritten."""
    if not isinstance(found, int) or found > supported:
        raise AuroraError(
            f"{what} has format version {found}, and this release reads up to {supported}; "
            "upgrade aurora-cot."
        )
