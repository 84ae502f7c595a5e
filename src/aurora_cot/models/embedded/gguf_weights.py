"""From a model's name to a GGUF file on disk: the user's, a downloaded one or a converted one."""

import re
from collections.abc import Collection
from pathlib import Path

from aurora_cot.core.errors import InputError
from aurora_cot.models.embedded import disk, hub
from aurora_cot.models.embedded.names import HubModel, parse
from aurora_cot.runtime import progress

# Part of a converted file's name. Raise it when `gguf_conversion` changes what it writes.
_CONVERSION = "aurora-v1"
_SHARD = re.compile(r"(.+)-\d{5}-of-(\d{5})\.gguf")


def fetch(name: str) -> Path:
    """The model's GGUF file. Once it is here, no request is made."""
    model = parse(name)
    if isinstance(model, Path):
        return _users_file(model)
    if path := stored(model):
        return path
    with disk.only_writer(_converted_path(model.source or model.repo)):
        return stored(model) or _obtain(model)


def among(files: Collection[str]) -> list[str]:
    return [file for file in files if file.endswith(".gguf")]


def _users_file(path: Path) -> Path:
    try:
        if path.is_file() and _is_gguf(path):
            return path
        cause = "it is not a GGUF file" if path.exists() else "there is no such file"
    except OSError as error:
        cause = str(error.strerror)
    raise InputError(f"Cannot use {path} as a model ({cause}); name a GGUF file.")


def _is_gguf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"GGUF"


def stored(model: HubModel) -> Path | None:
    here = hub.cached(model.repo)
    ready = model.file or _choose(here)
    if ready and all(shard in here for shard in _shards(ready)):
        return here[_shards(ready)[0]]
    if model.source and _is_whole(converted := _converted_path(model.source)):
        return converted
    return None


def _obtain(model: HubModel) -> Path:
    if model.file:
        try:
            shards = _shards(model.file)
            return hub.download(model.repo, shards)[shards[0]]
        except hub.Unavailable:
            if not model.publisher:
                raise
            progress.notice(f"{model.repo} is out of reach; trying {model.publisher} instead.")
            return _obtain(HubModel(model.publisher))
    files = hub.listing(model.repo)
    if ready := _choose(files):
        return _obtain(HubModel(model.repo, ready))
    if offered := among(files):
        raise InputError(
            f"{model.repo} holds several GGUF files; name one, as in "
            f"local:{model.repo}:{offered[0]}."
        )
    return _convert(model.repo, files)


def _choose(files: Collection[str]) -> str | None:
    """The usual four-bit file, or the only one. An `mmproj` file is no language model."""
    ready = sorted({_shards(f)[0] for f in among(files) if "mmproj" not in f})
    usual = [file for file in ready if "q4_k_m" in file.lower()]
    return usual[0] if usual else ready[0] if len(ready) == 1 else None


def _shards(file: str) -> list[str]:
    """All the files of a model that may be split. llama.cpp opens the first and finds the rest."""
    if not (split := _SHARD.fullmatch(file)) or not int(split[2]):
        return [file]
    return [f"{split[1]}-{n:05}-of-{split[2]}.gguf" for n in range(1, int(split[2]) + 1)]


def _convert(repo: str, files: Collection[str]) -> Path:
    from aurora_cot.models.embedded import gguf_conversion

    sources = hub.download_checkpoint(repo, files)
    with disk.drafting(path := _converted_path(repo)) as draft:
        gguf_conversion.write_gguf(repo, sources, draft)
        path.with_suffix(".size").write_text(str(draft.stat().st_size), "utf-8")
    return path


def _converted_path(repo: str) -> Path:
    return hub.converted_path(repo, f"Q4_0-{_CONVERSION}.gguf")


def _is_whole(converted: Path) -> bool:
    try:
        size = int(converted.with_suffix(".size").read_bytes())
        return converted.stat().st_size == size and _is_gguf(converted)
    except (OSError, ValueError):
        return False
