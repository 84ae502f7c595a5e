"""`aurora demos`: the pools of solved questions, and the demonstrations built from them."""

from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from aurora_cot.cli.batch import table_options
from aurora_cot.cli.options import json_option, setup_options, types_option
from aurora_cot.cli.terminal import console, count, plain, print_json, say
from aurora_cot.core.errors import AuroraError, InputError

if TYPE_CHECKING:
    from aurora_cot.graph.setup import Setup
    from aurora_cot.planning.question_types import QuestionType
    from aurora_cot.tables import TableOptions

_setup_options = partial(setup_options, default_source="none")


@click.group("demos")
def command() -> None:
    """See and change the pools that demonstrations come from."""


@command.command("list")
@types_option
def list_pools(types_file: Path | None) -> None:
    """List each type's pools."""
    from rich.table import Table

    from aurora_cot.demo_store.pools import pool_files, read_pool
    from aurora_cot.demo_store.store import built_files

    table = Table(
        "type", "k", "built sets", "pool", "questions", "origin", box=None, pad_edge=False
    )
    for kind in _kinds(types_file):
        start = [kind.name, str(kind.k), str(len(built_files(kind.name)))]
        pools = [(_pool_name(path, kind), read_pool(path)) for path in pool_files(kind)]
        for name, pool in pools:
            table.add_row(*start, plain(name), str(len(pool.entries)), plain(pool.origin))
            start = ["", "", ""]
        if not pools:
            table.add_row(*start, "(none)", "0")
    console().print(table)


@command.command()
@click.argument("type_name", metavar="TYPE")
@click.argument("pool", required=False)
@json_option
@types_option
def show(type_name: str, pool: str | None, as_json: bool, types_file: Path | None) -> None:
    """Print a type's questions, or those of one added POOL."""
    from aurora_cot.demo_store.pools import load_entries, read_pool

    [kind] = _kinds(types_file, type_name)
    entries = read_pool(_added(type_name, pool)).entries if pool else load_entries(kind)
    if as_json:
        print_json([entry.model_dump() for entry in entries])
    elif entries:
        _print(entry.model_dump() for entry in entries)
    else:
        say(f"{type_name} has no pool yet; `aurora demos import` or `write` makes one.")


@command.command()
@click.argument("type_name", metavar="TYPE")
@click.argument("pool", required=False)
@types_option
def remove(type_name: str, pool: str | None, types_file: Path | None) -> None:
    """Delete a type's built demonstrations, and its added POOL if named."""
    from aurora_cot.demo_store.store import DemoStore, built_files

    [kind] = _kinds(types_file, type_name)
    if pool:
        _added(type_name, pool).unlink()
        click.echo(plain(f"Removed the pool {pool} from {type_name}."))
    built = len(built_files(type_name))
    DemoStore({type_name: kind}).forget(type_name)
    click.echo(f"Removed {count(built, 'built set')} of {type_name} demonstrations.")


@command.command()
@_setup_options
def rebuild(setup: "Setup", question_type: str | None) -> None:
    """Build demonstrations afresh and print them: every type's, or those of --type."""
    from aurora_cot.cli.running import run

    if setup.settings.demonstrations is None:  # or preset auto would print the pool's own
        settings = setup.settings.model_copy(update={"demonstrations": "built"})
        setup = setup.model_copy(update={"settings": settings})

    async def work() -> None:
        deps = setup.deps()
        for name in [question_type] if question_type else deps.types:
            deps.demos.forget(name)
            built = await setup.demonstrations(name)
            click.echo(f"{name}: {count(len(built), 'demonstration')}\n")
            _print(built)

    run(work())


