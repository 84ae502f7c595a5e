"""What a user chose under an earlier release: settings and prompts, in a recipe or a journal."""

import json
from collections.abc import Mapping
from typing import Any

from aurora_cot.runtime.progress import notice
from aurora_cot.storage.digest import digest

_SETTINGS_GONE = {"appraise"}
_PROMPTS_GONE = {"appraise", "ask_missing", "correct"}
_FORMER_DEFAULTS = {
    "appraise": "0ce0fb939f81dbb9",
    "ask_missing": "cf249f623334a95b",
    "calculate": "ce174c7b9c0ce845",
    "correct": "dba199ac6f9bb7b6",
    "grounded": "8383b7a3e50f81aa",
    "grounded_long": "dfaf67650be164fd",
    "judge": "5178fc87823a5257",
}
"""Digests of the default prompts that have since been reworded or removed."""

_WIKIPEDIA = ["wikipedia"]


def upgraded_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if name not in _SETTINGS_GONE}


def upgraded_choices(saved: Mapping[str, Any], what: object) -> dict[str, Any]:
    """Of a recipe or a thread's setup. A default prompt that it spells out gives way to today's."""
    settings, prompts = saved.get("settings", {}), saved.get("prompts", {})
    own = {n: text for n, text in prompts.items() if digest(text) != _FORMER_DEFAULTS.get(n)}
    lost = [f"the setting {name}" for name in sorted(_SETTINGS_GONE) if settings.get(name)]
    lost += [f"the prompt {name}" for name in own if name in _PROMPTS_GONE]
    if lost:
        notice(f"{what} gives {' and '.join(lost)}, which this release no longer has.")
    kept = {name: text for name, text in own.items() if name not in _PROMPTS_GONE}
    if "calculate" in kept:  # it was once offered a field for a rule of thumb
        kept["calculate"] = kept["calculate"].replace("{rule}", "")
    return {**saved, "settings": upgraded_settings(settings), "prompts": kept}


def upgraded_recipe(text: str, path: object) -> str:
    """A file that is no recipe is left for its reader to explain."""
    try:
        return json.dumps(upgraded_choices(json.loads(text), f"The recipe {path}"))
    except (ValueError, AttributeError, RecursionError):
        return text


def upgraded_identity(earlier: Mapping[str, Any], now: Mapping[str, Any]) -> dict[str, Any]:
    """A batch's. What its release did not record, or chose unasked, is taken to be as it is now."""
    upgraded = {key: now[key] for key in ("version", "own") if key in now} | dict(earlier)
    if "version" in earlier or "settings" not in earlier:
        return upgraded
    upgraded["settings"] = upgraded_settings(earlier["settings"])
    if "server" in earlier:  # there every setting is spelled out
        upgraded["settings"] = now["settings"] | upgraded["settings"]
    if own := earlier.get("own"):
        prompts = {name: text for name, text in own["prompts"].items() if name not in _PROMPTS_GONE}
        upgraded["own"] = own | {"prompts": prompts}
    if earlier.get("sources") == _WIKIPEDIA and now.get("sources") == []:
        upgraded |= {"sources": [], "documents": dict.fromkeys(_WIKIPEDIA)}  # told as a change
    if "--document" in earlier and (earlier.get("sources"), now.get("sources")) == ([], _WIKIPEDIA):
        upgraded["sources"] = _WIKIPEDIA  # preset paper's, which no row with documents asks
    return upgraded


def upgraded_manifest(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """An evaluation's. The first release's answers lack the signals that a threshold rests on."""
    methods = manifest.get("methods", {})
    first = {label: ["the release"] for label in methods if "instructions" not in methods[label]}
    return {**manifest, "changed": manifest.get("changed", {}) | first}
