"""A scripted model that knows which step is asking, and a retriever with fixed documents."""

import itertools
import threading
from collections import defaultdict

from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

from aurora_cot import Settings, build_graph
from tests.support.scripted import ScriptedServer

USUAL = {
    "identify": "arithmetic",
    "sample": "Six and six make twelve. The answer is 12.",
    "baseline": "The answer is 11.",
    "retrieve": "A dozen is twelve.",
    "search": "Dozen",
    "calculate": "None.",
    "refine": "A dozen is exactly twelve.",
    "verify": "Yes",
    "judge": "True",
    "revise": "Checked again, it is twelve. The answer is 12.",
}

_PAPERS_NAMES = {"recall": "retrieve", "name_terms": "search"}


class Puppet(ScriptedServer):
    """`script(step=reply)` takes a text, a list to cycle through, or a function of the prompt.

    A step with no script is answered, and counted, as a sample too. `respond` overrules all.
    """

    def __init__(self, **options):
        super().__init__(None, **options)
        self.asked = defaultdict(list)
        self._replies = {}
        self._turn = threading.Lock()
        self.script(**USUAL)

    def script(self, **replies):
        for step, reply in replies.items():
            texts = [reply] if isinstance(reply, str) else reply
            self._replies[step] = texts if callable(texts) else _cycle(texts)

    def graph(self, retrievers=None, checkpointer=None, bind=None, **settings):
        settings = Settings(**{"preset": "paper", "demonstrations": "none", **settings})
        return build_graph(
            "openai:scripted", retrievers, checkpointer, settings, base_url=self.url, **bind or {}
        )

    def text_for(self, call):
        if self.respond:
            return self.respond(call.prompt)
        names = call.step, _PAPERS_NAMES.get(call.step), "sample"
        script = next(name for name in names if name in self._replies)
        with self._turn:
            for name in {call.step, script}:
                self.asked[name].append(call.prompt)
            return self._replies[script](call.prompt)


def _cycle(texts):
    turns = itertools.cycle(texts)
    return lambda prompt: next(turns)


def says(*answers):
    return [f"Thought {n} leads on. The answer is {answer}." for n, answer in enumerate(answers)]


class Shelf(BaseRetriever):
    texts: list[str]

    def _get_relevant_documents(self, query, *, run_manager):
        return [
            Document(text, metadata={"title": f"Note {n}", "source": f"notes/{n}.md"})
            for n, text in enumerate(self.texts, 1)
        ]
