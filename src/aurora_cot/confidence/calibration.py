"""Keeps the fits, and gives an answer the confidence of the one that covers it, if any does.

Everything here touches the disk, so it blocks.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from aurora_cot.confidence.fits import Confidence, Embed, Fit
from aurora_cot.confidence.signals import Signals, raw_confidence, signals_of
from aurora_cot.core.errors import AuroraError
from aurora_cot.runtime.progress import notice
from aurora_cot.storage.home import folder, home, write_whole
from aurora_cot.storage.migrations.results import upgraded_fit

VERSION = 2
SHIPPED = Path(__file__).with_name("calibration.json")
FITS = TypeAdapter(list[Fit])

_AGAIN = "fit it again with aurora eval --calibrate"


def estimate(
    signals: Signals,
    question: str,
    embed: Embed,
    *,
    model: str,
    question_type: str,
    recipe: str,
    fits: Iterable[Fit] | None = None,
) -> Confidence:
    """`fits` stand in for those stored."""
    key = model, question_type, recipe
    own = _stored() if fits is None else list(fits)
    fit = next((each for each in own if each.key == key), None)
    if fit is None and fits is None:
        if any(each.key[:2] == (model, question_type) for each in own):
            _say_once(
                home(),
                "Your calibration is not used, since it was made with other weights, settings, "
                f"prompts or sources, or by another release; {_AGAIN}.",
            )
        fit = next((each for each in _shipped() if each.key == key), None)
    if fit:
        try:
            return fit.apply(signals, question, embed)
        except AuroraError as error:
            _say_once(home(), f"Confidence is not calibrated. {error}")
    return Confidence(raw_confidence(signals), False, signals)


def rescore(
    result: Mapping[str, Any], model: str, embed: Embed, fits: Iterable[Fit] | None = None
) -> Confidence:
    """The confidence that a saved result would be given now."""
    if not (signals := signals_of(result)):
        return Confidence(result.get("confidence", 0.0), False, {})
    return estimate(
        signals,
        result["question"],
        embed,
        model=model,
        question_type=result["question_type"],
        recipe=result["recipe"],
        fits=fits,
    )


def store(fit: Fit) -> Path:
    name = hashlib.sha256(json.dumps(fit.key).encode()).hexdigest()
    path = folder("calibration") / f"{name}.json"
    if _is_newer(path):
        raise AuroraError(f"{path} is from a newer aurora-cot; upgrade, or delete that file.")
    write_whole(path, fit.model_dump_json(indent=2) + "\n")
    return path


def seen_by(keys: Iterable[tuple[str, str, str]]) -> set[str]:
    """The examples that these stored fits learned from, on which no threshold may be tested."""
    stored = {fit.key: fit.seen for fit in reversed(_stored())}
    return {example for key in set(keys) for example in stored.get(key, ())}


@cache
def _shipped() -> list[Fit]:
    return FITS.validate_json(SHIPPED.read_bytes())


def _stored() -> list[Fit]:
    """The newest first: a recipe that was renamed may have a file under each name."""
    found = []
    for path in (home() / "calibration").glob("*.json"):
        with suppress(OSError):
            status = path.stat()
            found.append(((status.st_mtime_ns, status.st_ino, status.st_size), path))
    return [fit for edition, path in sorted(found, reverse=True) if (fit := _load(path, edition))]


@lru_cache(maxsize=1024)
def _load(path: Path, edition: tuple[int, ...]) -> Fit | None:
    """`edition` only keys the cache, so that a new fit is seen and a bad one is named once."""
    try:
        return Fit.model_validate(upgraded_fit(json.loads(path.read_bytes())))
    except (OSError, ValueError, KeyError, TypeError):
        if _is_newer(path):
            notice(f"A calibration is not used: {path} is from a newer aurora-cot; upgrade.")
        else:
            notice(f"A calibration is not used: {path} is damaged; delete it, or {_AGAIN}.")
        return None


def _is_newer(path: Path) -> bool:
    try:
        return bool(json.loads(path.read_bytes())["version"] > VERSION)
    except (OSError, ValueError, KeyError, TypeError):
        return False


@cache
def _say_once(about: Path, message: str) -> None:
    notice(message)
