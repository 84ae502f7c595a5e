"""What the model says from memory: facts for the refinement, and subjects to ask a wiki for."""

import re

from aurora_cot.core.errors import CallFailed
from aurora_cot.core.state import Update
from aurora_cot.nodes.prompts import Prompt
from aurora_cot.nodes.research.state import Research
from aurora_cot.nodes.run import Run

SEARCH_TERMS = 3

RECALL = Prompt(
    "retrieve",
    """State the facts or rules that one needs to know for the question below, in at most three \
short sentences. Do not answer the question itself.

Question: {question}""",
)

# No examples: a small model copies their titles, and the wiki then finds those pages.
SEARCH = Prompt(
    "search",
    """List the main people, places or things that the question below mentions, at most three, as \
titles of encyclopedia articles. Do not answer it: reply with the titles alone, separated by \
semicolons.

Question: {question}""",
)


async def recall(state: Research, run: Run) -> Update:
    try:
        reply = await run.ask(run.fill(RECALL, question=state["question"]), brief=160)
    except CallFailed as error:
        run.warn(f"The model's own knowledge was lost: {error}", degraded=True)
        return {}
    return {"recalled": reply.text.strip()}


async def name_terms(state: Research, run: Run) -> Update:
    try:
        reply = await run.ask(run.fill(SEARCH, question=state["question"]), brief=40)
    except CallFailed as error:
        run.warn(f"The wiki was searched by keywords, as a call failed: {error}", degraded=True)
        return {}
    listed = re.split(r"[;\n]", reply.text)
    terms = (re.sub(r"^\s*(?:\d+[.)]|-)\s", "", term).strip(' \t*"`.') for term in listed)
    return {"terms": [term for term in terms if term and not term.endswith(":")][:SEARCH_TERMS]}
