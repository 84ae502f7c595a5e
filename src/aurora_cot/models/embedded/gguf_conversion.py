"""A publisher's safetensors into a four-bit GGUF file, one tensor at a time and without torch."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf import GGMLQuantizationType as Storage
from gguf.utility import LocalTensor
from numpy.typing import NDArray

from aurora_cot.engine.checkpoint import Shape, find_tensors, floats, read_json, unsupported
from aurora_cot.models.embedded.disk import readable_size, require_room
from aurora_cot.runtime import progress

_ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}
_LLAMA3_SPLIT = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_ROWS_AT_ONCE = 1024


def write_gguf(repo: str, sources: Mapping[str, Path], target: Path) -> None:
    shape = Shape.read(repo, sources["config.json"])
    architecture = _ARCHITECTURES[shape.architecture]
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[architecture])
    _add_shape(writer, repo, shape)
    try:
        _add_tokenizer(writer, repo, sources, shape.vocabulary)
    except KeyError as error:
        raise unsupported(repo, f"a configuration without {error}") from error
    names = gguf.get_tensor_name_map(architecture, len(shape.rotary))
    tensors = {}
    for theirs, tensor in find_tensors(repo, sources, shape).items():
        if not (ours := names.get_name(theirs, try_suffixes=(".weight",))):
            raise unsupported(repo, f"the tensor {theirs}")
        tensors[ours] = tensor

    size = 0
    for name, tensor in tensors.items():
        storage = _storage(name, tensor)
        length = math.prod(gguf.quant_shape_to_byte_shape(tensor.shape, storage))
        writer.add_tensor_info(name, tensor.shape, np.dtype(np.float32), length, storage)
        size += length
    require_room(target.parent, size)
    progress.notice(f"Converting {repo} for llama.cpp ({readable_size(size)}), once.")

    rotated = {"attn_q": shape.heads, "attn_k": shape.key_value_heads}
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        with progress.bar("Converting", len(tensors), "tensor") as bar:
            for name, tensor in tensors.items():
                rows = _quantize(tensor, _storage(name, tensor))
                heads = rotated.get(name.split(".")[-2])
                writer.write_tensor_data(_interleave(rows, heads) if heads else rows)
                bar.update()
    finally:
        writer.close()


def _add_shape(writer: gguf.GGUFWriter, repo: str, shape: Shape) -> None:
    writer.add_name(repo)
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    writer.add_vocab_size(shape.vocabulary)
    writer.add_context_length(shape.context)
    writer.add_block_count(len(shape.rotary))
    writer.add_embedding_length(shape.width)
    writer.add_feed_forward_length(shape.feed_forward)
    writer.add_head_count(shape.heads)
    writer.add_head_count_kv(shape.key_value_heads)
    writer.add_key_length(shape.head_size)
    writer.add_value_length(shape.head_size)
    writer.add_rope_dimension_count(shape.head_size)
    writer.add_rope_freq_base(shape.rope_theta)
    writer.add_layer_norm_rms_eps(shape.epsilon)


def _add_tokenizer(
    writer: gguf.GGUFWriter, repo: str, sources: Mapping[str, Path], vocabulary_size: int
) -> None:
    tokenizer = read_json(sources["tokenizer.json"])
    settings = read_json(sources["tokenizer_config.json"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_pre_tokenizer(repo, tokenizer))

    tokens = [f"[PAD{index}]" for index in range(vocabulary_size)]
    kinds = [gguf.TokenType.UNUSED] * vocabulary_size
    for text, index in tokenizer["model"]["vocab"].items():
        tokens[index], kinds[index] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]], kinds[added["id"]] = added["content"], kind
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])

    for role, add in (
        ("bos_token", writer.add_bos_token_id),
        ("eos_token", writer.add_eos_token_id),
    ):
        if token := settings.get(role):
            add(tokens.index(token if isinstance(token, str) else token["content"]))
    # A chat template that wants a first token writes it.
    writer.add_add_bos_token(False)
    template = sources.get("chat_template.jinja")
    writer.add_chat_template(template.read_text("utf-8") if template else settings["chat_template"])


def _pre_tokenizer(repo: str, tokenizer: dict[str, Any]) -> str:
    """llama.cpp's name for the way text is split before merging. A wrong one fails silently."""
    match tokenizer["pre_tokenizer"], tokenizer["model"].get("ignore_merges", False):
        case {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]}, False:
            return "smollm"
        case {"pretokenizers": [{"pattern": {"Regex": split}}, {"type": "ByteLevel"}]}, True:
            if split == _LLAMA3_SPLIT:
                return "llama-bpe"
    raise unsupported(repo, "its kind of tokenizer")


def _storage(name: str, tensor: LocalTensor) -> Storage:
    if len(tensor.shape) == 1:
        return Storage.F32
    if tensor.shape[-1] % gguf.GGML_QUANT_SIZES[Storage.Q4_0][0]:
        return Storage.F16
    # These score every next token, so they keep more bits.
    return Storage.Q8_0 if name in ("token_embd.weight", "output.weight") else Storage.Q4_0


def _quantize(tensor: LocalTensor, storage: Storage) -> NDArray[Any]:
    starts = range(0, tensor.shape[0], _ROWS_AT_ONCE)
    parts = (floats(tensor, slice(start, start + _ROWS_AT_ONCE)) for start in starts)
    return np.concatenate([gguf.quantize(part, storage) for part in parts])


def _interleave(rows: NDArray[Any], heads: int) -> NDArray[Any]:
    """transformers rotates each head's two halves against each other; llama.cpp, adjacent pairs."""
    return rows.reshape(heads, 2, -1, rows.shape[-1]).swapaxes(1, 2).reshape(rows.shape)
