"""What each control does.

The page names a new run itself, so a request that it repeats over a bad connection acts once.
"""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, Request
from pydantic import BaseModel, Field

from aurora_cot.core.errors import InputError
from aurora_cot.core.settings import Preset
from aurora_cot.core.state import Turn
from aurora_cot.nodes.begin import MAX_QUESTION_CHARACTERS, MAX_TURNS
from aurora_cot.planning.question_types import find_type
from aurora_cot.storage.feedback import Verdict
from aurora_cot.storage.text import storable
from aurora_cot.web.page.asked import Asked
from aurora_cot.web.page.files import File
from aurora_cot.web.page.privacy import Owner
from aurora_cot.web.page.run import ALL_STEPS, Run
from aurora_cot.web.page.sessions import AppSessions, Sessions
from aurora_cot.web.page.summary import summarise

router = APIRouter(prefix="/page")

Text = Annotated[str, Body(embed=True)]
Flag = Annotated[bool, Body(embed=True)]
Answer = Annotated[str, Body(max_length=MAX_QUESTION_CHARACTERS)]


async def _open(owner: Owner, sessions: AppSessions, run_id: str) -> Run:
    return await sessions.open(owner, run_id)


OpenRun = Annotated[Run, Depends(_open)]


class Press(BaseModel):
    new_id: str = Field(pattern="^[0-9a-f]{32}$")
    """The id of the run that this press starts, if it starts one."""
    steps: int = Field(ALL_STEPS, ge=1, le=ALL_STEPS)
    keep: bool = False


class Advance(Press):
    knowledge: str | None = Field(None, max_length=MAX_QUESTION_CHARACTERS)
    """The refined knowledge as the visitor left it, where the page let them edit it."""


class Question(Press):
    question: str


class NewQuestion(Question):
    engine: str
    preset: Preset
    question_type: str | None = None
    files: list[File] = []
    answer_to_check: str | None = None


def _start(
    sessions: Sessions, owner: str, press: Press, asked: Asked, correction: str | None = None
) -> dict[str, str]:
    asked.check()
    if not sessions.find(owner, press.new_id):
        run = sessions.create(press.new_id, asked)
        # A type that was chosen under another engine may not be one of this engine's.
        if correction in sessions.engines[asked.engine].deps().types:
            run.correction = correction
        run.keep = press.keep
        sessions.advance(owner, run, press.steps)
    return {"run": press.new_id}


@router.post("/runs")
async def ask(owner: Owner, sessions: AppSessions, press: NewQuestion) -> dict[str, str]:
    asked = Asked.model_validate(press.model_dump())
    return _start(sessions, owner, press, asked, press.question_type)


@router.post("/runs/{run_id}/follow-up")
async def follow_up(
    owner: Owner, sessions: AppSessions, run: OpenRun, press: Question
) -> dict[str, str]:
    if not run.complete:
        raise InputError("There is no answer to follow up yet; finish the run first.")
    turns = [
        *run.asked.earlier_turns,
        Turn(role="user", content=run.asked.question),
        Turn(role="assistant", content=summarise(run.result, sessions.engines).reply),
    ]
    update = {"question": press.question, "earlier_turns": turns[-MAX_TURNS:]}
    return _start(sessions, owner, press, run.asked.model_copy(update=update))


@router.post("/runs/{run_id}/advance")
async def advance(
    owner: Owner, sessions: AppSessions, run: OpenRun, press: Advance
) -> dict[str, str]:
    if run.outdated:
        started = _start(sessions, owner, press, run.asked, run.correction)
        run.stop()
        return started
    if press.knowledge is not None:
        await run.rewrite_knowledge(storable(press.knowledge).strip())
    if not run.complete:
        run.keep = press.keep
    return {"run": sessions.advance(owner, run, press.steps).id}


@router.post("/runs/{run_id}/stop")
async def stop(run: OpenRun) -> None:
    run.stop()
    await run.rested(2)


@router.post("/runs/{run_id}/review")
async def review(
    owner: Owner,
    sessions: AppSessions,
    run: OpenRun,
    verdict: Annotated[Literal["accept", "correct", "reject"], Body()],
    keep: Flag,
    answer: Answer = "",
) -> None:
    if not run.awaits_review:
        given = run.result.get("answer_review") or {}
        if given.get("verdict") == verdict:  # the same press, repeated over a bad connection
            return
        raise InputError("That answer is not waiting for a review; another tab may have given one.")
    sessions.advance(owner, run, ALL_STEPS)
    run.review({"verdict": verdict, "answer": storable(answer).strip()})
    run.keep = keep
    await run.rested(2)


@router.post("/runs/{run_id}/type")
async def correct_type(sessions: AppSessions, run: OpenRun, question_type: Text) -> None:
    setup = sessions.engines.get(run.asked.engine)
    run.correction = find_type(question_type, setup.deps().types if setup else {}).name


@router.post("/runs/{run_id}/verdict")
async def judge(
    owner: Owner,
    sessions: AppSessions,
    run: OpenRun,
    verdict: Annotated[Verdict, Body()],
    keep: Flag,
    right_answer: Answer = "",
) -> None:
    await sessions.judge(owner, run, verdict, right_answer, keep=keep)


@router.post("/runs/{run_id}/store")
async def store(owner: Owner, sessions: AppSessions, run: OpenRun) -> None:
    await sessions.keep(owner, run)


@router.post("/runs/{run_id}/delete")
async def delete(owner: Owner, sessions: AppSessions, run_id: str) -> None:
    await sessions.delete(owner, run_id)


@router.post("/choice")
async def choose(
    owner: Owner,
    sessions: AppSessions,
    keep: Flag,
    unfinished: Annotated[str | None, Body()] = None,
) -> None:
    await sessions.choose(owner, unfinished, keep=keep)


@router.post("/consent")
async def consent(owner: Owner, sessions: AppSessions, keep: Flag) -> None:
    await (sessions.store_ended(owner) if keep else sessions.choose(owner, None, keep=False))


@router.post("/restore")
async def restore(
    request: Request, owner: Owner, sessions: AppSessions, text: Text, signature: Text, keep: Flag
) -> None:
    await request.app.state.copies.restore(sessions, owner, text, signature, keep=keep)
