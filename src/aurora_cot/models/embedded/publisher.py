"""A publisher's safetensors, and the place where what is converted from them is kept."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from aurora_cot.core.errors import InputError, ModelError
from aurora_cot.runtime import progress

_REQUIRED = ("config.json", "tokenizer.json", "tokenizer_config.json")
_OPTIONAL = ("chat_template.jinja",)


def listing(repo: str) -> list[str]:
    """The repository's files. With no hub in reach, safetensors that are here will do."""
    from aurora_cot.models.embedded import hub

    try:
        return hub.listing(repo)
    except hub.Unavailable:
        if not is_here(repo):
            raise
        return list(hub.cached(repo))


def is_here(repo: str) -> bool:
    from aurora_cot.models.embedded import hub

    return bool(_tensor_files(hub.cached(repo)))


def download(repo: str, files: Collection[str]) -> dict[str, Path]:
    from aurora_cot.engine.checkpoint import Shape
    from aurora_cot.models.embedded import hub

    tensors = _tensor_files(files)
    if not tensors or not all(file in files for file in _REQUIRED):
        raise InputError(
            f"{repo} holds neither a GGUF file nor a language model's safetensors; "
            "name a GGUF repository."
        )
    # Refuse what cannot be converted before the user has paid for its weights.
    Shape.read(repo, hub.download(repo, ["config.json"], announce=False)["config.json"])
    described_by = [file for file in (*_REQUIRED, *_OPTIONAL) if file in files]
    return hub.download(repo, [*described_by, *tensors])


def converted_path(repo: str, ending: str) -> Path:
    from huggingface_hub import constants

    owner, name = repo.split("/")
    return Path(constants.HF_ASSETS_CACHE, "aurora-cot", owner, f"{name}-{ending}")


@contextmanager
def only_writer(repo: str, lock_file: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock_file.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(lock_file)
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        progress.notice(f"Waiting for another process that is preparing {repo}.")
        held = lock.acquire()
    with held:
        yield


@contextmanager
def storing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ModelError(
            f"Cannot store the model ({error.strerror or error}); "
            "set HF_HOME to a writable folder with room for it."
        ) from error


def _tensor_files(files: Collection[str]) -> list[str]:
    return [file for file in files if re.fullmatch(r"model[-\w]*\.safetensors", file)]
