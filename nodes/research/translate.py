"""The search reads English best, so a question that it got nowhere with is put into English."""

from aurora_cot.core.errors import CallFailed
from aurora_cot.core.state import Update
from aurora_cot.knowledge.selecting import RELATED
from aurora_cot.nodes.prompts import Prompt
from aurora_cot.nodes.research.state import Research
from aurora_cot.nodes.run import Inquiry, Run

TRANSLATE = Prompt(
    "translate",
    """Translate the question below into English. Do not answer it: reply with the translation \
alone.

Question: {question}""",
)


def calls_for_translation(state: Research, inquiry: Inquiry) -> bool:
    """Only once a search or a reply has failed, as the documents may share its language."""
    plan, knowledge = inquiry.plan, state["knowledge"]
    allowed = plan.way == "cite" and plan.foreign and plan.hops and not inquiry.may_need_no_source
    if not allowed or "translation" in knowledge:
        return False
    unrelated = not knowledge["passages"] or knowledge.get("relevance", RELATED) < RELATED
    return unrelated or "doubted" in state


async def translate(state: Research, run: Run) -> Update:
    english = ""
    try:
        reply = await run.ask(run.fill(TRANSLATE, question=state["question"]), brief=120)
        english = reply.text.strip()
    except CallFailed as error:
        run.warn(f"The question was not translated, as a call failed: {error}", degraded=True)
    return {"knowledge": {**state["knowledge"], "translation": english}}
