"""The flags that the commands share, and the Setup that they describe."""

import functools
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from aurora_cot.cli.terminal import say
from aurora_cot.core.errors import InputError

if TYPE_CHECKING:
    from aurora_cot.core.settings import Settings
    from aurora_cot.graph.setup import Setup

Command = Callable[..., Any]

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _option(*names: str, **details: Any) -> Callable[[Command], Command]:
    """An option that is None unless given, so that presets can fill it in."""
    return click.option(*names, default=None, show_envvar=True, **details)


types_option = _option(
    "--types", "types_file", type=_FILE, envvar="AURORA_TYPES", help="Your question types (TOML)."
)

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")

instructions_option = click.option(
    "--instructions", metavar="TEXT", help="How to answer: your app's system prompt."
)

documents_option = click.option(
    "--document",
    "documents",
    type=_FILE,
    multiple=True,
    help="A file to answer from, with no index; repeatable.",
)

_MODEL_OPTIONS = {
    "model": _option(
        "--model",
        metavar="NAME",
        envvar="AURORA_MODEL",
        help="local (the default), local:GGUF, openai:NAME or another LangChain name.",
    ),
    "base_url": _option(
        "--base-url", metavar="URL", envvar="AURORA_BASE_URL", help="The model server's address."
    ),
    "timeout": _option(
        "--timeout",
        type=click.FloatRange(0, min_open=True),
        metavar="SECONDS",
        help="The deadline of one model call.",
    ),
    "max_tokens": _option(
        "--max-tokens", type=click.IntRange(1), metavar="N", help="The longest reply of one call."
    ),
    "extra_body": _option("--extra-body", metavar="JSON", help="Extra fields for each request."),
    "share_requests": _option(
        "--share-requests/--no-share-requests",
        help="Get a wave of samples from one request (the default for local).",
    ),
    "escalate_to": _option(
        "--escalate-to", metavar="NAME", help="A stronger model for the doubtful questions."
    ),
    "escalate_base_url": _option(
        "--escalate-base-url", metavar="URL", help="The stronger model's address."
    ),
}

_SETTINGS_OPTIONS = {
    "preset": _option(
        "--preset",
        metavar="paper|auto",
        help="paper runs every step; auto spends calls only where they may help.",
    ),
    "samples": _option("--samples", type=int, metavar="N", help="How many rationales to sample."),
    "baseline": _option("--baseline", is_flag=True, help="Also get a zero-shot answer."),
    "temperature": _option("--temperature", type=float, help="The temperature of the samples."),
    "demonstrations": _option(
        "--demonstrations",
        metavar="built|pool|none",
        help="Rationales that the model writes once, the pool's own, or no examples.",
    ),
    "evidence": _option(
        "--evidence", metavar="revise|unsettled|first|never", help="When to consult the sources."
    ),
    "top_k": _option("--top-k", type=int, metavar="N", help="How many passages to read."),
    "hops": _option("--hops", type=int, metavar="N", help="The most further searches to make."),
    "guess": _option("--guess/--no-guess", help="Answer what your own sources do not cover."),
    "min_confidence": _option(
        "--min-confidence", type=float, metavar="0..1", help="Withhold a less certain answer."
    ),
    "escalate_below": _option(
        "--escalate-below", type=float, metavar="0..1", help="Escalate a less certain answer."
    ),
    "review_below": _option(
        "--review-below", type=float, metavar="0..1", help="Pause on a less certain answer."
    ),
    "token_budget": _option(
        "--token-budget", type=int, metavar="N", help="Stop a question after this many tokens."
    ),
}

_OPTIONS = [
    *_MODEL_OPTIONS.values(),
    click.option(
        "--source",
        "sources",
        metavar="SOURCE",
        multiple=True,
        help="A folder, wikipedia, wikipedia-package, a MediaWiki URL or none; "
        "repeatable.  [env var: AURORA_SOURCE]",
    ),
    _option("--type", "question_type", metavar="TYPE", help="The question type, if you know it."),
    *_SETTINGS_OPTIONS.values(),
    types_option,
    _option("--prompts", "prompts_file", type=_FILE, help="Your prompts (TOML: step = template)."),
    _option("--response-format", type=_FILE, help="A JSON schema for the answer to fill."),
    click.option(
        "--set",
        "assignments",
        metavar="NAME=VALUE",
        multiple=True,
        help="Any other field of Settings; repeatable.",
    ),
]


def setup_options(command: Command, *, default_source: str | None = None) -> Command:
    """Add the shared flags to a command, which is called with `setup` and `question_type`."""

    @functools.wraps(command)
    def with_setup(**flags: Any) -> Any:
        from aurora_cot.planning.question_types import find_type
        from aurora_cot.planning.types_file import known_types

        if flags["question_type"] is not None:
            find_type(flags["question_type"], known_types(flags["types_file"]))
        setup = _take_setup(flags, (default_source,) if default_source else ())
        return command(setup=setup, **flags)

    decorated: Command = with_setup
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def _take_setup(flags: dict[str, Any], unnamed: tuple[str, ...]) -> "Setup":
    from pydantic import ValidationError

    from aurora_cot.graph.setup import Setup, named_in_environment

    for name in ("escalate_base_url", "escalate_below"):
        if flags[name] is not None and not (flags["escalate_to"] or flags.get("server")):
            raise InputError(f"--{name.replace('_', '-')} goes with --escalate-to.")
    fields = _take_given(flags, _MODEL_OPTIONS)
    if "extra_body" in fields:
        fields["extra_body"] = read_extra_body(fields["extra_body"])
    if types_file := flags.pop("types_file"):
        fields["types_file"] = types_file.absolute()
    if prompts_file := flags.pop("prompts_file"):
        fields["prompts"] = _read_prompts(prompts_file)
    if schema_file := flags.pop("response_format"):
        fields["response_format"] = _read_schema(schema_file)
    settings = _settings(_take_given(flags, _SETTINGS_OPTIONS), flags.pop("assignments"))
    sources = flags.pop("sources") or named_in_environment() or unnamed
    try:
        return Setup(settings=settings, sources=sources, wikipedia_for_paper=not sources, **fields)
    except ValidationError as error:
        problem = error.errors()[0]
        name = "-".join(map(str, problem["loc"][:1])).replace("_", "-")
        raise InputError(f"Cannot use --{name}: {problem['msg']}.") from error


def _take_given(flags: dict[str, Any], options: Mapping[str, object]) -> dict[str, Any]:
    return {name: value for name in options if (value := flags.pop(name)) is not None}


def _settings(given: dict[str, Any], assignments: tuple[str, ...]) -> "Settings":
    from pydantic import ValidationError

    from aurora_cot.core.settings import Settings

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
    from aurora_cot.knowledge.documents import read_document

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
    from aurora_cot.planning.types_file import TomlFile

    file = TomlFile(path)
    for step, template in file.data.items():
        if not isinstance(template, str):
            raise InputError(f"{file.place(step)}: a prompt must be a string.")
    return file.data
