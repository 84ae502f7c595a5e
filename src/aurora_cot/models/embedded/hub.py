"""Files of the Hugging Face hub, through its ordinary cache."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import huggingface_hub as hf

from aurora_cot.core.errors import InputError, ModelError
from aurora_cot.models.embedded.disk import readable_size, require_room
from aurora_cot.runtime import progress

_TIMEOUT = 15
_REQUIRED = ("config.json", "tokenizer.json", "tokenizer_config.json")
_OPTIONAL = ("chat_template.jinja",)


class Unavailable(ModelError):
    """The hub cannot be reached, or will not give the repository."""


def cached(repo: str) -> dict[str, Path]:
    """The repository's files that are already here, by name. Makes no request."""
    folder = _folder(repo)
    try:
        snapshot = folder / "snapshots" / (folder / "refs" / "main").read_text("utf-8").strip()
    except OSError:
        return {}
    files = (path for path in snapshot.rglob("*") if path.is_file())
    return {path.relative_to(snapshot).as_posix(): path for path in files}


def converted_path(repo: str, ending: str) -> Path:
    """Where to keep what we make of a repository's files."""
    owner, name = repo.split("/")
    return Path(_settings().HF_ASSETS_CACHE, "aurora-cot", owner, f"{name}-{ending}")


def listing(repo: str) -> list[str]:
    """The repository's files. With no hub in reach, safetensors that are here will do."""
    here = list(cached(repo))
    try:
        with _asking_for(repo):
            return [file.rfilename for file in hf.model_info(repo, timeout=_TIMEOUT).siblings or []]
    except Unavailable:
        if not safetensors(here):
            raise
        return here


def safetensors(files: Collection[str]) -> list[str]:
    return [file for file in files if re.fullmatch(r"model[-\w]*\.safetensors", file)]


def download(repo: str, names: Sequence[str], *, announce: bool = True) -> dict[str, Path]:
    """Get the files that are not here yet, saying first how much that is."""
    here = cached(repo)
    wanted = {name: _describe(repo, name) for name in names if name not in here}
    if wanted and announce:
        size, cache = sum(file.size or 0 for file in wanted.values()), _folder(repo).parent
        require_room(cache, size)
        progress.notice(f"Downloading {repo} ({readable_size(size)}) into {cache}, once.")
    for name, file in wanted.items():
        # The library neither resumes nor removes what a killed download left.
        for leftover in _folder(repo).glob(f"blobs/{file.etag}*.incomplete"):
            leftover.unlink(missing_ok=True)
        try:
            here[name] = Path(hf.hf_hub_download(repo, name))
        except (_http_error(), OSError, RuntimeError) as error:
            cause = getattr(error, "strerror", None) or "the connection broke"
            raise ModelError(
                f"The download of {name} from {repo} failed ({cause}); "
                "run the command again, and finished files will be kept."
            ) from error
    return {name: here[name] for name in names}


def download_checkpoint(repo: str, files: Collection[str]) -> dict[str, Path]:
    """Those of a language model's files that a conversion reads."""
    from aurora_cot.engine.checkpoint import Shape

    if not safetensors(files) or not all(file in files for file in _REQUIRED):
        raise InputError(
            f"{repo} holds neither a GGUF file nor a language model's safetensors; "
            "name a GGUF repository."
        )
    # Refuse what cannot be converted before the user has paid for its weights.
    Shape.read(repo, download(repo, ["config.json"], announce=False)["config.json"])
    described_by = [file for file in (*_REQUIRED, *_OPTIONAL) if file in files]
    return download(repo, [*described_by, *safetensors(files)])


def _describe(repo: str, name: str) -> "hf.HfFileMetadata":
    with _asking_for(f"{name} of {repo}"):
        return hf.get_hf_file_metadata(hf.hf_hub_url(repo, name), timeout=_TIMEOUT)


@contextmanager
def _asking_for(wanted: str) -> Iterator[None]:
    from huggingface_hub.errors import GatedRepoError, HfHubHTTPError, OfflineModeIsEnabled

    try:
        yield
    except GatedRepoError as error:
        raise Unavailable(
            f"{wanted} is gated; accept its licence on its Hugging Face page and set HF_TOKEN."
        ) from error
    except HfHubHTTPError as error:
        status = error.response.status_code
        advice = "check the name, and set HF_TOKEN if it is private"
        if status == 429 or status >= 500:
            advice = "try again later"
        raise Unavailable(
            f"The Hugging Face hub did not give {wanted} (HTTP {status}); {advice}."
        ) from error
    except (_http_error(), OfflineModeIsEnabled) as error:
        raise Unavailable(
            f"{wanted} is not on this machine yet and the Hugging Face hub cannot be reached; "
            "go online once, or name a file with local:PATH.gguf."
        ) from error


def _http_error() -> type[Exception]:
    """Of the hub's own HTTP library, which a model that is already here need not wait for."""
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

    return httpx.HTTPError


def _folder(repo: str) -> Path:
    return Path(_settings().HF_HUB_CACHE, f"models--{repo.replace('/', '--')}")


def _settings() -> Any:
    """Imported late, because that reads HF_HOME, which a host may set after importing us."""
    from huggingface_hub import constants

    constants.HF_HUB_DISABLE_TELEMETRY = True  # or each request describes the user's tools
    return constants
