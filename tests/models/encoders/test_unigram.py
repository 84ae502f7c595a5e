import json
import random

import pytest
from tokenizers import Tokenizer

from aurora_cot.models.encoders import files
from aurora_cot.models.encoders.unigram import LightUnigram, Tokens
from aurora_cot.verifiers import entailment
from tests.support.parts import ROOT

pytestmark = pytest.mark.slow

ODD = [
    "",
    " ",
    "[SEP]",
    "a[MASK]b",
    "[UNK]",
    "ﬁancé",
    "東京",
    "🌿🌿",
    "ᐈ",
    "\x00",
    "\n\t",
    "▁",
    "１２",
]


def test_the_tokens_are_those_of_the_whole_vocabulary():
    content = (files.published(entailment.NAME) / "tokenizer.json").read_text("utf-8")
    whole, light = Tokenizer.from_str(content), LightUnigram(json.loads(content), 64)
    whole.enable_truncation(64)
    parts = (ROOT / "examples/handbook/docs/rentals.md").read_text("utf-8").split() + ODD * 8
    chance = random.Random(0)

    def text():
        return chance.choice([" ", ""]).join(chance.choices(parts, k=chance.randrange(40)))

    for pair in [*((odd, None) for odd in ODD), *((text(), text()) for _ in range(300))]:
        wanted = whole.encode(*pair)
        assert light.encode(*pair) == Tokens(*(getattr(wanted, name) for name in Tokens._fields))
