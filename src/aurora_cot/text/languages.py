"""Telling apart the languages whose ways of writing numbers and dates are known here."""

import re
from functools import lru_cache
from typing import Literal

from aurora_cot.text.words import HAN

Language = Literal["en", "de", "es", "zh"]

_COMMON_WORDS: dict[Language, str] = {
    "en": "the|is|are|of|and|how|what|many|much|to|it|for|with|does|answer|which|who",
    "de": "der|das|ist|sind|und|wie|viele?|ein|eine[mnr]?|für|mit|nicht|von|zu|antwort|lautet|wer"
    "|welche[mnrs]?|wann|kostet|beträgt|sie|ich|auf|den",
    "es": "el|la|los|las|es|de|que|qué|cuánt[oa]s?|cuál|una?|por|para|con|respuesta|en|del|tiene",
}
_SIGNS = {name: rf"\b(?:{words})\b" for name, words in _COMMON_WORDS.items()}
_SIGNS["zh"] = f"[{HAN}]{{2}}"


@lru_cache(maxsize=1024)
def language_of(*texts: str) -> Language:
    """The language of the first text that shows one, or else English."""
    for text in texts:
        text = text[-1000:].casefold()
        counts = {name: len(re.findall(signs, text)) for name, signs in _SIGNS.items()}
        best = max(counts, key=lambda name: counts[name])
        if counts[best] > counts["en"] + 1:
            return best
        if counts["en"] or counts["zh"]:
            return "en" if counts["en"] else "zh"
    return "en"
