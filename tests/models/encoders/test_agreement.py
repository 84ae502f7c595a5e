"""The graphs that we write, against the publishers' models under torch."""

import numpy as np
import pytest

from aurora_cot.models import embedder, reranker
from aurora_cot.models.encoders import Encoder

pytestmark = pytest.mark.slow

ENTAILMENT = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
LONG = " ".join(f"Shelf {n} holds {n * 7} jars of plum jam." for n in range(70))
PAIRS = [
    ("Deposits are returned within 14 days.", "You get your deposit back in two weeks."),
    ("Dogs are not allowed in the café.", "The café welcomes dogs."),
    ("Die Miete beträgt 1 250 € im Monat.", "The flat has a balcony 🌿."),
    (LONG, "Shelf 3 holds 21 jars."),  # past the limit, and past the distances that are exact
]


def under_torch(name):
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name)
    model = AutoModelForSequenceClassification.from_pretrained(name, dtype="float32").eval()
    cut = {"truncation": True, "max_length": 512, "return_tensors": "pt"}
    with torch.no_grad():
        return [model(**tokenizer(*pair, **cut), output_hidden_states=True) for pair in PAIRS]


def test_vectors_are_those_of_sentence_transformers():
    from sentence_transformers import SentenceTransformer

    texts = ["", "  Two\nlines ", "東京の天気", *(premise for premise, _ in PAIRS)]
    theirs = SentenceTransformer(embedder.NAME, device="cpu").encode(texts)

    assert np.allclose(embedder.embed(texts), theirs, atol=1e-5)


@pytest.mark.parametrize("name", [reranker.NAME, ENTAILMENT])
def test_a_classifier_agrees_exactly_in_floats_and_closely_in_integers(name):
    floats = Encoder(name).read(PAIRS, layers=[4])
    integers = Encoder(name, int8=True).read(PAIRS)

    for theirs, exact, rounded in zip(under_torch(name), floats, integers, strict=True):
        assert np.allclose(exact.logits, theirs.logits[0], atol=2e-3)
        assert np.allclose(exact.states[4], theirs.hidden_states[4][0], atol=2e-3)
        assert np.allclose(rounded.logits, exact.logits, atol=1)
        assert rounded.logits.argmax() == exact.logits.argmax()
