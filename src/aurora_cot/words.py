"""Moved to `text.words`."""

from aurora_cot.text.words import STOP_WORDS, WORD, keywords, without_clitics

__all__ = ["STOP_WORDS", "WORD", "keywords", "without_clitics"]
