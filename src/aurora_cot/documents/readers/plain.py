"""Plain text, in which only line ends and a list's labels show the blocks."""

import re

from aurora_cot.documents.blocks import Block, Contents
from aurora_cot.documents.decoding import decode
from aurora_cot.documents.limits import check_blocks

BULLETS = "•◦▪▫■●○‣⁃∙·►➢➤*–-"
LIST_LABEL = re.compile(
    rf"[\ue000-\uf8ff\ufffd☐☑☒{BULLETS}]|\(?(?:\d{{1,3}}|[a-zA-Z]|[ivx]+)[.)]|\d+(?:\.\d+)+\.?"
)


def read_text(content: bytes) -> Contents:
    return Contents(plain_blocks(decode(content)))


def lines_of(text: str) -> list[str]:
    """Raises Unreadable where there are too many."""
    lines = text.splitlines()
    check_blocks(len(lines) - lines.count(""))
    return lines


def plain_blocks(text: str) -> list[Block]:
    found: list[tuple[Block, list[str]]] = []
    above = ""
    for line in lines_of(text):
        words, indent = line.strip(), len(line) - len(line.lstrip())
        label, _, rest = words.replace("\t", " ").partition(" ")
        last = found[-1][0] if above else Block("", "heading")
        # In wrapped prose, a line may open with a number that ends a sentence.
        wrapped = last.kind == "paragraph" and above[-1].isalpha() and len(above) > 50
        if rest and LIST_LABEL.fullmatch(label) and not (wrapped and label not in BULLETS):
            found.append((Block("", "item", indent), [words]))
        elif (cells := _cells(words)) and not wrapped:
            found.append((Block("", "row", cells=cells), [words]))
        elif last.kind == "paragraph" or (
            last.kind == "item" and (indent > last.level or words[:1].islower())
        ):
            found[-1][1].append(words)
        elif words:
            found.append((Block(""), [words]))
        above = words
    return [
        block._replace(text=(" " if block.kind == "item" else "\n").join(lines))
        for block, lines in found
    ]


def _cells(line: str) -> tuple[tuple[str, str], ...]:
    """Those of a row as a passage shows it: "Van: Blue; Seats: 3."."""
    parts = [part.partition(": ") for part in line.removesuffix(".").split("; ")]
    if not (line.endswith(".") and parts[1:] and parts[-1][1]):
        return ()
    return tuple((name, value) if named else ("", name) for name, named, value in parts)
