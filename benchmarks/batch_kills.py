"""Kill `aurora batch` at seeded random moments, and compare its output with an unbroken run's.

python -m benchmarks.batch_kills [--kills 50] [--seed 0]
"""

import argparse
import random
import subprocess
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from click.testing import CliRunner

from aurora_cot import cli
from aurora_cot.batch.lines import read_output
from benchmarks.batch_setup import add_up, batch_arguments, batch_command, row_of, write_sums
from tests.support.scripted import ScriptedServer

CONCURRENCY = 4
SAMPLES = 2
MOST_CALLS_BEFORE_A_KILL = 20
FLAGS = ("--concurrency", str(CONCURRENCY), "--samples", str(SAMPLES), "--evidence", "never")


@dataclass(frozen=True)
class Outcome:
    rows: int
    kills: int
    same_output: bool
    """Apart from `usage`."""
    most_asked_again: int
    """The most questions that one kill left to be asked again."""


def kill_and_resume(folder: Path, kills: int, seed: int) -> Outcome:
    chance = random.Random(seed)
    rows = (kills + 1) * MOST_CALLS_BEFORE_A_KILL // SAMPLES
    questions = write_sums(folder / "sums.csv", rows)
    whole, broken = folder / "whole.jsonl", folder / "broken.jsonl"

    def respond(prompt: str) -> str:
        time.sleep(row_of(prompt) * 7 % 5 / 100)  # so that rows finish out of order
        return add_up(prompt)

    with ScriptedServer(respond) as server:
        _finish(batch_arguments(questions, whole, server.url, *FLAGS))
        command = batch_command(questions, broken, server.url, *FLAGS)
        killed = 0
        asked: list[set[int]] = []
        for _ in range(kills):
            start = server.count
            killed += _kill(command, server, chance)
            asked.append(set(map(row_of, server.prompts[start:])))
        start = server.count
        _finish(batch_arguments(questions, broken, server.url, *FLAGS))
        asked.append(set(map(row_of, server.prompts[start:])))
    later = Counter(row for run in asked for row in run)
    again = []
    for run in asked:
        later -= Counter(run)
        again.append(len(run & later.keys()))
    results = _without_usage(broken)
    return Outcome(len(results), killed, results == _without_usage(whole), max(again))


def _finish(arguments: list[str]) -> None:
    run = CliRunner().invoke(cli.main, arguments)
    if run.exit_code:
        raise RuntimeError(run.stderr)


def _kill(command: list[str], server: ScriptedServer, chance: random.Random) -> bool:
    """Whether the batch was still running when its moment came."""
    moment = server.count + chance.randint(1, MOST_CALLS_BEFORE_A_KILL)
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as batch:
        while server.count < moment and batch.poll() is None:
            time.sleep(0.002)
        time.sleep(chance.uniform(0, 0.03))
        running = batch.poll() is None
        batch.kill()
    return running


def _without_usage(out: Path) -> list[dict[str, Any]]:
    return [line | {"usage": None} for line in read_output(out)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        outcome = kill_and_resume(Path(folder), arguments.kills, arguments.seed)
    print(f"{outcome.kills} kills in a batch of {outcome.rows} rows, {CONCURRENCY} at once")
    print(f"output equals an unbroken run's, apart from usage: {outcome.same_output}")
    print(f"most questions asked again after one kill: {outcome.most_asked_again}")
    raise SystemExit(not outcome.same_output or outcome.most_asked_again > CONCURRENCY)


if __name__ == "__main__":
    main()
