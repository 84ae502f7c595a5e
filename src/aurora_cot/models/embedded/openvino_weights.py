"""A model's weights for OpenVINO: a folder, converted once from the publisher's safetensors."""

import json
import math
import os
import shutil
import subprocess
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path

from aurora_cot.core.errors import ModelError
from aurora_cot.engine.orders import Convert
from aurora_cot.models.embedded import processes, publisher
from aurora_cot.models.embedded.disk import readable_size, require_room
from aurora_cot.runtime import progress

# The end of the folder's name. Raise it when `engine.convert` changes what it writes.
_CONVERSION = "int4-aurora-v1"
_SIZES = "sizes.json"
_BYTES_A_WEIGHT = 0.57


def folder_of(repo: str) -> Path:
    return publisher.converted_path(repo, _CONVERSION)


def stored(repo: str) -> Path | None:
    folder = folder_of(repo)
    try:
        sizes = json.loads((folder / _SIZES).read_bytes())
        whole = all((folder / name).stat().st_size == size for name, size in sizes.items())
    except (OSError, ValueError):
        return None
    return folder if whole else None


def convert(repo: str, files: Collection[str]) -> Path:
    folder = folder_of(repo)
    with publisher.storing(), publisher.only_writer(repo, folder.with_name(f"{folder.name}.lock")):
        if not stored(repo):
            sources = publisher.download(repo, files)
            shutil.rmtree(folder, ignore_errors=True)  # what a killed conversion left
            try:
                _write(repo, sources, folder)
            except BaseException:
                shutil.rmtree(folder, ignore_errors=True)
                raise
    return folder


def _write(repo: str, sources: Mapping[str, Path], folder: Path) -> None:
    from aurora_cot.engine.checkpoint import Shape, find_tensors

    shape = Shape.read(repo, sources["config.json"])
    weights = sum(math.prod(each.shape) for each in find_tensors(repo, sources, shape).values())
    size = int(weights * _BYTES_A_WEIGHT)
    require_room(folder, size)
    progress.notice(f"Converting {repo} for OpenVINO ({readable_size(size)}), once.")
    order = Convert(repo, {name: str(path) for name, path in sources.items()}, str(folder))
    _run(order, layers=len(shape.rotary))
    sizes = {}
    for path in folder.iterdir():
        with path.open("r+b") as file:
            os.fsync(file.fileno())
        sizes[path.name] = path.stat().st_size
    (folder / _SIZES).write_text(json.dumps(sizes), "utf-8")  # last, since it says "whole"


def _run(order: Convert, layers: int) -> None:
    with tempfile.TemporaryFile() as log, processes.start(order, subprocess.PIPE, log) as process:
        try:
            with progress.bar("Converting", layers, "layer") as bar:
                for _ in process.stdout or ():
                    bar.update()
            if process.wait():
                cause = processes.last_words(processes.read_log(log))
                raise ModelError(
                    f"{order.repo} could not be converted ({cause}); "
                    "try again, or set AURORA_ENGINE=llama.cpp."
                )
        finally:
            processes.stop(process)
