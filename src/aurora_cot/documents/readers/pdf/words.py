"""Glyphs into words, and words into lines."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from aurora_cot.documents import marks
from aurora_cot.documents.readers.pdf.annotations import Overlay
from aurora_cot.documents.readers.pdf.geometry import Box, Word
from aurora_cot.documents.readers.pdf.glyphs import BLACKED_OUT

# Distances are in ems.
_SPACE = 0.14
WIDE_GAP = 0.85

_SHORTEST_LEADER = 5
_ACCENTS = dict(zip("´`¨ˆ˜ˇ˚", "\u0301\u0300\u0308\u0302\u0303\u030c\u030a", strict=True))
_BLANKS = f"{marks.UNTICKED}□❏❐❑❒_"
_TICKS = set("xX✓✔✕✖✗✘×")


@dataclass(slots=True)
class Line:
    """Words on one baseline, from left to right."""

    words: list[Word]

    @property
    def left(self) -> float:
        return self.words[0].left

    @property
    def right(self) -> float:
        return self.words[-1].right

    @property
    def baseline(self) -> float:
        return self._main.baseline

    @property
    def size(self) -> float:
        return self._main.size

    @property
    def bold(self) -> bool:
        return all(word.bold for word in self.words)

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def _main(self) -> Word:
        return max(self.words, key=lambda word: len(word.text))

    def segments(self, gap: float = WIDE_GAP) -> "list[Line]":
        """The stretches between wide gaps."""
        parts = [Line(self.words[:1])]
        for before, word in pairwise(self.words):
            if word.left - before.right > gap * min(word.size, before.size):
                parts.append(Line([]))
            parts[-1].words.append(word)
        return parts


def lines_of(words: Iterable[Word]) -> list[Line]:
    lines: list[list[Word]] = []
    for word in sorted(words, key=lambda word: word.baseline):
        first = lines[-1][0] if lines else None
        if first is None or word.baseline - first.baseline > 0.4 * min(word.size, first.size):
            lines.append([])
        lines[-1].append(word)
    return [Line(sorted(line, key=lambda word: word.left)) for line in lines]


def usual_size(words: Iterable[Word]) -> float:
    sizes = Counter(round(word.size, 1) for word in words)
    return sizes.most_common(1)[0][0] if sizes else 10.0


def words_of(glyphs: list[Word], rules: list[Box], strikes: list[Box]) -> list[Word]:
    level = defaultdict(list)
    for rule in rules:
        if rule.right - rule.left > rule.bottom - rule.top:
            level[round(rule.middle[1])].append(rule)

    def is_struck(glyph: Word) -> bool:
        if not (level or strikes) or glyph.text == BLACKED_OUT:
            return False
        x, y = glyph.middle
        reach = 0.17 * glyph.size
        near = (
            r for at in range(round(y - reach), round(y + reach) + 1) for r in level.get(at, ())
        )
        return any(r.left <= x <= r.right for r in near) or any(s.holds((x, y)) for s in strikes)

    runs = list(
        _runs((glyph, is_struck(glyph)) for glyph in _without_doubles(_without_leaders(glyphs)))
    )
    hosts = [_host(runs, at) for at in range(len(runs))]
    pieces = []
    for (run, struck), host in zip(runs, hosts, strict=True):
        rise = 0 if host is None else 1 if run.baseline < host.baseline else -1
        text = marks.styled(run.text.strip(), rise=rise, struck=struck) + " " * run.text.endswith(
            " "
        )
        on = host or run
        pieces.append(replace(run, text=text, baseline=on.baseline, size=on.size, bold=on.bold))
    return [word for line in lines_of(pieces) for word in _touching(line.words)]


def _without_leaders(glyphs: list[Word]) -> Iterator[Word]:
    """A row of dots leads the eye across a gap, and one of underscores is a blank to write on."""
    for leads, group in groupby(glyphs, key=lambda glyph: glyph.text in (".", "_", "…", " ")):
        run = list(group)
        if not leads or sum(glyph.text != " " for glyph in run) < _SHORTEST_LEADER:
            yield from run


def _without_doubles(glyphs: Iterable[Word]) -> Iterator[Word]:
    """Some programs make bold type, or a shadow, by printing each letter twice."""
    seen: dict[tuple[str, int], list[float]] = defaultdict(list)
    for glyph in glyphs:
        y, reach = round(glyph.baseline), 0.12 * glyph.size
        twins = [*seen[glyph.text, y - 1], *seen[glyph.text, y], *seen[glyph.text, y + 1]]
        if not any(abs(at - glyph.left) < reach for at in twins):
            seen[glyph.text, y].append(glyph.left)
            yield glyph


def _runs(glyphs: Iterable[tuple[Word, bool]]) -> Iterator[tuple[Word, bool]]:
    """Glyphs that follow one another in one style, up to and with the next space."""
    run, was_struck = None, False
    for glyph, struck in glyphs:
        if run and abs(glyph.baseline - run.baseline) < 0.05 * run.size and run.text[-1] != " ":
            gap = (glyph.left - run.right) / run.size
            if gap < -0.2 and run.text[-1] in _ACCENTS and glyph.text.isalpha():
                accented = unicodedata.normalize("NFC", glyph.text + _ACCENTS[run.text[-1]])
                run.text, run.right = run.text[:-1] + accented, glyph.right
                continue
            if glyph.text.isspace():
                run.text += " "
                continue
            if -0.5 < gap < _SPACE and struck == was_struck and abs(glyph.size - run.size) < 0.5:
                run.text, run.right = run.text + glyph.text, glyph.right
                continue
        if glyph.text.strip():
            if run:
                yield run, was_struck
            run, was_struck = replace(glyph), struck
    if run:
        yield run, was_struck


def _host(runs: list[tuple[Word, bool]], at: int) -> Word | None:
    """The larger text to which a run is a superscript or a subscript."""
    run = runs[at][0]
    for step in -1, 1:
        edge = run
        for other, _ in runs[max(at - 4, 0) : at][::-1] if step < 0 else runs[at + 1 : at + 5]:
            gap = edge.left - other.right if step < 0 else other.left - edge.right
            if not -0.6 * other.size < gap < 0.5 * other.size:
                break
            shift = (other.baseline - run.baseline) / other.size
            smaller = 0.4 < run.size / other.size < 0.92
            if (smaller and 0.08 < -shift < 0.55) or (0.2 < shift < 0.65 and (smaller or step < 0)):
                return other if run.size < other.size + 0.5 else None
            if abs(shift) > 0.05 or abs(other.size - run.size) > 0.5:
                break
            edge = other
    return None


def _touching(pieces: list[Word]) -> list[Word]:
    words: list[Word] = []
    for piece in pieces:
        last = words[-1] if words else None
        if last and last.text[-1] != " " and -0.6 < (piece.left - last.right) / last.size < _SPACE:
            last.text, last.right = last.text + piece.text, piece.right
        else:
            words.append(piece)
    for word in words:
        word.text = word.text.strip()
    return words


def with_drawn_boxes(words: list[Word], squares: list[Box], shapes: list[Box]) -> list[Word]:
    """A small square before a label is a tick box, ticked if anything is drawn in it."""
    for square in squares:
        inside = [word for word in words if square.holds(word.middle)]
        label = _beside(square, words, after=True, reach=2)
        if label and all(word.text in _TICKS for word in inside):
            ticked = inside or any(square.holds(shape.middle) for shape in shapes)
            text = marks.TICKED if ticked else marks.UNTICKED
            words = [word for word in words if not square.holds(word.middle)]
            words.append(replace(label, text=text, left=square.left, right=square.right))
    return words


def with_overlays(words: list[Word], overlays: list[Overlay]) -> list[Word]:
    size, added = usual_size(words), []
    for box, text, name in overlays:
        is_box = text in (marks.TICKED, marks.UNTICKED)
        label = _beside(box, words, after=True, reach=2) if is_box else None
        label = label or _beside(box, words, after=False, reach=25)
        if label is None and name:
            text = f"{text} {name}" if is_box else f"{name}: {text}"
        baseline = (
            label.baseline if label else min(box.middle[1] + 0.3 * size, box.top + 1.5 * size)
        )
        right = min(box.right, box.left + len(text) * size / 2)
        added.append(Word(text, box.left, right, baseline, size, order=label.order if label else 0))
    # The page may have an empty box or a blank of its own under the field.
    covered = [
        w
        for w in words
        if not w.text.strip(_BLANKS) and any(o.box.holds(w.middle) for o in overlays)
    ]
    return [word for word in words if word not in covered] + added


def _beside(box: Box, words: list[Word], *, after: bool, reach: float) -> Word | None:
    """The nearest word on a box's line, within so many ems."""

    def distance(word: Word) -> float:
        gap = word.left - box.right if after else box.left - word.right
        return (max(gap, 0) + 4 * abs(word.middle[1] - box.middle[1])) / word.size

    def is_beside(word: Word) -> bool:
        outside = word.middle[0] > box.right if after else word.left < box.left
        return outside and box.top - 2 <= word.middle[1] <= box.bottom + 2

    nearest = min(filter(is_beside, words), key=distance, default=None)
    return nearest if nearest and distance(nearest) < reach + 1 else None
