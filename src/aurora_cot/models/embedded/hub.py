"""Files of the Hugging Face hub, through its ordinary cache."""

from collections.abc import Sequence
from pathlib import Path

from huggingface_hub import (
    HfFileMetadata,
    constants,
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    model_info,
)
from huggingface_hub.errors import GatedRepoError, HfHubHTTPError, OfflineModeIsEnabled
from huggingface_hub.utils import httpx  # type: ignore[attr-defined]  # the hub's own HTTP client

from aurora_cot.core.errors import ModelError
from aurora_cot.models.embedded.disk import readable_size, require_room
from aurora_cot.runtime import progress

# Otherwise the library describes the user's tools in each request.
constants.HF_HUB_DISABLE_TELEMETRY = True

_TIMEOUT = 15
_HUB_FAULTS = (httpx.HTTPError, OfflineModeIsEnabled)


class Unavailable(ModelError):
    """The hub cannot be reached, or will not give the repository."""


def cached(repo: str) -> dict[str, Path]:
    """The repository's files that are already here, by name. Makes no request."""
    folder = _folder(repo)
    try:
        snapshot = folder / "snapshots" / (folder / "refs" / "main").read_text("utf-8").strip()
    except FileNotFoundError:
        return {}
    files = (path for path in snapshot.rglob("*") if path.is_file())
    return {path.relative_to(snapshot).as_posix(): path for path in files}


def listing(repo: str) -> list[str]:
    try:
        return [file.rfilename for file in model_info(repo, timeout=_TIMEOUT).siblings or []]
    except _HUB_FAULTS as error:
        raise Unavailable(_explain(repo, error)) from error


def download(repo: str, names: Sequence[str], *, announce: bool = True) -> dict[str, Path]:
    """Get the files that are not here yet, saying first how much that is."""
    here = cached(repo)
    wanted = {name: _describe(repo, name) for name in names if name not in here}
    if wanted and announce:
        size = sum(file.size or 0 for file in wanted.values())
        require_room(Path(constants.HF_HUB_CACHE), size)
        progress.notice(
            f"Downloading {repo} ({readable_size(size)}) into {constants.HF_HUB_CACHE}, once."
        )
    for name, file in wanted.items():
        # The library neither resumes nor removes what a killed download left.
        for leftover in _folder(repo).glob(f"blobs/{file.etag}*.incomplete"):
            leftover.unlink(missing_ok=True)
        try:
            here[name] = Path(hf_hub_download(repo, name))
        except (httpx.HTTPError, OSError, RuntimeError) as error:
            cause = getattr(error, "strerror", None) or "the connection broke"
            raise ModelError(
                f"The download of {name} from {repo} failed ({cause}); "
                "run the command again, and finished files will be kept."
            ) from error
    return {name: here[name] for name in names}


def _describe(repo: str, name: str) -> HfFileMetadata:
    try:
        return get_hf_file_metadata(hf_hub_url(repo, name), timeout=_TIMEOUT)
    except _HUB_FAULTS as error:
        raise Unavailable(_explain(f"{name} of {repo}", error)) from error


def _folder(repo: str) -> Path:
    return Path(constants.HF_HUB_CACHE, f"models--{repo.replace('/', '--')}")


def _explain(wanted: str, error: Exception) -> str:
    if isinstance(error, GatedRepoError):
        return f"{wanted} is gated; accept its licence on its Hugging Face page and set HF_TOKEN."
    if not isinstance(error, HfHubHTTPError):
        return (
            f"{wanted} is not on this machine yet and the Hugging Face hub cannot be reached; "
            "go online once, or name a file with local:PATH.gguf."
        )
    status = error.response.status_code
    advice = "check the name, and set HF_TOKEN if it is private"
    if status == 429 or status >= 500:
        advice = "try again later"
    return f"The Hugging Face hub did not give {wanted} (HTTP {status}); {advice}."
