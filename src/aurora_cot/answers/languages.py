"""Moved to `text.words`."""

from aurora_cot.text.words import HAN

__all__ = ["HAN"]
