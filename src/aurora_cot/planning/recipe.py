"""Settings, prompts and question types as one value, to save, load and compare."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from aurora_cot.core.errors import InputError
from aurora_cot.core.settings import Settings
from aurora_cot.planning.question_types import BUILT_IN_TYPES, QuestionType
from aurora_cot.storage.home import write_whole
from aurora_cot.storage.migrations.choices import upgraded_recipe


class Recipe(BaseModel):
    """How a graph answers, apart from its model and sources. It never holds a key."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1] = 1
    settings: Settings = Settings()
    prompts: dict[str, str] = {}
    """Templates by name. One that is left out keeps its default."""
    question_types: tuple[QuestionType, ...] = ()
    """Types to add or override."""

    @classmethod
    def of(cls, graph: Any) -> "Recipe":
        """A built graph's recipe, with every prompt and type spelled out."""
        recipe: Recipe = bound_to(graph).recipe
        return recipe

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            text = Path(path).read_text(encoding="utf-8-sig")
            return cls.model_validate_json(upgraded_recipe(text, path))
        except OSError as error:
            raise InputError(f"Cannot read the recipe {path}: {error.strerror}.") from error
        except UnicodeError as error:
            raise InputError(f"The recipe {path} is not UTF-8 text; save it as that.") from error
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "the file"
            raise InputError(
                f"{path} is not a recipe that this release reads ({place}: {first['msg']})."
            ) from error

    def save(self, path: str | os.PathLike[str]) -> None:
        for kind in self.question_types:
            if not isinstance(kind.answer_format, str):
                raise InputError(
                    f"The type {kind.name!r} has a format of your own, which JSON cannot hold; "
                    "save the recipe without it, and give it as build_graph's question_types."
                )
        write_whole(Path(path), self.model_dump_json(indent=2) + "\n", private=False)

    @property
    def types(self) -> dict[str, QuestionType]:
        return {**BUILT_IN_TYPES, **{kind.name: kind for kind in self.question_types}}

    def compare(self, other: "Recipe") -> dict[str, tuple[Any, Any]]:
        """Each place that differs, such as "settings.samples", with this value and the other's."""
        ours, theirs = dict(self._values()), dict(other._values())
        pairs = {place: (ours.get(place), theirs.get(place)) for place in ours | theirs}
        return {place: pair for place, pair in pairs.items() if pair[0] != pair[1]}

    def _values(self) -> Iterator[tuple[str, Any]]:
        parts: dict[str, Mapping[str, Any]] = {
            "settings": self.settings.model_dump(mode="json"),
            "prompts": self.prompts,
        }
        for name, kind in self.types.items():
            parts[f"question_types.{name}"] = kind.model_dump(mode="json")
        for part, values in parts.items():
            yield from ((f"{part}.{name}", value) for name, value in values.items())


def bound_to(graph: Any) -> Any:
    """What `build_graph` bound to a graph. It survives `with_config`."""
    if deps := getattr(getattr(graph, "builder", None), "deps", None):
        return deps
    raise InputError(f"Give a graph that build_graph made, not a {type(graph).__name__}.")
