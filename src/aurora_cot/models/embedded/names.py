"""What a name that starts with `local` stands for."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from aurora_cot.core.errors import InputError


@dataclass(frozen=True)
class HubModel:
    repo: str
    file: str | None = None
    publisher: str | None = None
    """The repository to convert where the hub, or a mirror of it, refuses `repo`."""

    @property
    def source(self) -> str | None:
        """The repository whose safetensors may be converted. None if only its file will do."""
        return self.publisher if self.file else self.repo


DEFAULT = HubModel("ggml-org/SmolLM3-3B-GGUF", "SmolLM3-Q4_K_M.gguf", "HuggingFaceTB/SmolLM3-3B")

_PART = r"(?![^:]*--|.*\.\.)\w(?:[\w.-]{0,94}\w)?(?<!\.git)"
_ON_HUB = re.compile(rf"({_PART}/{_PART})(?::(\w[\w./+-]*\.gguf))?", re.ASCII | re.IGNORECASE)


def is_local(name: str) -> bool:
    return name == "local" or name.startswith("local:")


def parse(name: str) -> HubModel | Path:
    if name == "local":
        return DEFAULT
    if is_local(name):
        target = name.removeprefix("local:")
        on_hub = _ON_HUB.fullmatch(target)
        # `models/small.gguf` has the shape of a repository too.
        if target.lower().endswith(".gguf") and not (on_hub and on_hub[2]):
            return Path(os.path.expanduser(target)).absolute()  # noqa: PTH111 (Path's can raise)
        if on_hub:
            return HubModel(on_hub[1], on_hub[2])
    raise InputError(
        f"{name!r} names no embedded model; write local, local:PATH.gguf, local:OWNER/REPO "
        "or local:OWNER/REPO:FILE.gguf."
    )
