"""Moved to aurora_cot.documents."""

from aurora_cot.documents import passages_of as cut

__all__ = ["cut"]
