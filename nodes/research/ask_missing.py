"""Asks the model what to search for next, as IRCoT does (Trivedi et al. 2023)."""

import re

from aurora_cot.errors import CallFailed
from aurora_cot.nodes.prompts import quote
from aurora_cot.nodes.research.prompts import ASK_MISSING
from aurora_cot.nodes.research.state import Research
from aurora_cot.nodes.run import Run
from aurora_cot.state import Knowledge, Update
from aurora_cot.words import keywords

_LONGEST = 200
_MISSING = re.compile(r"\b(?:search|missing)(?: \w+)?\**:[\s*]*(.+)", re.IGNORECASE)
_NOTHING = re.compile(r"\W*(?:nothing|none|n/a|no (?:further|more|other|additional))\b", re.I)


async def ask_missing(state: Research, run: Run) -> Update:
    knowledge = state["knowledge"]
    prompt = run.fill(
        ASK_MISSING, passages=quote(knowledge["passages"]), question=state["question"]
    )
    try:
        reply = await run.ask(prompt, brief=40)
    except CallFailed as error:
        run.warn(f"No further search was made, as a call failed: {error}", degraded=True)
        return {"missing": ""}
    stated = _MISSING.search(reply.text)
    missing = stated[1].strip(' *"“”')[:_LONGEST] if stated else ""
    # A small model seldom says "Enough". With nothing to add, it repeats what it has been shown.
    is_new = not (_NOTHING.match(missing) or _covered(knowledge).issuperset(keywords(missing)))
    return {"missing": missing if is_new else ""}


def _covered(knowledge: Knowledge) -> set[str]:
    """The words of the searches that were made, and of the titles that were read."""
    texts = [hop["query"] for hop in knowledge["hops"] if hop["kind"] != "names"]
    texts += [f"{p['title']} {p.get('heading', '')}" for p in knowledge["passages"]]
    return {word for text in texts for word in keywords(text)}
