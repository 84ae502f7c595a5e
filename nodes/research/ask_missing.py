"""The model tries to answer, and says what to search for next (IRCoT, Trivedi et al. 2023)."""

import re

from aurora_cot.answers import declines
from aurora_cot.core.errors import CallFailed
from aurora_cot.core.state import Knowledge, Update
from aurora_cot.nodes.prompts import quote
from aurora_cot.nodes.research.prompts import ASK_MISSING
from aurora_cot.nodes.research.reading import reading
from aurora_cot.nodes.research.state import Research
from aurora_cot.nodes.run import Run
from aurora_cot.words import keywords

_LONGEST = 200
_LACKING = re.compile(
    r"""(?:\bnot|n't)\ (?:\w+ly\ )?(?:say|state|mention|specify|contain|provide|give|include|name)
    \ (?:(?:any|specific|enough)\ )*(?:(?:information|details)\ (?:about|on|regarding)\ )?
    (.+?)(?:(?<!\b[A-Z])\.(?=\s|$)|,\ (?:but|only|so)\b|$)""",
    re.VERBOSE | re.MULTILINE,
)


async def ask_missing(state: Research, run: Run) -> Update:
    knowledge = state["knowledge"]
    values = {"passages": quote(knowledge["passages"]), "question": state["question"]}
    try:
        reply = await run.ask_to_fit(
            lambda room: reading(run, ASK_MISSING, room, **values), brief=120
        )
    except CallFailed as error:
        run.warn(f"No further search was made, as a call failed: {error}", degraded=True)
        return {"missing": ""}
    if not declines(reply.text):
        return {"missing": ""}
    lacking = _LACKING.search(reply.text)
    missing = (lacking[1] if lacking else state["question"]).strip(' *"“”')[:_LONGEST]
    # Even the question again brings the next best passages, which is worth one search.
    first = all(hop["kind"] != "missing" for hop in knowledge["hops"])
    is_new = not _covered(knowledge).issuperset(keywords(missing))
    return {"missing": missing if first or is_new else ""}


def _covered(knowledge: Knowledge) -> set[str]:
    """The words of the searches that were made, and of the titles that were read."""
    texts = [hop["query"] for hop in knowledge["hops"] if hop["kind"] != "names"]
    texts += [f"{p['title']} {p.get('heading', '')}" for p in knowledge["passages"]]
    return {word for text in texts for word in keywords(text)}
