"""HTML as a browser shows it. Markdown and emails are read through it too."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from selectolax.lexbor import LexborHTMLParser
from selectolax.lexbor import LexborNode as Node

from aurora_cot.documents import marks
from aurora_cot.documents.blocks import Block, Contents
from aurora_cot.documents.decoding import decode
from aurora_cot.documents.limits import check_markup
from aurora_cot.documents.readers.counting import numeral
from aurora_cot.documents.readers.css import Look, Stylesheet
from aurora_cot.documents.tables import Cell, Row, filled, is_marked, table_blocks, unfolded

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LINES = {"br", "dd", "dt", "legend", "summary", "td", "th", "tr", "button"}
_PARAGRAPHS = {
    *("address", "article", "aside", "blockquote", "caption", "center", "details", "div", "dl"),
    *("fieldset", "figcaption", "figure", "footer", "form", "header", "hr", "main", "p"),
    *("pre", "section", "table"),
}
_OPERATORS = {"msup": "^", "msub": "_", "mfrac": "/", "msubsup": "_^", "munderover": "_^"}
_LABEL = re.compile(r"[\[(]?(\w{1,3}|[*†‡§]+)[])]?")
_AFTER_NUMBER = "\ufde3"
_WIDEST_SPAN = 100


def read_html(content: bytes) -> Contents:
    return html_contents(decode(content))


def html_contents(html: str) -> Contents:
    check_markup(html.encode(errors="replace"))
    tree = LexborHTMLParser(html)
    styles, blocks = Stylesheet(tree), []
    assert tree.root  # a parser makes one for any text
    shown = _Page(tree, styles).walk(tree.root, styles.look(tree.root, styles.page))
    for is_text, pieces in groupby(shown, key=lambda piece: isinstance(piece, str)):
        if is_text:
            blocks += marks.blocks_in(_tidy(map(str, pieces)))
        else:
            blocks += [piece for piece in pieces if isinstance(piece, Block)]
    title = tree.css_first("head > title")
    return Contents(blocks, about={"document_title": title.text()} if title else {})


def _tidy(pieces: Iterable[str]) -> str:
    """An item's text stays on the line of its number, though it be a paragraph of its own."""
    return "".join(part.lstrip() for part in "".join(pieces).split(_AFTER_NUMBER))


