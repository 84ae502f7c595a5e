import errno
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import gguf
import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import save

from aurora_cot.core.errors import InputError, ModelError
from aurora_cot.models.embedded import fetch
from aurora_cot.models.embedded.names import DEFAULT

READY = b"GGUF" + bytes(3_000_000)
TINY = "local:acme/tiny"


def publication(**changes):
    """The files of a one-layer Llama with random weights."""
    config = {
        "model_type": "llama",
        "vocab_size": 4,
        "hidden_size": 32,
        "intermediate_size": 32,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "max_position_embeddings": 64,
        "rms_norm_eps": 1e-5,
        "rope_theta": 1e4,
    }
    tokenizer = {
        "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]},
        "model": {"vocab": {"a": 0, "b": 1, "ab": 2}, "merges": ["a b"]},
        "added_tokens": [{"id": 3, "content": "<end>", "special": True}],
    }
    matrices = [f"self_attn.{x}_proj" for x in "qkvo"] + [
        f"mlp.{x}_proj" for x in ("up", "down", "gate")
    ]
    shapes = {f"layers.0.{name}": (32, 32) for name in matrices} | {
        "layers.0.input_layernorm": (32,),
        "layers.0.post_attention_layernorm": (32,),
        "norm": (32,),
        "embed_tokens": (4, 32),
    }
    random = np.random.default_rng(0)
    tensors = {f"model.{name}.weight": random.random(s, np.float32) for name, s in shapes.items()}
    return {
        "config.json": json.dumps(config | changes).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "tokenizer_config.json": b'{"eos_token": "<end>", "chat_template": "{{ messages }}"}',
        "model.safetensors": save(tensors),
    }


def downloaded(hub):
    return [p.rpartition("/")[2] for verb, p in hub.requests if verb == "GET" and "/resolve/" in p]


def test_the_ready_file_is_announced_before_it_is_downloaded(hub, monkeypatch):
    hub.repos = {DEFAULT.repo: {DEFAULT.file: READY}, DEFAULT.publisher: publication()}
    said = []
    monkeypatch.setattr(
        "aurora_cot.runtime.progress.notice", lambda m: said.append((m, downloaded(hub)))
    )
    assert fetch("local").read_bytes() == READY
    [(message, by_then)] = said
    assert f"{DEFAULT.repo} (3 MB)" in message
    assert (by_then, downloaded(hub)) == ([], [DEFAULT.file])


def test_the_publishers_weights_are_converted_where_the_ready_file_is_refused(hub):
    hub.repos = {DEFAULT.publisher: publication()}
    stored = {t.name: t.tensor_type.name for t in gguf.GGUFReader(fetch("local")).tensors}
    assert stored["token_embd.weight"] == "Q8_0"
    assert stored["blk.0.ffn_up.weight"] == "Q4_0"
    assert stored["output_norm.weight"] == "F32"


@pytest.mark.parametrize(
    "name", ["local", TINY, "local:acme/ready", "local:acme/ready:a-Q8_0.gguf"]
)
def test_the_second_fetch_makes_no_request(hub, name):
    ready = {"a-Q8_0.gguf": READY, "a-Q4_K_M.gguf": READY + b"4"}
    hub.repos = {DEFAULT.publisher: publication(), "acme/tiny": publication(), "acme/ready": ready}
    first = fetch(name)
    hub.requests.clear()
    assert fetch(name) == first
    assert hub.requests == []


def test_a_repository_gives_its_usual_file_or_asks_for_a_choice(hub):
    files = dict.fromkeys(["a-Q8_0.gguf", "a-F16.gguf", "mmproj-Q4_K_M.gguf"], READY)
    hub.repos = {"acme/many": files, "acme/usual": files | {"a-Q4_K_M.gguf": READY}}
    assert fetch("local:acme/usual").name == "a-Q4_K_M.gguf"
    with pytest.raises(InputError, match=r"local:acme/many:a-Q8_0\.gguf"):
        fetch("local:acme/many")


