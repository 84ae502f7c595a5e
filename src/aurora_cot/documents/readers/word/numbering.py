"""The numbers that Word shows before list items and clauses. The file holds only their rules."""

from aurora_cot.documents import marks
from aurora_cot.documents.readers.counting import numeral
from aurora_cot.documents.readers.office import Element
from aurora_cot.documents.readers.symbols import as_drawn
from aurora_cot.documents.readers.word.package import W, inherited, is_on, value

_NUMERALS = {
    "decimalZero": "01",
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
}


class Numbering:
    def __init__(self, root: Element) -> None:
        self._lists = {e.get(W + "numId"): e for e in root.iterfind(W + "num")}
        self._rules = {e.get(W + "abstractNumId"): e for e in root.iterfind(W + "abstractNum")}
        self._shared = {value(rules, "styleLink"): key for key, rules in self._rules.items()}
        # Lists with the same rules go on counting from one another, unless one says to restart.
        self._counts: dict[str, dict[int, int]] = {}
        self._begun: set[tuple[str, int]] = set()

    def next_label(self, owners: list[Element]) -> tuple[str | None, int]:
        """The next paragraph's number ("" for a bullet, None outside a list), and its depth."""
        style, name = value(owners[0], "pStyle"), inherited(owners, "numPr/numId")
        key = value(self._lists.get(name), "abstractNumId")
        if key not in self._rules:
            return None, 0
        if link := value(self._rules[key], "numStyleLink"):
            key = self._shared.get(link, key)
        levels, restarts = self._levels(name, key)
        of_style = (str(n) for n, rule in levels.items() if value(rule, "pStyle", "-") == style)
        depth = int(inherited(owners, "numPr/ilvl") or next(of_style, "0"))
        if depth not in levels:
            return "", depth
        counts = self._counts.setdefault(key, {})
        starts = {n: int(value(rule, "start", "0")) for n, rule in levels.items()} | restarts
        if depth in restarts and (name, depth) not in self._begun:
            counts.pop(depth, None)
        self._begun.add((name, depth))
        counts[depth] = counts.get(depth, starts[depth] - 1) + 1
        for other, rule in levels.items():
            if other < depth:
                counts.setdefault(other, starts[other])
            elif other > depth and depth < int(value(rule, "lvlRestart", str(other))):
                counts.pop(other, None)
        return _label(levels, depth, counts), depth

    def _levels(self, name: str, key: str) -> tuple[dict[int, Element], dict[int, int]]:
        """The rule of each level, and the numbers at which this list restarts some of them."""
        rules = [*self._rules[key].iter(W + "lvl"), *self._lists[name].iter(W + "lvl")]
        restarts = {
            int(override.get(W + "ilvl", "0")): int(start)
            for override in self._lists[name].iter(W + "lvlOverride")
            if (start := value(override, "startOverride"))
        }
        return {int(rule.get(W + "ilvl", "0")): rule for rule in rules}, restarts


def _label(levels: dict[int, Element], depth: int, counts: dict[int, int]) -> str:
    rule = levels[depth]
    pattern = value(rule, "lvlText")
    if value(rule, "numFmt") == "bullet":
        font = rule.find(f"{W}rPr/{W}rFonts")
        bullet = as_drawn(pattern, "" if font is None else font.get(W + "ascii", ""))
        # An empty square is as often an ornament, unless it is Unicode's own ballot box.
        return bullet if bullet in "☑☒🗹🗷✓✔✗✘" or pattern == marks.UNTICKED else ""

    for level in range(9):
        style = value(levels.get(level), "numFmt")
        legal = is_on(value(rule, "isLgl")) and style != "decimalZero"
        shown = numeral(counts.get(level, 0), "1" if legal else _NUMERALS.get(style, "1"))
        pattern = pattern.replace(f"%{level + 1}", shown * (style != "none" and level in counts))
    return pattern
