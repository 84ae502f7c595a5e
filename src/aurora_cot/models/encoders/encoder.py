"""A BERT or DeBERTa-v3 model of the hub, loaded on first use."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import orjson
from numpy.typing import NDArray

from aurora_cot.models.embedded import sizing
from aurora_cot.models.encoders import files

if TYPE_CHECKING:
    import tokenizers

    from aurora_cot.models.encoders.unigram import LightUnigram, Tokens

    Tokenizer = tokenizers.Tokenizer | LightUnigram

Text = str | tuple[str, str]

_MOST_THREADS = 8  # each reads a text of its own, and a long pair takes tens of megabytes


@dataclass(frozen=True)
class Reading:
    """What the model made of one text, or of one pair."""

    tokens: "tokenizers.Encoding | Tokens"
    """With each token's `offsets` in its text, and in `sequence_ids` which text that is."""
    states: dict[int, NDArray[np.float32]]
    """A row for each token, after each layer that was asked for. The first layer is 1."""
    pooled: NDArray[np.float32]
    """What a classifier's last layer reads. From any other model, the mean of the last states."""
    logits: NDArray[np.float32]
    """Empty unless the model is a classifier."""


class Encoder:
    """Safe to share between threads. Everything here blocks.

    `int8` is nearly twice as fast, and moves a logit by 0.1 or 0.2. Of a pair with more than
    `most_tokens`, the longer text loses its end.
    """

    def __init__(self, name: str, *, int8: bool = False, most_tokens: int = 512) -> None:
        self.name = name
        self._int8 = int8
        self._most_tokens = most_tokens
        self._lock = threading.Lock()
        self._loaded: tuple[Tokenizer, Any] | None = None

    def prepare(self) -> Path:
        """Download and build what is missing, without loading it."""
        return files.built(self.name, int8=self._int8)

    def load(self) -> tuple["Tokenizer", Any]:
        """The tokenizer and the session. Call it early to have them ready."""
        with self._lock:
            self._loaded = self._loaded or _open(self.prepare(), self._most_tokens)
            return self._loaded

    def read(self, texts: Sequence[Text], layers: Sequence[int] = ()) -> list[Reading]:
        """Each is read by itself, so its result does not depend on the others."""
        if not texts:
            return []
        with ThreadPoolExecutor(_threads()) as workers:
            return list(workers.map(partial(_read, *self.load(), layers), texts))


def _threads() -> int:
    return min(sizing.threads(), _MOST_THREADS)


def _read(tokenizer: "Tokenizer", session: Any, layers: Sequence[int], text: Text) -> Reading:
    tokens = tokenizer.encode(text) if isinstance(text, str) else tokenizer.encode(*text)
    given = {"tokens": tokens.ids, "segments": tokens.type_ids}
    names = [output.name for output in session.get_outputs()]
    values = session.run(names, {name: np.array(ids, np.int64) for name, ids in given.items()})
    outputs = dict(zip(names, values, strict=True))
    return Reading(
        tokens,
        {layer: outputs[f"states.{layer}"] for layer in layers},
        outputs["pooled"][0],
        outputs.get("logits", np.empty(0, np.float32)).ravel(),
    )


def _open(folder: Path, most_tokens: int) -> tuple["Tokenizer", Any]:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = _threads()
    # A thread that spins while it waits takes a core from the chat model.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # These would keep what the longest text needed, and a plan for each length.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.log_severity_level = 4  # faults are raised, and need not be printed too
    try:
        tokenizer = _open_tokenizer((folder / "tokenizer.json").read_bytes(), most_tokens)
        session = onnxruntime.InferenceSession(
            folder / "model.onnx", options, providers=["CPUExecutionProvider"]
        )
    except Exception as error:  # neither library has a narrower class for its faults
        raise files.damaged(folder, error) from error
    return tokenizer, session


def _open_tokenizer(content: bytes, most_tokens: int) -> "Tokenizer":
    import tokenizers

    from aurora_cot.models.encoders.unigram import LightUnigram

    if (described := orjson.loads(content))["model"].get("type") == "Unigram":
        return LightUnigram(described, most_tokens)
    tokenizer = tokenizers.Tokenizer.from_buffer(content)
    tokenizer.no_padding()
    tokenizer.enable_truncation(most_tokens)
    return tokenizer
