"""What each default recipe asks of a model, with no sources. Any release can import this."""

import hashlib
import itertools
import json

from aurora_cot import Settings, build_graph
from tests.support.scripted import ScriptedServer

# By type: a question, and two answers to it.
PROBES = {
    "arithmetic": ("Ann has 6 boxes of 7 pens. How many pens has she?", "42", "41"),
    "commonsense-mc": ("Where is milk kept?\n(A) fridge\n(B) oven", "(A)", "(B)"),
    "commonsense-verify": ("Can a seal swim?", "yes", "no"),
    "symbolic-coin": ("A coin is heads up. Ann flips it. Is it still heads up?", "no", "yes"),
    "symbolic-letter": ('Join the last letters of the words in "Ann Lee".', "ne", "na"),
    "open": ("Which river runs through Vienna?", "the Danube", "the Rhine"),
    "reasoning": ("Ann is taller than Bo. Who is shorter?", "Bo", "Ann"),
}


def probe(types=tuple(PROBES)):
    """By preset and type: its name, and a digest of its requests when votes agree and when not."""
    found = {}
    with ScriptedServer(None) as server:
        for preset, kind in itertools.product(("auto", "paper"), types):
            question, *answers = PROBES[kind]
            # One request at a time, so that the same sample gets the same answer in every run.
            graph = build_graph(
                "openai:scripted", settings=Settings(preset=preset), base_url=server.url
            )
            seen = found[f"{preset} {kind}"] = {}
            for vote, given in {"unanimous": answers[:1], "split": answers}.items():
                server.respond = _answering(question, given)
                server.requests.clear()
                asked = {"question": question, "question_type": kind}
                seen["recipe"] = graph.invoke(asked, {"max_concurrency": 1})["recipe"]
                seen[vote] = _digest(server, question)
    return found


def _answering(question, answers):
    turns = itertools.cycle(answers)
    return lambda prompt: f"I think so. The answer is {next(turns) if question in prompt else 0}."


def _digest(server, question):
    requests = [
        json.dumps([body["messages"], body.get("temperature"), body.get("n") or 1], sort_keys=True)
        for body, prompt in zip(server.requests, server.prompts, strict=True)
        if question in prompt
    ]
    return hashlib.sha256("".join(sorted(requests)).encode()).hexdigest()[:16]
