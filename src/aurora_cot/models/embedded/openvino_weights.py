"""A model's weights for OpenVINO: a folder, converted once from the publisher's safetensors."""

import json
import math
import subprocess
import tempfile
from collections.abc import Collection
from pathlib import Path

from aurora_cot.core.errors import ModelError
from aurora_cot.engine.orders import Convert
from aurora_cot.models.embedded import disk, hub, processes
from aurora_cot.runtime import progress

# The end of the folder's name. Raise it when `engine.convert` changes what it writes.
_CONVERSION = "int4-aurora-v1"
_SIZES = "sizes.json"
_BYTES_A_WEIGHT = 0.57


def folder_of(repo: str) -> Path:
    return hub.converted_path(repo, _CONVERSION)


def stored(repo: str) -> Path | None:
    folder = folder_of(repo)
    try:
        sizes = json.loads((folder / _SIZES).read_bytes())
        whole = all((folder / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError):
        return None
    return folder if whole else None


def convert(repo: str, files: Collection[str]) -> Path:
    from aurora_cot.engine.checkpoint import Shape, find_tensors

    with disk.only_writer(folder := folder_of(repo)):
        if stored(repo):
            return folder
        sources = hub.download_checkpoint(repo, files)
        shape = Shape.read(repo, sources["config.json"])
        tensors = find_tensors(repo, sources, shape).values()
        size = int(sum(math.prod(each.shape) for each in tensors) * _BYTES_A_WEIGHT)
        with disk.drafting(folder) as draft:
            disk.require_room(draft, size)
            progress.notice(f"Converting {repo} for OpenVINO ({disk.readable_size(size)}), once.")
            _run(Convert(repo, sources, draft), layers=len(shape.rotary))
            sizes = {path.name: path.stat().st_size for path in draft.iterdir()}
            (draft / _SIZES).write_text(json.dumps(sizes), "utf-8")
    return folder


def _run(order: Convert, layers: int) -> None:
    with (
        tempfile.TemporaryFile() as log,
        processes.start(order, subprocess.PIPE, log) as process,  # leaving the block ends it
        progress.bar("Converting", layers, "layer") as bar,
    ):
        for _ in process.stdout or ():
            bar.update()
        if process.wait():
            cause = processes.last_words(processes.read_log(log))
            raise ModelError(
                f"{order.repo} could not be converted ({cause}); "
                "try again, or set AURORA_ENGINE=llama.cpp."
            )
