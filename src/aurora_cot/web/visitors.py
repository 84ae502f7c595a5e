"""What a visitor or a client is told: never the server's paths, addresses or libraries' errors.

Those are for the operator, and go to the log.
"""

import logging
import os
import re
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from langchain_core.runnables import RunnableConfig

from aurora_cot.core.errors import AuroraError, CallFailed, InputError, ModelError, PromptTooLong
from aurora_cot.models import Model
from aurora_cot.models.messages import Reply, Request
from aurora_cot.nodes.run import Dependencies
from aurora_cot.presenter.citations import citation

_LOG = logging.getLogger("aurora_cot")

_TELL = "tell whoever runs this server."
_BY_KIND = {
    "KEY": f"The model's provider does not accept this server's key; {_TELL}",
    "FORBIDDEN": f"The model's provider refuses this server access; {_TELL}",
    "NO_QUOTA": f"This server has no quota left with the model's provider; {_TELL}",
    "UNREACHABLE": f"The model cannot be reached; try again, or {_TELL}",
    "LOADING": "The model is still loading; try again in a few minutes.",
    "RATE_LIMIT": "The model is over its rate limit; try again in a minute.",
    "TIMEOUT": "The model did not reply in time; try again.",
    "PASSING": "The model's server is failing; try again in a moment.",
    "BUSY": "The model's server is overloaded; try again in a few minutes.",
    "FILTERED": "The model's content filter refused the request.",
}
_BY_CLASS = {
    PromptTooLong: "The question and its material are too long for the model.",
    CallFailed: "The model gave no reply.",
    ModelError: f"The model cannot be used; {_TELL}",
}
_MODEL_FAULTS = (*_BY_KIND.values(), *_BY_CLASS.values())

# A warning says first what happened to the answer. The cause or the advice follows one of these.
_DETAIL = re.compile(r"[:;] |\. (?=[A-Z])| \([^()]*\)(?=[:;]|\.?$)")
_DIRECTORIES = re.compile(r"(?<!\S)(?:[A-Za-z]:)?[/\\](?:[^\s/\\][^/\\\n:;,]*[/\\])+")


class Discreet:
    """A model whose failures are in words for a visitor, and so is each warning that quotes one."""

    def __init__(self, model: Model) -> None:
        self._model = model

    def __getattr__(self, name: str) -> Any:
        return getattr(self._model, name)

    async def ask(self, request: Request, config: RunnableConfig) -> Reply:
        try:
            return await self._model.ask(request, config)
        except (CallFailed, ModelError) as error:
            _LOG.error("%s", error)
            kind = getattr(getattr(error, "kind", None), "name", "")
            general = next(cls for cls in _BY_CLASS if isinstance(error, cls))
            raise general(_BY_KIND.get(kind, _BY_CLASS[general])) from None


def with_models(deps: Dependencies, wrap: Callable[[Model], Discreet] = Discreet) -> Dependencies:
    model, stronger = (cast(Model, m and wrap(m)) for m in (deps.model, deps.escalation))
    return replace(deps, model=model, escalation=stronger)


def explain(error: Exception) -> str:
    """A sentence for the visitor. What it leaves out is logged."""
    if isinstance(error, InputError) or str(error) in _MODEL_FAULTS:
        return str(error)
    if isinstance(error, AuroraError):
        _LOG.error("%s", error)
    else:
        # Where it happened, without the error's message, which may quote the question.
        trace = "".join(traceback.format_tb(error.__traceback__))
        _LOG.error("%s while serving:\n%s", type(error).__name__, trace)
    return f"The server could not do that; try again, or {_TELL}"


def log_losses(result: Mapping[str, Any]) -> None:
    """Tell the operator why a source or a check failed. A model's failure is logged as it comes."""
    for warning in result["warnings"] if result.get("degraded") else ():
        if _without_detail(warning) != warning:
            _LOG.warning("%s", warning)


def folders_of(deps: Dependencies) -> list[Path]:
    return [path for path in map(Path, deps.sources.names) if path.is_absolute()]


def public(result: Mapping[str, Any], folders: Iterable[Path] | None = None) -> dict[str, Any]:
    """The result with these folders' files by relative name, and no detail in its warnings.

    With no folders given, as for a stored run, every absolute path in it is taken for the server's.
    """
    innermost_first = sorted(folders or (), key=lambda folder: -len(folder.parts))

    def relative(text: str) -> str:
        for folder in innermost_first:
            text = text.replace(f"{folder}{os.sep}", "").replace(str(folder), folder.name)
        return text if folders is not None else _DIRECTORIES.sub("", text)

    def cited(value: Any) -> Any:
        if isinstance(value, list):
            return [cited(each) for each in value]
        if not isinstance(value, dict):
            return value
        if isinstance(source := value.get("source"), str) and "text" in value:
            known = folders is not None or not Path(source).is_absolute()
            return value | {"source": relative(source) if known else citation(value).name}
        return {key: cited(each) for key, each in value.items()}

    shown = {key: value if key == "answer_value" else cited(value) for key, value in result.items()}
    if reply := result.get("reply"):
        # The model's own words stay as they are. Ours may name a file.
        words, heading, listed = reply.partition("\n\nSources:\n")
        answered = result.get("answer") is not None
        shown["reply"] = f"{words}{heading}{relative(listed)}" if answered else relative(reply)
    warnings = map(relative, result.get("warnings", ()))
    told = (text if text == shown.get("reply") else _without_detail(text) for text in warnings)
    return shown | {"warnings": list(dict.fromkeys(told))}


def _without_detail(warning: str) -> str:
    if warning.endswith(_MODEL_FAULTS):
        return warning
    return f"{_DETAIL.split(warning, maxsplit=1)[0].rstrip('.')}."