class _Page:
    def __init__(self, tree: LexborHTMLParser, styles: Stylesheet) -> None:
        self._styles = styles
        self._numbers: dict[int, str] = {}
        self._targets = {_anchor(node): node for node in tree.css("[id],a[name]")}
        self._notes: dict[int, str] = {}
        self._references: set[str | None] = set()

    def walk(self, root: Node, look: Look) -> Iterator[str | Block]:
        """What is within a node, in reading order. Not recursive, since tags nest without limit."""
        pending: list[tuple[Node | str, Look]] = [(n, look) for n in reversed(_children(root))]
        while pending:
            node, look = pending.pop()
            if isinstance(node, str):
                yield node
            elif node.is_text_node:
                text = node.text_content or ""
                text = text if look.preformatted else text.replace("\n", " ")
                text = text if look.legible else " "
                yield marks.styled(text, rise=look.rise, struck=look.struck)
            elif node.is_element_node and not (look := self._styles.look(node, look)).hidden:
                if (whole := self._whole(node, look)) is not None:
                    yield from [whole] if isinstance(whole, str) else whole
                else:
                    pending += [(part, look) for part in reversed(self._parts(node, look))]

    def _whole(self, node: Node, look: Look) -> str | list[Block] | None:
        """The text of an element that is not simply that of its children."""
        if label := self._notes.pop(node.mem_id, None):
            first, _, rest = (text := self._line(node, look)).partition(" ")
            if first != label == "".join(filter(str.isalnum, first)):  # it repeats its label
                text = rest
            return f"\n\n{marks.styled(label, rise=1)} {text}\n\n"
        match node.tag:
            case tag if tag in _HEADINGS:
                text = self._line(node, look).rstrip("¶ ")
                return [Block(text, "heading", _HEADINGS[tag])]
            case "table":
                return self._table(node, look)
            case "a":
                return self._link(node, look)
            case "input" | "select" | "img":
                return _control(node)
            case "math":
                return node.attrs.get("alttext")
        return None

    def _parts(self, node: Node, look: Look) -> list[Node | str]:
        children: list[Node | str] = [*_children(node)]
        tag = node.tag
        if tag == "ol":
            self._number(node)
        if tag in ("ol", "ul"):
            return children if look.depth else ["\n", *children, "\n\n"]
        if tag == "li":
            label = self._numbers.pop(node.mem_id, "- ")
            return [f"\n{marks.ITEM * look.depth}{label}{_AFTER_NUMBER}", *children]
        if tag == "msqrt":
            return ["√(", *children, ")"]
        if tag in _OPERATORS:
            terms = ([t] if len(t.text().strip()) < 3 else ["(", t, ")"] for t in node.iter())
            signed = zip(["", *_OPERATORS[tag]], terms, strict=False)
            return [part for sign, term in signed for part in (sign, *term)]
        if tag in _PARAGRAPHS:
            return [" ", *children, " "] if look.depth else ["\n\n", *children, "\n\n"]
        return [" " if look.depth else "\n", *children] if tag in _LINES else children

    def _line(self, node: Node, look: Look) -> str:
        pieces = (p if isinstance(p, str) else f" {p.text} " for p in self.walk(node, look))
        return marks.in_one_line(marks.blocks_in(_tidy(pieces)))

    def _number(self, items: Node) -> None:
        listed = [item for item in items.iter() if item.tag == "li"]
        step = -1 if "reversed" in items.attrs else 1
        number = _integer(items, "start", len(listed) if step < 0 else 1)
        for item in listed:
            number = _integer(item, "value", number)
            self._numbers[item.mem_id] = numeral(number, self._styles.numerals(items)) + ". "
            number += step

    def _link(self, link: Node, look: Look) -> str | None:
        """A reference to a footnote, or nothing for the link that leads back from one."""
        address = link.attrs.get("href") or ""
        target = self._targets.get(address[1:]) if address.startswith("#") else None
        if target is None or address.startswith("#cite_"):  # a wiki's sources would drown its text
            return None
        if address[1:] in self._references:
            return ""
        label = _LABEL.fullmatch(link.text().strip())
        if not label or not (look.rise > 0 or link.css_first("sup") or "[" in label[0]):
            return None
        note = target.parent if target.tag in ("a", "sup", "span") else target
        if note is None or note.tag not in ("aside", "div", "li", "p"):
            return None
        self._notes[note.mem_id] = label[1]
        for holder in link, link.parent:
            if holder and holder.tag in ("a", "sup"):
                self._references.add(_anchor(holder))
        return marks.styled(f"[{label[1]}]", rise=1)

    def _table(self, table: Node, look: Look) -> list[Block] | None:
        """None for a table that only lays the page out."""
        groups = sorted(table.iter(), key=lambda g: {"thead": 0, "tfoot": 2}.get(g.tag or "", 1))
        rows = [row for group in groups for row in group.iter() if row.tag == "tr"]
        inner = [n for n in islice(table.traverse(), 1, None) if n.tag in ("table", *_HEADINGS)]
        if not rows or table.attrs.get("role") == "presentation":
            return None
        if inner and not (rows[1:] and is_marked(_marks(rows[0])) and filled(_marks(rows[0]))[1:]):
            return None
        caption = [self._line(group, look) for group in groups if group.tag == "caption"]
        return table_blocks([[Cell(line.rstrip("."))] for line in caption] + self._grid(rows, look))

    def _grid(self, rows: list[Node], outer: Look) -> list[Row]:
        grid = []
        for row in rows:
            row_look = self._styles.look(row, self._styles.look(row.parent or row, outer))
            cells = (node for node in row.iter() if node.tag in ("td", "th"))
            looks = ((node, self._styles.look(node, row_look)) for node in cells)
            if not row_look.hidden:
                grid.append([self._cell(node, look) for node, look in looks if not look.hidden])
        return unfolded(grid)

    def _cell(self, node: Node, look: Look) -> tuple[Cell, int, int]:
        width, height = (max(_integer(node, span, 1), 1) for span in ("colspan", "rowspan"))
        return Cell(self._line(node, look), _is_header(node)), min(width, _WIDEST_SPAN), height


def _children(node: Node) -> list[Node]:
    return list(node.iter(include_text=True))


def _anchor(node: Node) -> str | None:
    return node.attrs.get("id") or node.attrs.get("name")


def _marks(row: Node) -> Row:
    return [Cell(node.text().strip(), _is_header(node)) for node in row.iter()]


def _is_header(cell: Node) -> bool:
    group = cell.parent and cell.parent.parent
    if cell.tag == "th" or (group and group.tag == "thead"):
        return True
    bold = [n.text() for n in cell.traverse() if n.tag in ("b", "strong") or n.tag in _HEADINGS]
    return bool(bold) and "".join("".join(bold).split()) == "".join(cell.text().split())


def _control(node: Node) -> str:
    """What a form's field shows, or the words that stand for a picture."""
    kind = (node.attrs.get("type") or "").lower()
    if node.tag == "img":
        described = (node.attrs.get("alt") or "").strip()
        return f" [image: {described}] " if described else ""
    if node.tag == "select":
        chosen = node.css("option[selected]") or node.css("option")[:1]
        return f" {', '.join(option.text().strip() for option in chosen)} "
    if kind in ("checkbox", "radio"):
        return marks.TICKED if "checked" in node.attrs else marks.UNTICKED
    unseen = kind in ("hidden", "password", "submit", "reset", "button")
    return "" if unseen else f" {node.attrs.get('value') or ''} "


def _integer(node: Node, attribute: str, default: int) -> int:
    given = (node.attrs.get(attribute) or "").strip()[:9]
    return int(given) if given.removeprefix("-").isdecimal() else default
