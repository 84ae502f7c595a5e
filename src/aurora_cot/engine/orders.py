"""What a process of the engine is told. It comes on standard input, so no listing shows a key."""

from pathlib import Path
from typing import NamedTuple


class Launch(NamedTuple):
    weights: Path
    """A folder is OpenVINO's, and a file llama.cpp's."""
    program: str | None
    """The user's own llama-server."""
    threads: int
    port: int
    api_key: str
    slots: int
    slot_context: int
    shared_context: int
    """What llama.cpp's slots have between them."""
    cache_mib: int

    @property
    def alias(self) -> str:
        return self.weights.name.removesuffix(".gguf")


class Convert(NamedTuple):
    repo: str
    sources: dict[str, Path]
    target: Path
