"""Which engine serves a model on this machine, and so which weights it needs."""

import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from aurora_cot.core.errors import InputError, ModelError
from aurora_cot.models.embedded import gguf_weights, openvino_weights, publisher, sizing
from aurora_cot.models.embedded.disk import NoRoom
from aurora_cot.models.embedded.names import HubModel, parse
from aurora_cot.runtime import progress

OPENVINO, LLAMA = "OpenVINO", "llama.cpp"


def of(weights: Path) -> str:
    return OPENVINO if weights.is_dir() else LLAMA


def preferred() -> str:
    """The engine for a model that either can serve."""
    if forced := _forced():
        return forced
    wins = not sizing.program() and find_spec("openvino_genai") and _suits_openvino()
    return OPENVINO if wins else LLAMA


def weights_for(name: str) -> Path:
    """Downloads and converts what is missing, saying so first."""
    model = parse(name)
    is_gguf = isinstance(model, Path) or (model.file and not model.publisher)
    if preferred() == OPENVINO and isinstance(model, HubModel) and not is_gguf:
        folder = openvino_weights.stored(model.publisher or model.repo) or _convert(model)
        if folder:
            return folder
    if not (sizing.program() or find_spec("xllamacpp")):
        raise ModelError(
            f"{name} needs llama.cpp, whose package (xllamacpp) is not installed; it has no wheel "
            "for some machines. Name a llama-server in AURORA_LLAMA_SERVER, or a model in --model."
        )
    return gguf_weights.fetch(name)


def _convert(model: HubModel) -> Path | None:
    """None where llama.cpp should serve the model after all."""
    from aurora_cot.models.embedded import hub

    repo = model.publisher or model.repo
    if gguf_weights.stored(model) and not publisher.is_here(repo):
        if not _forced():
            if model.publisher:
                _say_once(
                    "The model that you have runs on llama.cpp. OpenVINO is faster here: "
                    "`AURORA_ENGINE=openvino aurora prepare` downloads 6.2 GB for it, once. "
                    "AURORA_ENGINE=llama.cpp keeps things as they are, without this line."
                )
            return None
        if any(file.endswith(".gguf") for file in hub.cached(repo)):
            return None
    try:
        files = publisher.listing(repo)
        if not model.publisher and any(file.endswith(".gguf") for file in files):
            return None
        return openvino_weights.convert(repo, files)
    except (hub.Unavailable, NoRoom) as error:
        if _forced() or not (model.publisher or gguf_weights.stored(model)):
            raise
        _say_once(f"{error} Trying llama.cpp instead.")
        return None


def _forced() -> str | None:
    named = os.environ.get("AURORA_ENGINE", "")
    engine = {OPENVINO.lower(): OPENVINO, LLAMA: LLAMA}.get(named.lower())
    if named and not engine:
        raise InputError(f"AURORA_ENGINE is {named!r}; give openvino or llama.cpp, or unset it.")
    if engine == OPENVINO and not find_spec("openvino_genai"):
        raise InputError("AURORA_ENGINE is openvino; install openvino-genai, or unset it.")
    return engine


def _suits_openvino() -> bool:
    """It needs AVX-512 or VNNI. With plain AVX2 it only ties, for a larger download."""
    from numpy._core._multiarray_umath import __cpu_features__  # type: ignore[import-not-found]

    # NumPy does not know the VNNI of Intel's laptops, and only Linux tells of it.
    flags = Path("/proc/cpuinfo").read_bytes() if sys.platform == "linux" else b""
    return bool(__cpu_features__.get("AVX512_SKX")) or b" avx_vnni" in flags


_say_once = cache(progress.notice)
