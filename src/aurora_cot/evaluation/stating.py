"""Whether an answer in a sentence gives the gold answer: it holds it, and nothing undoes it.

This needs no model, and so knows no paraphrase. Its words of denial are English.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from aurora_cot.answers.values.amounts import same_amount
from aurora_cot.text import units
from aurora_cot.text.equations import equations
from aurora_cot.text.figures import Figure, comparable, figures, follows
from aurora_cot.text.quantities import Quantity
from aurora_cot.text.sentences import Span, sentence_spans
from aurora_cot.text.words import STOP_WORDS, stem, terms, words

_STRAY_WORDS = 2
"""How many other words may stand among the gold's own."""
_OPENING_SENTENCES = 2

_DENIAL = re.compile(r"(?i)\b(?:no|not|never|neither|nor|cannot)\b|n['’]t\b")
_CLAUSE_START = re.compile(r"(?i)[,;:(]|\b(?:but|so|and|because|is|was|are|were)\b(?! not|n['’]t)")
_WITHIN = re.compile(r"(?i)\b(?:not? (?:be )?(?:more|later|longer) than|(?:not|n['’]t) exceed)\b")
_BOUND = re.compile(r"(?i)\b(?:than|instead of|except|unlike|non)[ -](?:(?:about|the|an?) )?$")
_FIGURE_BOUND = re.compile(r"(?i)\b(?:over|under|beyond|before|after) (?:about )?$")
_DENIED_AFTER = re.compile(r"(?i) (?:is|are|was|were)(?: not\b|n['’]t| wrong| incorrect)")
_FALL = re.compile(r"(?i)\b(?:decreas|declin|f[ae]ll|drop|los[st]|lower|less|down|reduc|negative)")
_LINK = re.compile(r",? (?:or|and|to) (?:maybe |perhaps |possibly )?|[,;] | ?[-–/] ?")
_NAME = r"[A-Z][\w.'’-]*(?: [A-Z][\w.'’-]*){0,3}"
_ITEM = r"(?:(?:the|an?) )?[^\s,;]+(?: [^\s,;]+)?"
_SERIES = re.compile(
    rf"(?:{_NAME}|[^\s,;]+)(?:(?:(?:, | and )(?:{_NAME}|{_ITEM})){{0,30}},? or (?:{_NAME}|{_ITEM})"
    rf"|(?:, {_NAME}){{1,30}},? and {_NAME}|(?:; {_ITEM}){{2,30}})"
)


@dataclass(frozen=True)
class _Word:
    start: int
    end: int
    stem: str


def states(answer: str, gold: str, question: str) -> bool:
    """Each part of a gold answer such as "$6; $9" must be there."""
    return all(_states_part(answer, part, gold, question) for part in gold.split("; "))


def implied_verdict(answer: str, question: str) -> str | None:
    """Of an answer that gives the question's own words back: "You cannot fly business class"."""
    said = answer[slice(*next(sentence_spans(answer), (0, 0)))].partition(",")[0]
    ours, asked = set(terms(said)), set(terms(question))
    if _DENIAL.search(question) or len(ours & asked) <= len(ours - asked):
        return None
    if _DENIAL.search(said):
        return "no"
    return "yes" if asked == set(terms(answer)) else None


def repeats(answer: str, conditions: str) -> bool:
    """Whether the answer has the figures and most of the words of what follows a yes or a no."""
    said, wanted = figures(answer), set(terms(conditions))
    has_figures = all(any(follows(each, it) for it in said) for each in figures(conditions))
    return has_figures and 2 * len(wanted & set(terms(answer))) >= len(wanted)


def _states_part(answer: str, part: str, gold: str, question: str) -> bool:
    wanted = [each for each in figures(part) if not _is_vague(each)] or figures(part)
    spelt = [word.stem for word in _words(part, but=wanted)]
    if wanted:  # what a figure counts goes without saying, where the question says it
        spelt = [each for each in spelt if each not in {*terms(question), "per"}]
    found = figures(answer)
    if not all(_gives(each, found, answer, gold, question) for each in wanted):
        return False
    if wanted or not spelt:
        return set(spelt) <= set(terms(answer)) if wanted else part.lower() == answer.lower()
    return any(
        not _is_undone(answer, place, gold) and _is_chosen(answer, place, gold, question)
        for place in _places(spelt, answer)
    )


def _gives(wanted: Figure, found: Sequence[Figure], answer: str, gold: str, question: str) -> bool:
    """Whether the figure is there, and is the answer rather than one of several that are named."""
    known = [*figures(gold), *figures(question)]
    for figure in found:
        if not _is_figure(figure, wanted, answer):
            continue
        rivals = [
            other
            for other in found
            if _is_rival(other, figure) and not any(_is_figure(other, k, answer) for k in known)
        ]
        earlier = [other for other in rivals if other.start < figure.start and not _is_vague(other)]
        before = _FIGURE_BOUND.search(answer, 0, figure.start)
        bounded = before and before[0].split()[0].lower() not in f"{gold} {question}".lower()
        if bounded or _is_undone(answer, (figure.start, figure.end), gold):
            continue
        if any(_is_listed_with(figure, other, answer) for other in rivals):
            continue
        standing = [each for each in earlier if not _is_undone(answer, (each.start, each.end), "")]
        if not standing or _is_worked_out(figure, standing, answer):
            return True
    return False


