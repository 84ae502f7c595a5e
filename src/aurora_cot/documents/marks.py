"""What type shows and plain text loses: raised, lowered and struck text, and tick boxes.

Readers wrap such text in Unicode's noncharacters, which are set aside for a program's own use.
They are put into words only when the whole file is read, since only then is it known whether a
raised 2 is a power or a footnote.
"""

import re
from itertools import groupby

from aurora_cot.documents.blocks import Block
from aurora_cot.text.passages import pieces

TICKED, UNTICKED = "☒", "☐"

ITEM = "\ufdd0"
"""Opens the line of a list's item, once for each level of its nesting."""

RAISED = re.compile("\ufdd1([^\ufdd1\ufdd2]*)\ufdd2")
_LOWERED = re.compile("\ufdd3([^\ufdd3\ufdd4]*)\ufdd4")
_STRUCK = re.compile("\ufdd5([^\ufdd5\ufdd6]*)\ufdd6")
_SEAM = re.compile("\ufdd2\ufdd1|\ufdd4\ufdd3|\ufdd6( *)\ufdd5")
_FRACTION = re.compile("\ufdd1(\\d+)\ufdd2?(?:/\ufdd2?\ufdd3|⁄\ufdd2?\ufdd3?)(\\d+)\ufdd4?")
# Search would read 40¹ as 401. A unit such as m² is clear as it is.
_RAISED_DIGITS = re.compile(r"(?:^|(?<=[\d.,%])|(?<=[a-z]{3}))[⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺]+", re.MULTILINE)
_ORDINALS = ("st", "nd", "rd", "th", "er", "re", "ème")
_INVISIBLE = re.compile("[\ufdd0-\ufdef\xad\u200b\u2060\ufeff\U000e0000-\U000e007f]")
_LONGEST_SCRIPT = 40

_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺", "0123456789-+")
_LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
_PLAINLY = str.maketrans(_LIGATURES | dict.fromkeys("☑🗹🗷", TICKED) | {"\u2011": "-"})
_BOX = re.compile(f"([{TICKED}{UNTICKED}])")
_STATEMENT = re.compile(r"\w (?:is|are|am|was|were|has|have|do|does|can|may|must|will|shall) ")
_LABEL_END = re.compile(r"\.(?= [A-Z]|\s*$)|[,;]?\s*$")


def styled(text: str, *, rise: int = 0, struck: bool = False) -> str:
    """`rise` is above zero for a superscript, and below it for a subscript."""
    if rise and (core := text.strip()) and len(core) <= _LONGEST_SCRIPT:
        text = text.replace(core, f"\ufdd1{core}\ufdd2" if rise > 0 else f"\ufdd3{core}\ufdd4")
    return f"\ufdd5{text}\ufdd6" if struck and text.strip() else text


def blocks_in(text: str) -> list[Block]:
    """The paragraphs, which blank lines part, and the items of a marked text."""
    blocks = []
    lines = (line.strip() for line in text.split("\n"))
    for is_prose, group in groupby(lines, key=lambda line: line[:1] not in ("", ITEM)):
        if is_prose:
            blocks.append(Block("\n".join(group)))
        else:
            items = (line for line in group if line.strip(ITEM + "- "))
            blocks += [Block(item.lstrip(ITEM), "item", item.count(ITEM)) for item in items]
    return blocks


def in_one_line(blocks: list[Block]) -> str:
    """The text of a cell or a note, in which commas must part the items of a list."""
    words: list[str] = []
    for block in blocks:
        is_item = block.kind == "item"
        if is_item and words and words[-1][-1] not in ".,;:":
            words[-1] += ","
        words += (block.text.removeprefix("- ") if is_item else block.text).split()
    return " ".join(words)


def joined(text: str) -> str:
    """With neighbouring runs of one style made one, and all but the raised ones put into words."""
    if text.isascii():  # as no mark is
        return text
    text = _FRACTION.sub(r" \1/\2", _SEAM.sub(r"\1", text))
    text = _RAISED_DIGITS.sub(lambda found: styled(found[0].translate(_DIGITS), rise=1), text)
    return _STRUCK.sub(_struck_out, _LOWERED.sub(_subscript, text))


def in_words(text: str) -> str:
    """Plain text, with no mark left."""
    if text.isascii():
        return text
    text = RAISED.sub(_superscript, joined(text))
    text = _INVISIBLE.sub("", text).translate(_PLAINLY)
    if not _BOX.search(text):
        return text
    if text.startswith((f"{TICKED} | ", f"{UNTICKED} | ")):  # a box in a cell of its own
        text = text.replace(" | ", " ", 1)
    return "".join(map(_answered, re.split(r"(\n|; | \| )", text)))


def bare(text: str) -> str:
    """The words alone, for judging what kind of text it is."""
    return (text if text.isascii() else _INVISIBLE.sub("", RAISED.sub("", text))).strip()


def _answered(text: str) -> str:
    """A box becomes a yes or no after its label. A small model ignores any mark before it."""
    opening, *rest = _BOX.split(text)
    if not rest:
        return text
    boxes, labels, closing = rest[::2], rest[1::2], ""
    if opening.strip() and not labels[-1].strip(" ."):  # the labels stand before their boxes
        opening, labels, closing = "", [opening, *labels[:-1]], labels[-1].strip()
    answers = map(_answer, boxes, map(str.strip, labels))
    return f"{opening.strip()} {'; '.join(answers)}{closing}".strip()


def _answer(box: str, text: str) -> str:
    end = _LABEL_END.search(text)
    label = text[: end.start()] if end else text
    rest = text[len(label) :].lstrip(",; ")
    word, state = ("yes", "(ticked)") if box == TICKED else ("no", "(not ticked)")
    if label.replace("? ", ": ").rpartition(": ")[2].lower() in ("yes", "no"):
        return f"{label} {state}{rest}"
    if _STATEMENT.search(label) and not label.endswith(":"):
        # After a colon, a small model still takes the statement for true.
        return f"{label.removesuffix('?')}? {word.title()} {state}{rest}"
    if label and not label.endswith((":", "?")):
        label += ":"
    return f"{label} {word} {state}{rest}".strip()


def _struck_out(found: re.Match[str]) -> str:
    """Each sentence says so itself, since a passage may end after any of them."""
    parts = filter(None, map(str.strip, pieces(found[1])))
    text = " ".join(f"[struck out: {p.removesuffix('.')}]" + "." * p.endswith(".") for p in parts)
    return f" {text}" if _following(found) in ".,;:" else f" {text} "


def _following(found: re.Match[str]) -> str:
    return found.string[found.end() : found.end() + 1]


def _subscript(found: re.Match[str]) -> str:
    """People type CO2 as it is, but a lowered digit must not join a number."""
    in_formula = found[1].isdigit() and found.string[found.start() - 1].isalpha()
    return found[1] if in_formula else "_" + _grouped(found[1])


def _superscript(found: re.Match[str]) -> str:
    text = found[1]
    if text in _ORDINALS or not text.strip("®™©°ºª*†‡§"):
        return text
    if text.startswith(("[", "(")):
        return " " + text
    opens_line = not bare(found.string[max(found.start() - 2, 0) : found.start()].split("\n")[-1])
    if opens_line:
        return f"[{text}] "
    return "^" + _grouped(text) + " " * _following(found).isdigit()


def _grouped(text: str) -> str:
    return text if len(text) == 1 or text.strip("-−+").replace(".", "").isalnum() else f"({text})"
