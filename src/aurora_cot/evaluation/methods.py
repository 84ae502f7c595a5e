"""The methods that can be measured. Each is settings of the one graph."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_args

from pydantic import ValidationError

from aurora_cot.core.errors import InputError
from aurora_cot.core.settings import Preset, Settings
from aurora_cot.planning.question_types import FALLBACK_TYPE

_SELF_CONSISTENCY = {"preset": "paper", "samples": 5, "evidence": "never"}
_AUTO_COT = _SELF_CONSISTENCY | {"samples": 1, "temperature": 0}
_ZERO_SHOT_COT = _AUTO_COT | {"demonstrations": "none"}
_UNAIDED_VOTE = _SELF_CONSISTENCY | {"demonstrations": "none"}

# What an app would do without us. With sources, the five best passages go into its one prompt.
_PLAIN = {"preset": "auto", "samples": 1, "temperature": 0, "demonstrations": "none"}
_PLAIN |= {"programs": False, "evidence": "first", "guess": True}
_PLAIN |= {"top_k": 5, "hops": 0, "check": False}
_MAY_DECLINE = 'If the question asks for a fact that the passages do not give, answer "unknown".'

METHODS: Mapping[str, Mapping[str, Any]] = {
    "plain": _PLAIN,
    "zero-shot": _ZERO_SHOT_COT | {"reasoning": False},
    "zero-shot-cot": _ZERO_SHOT_COT,
    # The systems of the paper's Table 2
    "auto-cot": _AUTO_COT,
    "self-prompting": _AUTO_COT | {"demonstrations": "pool"},
    "gem-cot": _AUTO_COT | {"identification": "classifier"},
    "critic": _ZERO_SHOT_COT | {"evidence": "revise"},
    "verify-and-edit": _UNAIDED_VOTE | {"evidence": "unsettled"},
    "mcr": _UNAIDED_VOTE | {"evidence": "first", "arbitrate": True},
    "self-consistency": _SELF_CONSISTENCY,
    # The paper's Table 4: the type, and so the answer's format, is still identified.
    "maths-demonstrations": _SELF_CONSISTENCY | {"demonstration_type": "arithmetic"},
    "paper": {"preset": "paper"},
    "auto": {"preset": "auto"},
}


@dataclass(frozen=True)
class Method:
    label: str
    """Its name and each setting that departs from it, as in `auto:k=2,samples=3`."""
    settings: Settings

    @property
    def name(self) -> str:
        return self.label.partition(":")[0]

    @property
    def is_baseline(self) -> bool:
        return self.name not in get_args(Preset)

    @property
    def question_type(self) -> str | None:
        """A plain call identifies nothing."""
        return FALLBACK_TYPE if self.name == "plain" else None

    def instructions(self, given: str | None, *, sources: bool) -> str | None:
        """Over documents a plain call is told that it may decline, as the presets may."""
        may_decline = sources and self.name == "plain"
        return "\n".join(filter(None, [given, _MAY_DECLINE * may_decline])) or None


def method_of(settings: Settings) -> Method:
    """A graph's own settings, labelled as the command line would label them."""
    return parse_method(settings.preset, settings.model_dump())


def parse_method(text: str, flags: Mapping[str, Any] | None = None) -> Method:
    """Read `NAME[:SETTING=VALUE,...]`. Its settings overrule `flags`, which overrule the name's."""
    name, _, listed = text.partition(":")
    name = name.strip().lower()
    if name not in METHODS:
        raise InputError(f"Unknown method {name!r}; choose from: {', '.join(METHODS)}.")
    varied = dict(flags or {})
    for assignment in filter(None, listed.split(",")):
        setting, _, value = assignment.partition("=")
        varied[setting.strip().replace("-", "_")] = value.strip()
    try:
        settings = Settings(**{**METHODS[name], **varied})
    except ValidationError as error:
        problem = error.errors()[0]
        unknown = problem["type"] == "extra_forbidden"
        why = f"the settings are {', '.join(Settings.model_fields)}" if unknown else problem["msg"]
        raise InputError(f"Cannot use {problem['loc'][0]!r} in method {text!r}: {why}.") from error
    if settings.confirm or settings.review_below:
        raise InputError("An evaluation cannot pause; leave out 'confirm' and 'review_below'.")
    usual = Settings(**METHODS[name]).model_dump()
    changes = [
        f"{setting}={value}".lower()
        for setting, value in sorted(settings.model_dump().items())
        if value != usual[setting]
    ]
    return Method(f"{name}:{','.join(changes)}" if changes else name, settings)


def file_stem(label: str) -> str:
    return re.sub(r"[^\w.=-]", "+", label)
