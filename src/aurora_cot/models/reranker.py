"""How well each text answers a query, by a cross-encoder that reads the two together. It blocks."""

from collections.abc import Sequence

from aurora_cot.models.encoders import Encoder

NAME = "cross-encoder/ms-marco-MiniLM-L6-v2"

ENCODER = Encoder(NAME, int8=True)


def scores(query: str, texts: Sequence[str]) -> list[float]:
    """Logits, from about -11 for an unrelated text to about 10 for one that answers."""
    return [float(reading.logits[0]) for reading in ENCODER.read([(query, t) for t in texts])]
