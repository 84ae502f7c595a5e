"""Which heading means what. Letter case, spaces and punctuation do not count."""

from collections.abc import Iterable, Sequence

from aurora_cot.documents.limits import Unreadable

Tiers = Sequence[Sequence[str]]
"""Names for one column, the surest first. Two columns within one tier are ambiguous."""

QUESTION: Tiers = (
    ("question",),
    ("questions", "questiontext", "squestion"),
    ("prompt", "query", "problem", "input", "stem", "text", "q"),
)
ANSWER: Tiers = (
    ("gold", "goldanswer", "correctanswer", "expectedanswer", "answerkey", "groundtruth"),
    ("answer", "answers"),
    ("expected", "target", "correct"),
)


class NoColumn(Unreadable):
    def __init__(self, role: str, chosen: str | None, found: Iterable[str], more: str = "") -> None:
        super().__init__(
            f"it has no {chosen or role!r} column (found {listed(found)}); "
            f"name the --{role}-column{more}"
        )


def simplify(heading: str) -> str:
    return "".join(filter(str.isalnum, heading.casefold())) or heading.strip()


def tiers(usual: Tiers, chosen: str | None) -> Tiers:
    return usual if chosen is None else ((simplify(chosen),),)


def best_matches(headings: Iterable[str], names: Tiers) -> tuple[int, list[str]]:
    """The surest tier that any heading is in, and the headings in it."""
    simplified = [(heading, simplify(heading)) for heading in headings]
    for rank, tier in enumerate(names):
        if found := [heading for heading, simple in simplified if simple in tier]:
            return rank, found
    return len(names), []


def only(headings: Sequence[str], usual: Tiers, chosen: str | None, role: str) -> str | None:
    """The heading of the column with this role, if there is one. Two are refused."""
    if chosen in headings:
        return chosen
    _, found = best_matches(headings, tiers(usual, chosen))
    if len(found) > 1:
        raise Unreadable(
            f"the {role} could be in any of {listed(found)}; choose with --{role}-column"
        )
    return found[0] if found else None


def listed(headings: Iterable[str]) -> str:
    """Headings for a message: few, short, and with no control character left in."""
    shown = [repr(heading[:40]) for heading in headings if heading]
    return ", ".join(shown[:12]) + (", ..." if len(shown) > 12 else "")
