"""What the browser draws: the page's frame, its files, and the part that changes."""

import asyncio
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import FileResponse, HTMLResponse

from aurora_cot.storage.digest import digest
from aurora_cot.web.page import copies, view
from aurora_cot.web.page.privacy import Owner, renew_cookie
from aurora_cot.web.page.run import Run
from aurora_cot.web.page.sessions import AppSessions, Sessions
from aurora_cot.web.visitors import explain

# Shorter than the minute after which proxies hang up.
PATIENCE_SECONDS = 20

_FILES = {path.name: path for path in Path(__file__).with_name("static").iterdir()}
# Windows' registry may call a script plain text, which a browser then refuses to run.
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}

router = APIRouter()


@router.api_route("/", methods=["GET", "HEAD"])
async def frame(request: Request, sessions: AppSessions) -> Response:
    response = HTMLResponse(view.frame(sessions.engines))
    renew_cookie(request, response)
    return response


@router.get("/page/static/{name}")
async def static(name: str) -> Response:
    if name not in _FILES:
        raise HTTPException(404)
    return FileResponse(_FILES[name], media_type=_MEDIA_TYPES[_FILES[name].suffix])


@router.get("/page/view")
async def current(
    request: Request,
    owner: Owner,
    sessions: AppSessions,
    run_id: Annotated[str, Query(alias="run")] = "",
    tab: str = "",
    unless: str = "",
    stage: str = "",
) -> dict[str, Any]:
    """The changing part. While runs are at work, waits for it to differ from the one `unless`."""
    run = await sessions.open(owner, run_id) if run_id else None
    changes = [other.change for other in sessions.recent(owner) if other.busy]
    drawing = await _draw(sessions, owner, run, tab)
    if drawing["digest"] == unless and changes:
        await _first_of(changes)
        drawing = await _draw(sessions, owner, run, tab)
    drawing["server"] = request.app.state.copies.server
    if run and copies.stage(run) != stage:
        drawing["stage"] = copies.stage(run)
        try:
            drawing["copy"] = await request.app.state.copies.make(owner, run)
        except Exception as error:
            # A store that cannot be read must not cost the visitor an answer.
            drawing["problem"] = explain(error)
    return drawing


async def _draw(sessions: Sessions, owner: str, run: Run | None, tab: str) -> dict[str, Any]:
    stored = await sessions.stored(owner) if tab == "stored" else []
    recent = sessions.recent(owner)
    html = view.screen(sessions.engines, tab, run, recent, stored)
    return {
        "html": html,
        "digest": digest(html),
        "busy": any(other.busy for other in recent),
        "to_review": sum(other.awaits_review for other in recent),
        "unfinished": run.id if run and not run.complete else None,
        "needs_consent": bool(sessions.awaiting_consent(owner)),
    }


async def _first_of(events: list[asyncio.Event]) -> None:
    waits = [asyncio.create_task(event.wait()) for event in events]
    try:
        await asyncio.wait(waits, timeout=PATIENCE_SECONDS, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for wait in waits:
            wait.cancel()
