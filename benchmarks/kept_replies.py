"""Keeps every reply of a measurement, so that no call is made twice.

A greedy call gets the reply that it got before, whichever method asks. The n-th sample of a prompt
gets the n-th that was kept. Two methods are thus paired on all that they share, and a change of
policy pays only for the calls that are new. Tokens are billed as they were; seconds mean nothing.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from langchain_core.runnables import RunnableConfig
from pydantic import TypeAdapter

from aurora_cot.models import Model
from aurora_cot.models.messages import Reply, Request
from aurora_cot.storage.digest import digest

_LINE = TypeAdapter(tuple[str, Reply])


@contextmanager
def kept_in(path: Path) -> Iterator[None]:
    """The file holds the benchmarks' text, so it belongs outside the project."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    kept = dict(map(_LINE.validate_json, path.read_bytes().splitlines()))
    drawn: Counter[str] = Counter()
    ask = Model.ask

    async def ask_once(model: Model, request: Request, config: RunnableConfig) -> Reply:
        await model.learn_weights()
        prompt = [(message.type, message.text) for message in request.messages]
        limits = request.brief, request.stop, request.schema, request.labels
        key = digest([model.identity, model.weights, prompt, limits, request.logprobs])
        if request.temperature:
            key = f"{key} {request.temperature}"
            drawn[key] += 1
            key = f"{key} {drawn[key]}"
        if key not in kept:
            kept[key] = await ask(model, request, config)
            with path.open("ab") as file:
                file.write(_LINE.dump_json((key, kept[key])) + b"\n")
        return kept[key]

    with patch.object(Model, "ask", ask_once):
        yield