@command.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@table_options
@_setup_options
def import_table(
    file: Path, table: "TableOptions", setup: "Setup", question_type: str | None
) -> None:
    """Add the questions in FILE to the pool of --type.

    A question with no answer is put to the model, and kept only if its samples agree.
    """
    from aurora_cot.cli.curating import import_rows
    from aurora_cot.cli.running import run
    from aurora_cot.tables import read_rows

    imports = run(import_rows(setup, file, list(read_rows(file, table)), question_type))
    for name, work in imports.items():
        if work.answered:
            click.echo(f"{name}: imported {count(len(work.answered), 'question')} with answers.")
        if work.unanswered:
            asked = count(len(work.unanswered), "question")
            click.echo(
                f"{name}: of {asked} with no answer, kept {work.solved} whose samples agree."
            )
        if not (work.answered or work.unanswered):
            click.echo(f"{name}: the pool already holds these questions.")
        if bare := sum(not entry.rationale for entry in work.answered):
            say(f"{bare:,} came with no rationale, and serve only with --demonstrations built.")


@command.command()
@click.option(
    "--count",
    "wanted",
    type=click.IntRange(1, 1000),
    default=20,
    show_default=True,
    metavar="N",
    help="How many questions to add.",
)
@_setup_options
def write(wanted: int, setup: "Setup", question_type: str | None) -> None:
    """Have the model write questions for the pool of --type.

    It works from the documents of a --source folder, or else from the type's description.
    """
    from aurora_cot.cli.curating import write_pool
    from aurora_cot.cli.running import run

    if question_type is None:
        raise InputError("Name the type to write questions for, with --type.")
    hint = "What was written is kept; run the command again to add more."
    written = run(write_pool(setup, setup.deps().types[question_type], wanted), hint)
    if not written:
        raise AuroraError(
            "The model wrote no new question that it then answered the same way; "
            "try a fuller description of the type, or another --model."
        )
    _print(entry.model_dump() for entry in written)
    click.echo(f"{question_type}: added {len(written)} of {wanted}, marked model-written.")


@command.command()
@click.option("--type", "type_name", metavar="TYPE", help="Grow only this type's pool.")
@click.option("--dry-run", is_flag=True, help="Print what would be added, and add nothing.")
@types_option
def grow(type_name: str | None, dry_run: bool, types_file: Path | None) -> None:
    """Add the stored runs that are marked Agree to their types' pools."""
    from aurora_cot.cli.curating import agreed_entries
    from aurora_cot.cli.running import run
    from aurora_cot.demo_store.growth import add_entries

    additions = run(agreed_entries(_kinds(types_file, type_name)))
    for name, entries in additions.items():
        if not dry_run:
            add_entries(name, "grown", "model-written, marked Agree", entries)
        _print(entry.model_dump() for entry in entries)
        click.echo(f"{name}: {'would add' if dry_run else 'added'} {count(len(entries), 'run')}.")
    if not additions:
        click.echo("No run that is marked Agree has a new question of a known type.")


def _kinds(types_file: Path | None, only: str | None = None) -> list["QuestionType"]:
    from aurora_cot.planning.question_types import find_type
    from aurora_cot.planning.types_file import known_types

    types = known_types(types_file)
    return list(types.values()) if only is None else [find_type(only, types)]


def _pool_name(path: Path, kind: "QuestionType") -> str:
    from aurora_cot.demo_store.pools import SHIPPED

    return (
        "(declared)" if path == kind.pool else "(shipped)" if path.parent == SHIPPED else path.stem
    )


def _added(type_name: str, pool: str) -> Path:
    from aurora_cot.demo_store.pools import added_pool_files

    paths = {path.stem: path for path in added_pool_files(type_name)}
    if pool not in paths:
        names = ", ".join(paths) or "none"
        raise InputError(f"{type_name} has no added pool {pool!r}; it has {names}.")
    return paths[pool]


def _print(entries: Iterable[Mapping[str, Any]]) -> None:
    for entry in entries:
        parts = {"Q": entry["question"], "R": entry["rationale"], "A": entry["answer"]}
        lines = (f"{label}: {text}".replace("\n", "\n   ") for label, text in parts.items() if text)
        click.echo(plain("\n".join(lines)) + "\n")
