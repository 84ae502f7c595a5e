"""PowerPoint files, a slide at a time."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pptx
from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import from_excel
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn
from pptx.util import Inches

from aurora_cot.documents import marks
from aurora_cot.documents.blocks import Block, Contents
from aurora_cot.documents.limits import some_of
from aurora_cot.documents.readers import colours
from aurora_cot.documents.readers.counting import numeral
from aurora_cot.documents.readers.number_formats import shown
from aurora_cot.documents.readers.office import equation, name_of, settle_alternatives
from aurora_cot.documents.readers.symbols import as_drawn
from aurora_cot.documents.tables import Cell, table_blocks, unfolded

_SAME_LEVEL = Inches(0.4)
_PAINTS = (
    ".//a:blip | .//a:tbl | .//p:style | .//p:spPr/*[contains(name(), 'Fill')][not(self::a:noFill)]"
)
_NUMERALS = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}."}


def read_slides(content: bytes) -> Contents:
    blocks, pictures = [], []
    deck = pptx.Presentation(io.BytesIO(content))
    for number, slide in enumerate(deck.slides, start=1):
        if slide.element.get("show") in ("0", "false"):
            continue
        settle_alternatives(slide.element)
        _remove_unseen(slide, deck)
        title = slide.shapes.title
        heading = "" if title is None else marks.in_one_line(_shape_blocks(title))
        others = [shape for shape in _in_order(slide.shapes) if shape != title]
        found = [Block(heading, "heading"), *(b for shape in others for b in _shape_blocks(shape))]
        notes = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
        if notes is not None and (said := marks.in_one_line(_shape_blocks(notes))):
            found.append(Block(f"Speaker's notes: {said}"))
        if not any(block.text for block in found) and slide.element.xpath(".//p:pic"):
            pictures.append(number)
        blocks += [block._replace(slide=number) for block in found]
    return Contents(blocks, f"only pictures on slide {some_of(pictures)}" * bool(pictures))


def _remove_unseen(slide: Any, deck: Any) -> None:
    """Shapes beside the slide, and text that is tiny or of the colour behind it."""
    layers = slide, slide.slide_layout, slide.slide_layout.slide_master
    painted = [_place(s) for layer in layers for s in layer.shapes if s.element.xpath(_PAINTS)]
    backgrounds = [bg for layer in layers for bg in layer.element.xpath("./p:cSld/p:bg")]
    for shape in list(slide.shapes):
        if not _meet(own := _place(shape), (0, 0, deck.slide_width, deck.slide_height)):
            shape.element.getparent().remove(shape.element)
        if not (looks := shape.element.xpath(".//a:r/a:rPr[a:solidFill or @sz < 200]")):
            continue
        fills = shape.element.xpath("./p:spPr/a:solidFill")
        if not fills and not any(_meet(own, place) for place in painted):
            fills = backgrounds
        behind = _colour(fills[0], layers[-1]) if fills else None
        for look in looks:
            colour = _colour(look.find(qn("a:solidFill")), layers[-1])
            tiny = int(look.get("sz", "1800")) < 100 * colours.SMALLEST_TYPE
            if tiny or colours.blends_in(colour, behind):
                look.getparent().clear()


def _place(shape: Any) -> tuple[Any, ...]:
    return shape.left, shape.top, shape.width, shape.height


def _meet(a: tuple[Any, ...], b: tuple[Any, ...]) -> bool:
    if None in a + b:  # a shape whose place is not stated may be anywhere
        return True
    (left, top, width, height), (x, y, across, down) = a, b
    return bool(x - width <= left < x + across and y - height <= top < y + down)


def _colour(fill: Any, master: Any) -> colours.Colour:
    """Only a single colour, given outright or by its name in the theme, and not shaded."""
    found = [] if fill is None else list(fill.iter("{*}srgbClr", "{*}schemeClr"))
    if len(found) != 1 or len(found[0]):
        return None
    name = found[0].get("val")
    if name_of(found[0]) == "schemeClr":
        theme = parse_xml(master.part.part_related_by(RELATIONSHIP_TYPE.THEME).blob)
        role = master.element.find(qn("p:clrMap")).get(name, name)
        colour = theme.find(f".//{{*}}{role}/*")
        name = "" if colour is None else colour.get("lastClr") or colour.get("val")
    return colours.from_hex(name)


def _in_order(shapes: Any) -> list[Any]:
    """From the top down; but a box right under another follows it, as a column under its title."""
    levels: dict[int, int] = {}
    level = None
    for top in sorted(shape.top or 0 for shape in shapes):
        level = levels[top] = top if level is None or top - level > _SAME_LEVEL else level
    chains: list[list[Any]] = []
    for shape in sorted(shapes, key=lambda shape: (levels[shape.top or 0], shape.left or 0)):
        above = next((chain for chain in reversed(chains) if _is_under(shape, chain[-1])), None)
        if above is None:
            chains.append([shape])
        else:
            above.append(shape)
    return [shape for chain in chains for shape in chain]


def _is_under(shape: Any, other: Any) -> bool:
    if None in _place(shape) + _place(other):
        return False
    slack = max(shape.width, other.width) / 10
    aligned = abs(shape.left - other.left) < slack and abs(shape.width - other.width) < slack
    return bool(aligned and shape.top - other.top - other.height < other.height / 2)


def _shape_blocks(shape: Any) -> list[Block]:
    if shape.element.xpath("./*/p:cNvPr[@hidden='1'] | ./*/p:nvPr/p:ph[@type='sldNum']"):
        return []
    if hasattr(shape, "shapes"):
        return [block for inner in _in_order(shape.shapes) for block in _shape_blocks(inner)]
    if getattr(shape, "has_table", False):
        return _table(shape.table)
    if getattr(shape, "has_chart", False):
        return _chart(shape.chart)
    for diagram in shape.element.xpath(".//*[local-name()='relIds']/@r:dm"):
        return _blocks(parse_xml(shape.part.related_part(diagram).blob))
    return _blocks(shape.element)


def _blocks(element: Any) -> list[Block]:
    return marks.blocks_in("\n".join(_lines(element)))


def _lines(element: Any) -> Iterator[str]:
    counts: dict[int, int] = {}
    for paragraph in element.iter(qn("a:p")):
        if not (text := "".join(map(_run, paragraph))).strip():
            continue
        properties = paragraph.get_or_add_pPr()
        depth, rule = int(properties.get("lvl", 0)), properties.find(qn("a:buAutoNum"))
        counts = {n: count for n, count in counts.items() if n < depth + (rule is not None)}
        if rule is not None:
            counts[depth] = counts.get(depth, int(rule.get("startAt", 1)) - 1) + 1
            kind = rule.get("type", "")
            form = next((form for end, form in _PUNCTUATION.items() if kind.endswith(end)), "{}")
            text = f"{form.format(numeral(counts[depth], _NUMERALS.get(kind[:7], '1')))} {text}"
        elif depth or properties.find(qn("a:buChar")) is not None:
            text = f"- {text}"
        yield marks.ITEM * (depth + 1) * (rule is not None or text.startswith("- ")) + text


def _run(run: Any) -> str:
    if run.tag == qn("a:br"):
        return " "
    if name_of(run) == "m":
        return equation(run)
    text, look = run.findtext(qn("a:t")) or "", run.find(qn("a:rPr"))
    if look is None:
        return str(text)
    if (font := look.find(qn("a:sym"))) is not None:
        text = as_drawn(text, font.get("typeface", ""), letters=False)
    rise = round(float(look.get("baseline", "0").rstrip("%")))
    return marks.styled(text, rise=rise, struck=look.get("strike", "noStrike") != "noStrike")


def _table(table: Any) -> list[Block]:
    def cell(given: Any, heads: bool) -> tuple[Cell, int, int]:
        text = marks.in_one_line(_blocks(given._tc))
        return Cell(text, heads and table.first_row), given.span_width, given.span_height

    rows = enumerate(row.cells for row in table.rows)
    grid = [[cell(c, heads=top == 0) for c in row if not c.is_spanned] for top, row in rows]
    return table_blocks(unfolded(grid))


def _chart(chart: Any) -> list[Block]:
    """The figures that a chart draws, as a table with a column for each series."""
    titles = [" ".join(_lines(title)) for title in chart.element.xpath(".//c:title")]
    rows: dict[str, dict[int, str]] = {"": {}}
    for column, series in enumerate(chart.element.xpath(".//c:ser")):
        rows[""][column] = "".join(series.xpath("./c:tx//c:v/text()"))
        names = _points(series, "c:cat|./c:xVal")
        for at, figure in _points(series, "c:val|./c:yVal").items():
            rows.setdefault(names.get(at) or str(int(at) + 1), {})[column] = figure
    grid = [
        [Cell(text, header=not name) for text in (name, *(row.get(n, "") for n in rows[""]))]
        for name, row in rows.items()
    ]
    return [Block(", ".join(filter(None, ["Chart", *titles]))), *table_blocks(grid)]


def _points(series: Any, path: str) -> dict[str, str]:
    points: dict[str, str] = {}
    for data in series.xpath(f"./{path}"):
        pattern = data.findtext(f".//{qn('c:formatCode')}")
        for point in data.iter(qn("c:pt")):
            text = point.findtext(qn("c:v")) or ""
            with suppress(ValueError, OverflowError):
                number = float(text if pattern else "")
                text = shown(from_excel(number) if is_date_format(pattern) else number, pattern)
            points.setdefault(point.get("idx"), text)
    return points
