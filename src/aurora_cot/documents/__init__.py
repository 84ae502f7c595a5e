"""A file becomes blocks that know their place. To add a format, see `formats`."""

from aurora_cot.documents.blocks import Block
from aurora_cot.documents.formats import SUFFIXES
from aurora_cot.documents.passages import passages_of
from aurora_cot.documents.reading import Document, blocks_of, read_document

__all__ = ["SUFFIXES", "Block", "Document", "blocks_of", "passages_of", "read_document"]
