"""Where the sentences of a text are, so that a claim or a quote keeps the text's own words."""

import re
from collections.abc import Iterator

from aurora_cot.text.words import STOP_WORDS

Span = tuple[int, int]

LONGEST = 600
"""Characters. Text with no full stops is cut here, which bounds the work on one sentence."""

# The stops of Chinese, Japanese, the Indic scripts, Arabic, Urdu, Armenian, Amharic, Burmese, Khmer
_SURE_STOPS = "。！？｡।॥؟۔։።፧။។"
_CITATIONS = r"(?:\ ?(?:\[\^?[\w,\ -]{0,12}\d\]|【[^】\n]{1,80}】))*"
_STOP = re.compile(
    rf"""[{_SURE_STOPS}]+[”’」』）)]*{_CITATIONS}
    | (?P<point>[.!?])["'”’»)*]*{_CITATIONS}(?=\s+(?P<next>\S[^\W\d]{{0,20}}\.?))""",
    re.VERBOSE,
)
_NEVER_LAST = frozenset(
    """Mr Mrs Ms Dr Prof St Mt Lt Gov Sen Rep Gen Rev Sgt Col Capt Sra vs e.g i.e cf approx ca bzw
    z.B""".split()  # noqa: SIM905
)
_SELDOM_LAST = frozenset({"Inc", "Ltd", "Co", "Corp", "Jr", "Sr", "Mio", "Mrd"})
_BEFORE_A_NUMBER = frozenset(
    """no nr p pp fig art sec vol ext tel rs jan feb mar apr jun jul aug sep sept oct nov
    dec""".split()  # noqa: SIM905
)
_GERMAN_MONTHS = frozenset(
    """Januar Februar März Mai Juni Juli Oktober Dezember April August September
    November""".split()  # noqa: SIM905
)
_LAST_WORD = re.compile(r"[\w.°]*\Z")

# A line that was only wrapped goes on in lower case.
_BLOCK = re.compile(r"\S.*(?:(?<![.:!?|\r])\r?\n[ \t]*(?![a-z][.)] )[a-z].*)*")
_MARKER = re.compile(r"(?:(?:[-*+•>]|\**\d{1,2}[.)]\**|[a-z]\)|\**Step \d+[:.]\**)\s+)*")
_NUMBERING = re.compile(r"(?:^|(?<=[.:;!?] ))\**\(?(\d{1,2})[.)]\**\s+", re.MULTILINE)
_PIECE = re.compile(rf"\S.{{0,{LONGEST - 1}}}(?=\s|\Z)|\S{{1,{LONGEST}}}", re.DOTALL)


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def sentence_spans(text: str) -> Iterator[Span]:
    """Each sentence, list item or table row, without its bullet or number."""
    for block in _BLOCK.finditer(text):
        for start, end in _items(block[0]):
            item, offset, begun = block[0][start:end], block.start() + start, 0
            for stop in (*stops(item), len(item)):
                for piece in _PIECE.finditer(item, begun, stop):
                    if any(map(str.isalnum, piece[0])):
                        at = offset + piece.start()
                        yield at, at + len(piece[0].rstrip())
                begun = stop


def stops(text: str) -> Iterator[int]:
    """Where one sentence ends and another follows. A line break is no stop by itself."""
    for stop in _STOP.finditer(text):
        following = stop["next"] or ""
        if following[:1].islower():
            continue
        if stop["point"] == ".":
            word = _LAST_WORD.search(text, max(stop.start() - 8, 0), stop.start())
            if word and _is_abbreviated(word[0], following):
                continue
        yield stop.end()


def bullet_length(line: str) -> int:
    """Of the bullet or number that opens a line, with the space after it."""
    marker = _MARKER.match(line)
    return marker.end() if marker else 0


def _is_abbreviated(word: str, following: str) -> bool:
    if word in _NEVER_LAST:
        return True
    if following[0].isdigit() and word.lower() in _BEFORE_A_NUMBER:
        return True
    if word.isdigit():
        return len(word) <= 2 and following.rstrip(".") in _GERMAN_MONTHS  # 5. März
    letters = word.split(".")
    is_initials = all(len(each) == 1 and each.isalpha() for each in letters)
    if word in _SELDOM_LAST or (is_initials and (word.isupper() or len(letters) > 1)):
        # "J. Hale" and "U.S. Army" go on, but "plan B. The" does not.
        return following.lower() not in STOP_WORDS
    return False


def _items(block: str) -> Iterator[Span]:
    """The block less its bullet, in parts if it numbers them as in "Facts: 1. … 2. …"."""
    start = bullet_length(block)
    numbers: list[re.Match[str]] = []
    for number in _NUMBERING.finditer(block):
        if int(number[1]) == len(numbers) + 1:
            numbers.append(number)
    for number in numbers if len(numbers) > 1 else ():
        yield start, max(start, number.start())
        start = number.end()
    yield start, len(block)
