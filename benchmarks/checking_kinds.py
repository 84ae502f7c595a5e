"""Fits the head that tells a claim from a silence and from a remark."""

import random
import re
from collections.abc import Iterator

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from aurora_cot.text.words import terms
from aurora_cot.verifiers.claims import KINDS, kind_signals, stems_of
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


def fitted(statements: list[str]) -> Layers:
    """`statements` are further claims, from real text."""
    texts, labels, templates = zip(*_examples(list(dict.fromkeys(statements))), strict=True)
    known = {stem: place for place, stem in enumerate(vocabularies()["kinds"].split())}
    inputs = np.array([kind_signals(text, known) for text in texts])
    classes = np.array([KINDS.index(label) for label in labels])
    model = LogisticRegression(C=15, max_iter=300)
    guessed = cross_val_predict(model, inputs, classes, groups=templates, cv=GroupKFold(5))
    for number, kind in enumerate(KINDS):
        taken = np.bincount(guessed[classes == number], minlength=3).tolist()
        print(f"held-out {kind}s were taken for {dict(zip(KINDS, taken, strict=True))}")
    model.fit(inputs, classes)
    return [np.vstack([model.coef_.T, model.intercept_])]
