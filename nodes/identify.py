"""Step 1, self-identification: what type of question is this?"""

import re
from collections.abc import Collection, Mapping, Sequence

from aurora_cot.core.errors import CallFailed
from aurora_cot.core.state import State, Update
from aurora_cot.demo_store.features import likeness
from aurora_cot.demo_store.pools import PoolEntry
from aurora_cot.nodes.prompts import Prompt
from aurora_cot.nodes.run import Run, share
from aurora_cot.planning.plan import identification
from aurora_cot.planning.question_types import FALLBACK_TYPE, QuestionType
from aurora_cot.runtime.concurrency import in_thread

IDENTIFY = Prompt(
    "identify",
    """Classify the question at the end by the form of answer that it needs, not by its subject. \
Do not answer it: as in the examples, name that form and then the type.

Types:
{types}

{examples}

Question: {question}
Type:""",
)

_FORMS = {
    "number": "a number to work out",
    "choice": "one of its listed choices",
    "yes-no": "yes or no",
    "label": "a label",
    "any": "a name or phrase",
}

_ALIKE = 2

# The paper has a type for each form of short answer, and we add one for any other.
_NOT_IN_THE_PAPER = ("reasoning", "long-form", "small-talk")


async def identify(state: State, run: Run) -> Update:
    given = state.get("question_type")
    name = given or FALLBACK_TYPE
    # A check against passages writes no answer, so it has no use for a type.
    if not (given or (state["to_check"] and (state["documents"] or run.deps.sources.has_own))):
        try:
            name = await _propose(state["question"], run)
        except CallFailed as error:
            run.warn(
                f"The question is treated as '{name}', as the call for its type was lost: {error}",
                degraded=True,
            )
    return {"question_type": str(name), "kind": str(name), "type_given": bool(given)}


async def _propose(question: str, run: Run) -> str:
    demos, types = run.deps.demos, run.deps.types
    if identification(run.settings) == "classifier" and (
        name := await in_thread(lambda: demos.classifier.classify(question))
    ):
        return name

    if run.settings.preset == "paper":
        types = {name: kind for name, kind in types.items() if name not in _NOT_IN_THE_PAPER}
    shown = await in_thread(lambda: _examples(question, {n: demos.pools[n] for n in types}))
    # Headed "Question", the first example is sometimes what a small model classifies.
    examples = [f"Example: {text}\nType: {_form(types[name])}, so {name}" for text, name in shown]
    listing = "\n".join(f"- {kind.name}: {kind.description}" for kind in types.values())
    reply = await run.ask_to_fit(
        lambda room: run.fill(
            IDENTIFY, types=listing, examples="\n\n".join(share(examples, room)), question=question
        ),
        brief=32,
        stop=["\nQuestion:", "\nExample:", "\nExplanation:"],
    )
    if name := read_type(reply.text, types):
        return name
    run.warn(f"The model named no known type, so the question is treated as '{FALLBACK_TYPE}'.")
    return FALLBACK_TYPE


def _examples(question: str, pools: Mapping[str, Sequence[PoolEntry]]) -> list[tuple[str, str]]:
    """One of each type, then those worded most like the question: a small model heeds the last."""
    first = [(entries[0].question, name) for name, entries in pools.items() if entries]
    others = [(entry.question, name) for name, entries in pools.items() for entry in entries[1:]]
    return first + sorted(others, key=lambda each: likeness(each[0], question))[-_ALIKE:]


def _form(kind: QuestionType) -> str:
    """Said before the type's name, it keeps a small model from going by the subject."""
    return _FORMS.get(kind.format.name, kind.format.name)


def read_type(reply: str, names: Collection[str]) -> str | None:
    """The one type that a reply names. Where it names several, a first line may settle it."""
    spelled = {_spaced(name): name for name in sorted(names, key=len, reverse=True)}
    pattern = re.compile(rf"(?<!not )\b(?:{'|'.join(spelled)})\b")
    first = reply.strip().partition("\n")[0]
    for text in (first.rpartition(", so ")[2], first, reply):
        if len(named := set(pattern.findall(_spaced(text)))) == 1:
            return spelled[named.pop()]
    return None


def _spaced(text: str) -> str:
    return re.sub(r"[\W_]+", " ", text.lower())
