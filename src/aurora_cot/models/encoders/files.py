"""An encoder's files: the publisher's, from the hub, and the graph that is built from them once."""

import shutil
import threading
import time
from pathlib import Path

from aurora_cot.core.errors import ModelError
from aurora_cot.models.embedded import disk, hub

_PUBLISHED = ("config.json", "model.safetensors", "tokenizer.json")
# Part of a built folder's name. Raise it when `network` changes what it writes.
_BUILD = "onnx-aurora-v1"
# Offline, each try waits for a time-out, and every claim would make one.
_RETRY_SECONDS = 60
_next_try: dict[str, float] = {}
_lock = threading.Lock()


def published(repo: str) -> Path:
    """The folder of the model's configuration, tokenizer and safetensors, downloaded if need be."""
    with _lock:
        if hub.cached(repo).keys() >= set(_PUBLISHED) or time.time() > _next_try.get(repo, 0):
            try:
                return hub.download(repo, _PUBLISHED)["config.json"].parent
            except hub.Unavailable:
                _next_try[repo] = time.time() + _RETRY_SECONDS
    raise ModelError(
        f"The model {repo} is not on this machine, and the Hugging Face hub did not give it; "
        "run `aurora prepare` once while online."
    )


def built(repo: str, *, int8: bool) -> Path:
    """The folder of `model.onnx`, `config.json` and `tokenizer.json`."""
    folder = hub.converted_path(repo, f"{'int8' if int8 else 'float'}-{_BUILD}")
    if not folder.is_dir():
        with disk.only_writer(folder):
            if not folder.is_dir():
                _build(published(repo), folder, int8)
    return folder


def damaged(folder: Path, error: Exception) -> ModelError:
    return ModelError(
        f"The model in {folder} cannot be loaded ({type(error).__name__}); "
        "delete that folder and it will be made again."
    )


def _build(checkpoint: Path, folder: Path, int8: bool) -> None:
    from safetensors import SafetensorError

    from aurora_cot.models.encoders import network

    with disk.drafting(folder) as draft:
        draft.mkdir()
        try:
            network.write(checkpoint, draft / "model.onnx", int8=int8)
        except (SafetensorError, ValueError, KeyError) as error:
            raise damaged(checkpoint.parents[1], error) from error
        for name in ("config.json", "tokenizer.json"):
            shutil.copyfile(checkpoint / name, draft / name)
