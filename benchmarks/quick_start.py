"""A second `aurora ask` on an unchanged folder, against importing what any such program needs.

python -m benchmarks.quick_start [--files 2000]

The model is a scripted server that replies at once, so all the time is ours. Linux and macOS.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import click

from tests.support.scripted import ScriptedServer

IMPORTS = ["-c", "import langgraph.graph, langchain_openai"]

QUESTION = "How long does the depot in town 3 keep a parcel?"
# In other words than the file has, so that the check needs its entailment model.
REPLY = "Parcels stay at that depot for 13 days [1]."


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def run(arguments: list[str]) -> tuple[Cost, bytes]:
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, used = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{arguments} failed.")
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - started, used.ru_utime + used.ru_stime, peak / 1e6), output


def write_folder(folder: Path, files: int) -> None:
    folder.mkdir()
    for n in range(files):
        text = (
            f"# The depot in town {n}\n\n## Parcels\n\nThe depot in town {n} keeps a parcel for "
            f"{10 + n % 17} days. After that it goes back to the sender.\n\n## Hours\n\n"
            f"It opens at {6 + n % 4} in the morning, and has {2 + n % 9} loading bays.\n"
        )
        (folder / f"depot-{n}.md").write_text(text, "utf-8")


@click.command(help=__doc__)
@click.option("--files", default=5, help="How many files the folder holds.")
@click.option("--runs", default=5, help="Pairs of runs. The medians are given.")
def main(files: int, runs: int) -> None:
    with tempfile.TemporaryDirectory() as root, ScriptedServer(lambda _: REPLY) as server:
        os.environ["AURORA_HOME"] = str(Path(root, "home"))
        write_folder(folder := Path(root, "depots"), files)
        ask = ["-m", "aurora_cot", "ask", QUESTION, "--source", str(folder), "--yes", "--json"]
        ask += ["--model", "openai:scripted", "--base-url", server.url]
        first, output = run(ask)
        result = json.loads(output)
        click.echo(f"{result['answer']!r}: {result['answer_status']}")
        pairs = [(run(IMPORTS)[0], run(ask)[0]) for _ in range(runs)]
    imports, second = (
        Cost(*map(statistics.median, zip(*costs, strict=True)))
        for costs in zip(*pairs, strict=True)
    )
    for name, cost in {"the imports": imports, "a first ask": first, "a second": second}.items():
        click.echo(
            f"{name:12} {cost.seconds:5.1f} s ({cost.seconds / imports.seconds:.1f} times), "
            f"{cost.cpu_seconds:5.1f} CPU s, {cost.megabytes:4.0f} MB"
        )


if __name__ == "__main__":
    main()
