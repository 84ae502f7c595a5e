"""Time and memory of `aurora batch` at 200 and 2,000 rows, against an instant scripted server.

python -m benchmarks.batch_scaling [flags for aurora batch, such as --samples 1]
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import astuple, dataclass
from pathlib import Path

from aurora_cot.batch.lines import read_output
from benchmarks.batch_setup import add_up, batch_command, write_sums
from tests.support.scripted import ScriptedServer

SIZES = (200, 2000)
MOST_TIME, MOST_MEMORY = 11, 1.3


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(rows: int, flags: list[str]) -> Cost:
    """The cost of the command's own process. It needs `wait4`, so Linux or macOS."""
    with tempfile.TemporaryDirectory() as folder, ScriptedServer(add_up, record=False) as server:
        questions, out = write_sums(Path(folder, "sums.csv"), rows), Path(folder, "out.jsonl")
        started = time.monotonic()
        with subprocess.Popen(batch_command(questions, out, server.url, *flags)) as batch:
            _, status, used = os.wait4(batch.pid, 0)
        seconds = time.monotonic() - started
        right = sum(
            line.get("answer") == str(line["row"] + line["row"] % 7) for line in read_output(out)
        )
    if status or right != rows:
        raise SystemExit(f"The batch failed: {right} of {rows} rows are right.")
    peak_bytes = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(seconds, used.ru_utime + used.ru_stime, peak_bytes / 1e6)


def main() -> None:
    small, large = (measure(rows, sys.argv[1:]) for rows in SIZES)
    ratio = Cost(*(b / a for a, b in zip(astuple(small), astuple(large), strict=True)))
    print("| rows | seconds | CPU seconds | peak MB |\n| --- | --- | --- | --- |")
    for name, cost in zip((*SIZES, "ratio"), (small, large, ratio), strict=True):
        print(f"| {name} | {cost.seconds:.1f} | {cost.cpu_seconds:.1f} | {cost.megabytes:.2f} |")
    if ratio.seconds > MOST_TIME or ratio.megabytes > MOST_MEMORY:
        raise SystemExit(
            f"Over the target of {MOST_TIME} times the time, {MOST_MEMORY} the memory."
        )


if __name__ == "__main__":
    main()
