"""Step 2, self-construction: the demonstrations for the question's type."""

from aurora_cot.answers import read_answer, read_value, same_answer
from aurora_cot.core.state import Demonstration, State, Update
from aurora_cot.demo_store.attempts import Attempt, Author
from aurora_cot.demo_store.pools import PoolEntry
from aurora_cot.nodes.prompts import Prompt, answer_form
from aurora_cot.nodes.run import Run, cost_of
from aurora_cot.planning.question_types import QuestionType
from aurora_cot.runtime import sandbox
from aurora_cot.storage.digest import digest

ZERO_SHOT_COT = Prompt(
    "construct",
    """{question}

Let's think step by step, in a few plain sentences. Only then finish with "The answer is X.", \
where X is {form}.""",
)


async def construct(state: State, run: Run) -> Update:
    """The type is settled by now, so this is where the plan goes into the state."""
    shown = await demonstrations(run) if run.plan.shows_demonstrations else []
    if (run.settings.programs or run.kind.programs) and not sandbox.available():
        run.warn(sandbox.UNAVAILABLE)
    return {
        "kind": run.kind.name,
        "type_given": state["type_given"] or run.kind.name != state["kind"],
        "plan": run.context["plan"],
        "demonstrations": shown,
    }


async def demonstrations(run: Run) -> list[Demonstration]:
    plan = run.plan
    if plan.demonstrations == "none" or not plan.reasoning:
        return []
    kind = run.deps.types[plan.demonstration_type]
    author = _author(kind, run) if plan.demonstrations == "built" else None
    built = await run.deps.demos.demonstrations(kind.name, plan.k, author)
    run.costs += built.unreported
    if built.failure:
        run.warn(
            f"Some demonstrations use the pool's rationales, as a call failed: {built.failure}",
            degraded=True,
        )
    return [demonstration.copy() for demonstration in built.demonstrations]


def _author(kind: QuestionType, run: Run) -> Author:
    async def write(entry: PoolEntry) -> Attempt:
        prompt = run.fill(ZERO_SHOT_COT, question=entry.question, form=answer_form(kind))
        reply = await run.ask(prompt, brief=200)
        reached = read_answer(reply.text, kind, entry.question)
        wanted = read_value(entry.answer, kind, entry.question)
        sound = reply.finished and reached and wanted and same_answer(reached, wanted, kind)
        # A bare answer would teach the samples not to reason.
        rationale = reply.text.strip() if sound and len(reply.text.split()) > 6 else None
        return Attempt(rationale, cost_of(reply))

    prompt = run.deps.prompts[ZERO_SHOT_COT.name]
    return Author(digest([run.deps.model.identity, prompt, answer_form(kind)]), write)
