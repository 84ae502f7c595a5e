"""Fits the heads that tell a claim from a silence and from a remark."""

import random
import re
from collections.abc import Iterator
from functools import partial
from itertools import compress

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from aurora_cot.text.words import terms
from aurora_cot.verifiers.claims import KINDS, grammar_of, kind_signals, needs_reading, stems_of
from aurora_cot.verifiers.fit import Layers
from benchmarks.checking_data import SETS

_SLOT = re.compile(r"\{\w+\}")
_FILLINGS = 5


def _sections() -> dict[str, list[str]]:
    blocks = (SETS / "sentence_kinds.txt").read_text("utf-8").split("\n=== ")[1:]
    return {name: lines for name, *lines in (block.strip().splitlines() for block in blocks)}


def vocabularies() -> dict[str, str]:
    sections = _sections()
    silence = _SLOT.sub("", " ".join(sections["silence"] + sections["{source}"]))
    either = f"{silence} {_SLOT.sub('', ' '.join(sections['remark']))}"
    found = {"silence": set(terms(silence)), "kinds": stems_of(either)}
    return {name: " ".join(sorted(stems)) for name, stems in found.items()}


def _examples(statements: list[str]) -> Iterator[tuple[str, str, str]]:
    """Each sentence with its kind and its template."""
    sections, chance = _sections(), random.Random(0)
    for kind in KINDS:
        for template in sections[kind]:
            for _ in range(_FILLINGS if _SLOT.search(template) else 1):
                text = _SLOT.sub(lambda slot: chance.choice(sections[slot[0]]), template)
                yield text[0].upper() + text[1:], kind, template
            if text[-1].isalpha() and (kind != "claim" or " " in text):
                yield f"**{text}**", kind, template
    for text in statements:
        dress = chance.choice(sections["{dress}"]) if chance.random() < 0.15 else "{}."
        dress = dress.replace("{source}", chance.choice(sections["{source}"]))
        yield dress.format(text.removesuffix(".")), "claim", text


def fitted(statements: list[str]) -> dict[str, Layers]:
    """`statements` are further claims, from real text."""
    texts, labels, templates = zip(*_examples(list(dict.fromkeys(statements))), strict=True)
    known = {stem: place for place, stem in enumerate(vocabularies()["kinds"].split())}
    inputs = np.array([kind_signals(text, known) for text in texts])
    classes, groups = np.array([KINDS.index(label) for label in labels]), np.array(templates)
    claim, silence, remark = range(len(KINDS))
    by_words, by_grammar = (LogisticRegression(C=c, max_iter=1000) for c in (15, 3))
    held_out = partial(cross_val_predict, cv=GroupKFold(5))
    chances = held_out(by_words, inputs, classes, groups=groups, method="predict_proba")
    guessed = chances.argmax(axis=1)
    close = np.array([*map(needs_reading, texts, chances[:, silence])]) & (classes != remark)
    read = np.array([grammar_of(text) for text in compress(texts, close)])
    second = held_out(by_grammar, read, classes[close], groups=groups[close])
    guessed[close] = np.where(guessed[close] == remark, remark, second)
    for number in (claim, silence, remark):
        taken = np.bincount(guessed[classes == number], minlength=3).tolist()
        print(f"held-out {KINDS[number]}s were taken for {dict(zip(KINDS, taken, strict=True))}")
    models = {
        "kinds": by_words.fit(inputs, classes),
        "silence": by_grammar.fit(read, classes[close]),
    }
    return {name: [np.vstack([each.coef_.T, each.intercept_])] for name, each in models.items()}
