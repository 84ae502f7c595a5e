"""What stands in a reply besides its words: citations, emphasis, and the check's own verdicts."""

import json
import re
from collections.abc import Sequence

from aurora_cot.core.state import CheckedClaim, Verdict

_SOURCE = r"(?:passage|doc|document|source|ref|context|excerpt)s?"
_NUMBERS = r"\d{1,3}(?:(?:\ ?[-–,;&]\ ?|,?\ and\ )(?:[a-z]+\ ?)?\d{1,3}){0,20}"
_FILE = r"[^()\[\]\n]{1,80}\.(?:pdf|docx?|xlsx?|pptx?|md|txt|html?|csv|json|eml)\b[^()\[\]\n]{0,30}"
_CITATION = re.compile(
    rf"""\ ?(?:
      \[(?:\^|{_SOURCE}[ _:#-]{{0,2}})?(?P<square>{_NUMBERS})\](?:\([^()\s]*\))?
    | \((?:(?:see|from)\ )?{_SOURCE}[ :#]{{0,2}}(?P<round>{_NUMBERS})\)
    | 【(?P<wide>{_NUMBERS})】 | 【[^】\n]{{1,80}}】 | \[\^\w{{1,20}}\] | <sup>[^<]{{1,20}}</sup>
    | \({_FILE}\) | \[{_FILE}\](?:\([^()\s]*\))? | \((?:pp?\.|pages?)\ ?{_NUMBERS}\)
    | [(\[]sources?:[^()\[\]\n]{{1,80}}[)\]] )""",
    re.IGNORECASE | re.VERBOSE,
)
# The 2 of "passage 2 says" is no figure to look up, nor is the length of "a summary in 80 words:".
_PLACE = re.compile(
    rf"\b({_SOURCE}|step|option|method)s?\ {_NUMBERS}\b | \d+(?=[ -]words?\b.{{0,40}}:$)",
    re.IGNORECASE | re.VERBOSE,
)
_POINTS = re.compile(rf"\b(?:{_SOURCE}|in|to|from)$", re.IGNORECASE)
_LINK = re.compile(r"\[([^\[\]\n]*)\]\([^()\s]*\)")
_EMPHASIS = re.compile(r"^\#+ |\*\*+|__+|`+|(?<![\w*])\*(?=[^\W\d])|(?<=[^\W\d]|\.)\*(?![\w*])")


def without_citations(text: str) -> tuple[str, list[int]]:
    """The text less its citation marks, and the passage numbers that they give, each once."""
    listed = (mark["square"] or mark["round"] or mark["wide"] for mark in _CITATION.finditer(text))
    numbers: list[int] = []
    for first, last in re.findall(r"(\d+)(?: ?[-–] ?(\d+))?", ",".join(filter(None, listed))):
        numbers += range(int(first), int(last or first) + 1)
    return _CITATION.sub("", text).strip(), list(dict.fromkeys(numbers))


def without_closing_citations(text: str) -> str:
    """It keeps a mark that is a word of its sentence, as in "[1] is older than [2]"."""

    def kept(mark: re.Match[str]) -> str:
        goes_on = text[mark.end() :].lstrip(" ")[:1].islower()
        return mark[0] if goes_on or _POINTS.search(text, 0, mark.start()) else ""

    return _CITATION.sub(kept, text).strip()


def plain(text: str) -> str:
    """Only the words of a sentence."""
    text = _LINK.sub(r"\1", _PLACE.sub(r"\1", without_citations(text)[0]))
    return " ".join(_EMPHASIS.sub("", text).replace("’", "'").split())


def mark(claim: str, verdict: Verdict) -> str:
    if claim.endswith("```"):
        return f"{claim}\n[{verdict}]"
    if claim.endswith("|"):  # Markdown drops what follows a row's last cell
        return f"{claim[:-1].rstrip()} [{verdict}] |"
    return f"{claim} [{verdict}]"


def marked(reply: str, failed: Sequence[CheckedClaim]) -> str:
    """The reply with each of these claims' verdicts after it. A mark would break JSON."""
    if is_json(reply):
        return reply
    pieces, done = [], 0
    for claim in failed:
        if (start := reply.find(claim["text"], done)) >= 0:
            pieces += [reply[done:start], mark(claim["text"], claim["verdict"])]
            done = start + len(claim["text"])
    return "".join([*pieces, reply[done:]])


def is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False
