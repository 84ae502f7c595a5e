"""A second `aurora ask` on an unchanged folder, against importing what any such program needs,
and a question to a running program: in Python, at the endpoint and on the page.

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
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import click
import httpx
from playwright.sync_api import sync_playwright

from aurora_cot import build_graph
from benchmarks.screenshot import launch
from tests.support.command_line import started
from tests.support.scripted import ScriptedServer

IMPORTS = ["-c", "import langgraph.graph, langchain_openai"]

QUESTION = "How long does the depot in town {} keep a parcel?"


def reply(prompt: str) -> str:
    """In other words than the file has, so that the check needs its entailment model."""
    town = int(prompt.rpartition("in town ")[2].split()[0])
    return f"Parcels stay at that depot for {10 + town % 17} days [1]."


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


def once_running(folder: Path, model_url: str) -> Iterator[tuple[str, Callable[[str], object]]]:
    """Each interface, with a function that asks through it and waits for the whole answer."""
    graph = build_graph("openai:scripted", [folder], base_url=model_url)
    yield "Python", lambda question: graph.invoke({"question": question})
    flags = "--source", str(folder), "--model", "openai:scripted", "--base-url", model_url
    with started("serve", "--port", "0", *flags) as server, httpx.Client(trust_env=False) as http:
        url = next(word for line in server.stderr for word in line.split() if "/v1" in word)
        root = url.partition("/v1")[0]

        def at_the_endpoint(question: str) -> None:
            asked = {"model": "aurora", "messages": [{"role": "user", "content": question}]}
            http.post(f"{root}/v1/chat/completions", json=asked, timeout=60).raise_for_status()

        yield "the endpoint", at_the_endpoint
        with sync_playwright() as playwright, launch(playwright) as browser:
            page = browser.new_page()

            def on_the_page(question: str) -> None:
                page.goto(root)
                page.get_by_label("Question", exact=True).fill(question)
                page.get_by_role("button", name="Ask").click()
                page.locator("#outcome").wait_for()

            yield "the page", on_the_page


def median_seconds(ask: Callable[[str], object], towns: range) -> float:
    """Each question is new, so that nothing is remembered. The first one loads the models."""
    times = []
    for town in towns:
        begun = time.perf_counter()
        ask(QUESTION.format(town))
        times.append(time.perf_counter() - begun)
    return statistics.median(times[1:])


@click.command(help=__doc__)
@click.option("--files", default=5, help="How many files the folder holds.")
@click.option("--runs", default=5, help="Pairs of runs. The medians are given.")
def main(files: int, runs: int) -> None:
    with tempfile.TemporaryDirectory() as root, ScriptedServer(reply) as server:
        os.environ["AURORA_HOME"] = str(Path(root, "home"))
        write_folder(folder := Path(root, "depots"), files)
        ask = [
            "-m",
            "aurora_cot",
            "ask",
            QUESTION.format(3),
            "--source",
            str(folder),
            "--yes",
            "--json",
        ]
        ask += ["--model", "openai:scripted", "--base-url", server.url]
        first, output = run(ask)
        result = json.loads(output)
        click.echo(f"{result['answer']!r}: {result['answer_status']}")
        pairs = [(run(IMPORTS)[0], run(ask)[0]) for _ in range(runs)]
        for name, asking in once_running(folder, server.url):
            click.echo(
                f"{name:12} {median_seconds(asking, range(min(files, 20))):5.2f} s, once running"
            )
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
