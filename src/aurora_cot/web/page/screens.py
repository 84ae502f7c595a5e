"""What the browser draws: the page's frame, its files, and the part that changes."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import FileResponse, HTMLResponse

from aurora_cot.core.errors import InputError
from aurora_cot.storage.digest import digest
from aurora_cot.web.page import view
from aurora_cot.web.page.privacy import Gone, Owner, renew_cookie
from aurora_cot.web.page.sessions import AppSessions, Sessions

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
    owner: Owner,
    sessions: AppSessions,
    run_id: Annotated[str, Query(alias="run")] = "",
    tab: str = "",
    unless: str = "",
) -> dict[str, Any]:
    """The changing part. While runs are at work, waits for it to differ from the one `unless`."""
    if not (unless and sessions.recent(owner)):
        await sessions.recall(owner)
    changes = [held.run.change for held in sessions.recent(owner) if held.changing]
    drawing = await _draw(sessions, owner, run_id, tab)
    if drawing["digest"] == unless and changes:
        await _first_of(changes)
        drawing = await _draw(sessions, owner, run_id, tab)
    return drawing


async def _draw(sessions: Sessions, owner: str, run_id: str, tab: str) -> dict[str, Any]:
    try:
        held = await sessions.open(owner, run_id) if run_id else None
    except Gone:
        held, tab = None, "gone"
    if held and held.run.chosen.going and not held.run.busy:  # the server stopped under it
        with suppress(InputError):
            sessions.advance(held, held.run.chosen.wanted)
    stored = await sessions.stored(owner) if tab == "stored" else []
    quotes_unstored = bool(held and not held.keep and await sessions.quotes_unstored(held))
    recent = sessions.recent(owner)
    runs = [each.run for each in recent]
    html = view.run(held, runs, quotes_unstored) if held else view.lists(tab, runs, stored)
    return {
        "html": html,
        "digest": digest(html),
        "busy": any(each.changing for each in recent),
        "to_review": sum(run.awaits_review for run in runs),
        "unanswered": run_id
        if held and not (held.run.complete or held.run.awaits_review)
        else None,
    }


async def _first_of(events: list[asyncio.Event]) -> None:
    waits = [asyncio.create_task(event.wait()) for event in events]
    try:
        await asyncio.wait(waits, timeout=PATIENCE_SECONDS, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for wait in waits:
            wait.cancel()
