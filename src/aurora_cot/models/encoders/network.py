"""A BERT or DeBERTa-v3 checkpoint as an ONNX graph, written from its safetensors without torch.

The graph reads one sequence: nothing is padded, and no result depends on the rest of a batch.
"""

import json
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

_CONTRIB = "com.microsoft"


def write(checkpoint: Path, target: Path, *, int8: bool) -> None:
    """From `tokens` and `segments` to `states.N` for each layer, `pooled` and any `logits`."""
    network = _Network(checkpoint, int8)
    outputs = network.outputs()
    graph = helper.make_graph(
        network.nodes + [helper.make_node("Identity", [v], [k]) for k, v in outputs.items()],
        "encoder",
        [
            helper.make_tensor_value_info(n, TensorProto.INT64, ["n"])
            for n in ("tokens", "segments")
        ],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
        network.constants,
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
    # Weights in a file of their own are mapped, so the unused rows of a vocabulary take no memory.
    onnx.save(model, target, save_as_external_data=True, location="weights.bin")


class _Network:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, checkpoint: Path, int8: bool) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []
        self._names = map("t{}".format, count())
        self._int8 = int8
        self._config = json.loads((checkpoint / "config.json").read_bytes())
        self._heads = self._config["num_attention_heads"]
        self._is_deberta = {"bert": False, "deberta-v2": True}[self._config["model_type"]]
        self._tensors = {
            name.removeprefix("bert.").removeprefix("deberta."): tensor
            for name, tensor in load_file(checkpoint / "model.safetensors").items()
        }

    def outputs(self) -> dict[str, str]:
        outputs = {}
        states = self._embeddings()
        distances = self._distances() if self._is_deberta else None
        for number in range(self._config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self._attention(states, f"{layer}.attention.self", distances)
            states = self._residual(attended, states, f"{layer}.attention.output")
            wide = self._op("Gelu", self._dense(states, f"{layer}.intermediate.dense"))
            states = outputs[f"states.{number + 1}"] = self._residual(
                wide, states, f"{layer}.output"
            )
        if "classifier.weight" not in self._tensors:
            return outputs | {"pooled": self._op("ReduceMean", states, axes=[0])}
        first = self._op("Gather", states, [0])
        pooled = self._op("Gemm", first, *self._parameters("pooler.dense"), transB=1)
        pooled = self._op("Gelu" if self._is_deberta else "Tanh", pooled)
        logits = self._op("Gemm", pooled, *self._parameters("classifier"), transB=1)
        return outputs | {"pooled": pooled, "logits": logits}

    def _embeddings(self) -> str:
        def rows(table: str, numbers: str) -> str:
            found = self._op("Gather", self._tensors[f"embeddings.{table}.weight"], numbers)
            return self._op("Cast", found, to=TensorProto.FLOAT)

        states = rows("word_embeddings", "tokens")
        if not self._is_deberta:
            places = self._op("Range", 0, self._op("Size", "tokens"), 1)
            states = self._op("Add", states, rows("token_type_embeddings", "segments"))
            states = self._op("Add", states, rows("position_embeddings", places))
        return self._normalized(states, "embeddings.LayerNorm")

    def _attention(self, states: str, name: str, distances: tuple[str, str] | None) -> str:
        suffix = "_proj" if self._is_deberta else ""
        size = self._config["hidden_size"] // self._heads

        def by_head(role: str, order: list[int]) -> str:
            projected = self._dense(states, f"{name}.{role}{suffix}")
            split = self._op("Reshape", projected, [-1, self._heads, size])
            return self._op("Transpose", split, perm=order)

        queries, keys = by_head("query", [1, 0, 2]), by_head("key", [1, 2, 0])
        terms = [self._op("MatMul", queries, keys)]
        if distances:  # DeBERTa also scores content against distance, and distance against content
            used, bucket = distances
            far_keys = self._op("Gather", self._distance_vectors(f"{name}.key_proj"), used, axis=1)
            scores = self._op("MatMul", queries, self._op("Transpose", far_keys, perm=[0, 2, 1]))
            terms.append(self._op("GatherElements", scores, bucket, axis=2))
            far = self._op("Gather", self._distance_vectors(f"{name}.query_proj"), used, axis=1)
            terms.append(self._op("GatherElements", self._op("MatMul", far, keys), bucket, axis=1))
        scale = np.float32((size * len(terms)) ** -0.5)
        weights = self._op("Softmax", self._op("Mul", self._op("Sum", *terms), scale))
        mixed = self._op("MatMul", weights, by_head("value", [1, 0, 2]))
        joined = self._op("Transpose", mixed, perm=[1, 0, 2])
        return self._op("Reshape", joined, [-1, self._heads * size])

    def _distances(self) -> tuple[str, str]:
        """The buckets of distance that this sequence uses, and which of them each pair falls in."""
        buckets, longest = self._config["position_buckets"], self._config["max_position_embeddings"]
        near = buckets // 2  # up to here each distance has its own bucket; beyond, they widen
        apart = np.subtract.outer(np.arange(longest), np.arange(longest))
        growth = np.log(np.maximum(abs(apart), near) / near) / np.log((longest - 1) / near)
        far = np.sign(apart) * (np.ceil(growth * (near - 1)) + near)
        table = (np.where(abs(apart) <= near, apart, far) + buckets).clip(0, 2 * buckets - 1)

        length = self._op("Shape", "tokens")
        square = self._op("Concat", length, length, axis=0)
        bucket = self._op("Slice", table.astype(np.int64), [0, 0], square)
        first, last = (self._op(end, bucket, keepdims=0) for end in ("ReduceMin", "ReduceMax"))
        used = self._op("Range", first, self._op("Add", last, 1), 1)
        return used, self._op("Expand", self._op("Sub", bucket, first), [self._heads, 1, 1])

    def _distance_vectors(self, projection: str) -> NDArray[np.float32]:
        """By head and bucket. They depend on no input, so they are worked out here, once."""
        table = self._tensors["encoder.rel_embeddings.weight"].astype(np.float32)
        spread = np.sqrt(table.var(1, keepdims=True) + self._config["layer_norm_eps"])
        gain, shift = self._parameters("encoder.LayerNorm")
        weight, bias = self._parameters(projection)
        vectors = ((table - table.mean(1, keepdims=True)) / spread * gain + shift) @ weight.T + bias
        return np.asarray(vectors.reshape(len(table), self._heads, -1).swapaxes(0, 1))

    def _residual(self, update: str, states: str, name: str) -> str:
        added = self._op("Add", self._dense(update, f"{name}.dense"), states)
        return self._normalized(added, f"{name}.LayerNorm")

    def _normalized(self, states: str, name: str) -> str:
        epsilon = self._config["layer_norm_eps"]
        return self._op("LayerNormalization", states, *self._parameters(name), epsilon=epsilon)

    def _dense(self, states: str, name: str) -> str:
        weight, bias = self._parameters(name)
        if not self._int8:
            return self._op("Add", self._op("MatMul", states, weight.T), bias)
        # Seven bits for a weight, or sums of two products overflow on a processor without VNNI.
        step = np.maximum(abs(weight).max(1), 1e-12) / 63
        rounded = np.rint(weight.T / step).astype(np.int8)
        # A few tokens have huge values. On a scale shared with them, the rest would round to zero.
        peak = self._op("ReduceMax", self._op("Abs", states), axes=[1])
        level = self._op("Div", states, peak)
        product = self._op("DynamicQuantizeMatMul", level, rounded, step)
        return self._op("Add", self._op("Mul", product, peak), bias)

    def _parameters(self, name: str) -> list[NDArray[np.float32]]:
        return [self._tensors[f"{name}.{part}"].astype(np.float32) for part in ("weight", "bias")]

    def _op(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        """An input is an earlier result's name, or else a constant."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        result = next(self._names)
        domain = _CONTRIB if kind in ("Gelu", "DynamicQuantizeMatMul") else None
        self.nodes.append(helper.make_node(kind, names, [result], domain=domain, **attributes))
        return result

    def _constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), next(self._names)))
        return self.constants[-1].name
