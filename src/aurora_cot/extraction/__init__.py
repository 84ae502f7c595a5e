"""A folder of documents in, a row a file out, with a checked quote behind every cell."""

import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from aurora_cot.batch.job import Job
from aurora_cot.batch.runner import Runner
from aurora_cot.core.errors import AuroraError
from aurora_cot.extraction.fields import schema_of
from aurora_cot.extraction.run import extract_files
from aurora_cot.graph.builder import build_graph, dependencies_of
from aurora_cot.nodes.typed_output.schema import ResponseFormat
from aurora_cot.runtime.concurrency import run_blocking

__all__ = ["extract"]

FilePath = str | os.PathLike[str]


def extract(
    paths: FilePath | Iterable[FilePath],
    out: FilePath | None = None,
    *,
    fields: Sequence[str] = (),
    response_format: ResponseFormat | None = None,
    instructions: str | None = None,
    concurrency: int | None = None,
    overwrite: bool = False,
    **options: Any,
) -> list[dict[str, Any]]:
    """Fill in the same fields from each file, and return a row a file.

    Args:
        paths: Files, and folders of them.
        out: An .xlsx, .csv or .jsonl file. With one, a later call does only new or changed files.
        fields: Such as "rent (number): the monthly rent".
        response_format: In place of `fields`, a Pydantic class or a JSON schema.
        instructions: A system prompt.
        concurrency: How many files are read at once.
        overwrite: Discard the output and start over.
        options: Those of `build_graph`, such as `model`.
    """
    graph = build_graph(response_format=schema_of(fields, response_format), **options)
    job = Job(graph, dependencies_of(graph).settings, instructions=instructions)
    given = [Path(p) for p in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    with tempfile.TemporaryDirectory() as spare:
        target = Path(out or Path(spare, "rows.jsonl"))
        runner = Runner(concurrency, overwrite=overwrite)
        rows, summary = run_blocking(extract_files(given, target, job, runner))
    if summary.stopped:
        raise AuroraError(summary.stopped)
    return rows