def test_every_file_of_a_split_model_is_downloaded(hub):
    shards = [f"a-q4_k_m-0000{number}-of-00002.gguf" for number in (1, 2)]
    hub.repos = {"acme/split": {name: b"GGUF" + name.encode() for name in shards}}
    assert fetch("local:acme/split").name == shards[0]
    assert downloaded(hub) == shards


def test_callers_that_arrive_together_convert_once(hub, caplog):
    hub.repos = {"acme/tiny": publication()}
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(fetch, [TINY] * 4))) == 1
    assert caplog.text.count("Converting") == 1


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b"", lambda b: bytes(len(b))])
def test_a_damaged_conversion_is_rebuilt_even_offline(hub, monkeypatch, damage):
    hub.repos = {"acme/tiny": publication()}
    path = fetch(TINY)
    whole = path.read_bytes()
    path.write_bytes(damage(whole))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert fetch(TINY).read_bytes() == whole


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_damaged_source_is_named(hub, name):
    hub.repos = {"acme/tiny": publication()}
    hub.repos["acme/tiny"][name] = hub.repos["acme/tiny"][name][:-20]
    with pytest.raises(ModelError, match="is damaged; delete it"):
        fetch(TINY)


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "No space"), ModelError)],
)
def test_a_broken_conversion_leaves_no_file_and_can_be_repeated(hub, tmp_path, fault, raised):
    def fail(*_):
        raise fault

    hub.repos = {"acme/tiny": publication()}
    with pytest.MonkeyPatch.context() as patch, pytest.raises(raised):
        patch.setattr(gguf.GGUFWriter, "write_tensor_data", fail)
        fetch(TINY)
    assert {path.suffix for path in (tmp_path / "assets").rglob("*.*")} <= {".lock"}
    assert len(gguf.GGUFReader(fetch(TINY)).tensors) == 11


def test_a_broken_download_is_reported_and_the_next_leaves_nothing_over(hub, monkeypatch):
    monkeypatch.setattr("huggingface_hub.file_download.time.sleep", lambda _: None)
    hub.repos, hub.drops = {DEFAULT.repo: {DEFAULT.file: READY}}, True
    with pytest.raises(ModelError, match="run the command again"):
        fetch("local")
    hub.drops = False
    blob = fetch("local").resolve()
    assert blob.read_bytes() == READY

    blob.rename(blob.with_name(f"{blob.name}.killed.incomplete"))
    assert fetch("local").read_bytes() == READY
    assert not list(Path(constants.HF_HUB_CACHE).rglob("*.incomplete"))


def test_a_full_disk_is_found_before_the_download(hub, monkeypatch):
    hub.repos = {DEFAULT.repo: {DEFAULT.file: READY}}
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1_000_000))
    with pytest.raises(ModelError, match=r"needs 3 MB .* HF_HOME"):
        fetch("local")
    assert downloaded(hub) == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"model_type": "mamba"}, "architecture 'mamba'"), ({"rope_scaling": {"factor": 8}}, "rope")],
)
def test_an_unsupported_model_is_refused_before_its_weights_are_downloaded(hub, change, cause):
    hub.repos = {"acme/tiny": publication(**change)}
    with pytest.raises(InputError, match=cause):
        fetch(TINY)
    assert downloaded(hub) == ["config.json"]


def test_an_unknown_repository_or_file_is_named(hub):
    hub.repos = {"acme/tiny": {"README.md": b"Hello"}}
    with pytest.raises(ModelError, match=r"acme/absent \(HTTP 403\); check the name"):
        fetch("local:acme/absent")
    with pytest.raises(ModelError, match=r"absent\.gguf of acme/tiny \(HTTP 404\)"):
        fetch("local:acme/tiny:absent.gguf")
    with pytest.raises(InputError, match="neither a GGUF file nor"):
        fetch(TINY)


def test_a_first_start_with_no_network_says_what_to_do(hub):
    hub.shutdown()
    hub.server_close()
    with pytest.raises(ModelError, match="go online once"):
        fetch("local")
