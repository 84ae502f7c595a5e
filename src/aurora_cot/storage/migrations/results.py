"""Old results, wherever they are kept, and the fits that were made of them."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

RENAMED_RECIPES = Path(__file__).with_name("renamed_recipes.json")
"""Today's name for each default recipe of a release that still sends the model the same requests.

`python -m tests.promises.restamp` writes it.
"""

# The first release gave no status, but each of its refusals began in one way.
_STATUS_BY_REPLY = {
    "The answer is withheld": "low_confidence",
    "Your sources do not answer": "not_in_sources",
    "A source could not be read": "source_failed",
    "The token budget ran out": "budget_spent",
}


def upgraded_result(result: Mapping[str, Any]) -> dict[str, Any]:
    """With every key of today's. A failed or unfinished run has no result, and is left as it is."""
    if not (result.get("usage") and "votes" in result):
        return dict(result)
    added: dict[str, Any] = {
        "answer_status": _status(result),
        "answer_value": result.get("answer"),
        "answer_fields": {},
        "field_agreement": {},
        "answered_by": "model",
        "answer_review": None,
        "answer_claims": [],
        "confidence_signals": _signals(result),
    }
    upgraded = {**result, **{key: value for key, value in added.items() if key not in result}}
    return upgraded | {"recipe": _renamed(result.get("recipe", ""))}


def upgraded_fit(fit: Mapping[str, Any]) -> dict[str, Any]:
    """The first release's was a line over the agreement, and kept no record of its questions."""
    if fit["version"] == 1:
        terms = {"bare_agreement": {"weight": fit["slope"], "mean": 0}}
        curve = {"intercept": fit["intercept"], "terms": terms}
        fit = {**fit, "version": 2, "right": 0, "split_votes": 0, "curve": curve, "domain": None}
    return {**fit, "recipe": _renamed(fit["recipe"])}


def _status(result: Mapping[str, Any]) -> str:
    if result.get("answer") is not None:
        return "answered"
    reply = result.get("reply") or ""
    begun = (status for start, status in _STATUS_BY_REPLY.items() if reply.startswith(start))
    return next(begun, "unreadable")


def _signals(result: Mapping[str, Any]) -> dict[str, float]:
    if not result.get("agreement"):
        return {}
    answers = {*result["votes"], *result.get("initial_votes", ())}
    return {"agreement": result["agreement"], "unanimous": float(len(answers) <= 1)}


def _renamed(recipe: str) -> str:
    return _recipe_names().get(recipe, recipe)


@cache
def _recipe_names() -> dict[str, str]:
    names: dict[str, str] = json.loads(RENAMED_RECIPES.read_bytes())
    return names
