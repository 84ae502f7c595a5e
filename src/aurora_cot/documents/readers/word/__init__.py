"""Word files, as Word shows them with every tracked change accepted."""

import io
import zipfile
from collections.abc import Iterator

from aurora_cot.documents import marks
from aurora_cot.documents.blocks import BREAK, Block, Contents
from aurora_cot.documents.readers.colours import WHITE, Colour, from_hex
from aurora_cot.documents.readers.office import Element, name_of
from aurora_cot.documents.readers.word.numbering import Numbering
from aurora_cot.documents.readers.word.package import Package, R, W, inherited, is_on, value
from aurora_cot.documents.readers.word.runs import Runs, shading
from aurora_cot.documents.tables import Cell, Row, table_blocks

_MOST_COLUMNS = 63
_STATED = {"version": "version", "contentStatus": "status"}


def read_word(content: bytes) -> Contents:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        package = Package(archive)
        reader, body = _Reader(package), package.document.find(W + "body")
        blocks = [*reader.margins(body), *reader.blocks(body, reader.paper), *reader.notes()]
        stated = {name_of(e): e.text or "" for e in package.part("core-properties")}
    return Contents(blocks, about={name: stated.get(tag, "") for tag, name in _STATED.items()})


class _Reader:
    def __init__(self, package: Package) -> None:
        self._package = package
        self._numbering = Numbering(package.part("numbering"))
        self._runs = Runs(package)
        tinted = package.document.find(W + "background")
        self.paper: Colour = WHITE if tinted is None else from_hex(tinted.get(W + "color"))
        if package.document.find(".//{*}anchor[@behindDoc='1']") is not None:
            self.paper = None

    def margins(self, body: Element) -> list[Block]:
        """Each distinct page header and footer."""
        shown = {"default": True}
        shown["even"] = is_on(value(self._package.part("settings"), "evenAndOddHeaders"))
        found: list[Block] = []
        for link in body.iter(W + "headerReference", W + "footerReference"):
            shown["first"] = is_on(value(link.getparent(), "titlePg"))
            part = self._package.part(link.get(R + "id", ""))
            if not shown.get(link.get(W + "type", "default")):
                continue
            texts = [block.text for block in self.blocks(part, None)]
            watermarks = part.iterfind(".//{*}textpath[@string]")
            texts += [f"Watermark: {mark.get('string')}" for mark in watermarks]
            counted = any("PAGE" in (e.text or "") for e in part.iter(W + "instrText"))
            counted |= part.find(f".//{W}fldSimple") is not None
            kind = name_of(link).removesuffix("Reference")
            found += [Block(f"Page {kind}: {t}") for t in texts if not _is_page_number(t, counted)]
        return [*dict.fromkeys(found), BREAK]

    def notes(self) -> Iterator[Block]:
        kinds = "footnote", "endnote"
        notes = {(k, n.get(W + "id")): n for k in kinds for n in self._package.part(f"{k}s")}
        for key, number in list(self._runs.references.items()):
            text = marks.in_one_line(list(self.blocks(notes.get(key, []), self.paper)))
            yield Block(f"{marks.styled(str(number), rise=1)} {text}")

    def blocks(self, parent: Element, behind: Colour) -> Iterator[Block]:
        carried = ""
        for element in _within(parent, "p", "tbl"):
            if element.tag == W + "tbl":
                yield from table_blocks(self._rows(element, behind))
                continue
            own = element.find(W + "pPr")
            styles = self._package.lineage(value(own, "pStyle"))
            owners = [own, *(style.find(W + "pPr") for style in styles)]
            text = carried + self._runs.text(element, styles, shading(owners, behind))
            # A paragraph whose mark is deleted runs on into the next, and has no number.
            gone = value(own, "rPr/del") or value(own, "rPr/moveFrom")
            carried = text if gone else ""
            if not gone:
                yield from self._paragraph(text, owners, styles)
            while self._runs.boxes:
                yield from self.blocks(self._runs.boxes.pop(0), None)
        if carried:
            yield Block(carried)

    def _paragraph(
        self, text: str, owners: list[Element], styles: list[Element]
    ) -> Iterator[Block]:
        label, depth = self._numbering.next_label(owners)
        if not text.strip():
            return
        style = value(styles[0], "name") if styles else value(owners[0], "pStyle")
        if level := _heading_level(owners, style):
            yield Block(f"{label or ''} {text}", "heading", level)
        elif label is None:
            yield Block(text)
        else:
            yield Block(f"{label or '-'} {' '.join(text.split())}", "item", depth)

    def _rows(self, table: Element, behind: Colour) -> list[Row]:
        properties = table.find(W + "tblPr")
        styles = self._package.lineage(value(properties, "tblStyle"))
        look = table.find(f"{W}tblPr/{W}tblLook")
        set_apart = any(s.find(f"{W}tblStylePr[@{W}type='firstRow']") is not None for s in styles)
        set_apart &= look is not None and is_on(look.get(W + "firstRow", ""))
        # Which of its cells a style paints is not worked out.
        painted = any(style.find(f".//{W}shd") is not None for style in styles)
        behind = shading([properties], None if painted else behind)
        rows: list[Row] = []
        for element in _within(table, "tr"):
            own = element.find(W + "trPr")
            if value(own, "del"):
                continue
            heads = is_on(value(own, "tblHeader")) or (set_apart and not rows)
            row = [Cell() for _ in range(min(int(value(own, "gridBefore", "0")), _MOST_COLUMNS))]
            for cell in _within(element, "tc"):
                settings, plain = cell.find(W + "tcPr"), self._runs.not_bold
                text = marks.in_one_line(list(self.blocks(cell, shading([settings], behind))))
                made = Cell(text, heads or plain == self._runs.not_bold)
                if value(settings, "vMerge") in ("true", "continue") and rows:
                    made = next(iter(rows[-1][len(row) :]), made)
                row += [made] * min(int(value(settings, "gridSpan", "1")), _MOST_COLUMNS)
            rows.append(row)
        return rows


def _within(parent: Element, *names: str) -> Iterator[Element]:
    """Its children of these names, though a content control or a tracked change wraps them."""
    for child in parent:
        if (name := name_of(child)) in names:
            yield child
        elif name in ("sdt", "sdtContent", "customXml", "ins", "moveTo"):
            yield from _within(child, *names)


def _heading_level(owners: list[Element], style: str) -> int:
    if level := inherited(owners, "outlineLvl"):
        return int(level) + 1 if int(level) < 9 else 0
    name = style.lower().rstrip("123456789")
    return int(style[len(name) :] or 1) if name.strip() in ("title", "heading") else 0


def _is_page_number(text: str, counted: bool) -> bool:
    words = "".join(c if c.isalnum() else " " for c in text.lower()).split()
    is_numbered = counted or "page" in words
    return all(is_numbered and (word.isdigit() or word in ("page", "of")) for word in words)
