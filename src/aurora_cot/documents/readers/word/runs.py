"""The text within a paragraph of a Word file."""

from aurora_cot.documents import marks
from aurora_cot.documents.readers import colours
from aurora_cot.documents.readers.colours import Colour
from aurora_cot.documents.readers.office import Element, equation, name_of
from aurora_cot.documents.readers.symbols import as_drawn
from aurora_cot.documents.readers.word.package import Package, W, is_on, value

_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "rt", "sdtPr"}
_CHARACTERS = {"br": "\n", "cr": "\n", "tab": " ", "ptab": " ", "noBreakHyphen": "-"}
_RISES = {"superscript": 1, "subscript": -1}
_HIGHLIGHTS = {"black": colours.BLACK, "white": colours.WHITE}


def shading(owners: list[Element], behind: Colour) -> Colour:
    """The colour that the first of these properties to have one paints over what is behind."""
    shades = (owner.find(W + "shd") for owner in owners if owner is not None)
    for shade in (shade for shade in shades if shade is not None):
        if (pattern := shade.get(W + "val", "clear")) not in ("clear", "nil"):
            return colours.from_hex(shade.get(W + "color")) if pattern == "solid" else None
        if fill := colours.from_hex(shade.get(W + "fill")):
            return fill
    return behind


class Runs:
    def __init__(self, package: Package) -> None:
        self._package = package
        self.boxes: list[Element] = []
        """The text boxes met so far, which are read after their paragraph."""
        self.references: dict[tuple[str, str], int] = {}
        """The number of each footnote and endnote, by its kind and id."""
        self.not_bold = 0
        """How many runs of ordinary weight have been read."""

    def text(self, parent: Element, styles: list[Element], behind: Colour) -> str:
        pieces = []
        for child in parent:
            name = name_of(child)
            if name == "r":
                pieces.append(self._run(child, styles, behind))
            elif name == "oMath":
                pieces.append(equation(child) + " " * (name_of(parent) == "oMathPara"))
            elif name == "sdt" and (box := child.find(f"{W}sdtPr/{{*}}checkbox")) is not None:
                states = (state for e in box.iterfind("{*}checked") for state in e.attrib.values())
                pieces.append(marks.TICKED if any(map(is_on, states)) else marks.UNTICKED)
            elif name not in _UNSEEN:
                pieces.append(self.text(child, styles, behind))
        text = "".join(pieces)
        control = next(parent.iterancestors(W + "sdt"), None)
        is_whole = name_of(parent) in ("p", "sdtContent")
        is_prompt = is_whole and is_on(value(control, "sdtPr/showingPlcHdr"))
        return "[left blank]" if is_prompt and text else text

    def _run(self, run: Element, styles: list[Element], behind: Colour) -> str:
        own = run.find(W + "rPr")
        styles = [*self._package.lineage(value(own, "rStyle")), *styles]
        owners = [o for o in (own, *(style.find(W + "rPr") for style in styles)) if o is not None]
        settings = {name_of(child): child for owner in reversed(owners) for child in owner}
        given = {name: child.get(W + "val", "true") for name, child in settings.items()}
        if given and _is_hidden(given, shading(owners, behind)):
            return "" if is_on(given.get("vanish", "")) else " "
        font = settings["rFonts"].get(W + "ascii", "") if "rFonts" in settings else ""
        text = "".join(self._content(child, font) for child in run)
        self.not_bold += bool(text.strip()) and not is_on(given.get("b", ""))
        rise = _RISES.get(given.get("vertAlign", ""), 0)
        if given.get("position", "").isdecimal() and int(given["position"]) > 4 and len(text) <= 3:
            rise = 1
        struck = is_on(given.get("strike", "")) or is_on(given.get("dstrike", ""))
        return marks.styled(text, rise=0 if marks.RAISED.search(text) else rise, struck=struck)

    def _content(self, element: Element, font: str) -> str:
        match name := name_of(element):
            case "t":
                return as_drawn(element.text or "", font)
            case "sym":
                code = int(element.get(W + "char", "20"), 16)
                return as_drawn(chr(code), element.get(W + "font", ""))
            case "footnoteReference" | "endnoteReference":
                key = name.removesuffix("Reference"), element.get(W + "id")
                number = self.references.setdefault(key, len(self.references) + 1)
                return marks.styled(f"[{number}]", rise=1)
            case "fldChar":
                return _form_field(element)
            case "ruby":
                return self.text(element, [], None)
            case "drawing" | "pict" | "object":
                inner = set(element.iterfind(f".//{W}txbxContent//{W}txbxContent"))
                self.boxes += [box for box in element.iter(W + "txbxContent") if box not in inner]
        return _CHARACTERS.get(name, "")


def _is_hidden(given: dict[str, str], behind: Colour) -> bool:
    colour = colours.from_hex(given.get("color"))
    if given.get("highlight", "none") != "none":
        # Text of no set colour turns white on dark shading, but not under a highlighter.
        colour, behind = colour or colours.BLACK, _HIGHLIGHTS.get(given["highlight"])
    half_points = given.get("sz", "")
    tiny = half_points.isdecimal() and int(half_points) < 2 * colours.SMALLEST_TYPE
    return is_on(given.get("vanish", "")) or tiny or colours.blends_in(colour, behind)


def _form_field(field: Element) -> str:
    if (box := field.find(f"{W}ffData/{W}checkBox")) is not None:
        ticked = is_on(value(box, "checked") or value(box, "default"))
        return marks.TICKED if ticked else marks.UNTICKED
    choices = field.find(f"{W}ffData/{W}ddList")
    entries = [entry.get(W + "val", "") for entry in field.iter(W + "listEntry")]
    return "".join(entries[int(value(choices, "result") or value(choices, "default", "0")) :][:1])
