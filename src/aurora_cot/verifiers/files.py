"""The files of the models that the local verifier runs on."""

import threading
import time
from collections.abc import Sequence
from pathlib import Path

from aurora_cot.core.errors import AuroraError

# Offline, each try waits for a time-out, and every claim would make one.
_RETRY_SECONDS = 60
_next_try: dict[str, float] = {}
_lock = threading.Lock()


def fetch(model: str, names: Sequence[str]) -> dict[str, Path]:
    """From the Hugging Face cache. A download is announced first."""
    from aurora_cot.models.embedded import hub

    with _lock:
        if hub.cached(model).keys() >= set(names) or time.time() > _next_try.get(model, 0):
            try:
                return hub.download(model, names)
            except hub.Unavailable:
                _next_try[model] = time.time() + _RETRY_SECONDS
    raise AuroraError(
        f"The verifier's model {model} is not on this machine, and the Hugging Face hub did not "
        "give it; run `aurora prepare` once while online."
    )
