"""Measures what a chat model's second opinion adds to the local verifier.

    python -m benchmarks.checking_by_chat DATA_FOLDER SET [--model local] [--most 40]

The first so many answers that have a claim in doubt are checked again with the setting `judge`.
Each result is kept in --results, so a run that is stopped goes on.
"""

import argparse
import json
from pathlib import Path

from aurora_cot import Settings, build_graph
from aurora_cot.verifiers.local import LocalVerifier
from benchmarks.checking import SETS
from benchmarks.checking_cache import Cache


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("set", choices=SETS)
    parser.add_argument("--split", choices=["tune", "report"], default="report")
    parser.add_argument("--model", default="local")
    parser.add_argument("--most", type=int, default=40)
    parser.add_argument("--cache", type=Path, default=Path("checking-cache.sqlite"))
    parser.add_argument("--results", type=Path, default=Path("checking-by-chat.jsonl"))
    arguments = parser.parse_args()
    Cache(arguments.cache)
    graph = build_graph(arguments.model, settings=Settings(judge=True))
    arguments.results.touch()
    rows = list(map(json.loads, arguments.results.read_text("utf-8").splitlines()))
    for number, answer in enumerate(SETS[arguments.set](arguments.data, arguments.split)):
        if len(rows) >= arguments.most:
            break
        if rows and number <= rows[-1]["number"]:
            continue
        alone = LocalVerifier().check(answer.claims, answer.passages)
        question = answer.claims[0].question if answer.claims else ""
        given = {"answer_to_check": answer.text, "question_documents": answer.passages}
        result = graph.invoke({**given, "question": question})
        if result["usage"]["calls"]:
            scores = [[c["score"] for c in claims] for claims in (alone, result["answer_claims"])]
            rows.append({"number": number, "faithful": answer.faithful, "scores": scores})
            with arguments.results.open("a", encoding="utf-8") as file:
                print(json.dumps(rows[-1]), file=file)
    for faithful in (True, False):
        scores = [row["scores"] for row in rows if row["faithful"] == faithful]
        print(
            f"{len(scores)} {'true' if faithful else 'false'} answers in doubt: "
            f"{sum(min(alone) >= 0.5 for alone, _ in scores)} passed alone, and "
            f"{sum(min(judged) >= 0.5 for _, judged in scores)} with the model, which affirmed "
            f"{sum(sum(judged) > sum(alone) for alone, judged in scores)}"
        )


if __name__ == "__main__":
    main()