def _is_figure(given: Figure, wanted: Figure, answer: str) -> bool:
    if not (isinstance(given, Quantity) and isinstance(wanted, Quantity)):
        return follows(wanted, given)
    fell = wanted.value < 0 < given.value and _FALL.search(answer)  # "it fell by 5" is -5
    return same_amount(given.negated() if fell else given, wanted)


def _is_rival(other: Figure, figure: Figure) -> bool:
    if other is figure:
        return False
    if isinstance(other, Quantity) and isinstance(figure, Quantity):
        return _kind(other) == _kind(figure)
    return comparable(other, figure)


def _kind(quantity: Quantity) -> str:
    is_a_year = quantity.value % 1 == 0 and 1000 <= quantity.bare <= 2100 and quantity.scale == 1
    return units.measure(quantity.unit) or ("a year" if is_a_year else "")


def _is_vague(figure: Figure) -> bool:
    return isinstance(figure, Quantity) and figure.vague


def _is_listed_with(figure: Figure, other: Figure, answer: str) -> bool:
    """As in "5 or 10 days". In "5 days, or 10 after a year" each has its own case."""
    first, second = sorted((figure, other), key=lambda each: each.start)
    own_case = answer[second.end :].startswith(" ") and answer.startswith(",", first.end)
    own_case &= not answer.startswith((" or ", " and "), second.end)
    return bool(_LINK.fullmatch(answer, first.end, second.start)) and not own_case


def _is_worked_out(figure: Figure, earlier: Sequence[Figure], answer: str) -> bool:
    """Whether it ends the last sum, or is the sum or the difference of two figures before it."""
    if not isinstance(figure, Quantity):
        return False
    if results := [equation.result for equation in equations(answer)]:
        return same_amount(results[-1], figure)
    values = [each.value for each in earlier[-4:] if isinstance(each, Quantity)]
    return any(abs(figure.value) in (a + b, a - b) for a, b in permutations(values, 2))


def _words(text: str, but: Sequence[Figure] = ()) -> list[_Word]:
    found = [word for word in words(text) if not any(f.start <= word.start() < f.end for f in but)]
    # "The Who" is all common words, and the s of "Ana's" is none.
    kept = [w for w in found if w[0].lower() not in STOP_WORDS and w[0] not in ("s", "t")]
    return [_Word(*word.span(), stem(word[0])) for word in (kept if but else kept or found)]


def _places(spelt: Sequence[str], answer: str) -> Iterator[Span]:
    """Where the gold's words stand close together, in the answer's opening or its last sentence."""
    spans = list(sentence_spans(answer))
    is_a_list = "\n" in answer.strip()
    for start, end in [(0, len(answer))] if is_a_list else spans[:_OPENING_SENTENCES] + spans[-1:]:
        said = [word for word in _words(answer) if start <= word.start < end]
        for at, word in enumerate(said):
            near = [w for w in said[at : at + len(spelt) + _STRAY_WORDS] if w.stem in spelt]
            if word.stem in spelt and {each.stem for each in near} == set(spelt):
                yield word.start, near[len(set(spelt)) - 1].end


def _is_undone(answer: str, place: Span, gold: str) -> bool:
    start, end = place
    sentence = max((at for at, _ in sentence_spans(answer) if at <= start), default=0)
    before = _CLAUSE_START.split(_WITHIN.sub("within", answer[sentence:start]))[-1]
    is_denied = _DENIAL.search(before + answer[start:end]) or _DENIED_AFTER.match(answer, end)
    if _DENIAL.search(_WITHIN.sub("", gold)):
        return not _DENIAL.search(answer)
    bound = _BOUND.search(before)
    return bool(is_denied or (bound and bound[0].split()[0].lower() not in gold.lower()))


def _is_chosen(answer: str, place: Span, gold: str, question: str) -> bool:
    """Not so one of a series of candidates, or the second named of two that the question offers."""
    start, end = place
    wanted = set(terms(gold))
    listed = [line for line in answer.replace("; ", "\n").replace(", ", "\n").splitlines() if line]
    if sum(len(line.split()) <= 3 for line in listed) > max(len(wanted), 2) + gold.count(","):
        return False
    for series in _SERIES.finditer(answer):
        others = set(terms(series[0])) - wanted - set(terms(question) * (" or " not in question))
        if series.start() <= start < series.end() and others and not _SERIES.search(gold):
            return False
    offer = next((each[0] for each in _SERIES.finditer(question) if " or " in each[0]), "")
    if wanted.isdisjoint(terms(offer)):
        return True
    sentence = max((at for at, _ in sentence_spans(answer) if at <= start), default=0)
    before = _CLAUSE_START.split(answer[sentence:start])[-1]
    chooses = sentence == 0 or answer[end:].rstrip(".").count(".") == 0
    named = [word.stem for word in _words(answer) if word.stem in terms(offer)]
    concludes = not before.strip() and answer[:start].rstrip().lower().endswith(("so", "fore,"))
    return chooses and (named[0] in wanted or concludes)
