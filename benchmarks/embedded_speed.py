"""The two engines side by side, on a quiet machine.

python -m benchmarks.embedded_speed rates            # tokens a second
python -m benchmarks.embedded_speed batch FILE       # `aurora batch`, the whole command
python -m benchmarks.embedded_speed start            # a first `aurora ask` and a second
python -m benchmarks.embedded_speed steps QUESTION…  # prompt tokens really read, by step
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import httpx

from aurora_cot.models import embedded

ENGINES = ("llama.cpp", "openvino")
WORDS = ["river", "stone", "cloud", "field", "lamp", "road", "glass", "horse", "paper", "salt"]
QUESTIONS = (
    "A ferry makes 6 trips with 23 cars each. How many cars is that?",
    "A shelf has 7 rows of 14 jars. How many jars is that?",
)
model_option = click.option("--model", default="local")


def aurora(*arguments: str) -> tuple[float, str]:
    start = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-m", "aurora_cot", *arguments], text=True)
    return time.perf_counter() - start, output


@contextmanager
def new_user(**variables: str) -> Iterator[Path]:
    """An empty home, whose warm server is stopped afterwards."""
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(AURORA_HOME=home, AURORA_ENGINE_IDLE="600", **variables)
        try:
            yield Path(home)
        finally:
            aurora("engine", "stop")


def seconds_for(server: embedded.Endpoint, text: str, **fields: int) -> tuple[float, int]:
    messages = [
        {"role": "system", "content": server.system_prefix},
        {"role": "user", "content": text},
    ]
    start = time.perf_counter()
    reply = httpx.post(
        f"{server.base_url}/chat/completions",
        json={"messages": messages, "ignore_eos": True, **fields},
        headers={"Authorization": f"Bearer {server.api_key}"},
        trust_env=False,
        timeout=None,
    ).raise_for_status()
    return time.perf_counter() - start, reply.json()["usage"]["prompt_tokens"]


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@model_option
@click.option("--tokens", default=24, help="The length of each reply.")
def rates(model: str, tokens: int) -> None:
    prompt = " ".join(random.Random(0).choices(WORDS, k=240))
    for engine in ENGINES:
        with new_user(AURORA_ENGINE=engine):
            server = embedded.serve(model)
            seconds_for(server, "Warm up.", max_tokens=2)
            seconds, length = seconds_for(server, prompt, max_tokens=1)
            print(f"{server.weights} on {server.engine}\n  a prompt {length / seconds:6.1f}")
            for n in (n for n in (1, 3, 8, 24) if n <= server.slots):
                seconds, _ = seconds_for(server, prompt, n=n, max_tokens=tokens)
                print(f"  {n:2} at once {n * tokens / seconds:4.1f}", flush=True)
            children = embedded.warm_servers()[0].processes()
            print(f"  {sum(each.memory_info().rss for each in children) / 1e9:.1f} GB resident")


@main.command()
@model_option
@click.argument("file", type=click.Path(exists=True))
def batch(model: str, file: str) -> None:
    for engine in ENGINES:
        with new_user(AURORA_ENGINE=engine) as home:
            output = str(home / "answers.jsonl")
            seconds, _ = aurora("batch", file, "-o", output, "--model", model, "--source", "none")
            print(f"{engine:10} {seconds:.0f} s")


@main.command()
@model_option
def start(model: str) -> None:
    with new_user():
        for name, question in zip(("first", "second"), QUESTIONS, strict=True):
            flags = "--yes", "--json", "--samples", "1", "--source", "none", "--model", model
            seconds, output = aurora("ask", question, *flags)
            steps = json.loads(output)["usage"]["by_step"].values()
            in_model = sum(step["seconds"] for step in steps if step["calls"])
            print(f"{name}: {seconds:.1f} s, of which {seconds - in_model:.1f} not the model's")


@main.command()
@model_option
@click.argument("questions", nargs=-1, required=True)
def steps(model: str, questions: tuple[str, ...]) -> None:
    from aurora_cot import build_graph

    graph = build_graph(model=model)
    for question in questions:
        usage = graph.invoke({"question": question})["usage"]["by_step"]
        read = Counter({name: x["input_tokens"] - x["cached_tokens"] for name, x in usage.items()})
        print(question[:40], dict((+read).most_common()))


if __name__ == "__main__":
    main()
