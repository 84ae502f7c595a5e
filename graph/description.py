"""Moved."""

from aurora_cot.nodes.fingerprint import describe

__all__ = ["describe"]
