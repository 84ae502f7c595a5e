"""The paper's six steps, under the names that a result's `skipped` uses."""

from typing import NamedTuple


class Step(NamedTuple):
    name: str
    title: str
    purpose: str


STEPS = (
    Step("identify", "Self-identification", "Works out the question's type."),
    Step("sample", "Self-construction", "Picks worked examples, and writes the rationales."),
    Step("retrieve", "Self-retrieval", "Gathers what the model knows and what the sources say."),
    Step("refine", "Self-refinement", "Checks the model's knowledge against the sources."),
    Step("revise", "Self-revision", "Corrects each rationale against the refined knowledge."),
    Step("vote", "Self-consistency", "Settles on the answer, and checks it."),
)
