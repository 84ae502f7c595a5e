"""Moved to `text.passages`."""

from aurora_cot.text.passages import DOCUMENT_WORDS, WIKI_WORDS, printable, split
from aurora_cot.text.passages import pieces as sentences

__all__ = ["DOCUMENT_WORDS", "WIKI_WORDS", "printable", "sentences", "split"]
