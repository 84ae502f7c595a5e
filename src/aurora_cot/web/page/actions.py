"""What each control does.

The page names a new run itself, so a request that it repeats over a bad connection acts once.
"""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Depends
from pydantic import AfterValidator, BaseModel, Field

from aurora_cot.core.errors import InputError
from aurora_cot.core.settings import Preset
from aurora_cot.nodes.begin import MAX_QUESTION_CHARACTERS
from aurora_cot.planning.question_types import find_type
from aurora_cot.presenter.summary import Summary
from aurora_cot.storage.feedback import Verdict
from aurora_cot.storage.text import storable
from aurora_cot.web.page.asked import Asked
from aurora_cot.web.page.files import File
from aurora_cot.web.page.privacy import Gone, Owner
from aurora_cot.web.page.run import ALL_STEPS, Choices
from aurora_cot.web.page.sessions import AppSessions, Held, Sessions

router = APIRouter(prefix="/page")

_TIDIED = AfterValidator(lambda text: storable(text).strip())
Text = Annotated[str, Field(max_length=MAX_QUESTION_CHARACTERS), _TIDIED]
Started = dict[str, str]


async def _open(owner: Owner, sessions: AppSessions, run_id: str) -> Held:
    return await sessions.open(owner, run_id)


OpenRun = Annotated[Held, Depends(_open)]


class Press(BaseModel):
    new_id: str = Field(pattern="^[0-9a-f]{32}$")
    """The id of the run that this press starts, if it starts one."""
    steps: int = Field(ALL_STEPS, ge=1, le=ALL_STEPS)
    keep: bool = False
    """How Store data stands."""
    knowledge: Text | None = None
    """The refined knowledge as the visitor left it, where the page let them edit it."""


class NewQuestion(Press, Asked):
    question_type: str | None = None


class FollowUp(Press):
    question: str
    files: list[File] = []


class Again(Press):
    preset: Preset | None = None
    understood: str | None = None


class Review(Press):
    verdict: Literal["accept", "correct", "reject"]
    answer: Text = ""


class Feedback(Press):
    verdict: Verdict
    right_answer: Text | None = None
    replaces: str = ""
    """The right answer that the visitor's tab showed."""


async def _start(
    sessions: Sessions, owner: str, press: Press, asked: Asked, chosen: Choices
) -> Started:
    asked.check()
    try:
        await sessions.open(owner, press.new_id)
    except Gone:
        held = sessions.create(owner, press.new_id, asked)
        held.run.chosen.knowledge = chosen.knowledge
        # A type that was chosen under another engine may not be one of this engine's.
        if held.run.deps and chosen.question_type in held.run.deps.types:
            held.run.chosen.question_type = chosen.question_type
        sessions.advance(held, press.steps)
        if press.keep:
            await sessions.keep(held)
    return {"run": press.new_id}


async def _heed(sessions: Sessions, held: Held, press: Press) -> None:
    """What goes with any press on a run: the knowledge as it was left, and Store data."""
    await held.run.rewrite_knowledge(press.knowledge)
    if press.keep or held.keep:
        await sessions.keep(held)


@router.post("/runs")
async def ask(owner: Owner, sessions: AppSessions, press: NewQuestion) -> Started:
    asked = Asked.model_validate(press.model_dump())
    return await _start(sessions, owner, press, asked, Choices(question_type=press.question_type))


@router.get("/runs/{run_id}/asked")
async def as_asked(held: OpenRun) -> dict[str, Any]:
    """What `ask` takes to ask it again."""
    return held.run.asked.model_dump() | {"question_type": held.run.chosen.question_type}


@router.post("/runs/{run_id}/follow-up")
async def follow_up(sessions: AppSessions, held: OpenRun, press: FollowUp) -> Started:
    run = held.run
    if not run.complete:
        raise InputError("There is no answer to follow up yet; finish the run first.")
    summary = Summary(run.result)
    asked = run.asked.followed_by(
        run.id, summary.reply or summary.guess, press.question, press.files
    )
    return await _start(sessions, held.owner, press, asked, Choices())


@router.post("/runs/{run_id}/again")
async def again(sessions: AppSessions, held: OpenRun, press: Again) -> Started:
    """A new run of the same question, under another preset or as the visitor restates it."""
    changes = press.model_dump(include={"preset", "understood"}, exclude_none=True)
    chosen = Choices() if press.understood else held.run.chosen
    started = await _start(
        sessions, held.owner, press, held.run.asked.model_copy(update=changes), chosen
    )
    held.run.stop()
    return started


@router.post("/runs/{run_id}/advance")
async def advance(sessions: AppSessions, held: OpenRun, press: Press) -> Started:
    run = held.run
    if run.outdated:
        await run.rewrite_knowledge(press.knowledge)
        return await again(sessions, held, Again(**press.model_dump()))
    await _heed(sessions, held, press)
    sessions.advance(held, press.steps)
    return {"run": run.id}


@router.post("/runs/{run_id}/retry")
async def retry(sessions: AppSessions, held: OpenRun, press: Press) -> None:
    await _heed(sessions, held, press)
    sessions.advance(held, held.run.chosen.wanted, retry=True)


@router.post("/runs/{run_id}/stop")
async def stop(held: OpenRun) -> None:
    held.run.stop()
    await held.run.rested(2)


@router.post("/runs/{run_id}/review")
async def review(sessions: AppSessions, held: OpenRun, press: Review) -> None:
    run, answer = held.run, press.answer
    if run.awaits_review:
        sessions.advance(held, ALL_STEPS)
        run.review({"verdict": press.verdict, "answer": answer})
        await run.rested(2)
        await _heed(sessions, held, press)
        await sessions.save(held)
        return
    await run.rested(2)
    given = run.result.get("answer_review") or {}
    same_words = press.verdict != "correct" or answer in (run.right_answer, run.result["reply"])
    if not (given.get("verdict") == press.verdict and same_words):  # else it is a repeated press
        raise InputError("That answer was reviewed in another tab, and that review stands.")


@router.post("/runs/{run_id}/type")
async def correct_type(held: OpenRun, question_type: Annotated[str, Body(embed=True)]) -> None:
    run = held.run
    run.chosen.question_type = find_type(question_type, run.deps.types if run.deps else {}).name
    run.on_progress()


@router.post("/runs/{run_id}/verdict")
async def judge(sessions: AppSessions, held: OpenRun, press: Feedback) -> None:
    run = held.run
    if not run.complete:
        raise InputError("There is no answer to judge yet; finish the run first.")
    if run.result.get("answer_review"):
        raise InputError("That answer was reviewed, and the review stands.")
    typed = press.right_answer
    changes_it = typed is not None or press.verdict != "disagree"
    if changes_it and run.right_answer and run.right_answer not in (typed, press.replaces):
        raise InputError(
            f"In another tab you gave “{run.right_answer}”; press again to replace it."
        )
    run.verdict = press.verdict
    if changes_it:
        run.right_answer = typed or None
    await _heed(sessions, held, press)
    await sessions.save(held)


@router.post("/runs/{run_id}/store")
async def store(sessions: AppSessions, held: OpenRun) -> None:
    await sessions.keep(held, with_earlier=True)
    await sessions.save(held)


@router.post("/runs/{run_id}/choice")
async def choose(sessions: AppSessions, held: OpenRun, press: Press) -> None:
    """Store data changed on a page that showed this run as yet to be answered."""
    await (sessions.keep(held) if press.keep else sessions.unkeep(held))


@router.post("/runs/{run_id}/delete")
async def delete(sessions: AppSessions, held: OpenRun) -> None:
    await sessions.delete(held)
