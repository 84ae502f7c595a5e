"""A publisher's safetensors into the folder that the engine serves, a layer at a time."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import openvino as ov
from gguf.utility import LocalTensor

from aurora_cot.engine import checkpoint, quantize
from aurora_cot.engine.checkpoint import Shape, floats
from aurora_cot.engine.layers import Layer
from aurora_cot.engine.network import Network
from aurora_cot.engine.orders import Convert

# Model-written, of many kinds. It shows which activations are large, and teaches nothing else.
_SAMPLE = Path(__file__).with_name("sample.txt")
_ROWS_AT_ONCE = 1024


def convert(order: Convert) -> Iterator[None]:
    """Yields after each layer."""
    repo, sources, target = order
    shape = Shape.read(repo, sources["config.json"])
    tensors = checkpoint.find_tensors(repo, sources, shape)
    sample = _write_tokenizer(sources["tokenizer.json"].parent, target)
    embeddings, output = tensors["model.embed_tokens.weight"], tensors.get("lm_head.weight")
    network, hidden = Network(shape, _eight_bit(embeddings)), floats(embeddings, sample)
    with ThreadPoolExecutor() as pool:
        for number in range(len(shape.rotary)):
            layer = Layer.read(tensors, shape, number)
            hidden, inputs = layer.run(hidden)
            rounded = pool.map(quantize.four_bit, map(layer.matrices.get, inputs), inputs.values())
            network.add(layer, dict(zip(inputs, rounded, strict=True)))
            yield
    head = None if output is None else _eight_bit(output)
    model = network.finish(floats(tensors["model.norm.weight"]), head)
    ov.save_model(model, target / "openvino_model.xml", compress_to_fp16=False)
    (target / "config.json").write_bytes(sources["config.json"].read_bytes())


def _eight_bit(tensor: LocalTensor) -> quantize.EightBit:
    """The embeddings score every next token, so they keep more bits."""
    starts = range(0, tensor.shape[0], _ROWS_AT_ONCE)
    parts = [quantize.eight_bit(floats(tensor, slice(at, at + _ROWS_AT_ONCE))) for at in starts]
    levels, steps = zip(*((part.levels, part.steps) for part in parts), strict=True)
    return quantize.EightBit(np.concatenate(levels), np.concatenate(steps))


def _write_tokenizer(source: Path, target: Path) -> list[int]:
    """Returns the sample text's tokens. OpenVINO's copy holds the template and guides grammars."""
    from openvino_tokenizers import convert_tokenizer
    from transformers import PreTrainedTokenizerFast

    tokenizer = PreTrainedTokenizerFast.from_pretrained(source, local_files_only=True)
    encoder, decoder = convert_tokenizer(tokenizer, with_detokenizer=True)
    ov.save_model(encoder, target / "openvino_tokenizer.xml")
    ov.save_model(decoder, target / "openvino_detokenizer.xml")
    tokenizer.backend_tokenizer.save(str(target / "tokenizer.json"), pretty=False)
    return list(tokenizer.encode(_SAMPLE.read_text("utf-8"), add_special_tokens=False))
