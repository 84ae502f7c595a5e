"""Prompts as replaceable templates, and the wording that several steps share."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from string import Formatter

from aurora_cot.core.errors import InputError
from aurora_cot.core.state import Passage
from aurora_cot.knowledge.ranking import in_context
from aurora_cot.planning.question_types import QuestionType


@dataclass(frozen=True)
class Prompt:
    """A `str.format` template. What prompts share comes first, so that servers can cache it."""

    name: str
    template: str


def templates(defaults: Iterable[Prompt], replacements: Mapping[str, str]) -> dict[str, str]:
    """Every prompt's template by name, with the user's replacements checked and put in."""
    chosen = {prompt.name: prompt.template for prompt in defaults}
    for name, template in replacements.items():
        if name not in chosen:
            raise InputError(f"There is no prompt {name!r}; choose from: {', '.join(chosen)}.")
        offered = _fields(name, chosen[name])
        used = _fields(name, template)
        if unknown := used - offered:
            raise InputError(
                f"The prompt {name!r} has no field {{{min(unknown)}}}; it offers: "
                f"{', '.join(sorted(offered))}. Write {{{{ and }}}} for literal braces."
            )
        if "question" in offered - used:
            raise InputError(f"The prompt {name!r} must show the model the {{question}}.")
    return chosen | dict(replacements)


def _fields(name: str, template: str) -> set[str]:
    try:
        return {field for _, field, _, _ in Formatter().parse(template) if field is not None}
    except (ValueError, TypeError) as error:
        raise InputError(f"The prompt {name!r} is not a valid template: {error}.") from error


def answer_form(kind: QuestionType) -> str:
    return kind.format.instruction


def quote(passages: Sequence[Passage]) -> str:
    """One line a passage, as a JSON string, so that none can pose as a part of the prompt."""
    return "\n".join(json.dumps(in_context(passage), ensure_ascii=False) for passage in passages)
