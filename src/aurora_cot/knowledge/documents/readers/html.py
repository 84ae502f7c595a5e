"""Moved to aurora_cot.documents."""

from aurora_cot.documents import Block, blocks_of


def html_sections(html: str) -> list[Block]:
    return blocks_of(html, ".html")
