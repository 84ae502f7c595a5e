"""A batch over several workers: what survives a killed worker and a crashed Postgres, and the rate.

    python -m benchmarks.workers faults --questions 1000
    python -m benchmarks.workers rate

It needs the environment that docs/workers.md makes. The model is scripted.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

from langgraph_sdk import get_sync_client

from aurora_cot import Settings
from aurora_cot.batch.remote import connect
from benchmarks.batch_setup import add_up, row_of, write_sums
from tests.support.scripted import ScriptedServer
from tests.support.workers import running_workers

SETTINGS = {"preset": "paper", "demonstrations": "none", "samples": 2, "evidence": "never"}
UNCHECKED = {"guess": True, "check": False}  # so that workers with a folder load no verifier


def serving(model, home, source="none"):
    """The workers' environment."""
    names = {"MODEL": "openai:scripted", "BASE_URL": model.url, "SOURCE": source, "HOME": home}
    return {f"AURORA_{name}": str(value) for name, value in names.items()}


def batch_through_faults(workers, folder, count, victim):
    """The rows of one `aurora batch`, during which a worker is killed and Postgres crashes."""
    out = folder / "answers.jsonl"
    command = [sys.executable, "-m", "aurora_cot", "batch", write_sums(folder / "sums.csv", count)]
    command += ["-o", out, "--server", workers.url, "--type", "arithmetic", "--concurrency", "24"]
    command += [f"--{name}={value}" for name, value in SETTINGS.items()] + ["--guess"]
    before = len(workers.finished())
    batch = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    try:
        for share, fault in (
            (0.2, lambda: workers.kill_worker(victim)),
            (0.5, workers.crash_postgres),
        ):
            due = before + share * count
            workers.wait_until(
                lambda d=due: len(workers.finished()) >= d or batch.poll() is not None
            )
            assert batch.poll() is None, "The batch ended before the fault."
            fault()
        assert batch.wait() == 0
    finally:
        batch.kill()
    return [json.loads(line) for line in out.read_text(encoding="utf-8").splitlines()]


def right_rows(count):
    return [(f"s{n}", str(n + n % 7)) for n in range(1, count + 1)]


def pause(workers):
    """A thread that waits for its type to be confirmed, and the process that took it so far."""
    client = get_sync_client(url=workers.url)
    thread = client.threads.create()["thread_id"]
    question = {"question": "What is 40 plus 2?"}
    run = client.runs.create(thread, "aurora", input=question, context=SETTINGS | UNCHECKED)[
        "run_id"
    ]
    assert client.runs.join(thread, run)["__interrupt__"]
    workers.wait_until(lambda: run in workers.finished())
    return thread, workers.finished()[run]


def resume(workers, thread):
    """The answer, and the process that gave it."""
    client = get_sync_client(url=workers.url)
    run = client.runs.create(thread, "aurora", command={"resume": "arithmetic"})["run_id"]
    answer = client.runs.join(thread, run)["answer"]
    workers.wait_until(lambda: run in workers.finished())
    return answer, workers.finished()[run]


@contextmanager
def setting(count, jobs, delay):
    with (
        tempfile.TemporaryDirectory() as scratch,
        ScriptedServer(add_up, delay) as model,
        running_workers(count, jobs, serving(model, Path(scratch, "home"))) as workers,
    ):
        yield workers, model, Path(scratch)


def faults(count):
    with setting(2, jobs=8, delay=0.05) as (workers, model, folder):
        thread, first = pause(workers)
        model.requests.clear()
        began = time.monotonic()
        rows = batch_through_faults(workers, folder, count, first)
        seconds = time.monotonic() - began
        calls = Counter(map(row_of, model.prompts))
        usual = min(calls.values())
        found = Counter((row["id"], row.get("answer")) for row in rows)
        answer, second = resume(workers, thread)
        print(f"{count} questions in {seconds:.0f} s")
        print(f"lost or wrong: {sum(not found[row] for row in right_rows(count))}")
        print(f"doubled: {len(rows) - len(found)}")
        print(f"asked of the model again: {sum(n > usual for n in calls.values())}")
        print(f"paused in process {first}; resumed in {second}, with the answer {answer}")


async def seconds_for(url, count):
    async with connect(url, Settings(**SETTINGS, confirm=False)) as invoke:
        began = time.monotonic()
        asked = (
            {"question": f"What is {n} plus 1?", "question_type": "arithmetic"}
            for n in range(count)
        )
        answers = [result["answer"] for result in await asyncio.gather(*map(invoke, asked))]
        assert answers == [str(n + 1) for n in range(count)]
        return time.monotonic() - began


def rate(count, jobs=4, delay=2.0):
    rates = []
    for size in (1, 2):
        with setting(size, jobs, delay) as (workers, model, _):
            asyncio.run(seconds_for(workers.url, size * jobs))  # a worker's first call imports more
            rates.append(count / asyncio.run(seconds_for(workers.url, count)))
            print(
                f"{size} worker(s): {rates[-1]:.2f} questions a second, {model.peak} calls at once"
            )
    print(f"two against one: {rates[1] / rates[0]:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["faults", "rate"])
    parser.add_argument("--questions", type=int, default=96)
    given = parser.parse_args()
    {"faults": faults, "rate": rate}[given.measure](given.questions)
