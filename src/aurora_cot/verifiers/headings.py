"""The scale that a table states once for all of its amounts, as "in thousands" or "£m"."""

import re
from collections.abc import Sequence

_CURRENCY = r"(?:[$€£¥]|\b(?:USD|EUR|GBP|RMB|CHF))"
_SHORT = {"thousand": r"000s?|k", "million": r"mn?", "billion": r"bn"}
_STATED = {
    scale: re.compile(
        rf"(?:\bin (?:[^\s\d]+ )?|\(){scale}s?\b|{_CURRENCY} ?['‘’]?(?:{scale}s?|{short})\b",
        re.IGNORECASE,
    )
    for scale, short in _SHORT.items()
}
SCALES = frozenset(_STATED)


def stated_scale(texts: Sequence[str]) -> str:
    """Empty if the texts state none, or several."""
    found = [scale for scale, pattern in _STATED.items() if any(map(pattern.search, texts))]
    return found[0] if len(found) == 1 else ""
