"""Which engine serves a model on this machine, and so which weights it needs."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from aurora_cot.core.errors import InputError, ModelError
from aurora_cot.models.embedded import gguf_weights, hub, openvino_weights, sizing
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
    if preferred() == OPENVINO and isinstance(model, HubModel) and model.source:
        folder = openvino_weights.stored(model.source) or _convert(model, model.source)
        if folder:
            return folder
    if not (sizing.program() or find_spec("xllamacpp")):
        raise ModelError(
            f"{name} needs llama.cpp, whose package (xllamacpp) is not installed; it has no wheel "
            "for some machines. Name a llama-server in AURORA_LLAMA_SERVER, or a model in --model."
        )
    return gguf_weights.fetch(name)


def _convert(model: HubModel, repo: str) -> Path | None:
    """None where llama.cpp should serve the model after all."""
    here, has_gguf = hub.cached(repo), gguf_weights.stored(model)
    # Whoever has weights that work is not made to download gigabytes unasked.
    if gguf_weights.among(here) or (has_gguf and not (hub.safetensors(here) or _forced())):
        return None
    try:
        files = hub.listing(repo)
        is_gguf = gguf_weights.among(files) and not model.publisher
        return None if is_gguf else openvino_weights.convert(repo, files)
    except (hub.Unavailable, NoRoom) as error:
        if _forced() or not (model.publisher or has_gguf):
            raise
        progress.notice(f"{error} Trying llama.cpp instead.")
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
