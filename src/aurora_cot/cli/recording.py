"""A Setup as it is stored beside a thread: the same from any folder or shell, and with no key."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from aurora_cot.core.errors import InputError
from aurora_cot.graph.setup import Setup
from aurora_cot.models import ModelOptions, embedded, names
from aurora_cot.models.embedded.names import parse

MARK = "[withheld]"

_FLAGS = {
    "base_url": "--base-url",
    "escalate_base_url": "--escalate-base-url",
    "extra_body": "--extra-body",
    "sources": "--source",
}
_ADDRESSES = {"model": "base_url", "escalate_to": "escalate_base_url"}

_SECRET_NAME = re.compile(
    r"(key|token|secret|passw(or)?d|credentials?|signature|cookie|auth|authorization|headers)"
    r"(?![a-z])",
    re.IGNORECASE,
)
_SECRET_VALUE = re.compile(r"(?<![\w-])(sk-|Bearer )[\w.=-]{8,}")
_URL = re.compile(r"\s*[a-z][a-z0-9+]{0,20}://", re.IGNORECASE)
_USER_INFO = re.compile(r"(?<=://)[^/?#]*(?=@)")
_QUERY_VALUE = re.compile(r"([?&](?!api-version=)[^=&]*=)[^&]+")
_SHORTEST_KEY = 12  # servers that need no key are given a word, such as their own name


def record(setup: Setup) -> dict[str, Any]:
    fields = setup.model_dump(mode="json", exclude_unset=True)
    for role, address in _ADDRESSES.items():
        if (model := fields.get(role)) and embedded.is_local(model):
            if isinstance(file := parse(model), Path):
                fields[role] = f"local:{file}"
        elif model:
            fields[address] = names.base_url(model, ModelOptions(base_url=fields.get(address)))
    fields["sources"] = [_pinned(source, setup) for source in setup.sources]
    return fields | {name: _redact(fields[name]) for name in _FLAGS if name in fields}


def withheld_flags(recorded: Mapping[str, Any]) -> list[str]:
    return [flag for name, flag in _FLAGS.items() if MARK in json.dumps(recorded.get(name))]


def restore(recorded: Mapping[str, Any], given: Mapping[str, Any]) -> Setup:
    """The recorded Setup, with the fields that were given again.

    The environment may supply a withheld key, but only for the very same address.
    """
    fields = dict(recorded)
    for variable in ("OPENAI_BASE_URL", "OPENAI_API_BASE", "AURORA_BASE_URL"):
        if url := os.environ.get(variable):
            same = (name for name in _ADDRESSES.values() if recorded.get(name) == _redact(url))
            fields |= dict.fromkeys(same, url)
    sources = map(str.strip, os.environ.get("AURORA_SOURCE", "").split(","))
    whole = {_redact(source): source for source in sources}
    fields["sources"] = [whole.get(source, source) for source in recorded["sources"]]
    fields |= given
    if flags := withheld_flags(fields):
        raise InputError(
            f"This run's {' and '.join(flags)} may have held a key, which is never stored; "
            "give the same again to `aurora resume`."
        )
    return Setup.model_validate(fields)


def _pinned(source: str, setup: Setup) -> str:
    folder = os.path.realpath(os.path.expanduser(source))  # noqa: PTH111 (Path's can raise)
    return folder if folder in setup.deps().sources.names else source


def _redact(value: Any, secret: bool = False) -> Any:
    """JSON data with a mark for each text that is, or is named like, a credential."""
    if isinstance(value, dict):
        return {
            name: _redact(part, secret or bool(_SECRET_NAME.search(name)))
            for name, part in value.items()
        }
    if isinstance(value, list):
        return [_redact(part, secret) for part in value]
    if not isinstance(value, str):
        return value
    if secret:
        return MARK
    for name, key in os.environ.items():
        if name.endswith(("KEY", "TOKEN", "SECRET", "PASSWORD")) and len(key) >= _SHORTEST_KEY:
            value = value.replace(key, MARK)
    if _URL.match(value):
        value = _QUERY_VALUE.sub(rf"\1{MARK}", _USER_INFO.sub(MARK, value))
    return _SECRET_VALUE.sub(MARK, value)
