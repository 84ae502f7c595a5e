"""A file of sums, a scripted model's reply to them, and the command that runs them as a batch."""

import re
import sys
from pathlib import Path

_SUM = re.compile(r"What is (\d+) plus (\d+)\?")


def write_sums(path: Path, count: int) -> Path:
    rows = (f"s{n},What is {n} plus {n % 7}?\n" for n in range(1, count + 1))
    path.write_text("id,question\n" + "".join(rows), encoding="utf-8")
    return path


def row_of(prompt: str) -> int:
    return int(_SUM.findall(prompt)[-1][0])


def add_up(prompt: str) -> str:
    first, second = map(int, _SUM.findall(prompt)[-1])
    return f"{first} + {second} = {first + second}. The answer is {first + second}."


def batch_arguments(questions: Path, out: Path, model_url: str, *flags: str) -> list[str]:
    return [
        *("batch", str(questions), "-o", str(out), "--type", "arithmetic", "--preset", "paper"),
        *("--model", "openai:scripted", "--base-url", model_url),
        *("--source", "none", "--demonstrations", "none", *flags),
    ]


def batch_command(questions: Path, out: Path, model_url: str, *flags: str) -> list[str]:
    return [sys.executable, "-m", "aurora_cot", *batch_arguments(questions, out, model_url, *flags)]
