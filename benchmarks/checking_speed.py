"""Times the check of answers of about 150 words, with the models loaded and no answer seen before.

    python benchmarks/checking_speed.py DATA_FOLDER

It uses only the public graph, so `benchmarks.checkout` can run it on another commit.
"""

import json
import statistics
import sys
import time
from pathlib import Path

from aurora_cot import build_graph
from aurora_cot.testing import ScriptedModel

ANSWERS = 12


def main() -> None:
    lines = (Path(sys.argv[1]) / "checking" / "ragtruth_qa.jsonl").read_text("utf-8").splitlines()
    inputs = []
    for row in map(json.loads, lines):
        replies = [each["response"] for each in row["responses"]]
        for reply in [each for each in replies if 130 <= len(each.split()) <= 170][:1]:
            inputs.append(
                {"answer_to_check": reply, "question_documents": [row["source"]["passages"]]}
            )
    graph, seconds, work = build_graph(ScriptedModel()), [], []
    for given in inputs[: ANSWERS + 1]:
        started, used = time.perf_counter(), time.process_time()
        graph.invoke(given)
        seconds.append(time.perf_counter() - started)
        work.append(time.process_time() - used)
    # The first loaded the models.
    print(
        f"{statistics.mean(seconds[1:]):.2f} s an answer, {statistics.mean(work[1:]):.2f} s of CPU"
    )


if __name__ == "__main__":
    main()
