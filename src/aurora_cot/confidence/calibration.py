"""Keeps the fits, and gives an answer the confidence of the one that covers it, if any does.

Everything here touches the disk, so it blocks.
"""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from aurora_cot.confidence.fits import Confidence, Embed, Fit, FitV1
from aurora_cot.confidence.signals import Signals, raw_confidence, signals_of
from aurora_cot.core.errors import AuroraError
from aurora_cot.runtime.progress import notice
from aurora_cot.storage.home import folder, home, write_whole

VERSION = 2
SHIPPED = Path(__file__).with_name("calibration.json")
FITS = TypeAdapter(list[Fit])

_ANY_FIT: TypeAdapter[Fit | FitV1] = TypeAdapter(Fit | FitV1)
_AGAIN = "fit it again with aurora eval --calibrate"


def estimate(
    signals: Signals,
    question: str,
    embed: Embed,
    *,
    model: str,
    question_type: str,
    recipes: Sequence[str],
    fits: Iterable[Fit | FitV1] | None = None,
) -> Confidence:
    """`recipes` are this run's names, the newest first. `fits` stand in for those stored."""

    def first_of(known: Sequence[Fit | FitV1]) -> Fit | FitV1 | None:
        return next((f for r in recipes for f in known if f.is_for(model, question_type, r)), None)

    own = _stored() if fits is None else list(fits)
    fit = first_of(own)
    if fit is None and fits is None:
        if any(each.key[:2] == (model, question_type) for each in own):
            _say_once(
                home(),
                "Your calibration is not used, since it was made with other weights, settings, "
                f"prompts or sources; {_AGAIN}.",
            )
        fit = first_of(_shipped())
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
    now = estimate(
        signals,
        result["question"],
        embed,
        model=model,
        question_type=result["question_type"],
        recipes=[result["recipe"]],
        fits=fits,
    )
    # A fit of release 0.1 goes by a name for the recipe that a result does not hold.
    by_old_fit = result.get("calibrated") and result.get("confidence_signals") == signals
    key = model, result["question_type"], result["recipe"]
    if by_old_fit and fits is None and not any(fit.is_for(*key) for fit in _stored()):
        return Confidence(result["confidence"], True, signals)
    return now


def store(fit: Fit | FitV1) -> Path:
    name = hashlib.sha256(json.dumps(fit.key).encode()).hexdigest()
    path = folder("calibration") / f"{name}.json"
    if _is_newer(path):
        raise AuroraError(f"{path} is from a newer aurora-cot; upgrade, or delete that file.")
    write_whole(path, fit.model_dump_json(indent=2, exclude={"other_recipes"}) + "\n")
    return path


def seen_by(keys: Iterable[tuple[str, str, str]]) -> set[str]:
    """The examples that these stored fits learned from, on which no threshold may be tested."""
    stored = {fit.key: fit.seen for fit in _stored() if isinstance(fit, Fit)}
    return {example for key in set(keys) for example in stored.get(key, ())}


@cache
def _shipped() -> list[Fit]:
    return FITS.validate_json(SHIPPED.read_bytes())


def _stored() -> list[Fit | FitV1]:
    found = []
    for path in (home() / "calibration").glob("*.json"):
        with suppress(OSError):
            status = path.stat()
            found.append(_load(path, (status.st_mtime_ns, status.st_ino, status.st_size)))
    return [fit for fit in found if fit]


@lru_cache(maxsize=1024)
def _load(path: Path, edition: tuple[int, ...]) -> Fit | FitV1 | None:
    """`edition` only keys the cache, so that a new fit is seen and a bad one is named once."""
    try:
        return _ANY_FIT.validate_json(path.read_bytes())
    except (OSError, ValidationError):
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
