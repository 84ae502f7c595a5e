"""What the type classifier sees of a question: its form, which says more than its topic does."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from aurora_cot.planning.cues import AUXILIARIES, WH_WORDS, Wording
from aurora_cot.text.words import HAN, STOP_WORDS

_TOKEN = re.compile(rf"\d[\d.,]*\d|[{HAN}]|[^\W{HAN}]+|\S")
_SHOWS_MATERIAL = re.compile(r"""[:"“=+*/(]|\s'\w""")


def can_be(type_name: str, asked: Wording) -> bool:
    """Whatever the classifier says, a question gets a type only if it has that type's parts."""
    is_one = len(asked.questions) <= 1 and not asked.has_options
    match type_name:
        case "arithmetic":  # a story may only imply its second number, as the days of a week
            enough = 1 if len(asked.sentences) > 1 else 2
            return is_one and not asked.has_notation and asked.operands >= enough
        case "commonsense-mc":
            return asked.has_choices
        case "commonsense-verify" | "symbolic-coin":
            return is_one and asked.is_polar
        case "symbolic-letter":
            return is_one and len(asked.text) <= 400
        case "reasoning":  # a question with nothing to work on asks for what must be looked up
            tells = len(asked.sentences) > len(asked.questions) or len(asked.asking) > 120
            shows = asked.operands or asked.has_notation or _SHOWS_MATERIAL.search(asked.text)
            return bool(tells or shows)
        case "long-form":  # a list under no such heading may be of texts to work on
            text = asked.text.lower()
            return not (asked.has_options and ("options:" in text or "choices:" in text))
        case "small-talk":
            return len(asked.text.split()) <= 12 and not asked.operands
    return True


def features(asked: Wording) -> dict[str, float]:
    """Each group has a fixed length, so that the words of a long text do not drown its form."""
    whole, first, asking = (
        _tokens(text.lower()) for text in (asked.text, asked.sentences[0], asked.asking)
    )
    is_a_story = asked.operands > 1 and len(asked.sentences) > 1
    shape = [
        f"choices {asked.has_choices}",
        f"options {asked.has_options}",
        f"notation {asked.has_notation}",
        f"polar {asked.is_polar}",
        f"polar {asked.is_polar}, wh {not WH_WORDS.isdisjoint(asking)}",
        f"questions {min(len(asked.questions), 2)}",
        f"operands {min(asked.operands, 2)}",
        f"sentences {min(len(asked.sentences), 3)}",
        f"story {is_a_story} {asked.has_notation} {asked.has_options}",
        f"length {min(int(math.log(len(whole) + 1, 2.5)), 3)}",
        f"query {asked.text.islower() and not asked.questions}",
    ]
    openings = [" ".join(tokens[:n]) for tokens in (first, asking) for n in (1, 2, 3)]
    starts = [token for each in asked.sentences for token in _tokens(each.lower())[:1]]
    wh = [run for run in _runs(asking, 1, 2) if run.partition(" ")[0] in WH_WORDS]
    return {
        **_group("is", shape, 1.4),
        **_group("opens", openings, 0.7),
        **_group("starts", starts, 0.6),
        **_group("wh", wh or ["none"], 0.6),
        **_group("asks", _runs(asking, 1, 2), 0.7),
        **_group("has", _runs(whole, 1, 2), 1),
        **_group("grammar", _runs(["^", *_grammar(asked.asking), "$"], 2, 3), 0.7),
    }


def likeness(a: str, b: str) -> float:
    """How alike two questions are in form and wording."""
    ours, theirs = _features_of(a), _features_of(b)
    return math.fsum(value * theirs.get(feature, 0) for feature, value in ours.items())


@lru_cache(maxsize=1024)
def _features_of(question: str) -> dict[str, float]:
    return features(Wording(question))


def _tokens(text: str) -> list[str]:
    return ["0" if token[0].isdigit() else token for token in _TOKEN.findall(text)]


def _grammar(sentence: str) -> list[str]:
    """With its topic left out: "Who built the old mill at Ely?" is "WH word the word at Name ?"."""

    def kind(token: str) -> str:
        if token[0].isupper():
            return "Name"
        if token in AUXILIARIES or token in WH_WORDS:
            return "AUX" if token in AUXILIARIES else "WH"
        return "word" if token.isalpha() and len(token) > 1 and token not in STOP_WORDS else token

    return [name for name, _ in groupby(_tokens(sentence[:1].lower() + sentence[1:]), kind)]


def _runs(tokens: Sequence[str], *lengths: int) -> list[str]:
    return [" ".join(tokens[at : at + n]) for n in lengths for at in range(len(tokens) - n + 1)]


def _group(name: str, terms: Sequence[str], length: float) -> dict[str, float]:
    weights = {term: 1 + math.log(count) for term, count in Counter(terms).items()}
    norm = math.hypot(*weights.values())
    return {f"{name} {term}": length * weight / norm for term, weight in weights.items()}
