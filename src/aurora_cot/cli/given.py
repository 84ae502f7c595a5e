"""What the shared flags describe: a setup, and the files that go with a question."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource
from pydantic import ValidationError

from aurora_cot.cli.flags import BOUND, MODEL, SETTINGS
from aurora_cot.cli.terminal import say
from aurora_cot.core.errors import InputError
from aurora_cot.core.settings import Settings
from aurora_cot.graph.setup import Setup, named_in_environment
from aurora_cot.knowledge.documents import read_document
from aurora_cot.planning.question_types import find_type
from aurora_cot.planning.types_file import TomlFile, known_types

Flags = Mapping[str, Any]


def setup_of(flags: Flags, default_sources: tuple[str, ...] = ()) -> Setup:
    sources = flags["source"] or named_in_environment() or default_sources
    if on_a_server := flags.get("server") is not None:
        if bound := [flag.opts[0] for flag in typed() if flag in BOUND]:
            raise InputError(
                f"{bound[0]} cannot go with --server, which has its own; leave it out."
            )
        sources = ("none",)  # or this side would announce Wikipedia
    if flags["type"] is not None:
        find_type(flags["type"], known_types(flags["types"]))
    for name in ("escalate_base_url", "escalate_below"):
        if flags[name] is not None and not (flags["escalate_to"] or on_a_server):
            raise InputError(f"--{name.replace('_', '-')} goes with --escalate-to.")
    fields = values_of(MODEL, flags)
    if "extra_body" in fields:
        fields["extra_body"] = read_extra_body(fields["extra_body"])
    if flags["types"]:
        fields["types_file"] = flags["types"].absolute()
    if flags["prompts"]:
        fields["prompts"] = _read_prompts(flags["prompts"])
    if flags["response_format"]:
        fields["response_format"] = _read_schema(flags["response_format"])
    settings = _settings(values_of(SETTINGS, flags), flags["set"])
    return Setup(settings=settings, sources=sources, wikipedia_for_paper=not sources, **fields)


def with_settings(setup: Setup, **changes: Any) -> Setup:
    return setup.model_copy(update={"settings": setup.settings.model_copy(update=changes)})


def values_of(group: Sequence[click.Option], flags: Flags) -> dict[str, Any]:
    """Of those in the group that were given."""
    names = (str(flag.name) for flag in group)
    return {name: flags[name] for name in names if flags[name] is not None}


def typed() -> list[click.Parameter]:
    """The flags that stand on the command line, as against in the environment."""
    context = click.get_current_context()
    return [
        flag
        for flag in context.command.params
        if isinstance(flag, click.Option)
        and context.get_parameter_source(str(flag.name)) is ParameterSource.COMMANDLINE
    ]


def _settings(given: dict[str, Any], assignments: Sequence[str]) -> Settings:
    assigned = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        name = name.strip().replace("-", "_")
        if not equals or name not in Settings.model_fields:
            names = ", ".join(Settings.model_fields)
            raise InputError(f"--set takes NAME=VALUE, not {assignment!r}; the names are: {names}.")
        assigned[name] = value.strip()
    try:
        return Settings.model_validate(assigned | given)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        flag = f"--{name.replace('_', '-')} " if name in given else f"--set {name}="
        raise InputError(f"Cannot use {flag}{problem['input']}: {problem['msg']}.") from error


def read_documents(paths: Sequence[Path]) -> list[dict[str, Any]]:
    """Files as the graph's `question_documents`, a passage each, so that each keeps its place."""
    documents: list[dict[str, Any]] = []
    for path in dict.fromkeys(paths):
        document = read_document(path)
        if document.problem:
            say(f"{path}: {document.problem}")
        documents += map(dict, document.passages)
    return documents


def read_extra_body(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise InputError("""--extra-body takes a JSON object, such as '{"top_p": 0.9}'.""")
    return value


def _read_schema(path: Path) -> dict[str, Any]:
    try:
        schema = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"--response-format takes a JSON schema; {path}: {error}.") from error
    if not isinstance(schema, dict):
        raise InputError(f"--response-format takes a JSON schema; {path} holds no object.")
    return schema


def _read_prompts(path: Path) -> dict[str, str]:
    file = TomlFile(path)
    for step, template in file.data.items():
        if not isinstance(template, str):
            raise InputError(f"{file.place(step)}: a prompt must be a string.")
    return file.data
