"""Gathers and checks what an operator binds to a graph. Nothing here downloads or connects."""

import os
from collections.abc import Mapping, Sequence
from inspect import iscoroutinefunction
from pathlib import Path
from typing import Any

from langchain_core.runnables import Runnable

from aurora_cot.core.errors import InputError
from aurora_cot.core.settings import Settings
from aurora_cot.demo_store.store import DemoStore
from aurora_cot.knowledge import Sources
from aurora_cot.models import Model, ModelOptions
from aurora_cot.nodes import check, extract, research
from aurora_cot.nodes.arbitrate import ARBITRATE
from aurora_cot.nodes.baseline import ZERO_SHOT
from aurora_cot.nodes.begin import check_settings
from aurora_cot.nodes.cited import prompts as cited
from aurora_cot.nodes.construct import ZERO_SHOT_COT
from aurora_cot.nodes.identify import IDENTIFY
from aurora_cot.nodes.program import COMPUTE, PROGRAM, REPAIR
from aurora_cot.nodes.prompts import templates
from aurora_cot.nodes.refine import REFINE
from aurora_cot.nodes.restate import RESTATE
from aurora_cot.nodes.revise import REVISE
from aurora_cot.nodes.run import Dependencies
from aurora_cot.nodes.sample import BRIEF, EVIDENCE, GENERAL, LANGUAGE, SAMPLE
from aurora_cot.planning.question_types import QuestionType
from aurora_cot.planning.recipe import Recipe
from aurora_cot.planning.types_file import load_types
from aurora_cot.verifiers import Verifier

MAX_SAMPLES = 64

PROMPTS = (
    *(IDENTIFY, ZERO_SHOT_COT, SAMPLE, ZERO_SHOT, *research.PROMPTS, REFINE, REVISE),
    *(EVIDENCE, PROGRAM, COMPUTE, REPAIR, ARBITRATE, RESTATE, GENERAL, BRIEF, LANGUAGE),
    *(*cited.PROMPTS, *check.PROMPTS, *extract.PROMPTS),
)

Source = Runnable[str, Any] | str | os.PathLike[str]
QuestionTypes = Sequence[QuestionType] | str | os.PathLike[str]


def assemble(
    model: Runnable[Any, Any] | str | None,
    options: ModelOptions,
    sources: Sequence[Source] | Source,
    recipe: Recipe,
    max_samples: int = MAX_SAMPLES,
    verifier: Verifier | None = None,
) -> Dependencies:
    if max_samples < 1:
        raise InputError(f"max_samples must be at least 1, not {max_samples}.")
    verifies = isinstance(verifier, Verifier) and iscoroutinefunction(verifier.verify)
    if isinstance(verifier, type) or not (verifier is None or verifies):
        raise InputError("The verifier must be an object with an async method `verify`.")
    if isinstance(sources, str | os.PathLike | Runnable):
        sources = [sources]
    deps = Dependencies(
        model=Model(model, options),
        options=options,
        sources=Sources(sources),
        types=recipe.types,
        demos=DemoStore(recipe.types),
        prompts=templates(PROMPTS, recipe.prompts),
        default_prompts=templates(PROMPTS, {}),
        settings=recipe.settings,
        max_samples=max_samples,
        verifier=verifier,
    )
    check_settings(recipe.settings, deps)
    return deps


def amended(
    recipe: Recipe | str | os.PathLike[str] | None,
    settings: Settings | None,
    question_types: QuestionTypes,
    prompts: Mapping[str, str],
) -> Recipe:
    """The recipe, overruled by each setting, type and prompt that is given beside it."""
    if not isinstance(settings, Settings | None):
        raise InputError(f"settings must be a Settings object, not {type(settings).__name__}.")
    if isinstance(question_types, str | os.PathLike):
        question_types = load_types(Path(question_types))
    if isinstance(recipe, str | os.PathLike):
        recipe = Recipe.load(recipe)
    if not isinstance(recipe, Recipe | None):
        raise InputError(f"recipe must be a Recipe or a path, not {type(recipe).__name__}.")
    if recipe and settings:
        settings = recipe.settings.model_copy(update=settings.model_dump(exclude_unset=True))
    recipe = recipe or Recipe()
    return recipe.model_copy(
        update={
            "settings": settings or recipe.settings,
            "question_types": (*recipe.question_types, *question_types),
            "prompts": {**recipe.prompts, **prompts},
        }
    )
