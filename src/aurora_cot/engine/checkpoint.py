"""A publisher's Llama-shaped model: its configuration, and its tensors as floats."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from gguf.utility import LocalTensor, SafetensorsLocal
from numpy.typing import NDArray

from aurora_cot.core.errors import InputError, ModelError

Floats = NDArray[np.float32]

_ARCHITECTURES = ("llama", "smollm3")
_STORED_AS = {"BF16": np.uint16, "F16": np.float16, "F32": np.float32}
_TENSORS_A_LAYER = 9


@dataclass(frozen=True)
class Shape:
    architecture: str
    vocabulary: int
    context: int
    width: int
    feed_forward: int
    heads: int
    key_value_heads: int
    head_size: int
    epsilon: float
    rope_theta: float
    rotary: tuple[bool, ...]
    """For each layer, whether it rotates by position. Every fourth of SmolLM3's does not."""

    @classmethod
    def read(cls, repo: str, config_file: Path) -> Self:
        """Refuses what cannot be converted."""
        config = read_json(config_file)
        kind = config.get("model_type")
        if kind not in _ARCHITECTURES:
            raise unsupported(repo, f"the architecture {kind!r}")
        for feature in ("rope_scaling", "attention_bias", "mlp_bias", "quantization_config"):
            if config.get(feature):
                raise unsupported(repo, feature)
        rope = config.get("rope_parameters", config)
        if rope.get("rope_type", "default") != "default":
            raise unsupported(repo, "rope_scaling")
        try:
            heads, layers = config["num_attention_heads"], config["num_hidden_layers"]
            return cls(
                architecture=kind,
                vocabulary=config["vocab_size"],
                context=config["max_position_embeddings"],
                width=config["hidden_size"],
                feed_forward=config["intermediate_size"],
                heads=heads,
                key_value_heads=config.get("num_key_value_heads") or heads,
                head_size=config.get("head_dim") or config["hidden_size"] // heads,
                epsilon=config["rms_norm_eps"],
                rope_theta=rope["rope_theta"],
                rotary=tuple(map(bool, config.get("no_rope_layers") or [True] * layers)),
            )
        except KeyError as error:
            raise unsupported(repo, f"a configuration without {error}") from error

    @property
    def frequencies(self) -> Floats:
        """The angle that each of a head's dimensions turns by, for one position."""
        half = self.rope_theta ** -(np.arange(0, self.head_size, 2) / self.head_size)
        return np.tile(half, 2).astype(np.float32)


def find_tensors(repo: str, sources: Mapping[str, Path], shape: Shape) -> dict[str, LocalTensor]:
    tensors = {}
    for path in (path for name, path in sources.items() if name.endswith(".safetensors")):
        try:
            found = SafetensorsLocal(path).tensors
        except ValueError as error:
            raise _damaged(path) from error
        for name, tensor in found.items():
            if tensor.data_range.offset + tensor.data_range.size > path.stat().st_size:
                raise _damaged(path)
            if tensor.dtype not in _STORED_AS:
                raise unsupported(repo, f"the tensor {name}")
            tensors[name] = tensor
    # From a cache with no hub in reach, a file may be absent altogether.
    if len(tensors) < _TENSORS_A_LAYER * len(shape.rotary) + 2:
        raise ModelError(f"Only a part of {repo} is on this machine; go online and try again.")
    return tensors


def floats(tensor: LocalTensor, rows: Any = slice(None)) -> Floats:
    stored = np.asarray(tensor.mmap_bytes()).view(_STORED_AS[tensor.dtype])
    chosen = stored.reshape(tensor.shape)[rows]
    if tensor.dtype == "BF16":  # the upper half of a float32
        return np.left_shift(chosen, 16, dtype=np.uint32).view(np.float32)  # type: ignore[no-any-return]
    return chosen.astype(np.float32)  # type: ignore[no-any-return]


def read_json(path: Path) -> dict[str, Any]:
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
    except ValueError as error:
        raise _damaged(path) from error
    return content


def unsupported(repo: str, what: str) -> InputError:
    return InputError(
        f"{repo} cannot be converted, because {what} is not supported; "
        "name a GGUF repository of this model instead."
    )


def _damaged(path: Path) -> ModelError:
    return ModelError(f"{path.resolve()} is damaged; delete it, and it will be downloaded again.")
