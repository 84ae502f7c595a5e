"""The styles that change what HTML says: those that hide, raise or strike its text."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError
from tinycss2.color4 import parse_color

from aurora_cot.documents.readers.colours import BLACK, SMALLEST_TYPE, WHITE, Colour, blends_in

_UNSEEN = {"annotation", "nav", "noscript", "rp", "script", "style", "svg", "template", "title"}
_RISES = {"sup": 1, "super": 1, "sub": -1}
_NUMERALS = {"lower-roman": "i", "upper-roman": "I", "lower-": "a", "upper-": "A"}
_ATTRIBUTES = {"color": "color", "text": "color", "bgcolor": "background"}
_ALIASES = {"background-color": "background", "text-decoration-line": "text-decoration"}
_POINTS = {"px": 0.75, "pt": 1, "em": 12, "rem": 12, "%": 0.12, "vw": 10, "vh": 6, "": 1}
_OFF_THE_PAGE = -700
_MOST_RULES = 2_000

Style = dict[str, str]


class Look(NamedTuple):
    """What an element's children inherit."""

    colour: Colour
    behind: Colour
    faint: frozenset[str] = frozenset()
    """The properties that make its text invisible, and that a child may set again."""
    hidden: bool = False
    rise: int = 0
    struck: bool = False
    preformatted: bool = False
    depth: int = 0
    """How many items of lists it is within."""

    @property
    def legible(self) -> bool:
        return not self.faint and not blends_in(self.colour, self.behind)


class Stylesheet:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self._linked = tree.css_first("link[rel=stylesheet]") is not None
        self._pictured = tree.css_first("img, video") is not None
        self.page = Look(None if self._linked else BLACK, WHITE)
        # What a visible control unfolds, such as an answer in a FAQ, is there to be read.
        self._folded = {node.attrs.get("aria-controls") for node in tree.css("[aria-controls]")}
        self._declared: dict[int, Style] = defaultdict(dict)
        css = " ".join(n.text() for n in tree.css("style") if n.attrs.get("media") != "print")
        rules = islice(_rules(tinycss2.parse_stylesheet(css)), _MOST_RULES)
        for selector, style in sorted(rules, key=lambda rule: [*map(rule[0].count, "#.")]):
            with suppress(SelectolaxError):
                for node in tree.css(selector):
                    self._declared[node.mem_id] |= style

    def look(self, node: LexborNode, outer: Look) -> Look:
        tag, style = node.tag or "", self._style(node)
        colour, behind = self._colours(node, style, outer)
        unfolds = node.attrs.get("id", "") in self._folded
        faint = {
            "visibility": style.get("visibility") in ("hidden", "collapse"),
            "font-size": _points(style.get("font-size")) < SMALLEST_TYPE,
            "color": _rgba(style.get("color", ""))[1] < 0.1 and "background-clip" not in str(style),
        }
        return Look(
            colour,
            behind,
            outer.faint.difference(style).union(name for name in faint if faint[name]),
            outer.hidden
            or tag in _UNSEEN
            or (not unfolds and ("hidden" in node.attrs or _hides(style))),
            _RISES.get(style.get("vertical-align", tag), outer.rise),
            outer.struck
            or tag in ("s", "strike", "del")
            or "line-through" in style.get("text-decoration", ""),
            outer.preformatted or tag == "pre",
            outer.depth + (tag == "li"),
        )

    def numerals(self, items: LexborNode) -> str:
        """How a list shows its first number."""
        style = self._style(items)
        named = style.get("list-style-type") or style.get("list-style", "")
        return next((_NUMERALS[n] for n in _NUMERALS if n in named), items.attrs.get("type") or "1")

    def _colours(self, node: LexborNode, style: Style, outer: Look) -> tuple[Colour, Colour]:
        colour, behind = outer.colour, outer.behind
        # A stylesheet that we do not have may paint anything, and a picture may lie behind.
        floats = self._pictured and style.get("position") in ("absolute", "fixed")
        if floats or (self._linked and "class" in node.attrs):
            behind = None
        if style.get("color", "inherit") != "inherit":
            colour = _rgba(style["color"])[0]
        if style.get("background", "none") != "none":
            painted, opacity = _rgba(style["background"])
            behind = painted if opacity == 1 else None if opacity else behind
        return colour, None if "background-image" in style or "background" in node.attrs else behind

    def _style(self, node: LexborNode) -> Style:
        given = node.attributes
        style = {name: given[old] or "" for old, name in _ATTRIBUTES.items() if old in given}
        style |= self._declared.get(node.mem_id, {}) | _declarations(given.get("style") or "")
        return style | {name[1:]: value for name, value in style.items() if name[0] == "!"}


def _hides(style: Style) -> bool:
    def least(*names: str) -> float:
        return min(_points(style.get(name)) for name in names)

    clipped = style.get("overflow") == "hidden" or "clip" in style
    return bool(style) and (
        style.get("display") == "none"
        or (least("opacity") < 0.1 and not any(name.startswith("animation") for name in style))
        or style.get("transform") == "scale(0)"
        or least("left", "top", "right", "text-indent", "margin-left") < _OFF_THE_PAGE
        or (clipped and least("width", "height", "max-width", "max-height") <= 1)
    )


def _rules(parsed: list[Any]) -> Iterator[tuple[str, Style]]:
    """Each selector with its style, as they hold on a wide screen."""
    for rule in parsed:
        if rule.type == "qualified-rule":
            style = _declarations(tinycss2.serialize(rule.content))
            yield from ((part, style) for part in tinycss2.serialize(rule.prelude).split(","))
        elif rule.type == "at-rule" and rule.lower_at_keyword in ("media", "layer", "supports"):
            condition = tinycss2.serialize(rule.prelude)
            if not any(word in condition for word in ("print", "max-", "prefers-")):
                yield from _rules(tinycss2.parse_rule_list(rule.content or []))


@lru_cache(maxsize=1024)
def _declarations(css: str) -> Style:
    """The name of an important one opens with "!"."""
    return {
        "!" * found.important + _ALIASES.get(found.lower_name, found.lower_name): value.lower()
        for found in tinycss2.parse_blocks_contents(css, skip_comments=True)
        if found.type == "declaration" and (value := tinycss2.serialize(found.value).strip())
    }


@lru_cache(maxsize=1024)
def _rgba(value: str) -> tuple[Colour, float]:
    """A colour and its opacity."""
    colour = parse_color(value)
    if colour is None or isinstance(colour, str) or colour.space not in ("srgb", "hsl", "hwb"):
        return None, 1
    return tuple(round(255 * (part or 0)) for part in colour.to("srgb").coordinates), colour.alpha


def _points(length: str | None) -> float:
    """Infinite for what is no length."""
    number = (length or "").rstrip("abcdefghijklmnopqrstuvwxyz%")
    with suppress(ValueError):
        return float(number) * _POINTS.get((length or "")[len(number) :], 12)
    return float("inf")
