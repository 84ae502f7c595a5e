"""Answers in words: when two are spelt alike, and when one rephrases or shortens the other."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import dropwhile

from aurora_cot.text.numerals import in_digits
from aurora_cot.text.quantities import normal, quantities
from aurora_cot.text.words import HAN, STOP_WORDS, stem, terms, without_accents, words

_MAX_LENGTH = 2000


def _set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# Words that can open an answer without changing it. "Not", "over" and "before" do change it.
_OPENING = _set("it is was within in on at by about around approximately roughly exactly a an")
_OPENING |= _set("der die das el la los las")
_TOKEN = re.compile(
    rf"""(?<![\w)])-?\d+(?:[.:]\d+)* | [{HAN}] | [^\W\d_{HAN}]+(?:[+\#]+(?!\ ?\w))?
    | \d+(?:[.:]\d+)*
    | [%$€£¥₹<>≤≥=≠+±×÷^√∞∪/|] | (?<=\b[a-z])!
    | (?<=\ )-(?=\ ) | (?<=\b\w)-(?=\w\b) | (?<![\w)])-(?=[\w(√])""",
    re.VERBOSE,
)
_SILENT = re.compile(r"(?<=[a-z])\.|'s\b")
_RANGE = re.compile(r"(?<=\d)(?:[-–]| – )(?=\$?\d)")

# Words that turn an answer's sense. Those in one entry turn it the same way.
_TURNS = {
    stem(word): f"turn {n}"
    for n, listed in enumerate((
        "no not never none neither nor cannot without except non nicht kein keine nie ohne nunca "
        "sin 不 没 无 未 非 forbidden prohibited banned denied rejected refused",
        "or either oder 或", "only nur solo", "if unless wenn", "am", "pm",
        "before earlier ago until vor antes 前 bc bce", "after later nach despues 后",
        "more over above least plus mehr mas greater larger longer > ≥",
        "less fewer under below most minus weniger menos smaller shorter < ≤",
        "increase rose rise risen grew grow up higher gain profit",
        "decrease fall fell drop decline down lower loss lost reduce",
    ))
    for word in listed.split()
}  # fmt: skip
_LIGHT = STOP_WORDS - _set("yes all any each every some many much other same own out during may")
_LIGHT |= _OPENING | _set("total due mainly takes took comes requires required")
_LIGHT |= _set("und ist sind ein eine von es son de del y un una 的 是 了 和")
_PARTS = re.compile(r"[;，；、]|, | (?:and|while|und|y) ")
# With one of these, the longer name is another's: West Virginia, Mrs Khan, Anna and Ben Roy.
_SETS_APART = _set("new north south east west northern southern eastern western mrs lady jr sr")
_SETS_APART |= _set("junior senior and no not or")


@lru_cache(maxsize=4096)
def key(answer: str) -> tuple[str, ...]:
    """Its words without case, accents, punctuation, articles or plurals, and numbers by value."""
    if len(answer) > _MAX_LENGTH or not any(map(str.isalnum, answer)):
        return ("".join(answer.split()),)
    *tokens, last = _tokens(answer) or [""]
    kept = (word for word in dropwhile(_OPENING.__contains__, tokens) if word != "the")
    return tuple(word.removesuffix("s") if len(word) > 3 else word for word in (*kept, last))


def is_qualified(text: str) -> bool:
    """Whether it holds a denial, a bound, an alternative or a second part."""
    return bool(_PARTS.search(f" {text} ")) or any(stem(word) in _TURNS for word in _tokens(text))


def shortens(a: str, b: str, question: str, *, several: bool) -> bool:
    """Whether one name is the other without given or middle names, or without its region."""
    short, long = sorted((a, b), key=len)
    names = long.replace(",", "").split()
    if "," in short or len(names) > 5 or not all(name[0].isupper() for name in names):
        return False
    if not _SETS_APART.isdisjoint(set(key(long)) - set(key(short))):
        return False
    asked = {word[0].lower() for word in words(question[-300:])}
    place, comma, region = long.partition(", ")
    if comma:
        asks_where = asked & _set("where wo dónde city town capital") and not several
        return bool(asks_where) and "," not in region and key(place) == key(short)
    forms = (*names[-1:], " ".join(names[:1] + names[-1:]))
    return bool(asked & _set("who whom wer quién")) and key(short) in map(key, forms)


@dataclass(frozen=True)
class _Part:
    facts: tuple[str, ...]
    """Its quantities, names and turns of sense, in order."""
    words: tuple[str, ...]


def rephrases(a: str, b: str, question: str) -> bool:
    """Whether two answers give the same facts, and differ only in the words around them."""
    spelt = [word[0] for word in words(f"{a} {b}") if word[0].isalpha()]
    if max(len(a), len(b)) > _MAX_LENGTH or max(map(len, spelt), default=0) < 3:
        return False
    question = question[-_MAX_LENGTH:]
    names = _names(a, b, question)
    ours, theirs = _parts(a, names), _parts(b, names)
    if not (ours and theirs and _same_facts(ours, theirs)) or _swapped(ours, theirs):
        return False
    asked = set(terms(question))
    if len(ours) > 1 or len(theirs) > 1 or sum(f[-1].isdigit() for f in ours[0].facts) > 1:
        return _covered(ours, theirs, asked) and _covered(theirs, ours, asked)
    short, long = sorted((ours[0].words, theirs[0].words), key=len)
    added = [word for word in long if word not in short and word not in asked]
    in_order = tuple(word for word in long if word in short) == short
    return in_order and len(added) <= (len(short) - 1) // 2


def _same_facts(ours: list[_Part], theirs: list[_Part]) -> bool:
    """In one order, in parts that were moved whole, or as numbers that their units tell apart."""
    a, b = ([part.facts for part in parts if part.facts] for parts in (ours, theirs))
    flat, other = sum(a, ()), sum(b, ())
    units = [fact.partition(":")[0] for fact in flat if ":" in fact]
    told_apart = len(set(units)) == len(flat) and sorted(flat) == sorted(other)
    return flat == other or sorted(a) == sorted(b) or told_apart


def _swapped(ours: list[_Part], theirs: list[_Part]) -> bool:
    """Whether two words trade their facts, as in "fee $5, fine $9" and "fee $9, fine $5"."""
    a, b = (
        {word: part.facts for part in parts for word in part.words if word not in part.facts}
        for parts in (ours, theirs)
    )
    moves = {(a[word], b[word]) for word in a.keys() & b.keys() if a[word] != b[word]}
    return any(move[::-1] in moves for move in moves)


def _covered(ours: list[_Part], theirs: list[_Part], asked: set[str]) -> bool:
    """A part with no fact to match it by must have its own words in the other answer."""
    said = {word for part in theirs for word in part.words}
    others = [set(part.words) - asked for part in theirs if not part.facts]
    for part in ours:
        news = set(part.words) - asked or set(part.words)
        if not (part.facts or news <= said or any(other and other <= news for other in others)):
            return False
    return True


def _names(a: str, b: str, question: str) -> set[str]:
    """Words that are only ever capitalised, and those that the question offers with "or"."""
    spelt = [word[0] for word in words(f"{a} {b} {question}")]
    names = {stem(w) for w in spelt if w[0].isupper()} - {stem(w) for w in spelt if w.islower()}
    before, offers, after = question.partition(" or ")
    return names | set(terms(before)[-1:] + terms(after)[:1] if offers else ())


def _parts(answer: str, names: set[str]) -> list[_Part]:
    parts = []
    for text in _PARTS.split(answer):
        tokens = _tokens(f"{text} ".replace(" A ", " A1 "))  # the A of "plan A" is no article
        said = [
            _TURNS.get(stem(w), stem(w)) for w in tokens if stem(w) in _TURNS or w not in _LIGHT
        ]
        facts = [word for word in said if word in names or not word.isalpha() or len(word) == 1]
        if said:
            parts.append(_Part(tuple(facts), tuple(said)))
    return parts


def _tokens(text: str) -> list[str]:
    """A quantity is one token, such as "day:14"."""
    text = _SILENT.sub("", without_accents(in_digits(text)).casefold()).replace("n't", " not")
    text = _RANGE.sub(" to ", text.replace("&", " and "))
    tokens: list[str] = []
    done = 0
    for each in quantities(text, "en"):
        written = text[each.start : each.end]
        # A slash may be a date's, and zeros matter in a code or a version: 007, 3.10.
        is_a_code = written[0] == "0" and written.isdigit()
        is_a_version = not each.unit and written[-3:-2] == "." and written[-1] == "0" != written[-2]
        if any(map(str.isdigit, written)) and not ("/" in written or is_a_code or is_a_version):
            tokens += _TOKEN.findall(text, done, each.start)
            tokens.append(f"{each.qualifier}{each.unit}:{normal(each.value)}")
            done = each.end
    return tokens + _TOKEN.findall(text, done)
