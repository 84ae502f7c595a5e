"""Those `aurora demos` commands that only read and remove pools, and so start quickly."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import click
from rich.table import Table

from aurora_cot.cli.terminal import console, plain, print_json, say
from aurora_cot.core.errors import InputError
from aurora_cot.demo_store.pools import (
    SHIPPED,
    added_pool_files,
    load_entries,
    pool_files,
    read_pool,
)
from aurora_cot.demo_store.store import DemoStore, built_files
from aurora_cot.planning.question_types import find_type
from aurora_cot.planning.types_file import known_types
from aurora_cot.presenter import count


def list_pools(types: Path | None) -> None:
    headings = "type", "k", "built sets", "pool", "questions", "origin"
    table = Table(*headings, box=None, pad_edge=False)
    for kind in known_types(types).values():
        start = [kind.name, str(kind.k), str(len(built_files(kind.name)))]
        if not (paths := pool_files(kind)):
            table.add_row(*start, "(none)", "0")
        for path in paths:
            pool, name = read_pool(path), "(shipped)" if path.parent == SHIPPED else path.stem
            name = "(declared)" if path == kind.pool else name
            table.add_row(*start, plain(name), str(len(pool.entries)), plain(pool.origin))
            start = ["", "", ""]
    console().print(table)


def show(type_name: str, pool: str | None, as_json: bool, types: Path | None) -> None:
    kind = find_type(type_name, known_types(types))
    entries = read_pool(_added(type_name, pool)).entries if pool else load_entries(kind)
    if as_json:
        print_json([entry.model_dump() for entry in entries])
    elif entries:
        print_entries(map(dict, entries))
    else:
        say(f"{type_name} has no pool yet; `aurora demos import` or `write` makes one.")


def remove(type_name: str, pool: str | None, types: Path | None) -> None:
    kind = find_type(type_name, known_types(types))
    if pool:
        _added(type_name, pool).unlink()
        click.echo(plain(f"Removed the pool {pool} from {type_name}."))
    built = len(built_files(type_name))
    DemoStore({type_name: kind}).forget(type_name)
    click.echo(f"Removed {count(built, 'built set')} of {type_name} demonstrations.")


def _added(type_name: str, pool: str) -> Path:
    paths = {path.stem: path for path in added_pool_files(type_name)}
    if pool not in paths:
        names = ", ".join(paths) or "none"
        raise InputError(f"{type_name} has no added pool {pool!r}; it has {names}.")
    return paths[pool]


def print_entries(entries: Iterable[Mapping[str, Any]]) -> None:
    for entry in entries:
        parts = {"Q": entry["question"], "R": entry["rationale"], "A": entry["answer"]}
        lines = (f"{label}: {text}".replace("\n", "\n   ") for label, text in parts.items() if text)
        click.echo(plain("\n".join(lines)) + "\n")
