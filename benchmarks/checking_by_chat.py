"""The local verifier, the chat model and the two together, on the first altered claims.

python -m benchmarks.checking_by_chat MODEL [--claims 48]
"""

import argparse
import asyncio
from collections.abc import Sequence

from aurora_cot import Settings, build_graph
from aurora_cot.core.state import Passage
from aurora_cot.nodes.check.verify import JUDGE
from aurora_cot.nodes.prompts import quote
from aurora_cot.verifiers import Claim
from aurora_cot.verifiers.chat import ChatVerifier
from benchmarks.checking import ALTERED
from benchmarks.checking_data import altered


def prompt(claim: Claim, passages: Sequence[Passage]) -> str:
    return JUDGE.template.format(passages=quote(passages), statement=claim.text)


async def measure(model: str, count: int) -> None:
    answers = [each for each in altered("report") if each.kind in ALTERED][:count]
    graphs = {
        "local": build_graph(model),
        "together": build_graph(model, settings=Settings(judge=True)),
        "chat model": build_graph(model, verifier=ChatVerifier(prompt)),
    }
    for name, graph in graphs.items():
        results = await graph.abatch(
            [{"answer_to_check": a.text, "question_documents": [a.source]} for a in answers],
            {"max_concurrency": 8},
        )
        found = [(a.faithful, r["grounded"]) for a, r in zip(answers, results, strict=True)]
        print(
            f"{name}: of {len(found) // 2} each, {found.count((False, False))} altered caught and "
            f"{found.count((True, True))} faithful passed; "
            f"{sum(r['usage']['calls'] for r in results)} calls, "
            f"{sum(r['degraded'] for r in results)} lost",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--claims", type=int, default=48)
    arguments = parser.parse_args()
    asyncio.run(measure(arguments.model, arguments.claims))
