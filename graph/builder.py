"""Builds a graph from what a host gives, and finds that again in a built one."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from langchain_core.runnables import Runnable
from langgraph.types import Checkpointer

from aurora_cot.core.settings import Settings
from aurora_cot.graph.assembly import MAX_SAMPLES, QuestionTypes, Source, amended, assemble
from aurora_cot.graph.step_graph import Graph
from aurora_cot.graph.wiring import wire
from aurora_cot.models import Model, ModelOptions
from aurora_cot.nodes.run import Dependencies
from aurora_cot.nodes.typed_output.schema import ResponseFormat
from aurora_cot.planning.recipe import Recipe, bound_to
from aurora_cot.verifiers import Verifier

__all__ = ["Graph", "build_graph", "dependencies_of"]


def build_graph(
    model: Runnable[Any, Any] | str | None = None,
    retrievers: Sequence[Source] | None = None,
    checkpointer: Checkpointer = None,
    settings: Settings | None = None,
    *,
    base_url: str | None = None,
    api_key: str | None = None,
    timeout: float | None = None,
    max_tokens: int | None = None,
    extra_body: Mapping[str, Any] | None = None,
    share_requests: bool | None = None,
    max_samples: int = MAX_SAMPLES,
    question_types: QuestionTypes = (),
    prompts: Mapping[str, str] | None = None,
    recipe: Recipe | str | os.PathLike[str] | None = None,
    verifier: Verifier | None = None,
    response_format: ResponseFormat | None = None,
    escalate_to: Runnable[Any, Any] | str | None = None,
) -> Graph:
    """Build the graph. Nothing is downloaded or contacted until it runs.

    Args:
        model: A LangChain chat model, or a name such as "openai:gpt-5.4-mini". The default,
            "local", is a small model that runs on this machine.
        retrievers: LangChain retrievers, or names as `--source` takes them. None by default.
        checkpointer: Needed to pause for confirmation, unless a host graph has one.
        settings: The defaults of every run. A run's `context` overrules them field by field.
        base_url: An OpenAI-compatible server, for a model given by name.
        api_key: Its key, if not the provider's environment variable.
        timeout: The deadline of one model call, in seconds.
        max_tokens: The longest reply.
        extra_body: Further fields for every request.
        share_requests: Ask for a wave's samples in one request. On for "local" only.
        max_samples: The most samples that a run's settings may ask for.
        question_types: Types to add or override, or the path of a TOML file of them.
        prompts: Replacement templates, by the prompt's name.
        recipe: Settings, prompts and types in one, or the path of a saved one. Those that are
            given beside it overrule it.
        verifier: What checks an answer against your passages, in place of the default.
        response_format: A Pydantic class or a JSON schema, which `answer_value` then fits.
        escalate_to: A stronger model, or its name, for answers under `escalate_below`. Of the
            options above it takes only `timeout`, so give another server's as a model object.
    """
    options = ModelOptions(
        base_url=base_url,
        api_key=api_key,
        timeout=timeout,
        max_tokens=max_tokens,
        extra_body=extra_body,
        share_requests=share_requests,
    )
    recipe = amended(recipe, settings, question_types, prompts or {})
    deps = assemble(model, options, retrievers or (), recipe, max_samples, verifier)
    stronger = None if escalate_to is None else Model(escalate_to, ModelOptions(timeout=timeout))
    return wire(replace(deps, response_format=response_format, escalation=stronger), checkpointer)


def dependencies_of(graph: Graph) -> Dependencies:
    deps: Dependencies = bound_to(graph)
    return deps
