"""The flags that several commands share. `given.py` makes objects of their values."""

from pathlib import Path
from typing import Any

import click

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
POSITIVE = click.IntRange(1)


def option(usage: str, text: str, dest: str = "", **details: Any) -> click.Option:
    """`usage` reads "-o|--output FILE", or has no second word for a switch."""
    names, _, value = usage.partition(" ")
    details |= {"metavar": value} if value else {"is_flag": True}
    declared = [*names.split("|"), dest] if dest else names.split("|")
    return click.Option(declared, help=text, show_default=True, show_envvar=True, **details)


JSON = option("--json", "Print the result as JSON.", "as_json")
TYPES = option("--types FILE", "Your question types (TOML).", type=FILE, envvar="AURORA_TYPES")
INSTRUCTIONS = option("--instructions TEXT", "How to answer: your app's system prompt.")
DOCUMENTS = option(
    "--document FILE", "A file to answer from, with no index; repeatable.", type=FILE, multiple=True
)

# Each of the next two groups is named for a field: of Setup, and of Settings. A flag is None
# unless it is given, so that the preset can fill it in.
MODEL = (
    option(
        "--model NAME",
        "local (the default), local:GGUF, openai:NAME or another LangChain name.",
        envvar="AURORA_MODEL",
    ),
    option("--base-url URL", "The model server's address.", envvar="AURORA_BASE_URL"),
    option(
        "--timeout SECONDS",
        "The deadline of one model call.",
        type=click.FloatRange(0, min_open=True),
    ),
    option("--max-tokens N", "The longest reply of one call.", type=POSITIVE),
    option("--extra-body JSON", "Extra fields for each request."),
    option(
        "--share-requests/--no-share-requests",
        "Get a wave of samples from one request (the default for local).",
        default=None,
    ),
    option("--escalate-to NAME", "A stronger model for the doubtful questions."),
    option("--escalate-base-url URL", "The stronger model's address."),
)

SETTINGS = (
    option(
        "--preset paper|auto", "paper runs every step; auto spends calls only where they may help."
    ),
    option("--samples N", "How many rationales to sample.", type=int),
    option("--baseline", "Also get a zero-shot answer.", default=None),
    option("--temperature FLOAT", "The temperature of the samples.", type=float),
    option(
        "--demonstrations built|pool|none",
        "Rationales that the model writes once, the pool's own, or no examples.",
    ),
    option("--evidence revise|unsettled|first|never", "When to consult the sources."),
    option("--top-k N", "How many passages to read.", type=int),
    option("--hops N", "The most further searches to make.", type=int),
    option("--guess/--no-guess", "Answer what your own sources do not cover.", default=None),
    option("--min-confidence 0..1", "Withhold a less certain answer.", type=float),
    option("--escalate-below 0..1", "Escalate a less certain answer.", type=float),
    option("--review-below 0..1", "Pause on a less certain answer.", type=float),
    option("--token-budget N", "Stop a question after this many tokens.", type=int),
)

BOUND = (
    *MODEL,
    option(
        "--source SOURCE",
        "A folder, wikipedia, wikipedia-package, a MediaWiki URL or none; repeatable.  "
        "[env var: AURORA_SOURCE]",
        multiple=True,
    ),
    TYPES,
    option("--prompts FILE", "Your prompts (TOML: step = template).", type=FILE),
    option("--response-format FILE", "A JSON schema for the answer to fill.", type=FILE),
)
"""What is bound to a graph when it is built, and so cannot be sent to a server."""

SETUP = (
    *BOUND,
    option("--type TYPE", "The question type, if you know it."),
    *SETTINGS,
    option("--set NAME=VALUE", "Any other field of Settings; repeatable.", multiple=True),
)

TABLE = (
    option("--question-column HEADING", "The column of questions."),
    option("--answer-column HEADING", "The column of known answers."),
    option("--delimiter CHARACTER|tab", "What separates the cells."),
    option("--encoding NAME", "For text not in UTF-8, UTF-16 or cp1252."),
    option("--sheet NAME", "The workbook's sheet of questions."),
)

RUNNER = (
    option(
        "--concurrency N",
        "Questions at once: by default 4, or as many as fill the embedded model.",
        type=click.IntRange(1, 1000),
    ),
    option(
        "--total-token-budget N",
        "Start no more questions once the output has cost this many tokens.",
        type=POSITIVE,
    ),
    option("--redo-degraded", "Ask again where a call or source was lost."),
    option("--overwrite", "Discard the output and start over."),
)

SERVER = option("--server URL", "Run the questions on an Agent Server.")
BATCH = (INSTRUCTIONS, DOCUMENTS, *TABLE, *RUNNER, SERVER, *SETUP)
