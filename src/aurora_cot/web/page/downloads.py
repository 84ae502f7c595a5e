"""Downloads, written straight into the response so that no file is left on the server."""

import json
from typing import Any

from fastapi import APIRouter, Response

from aurora_cot.presenter.markdown import as_markdown
from aurora_cot.presenter.summary import Summary
from aurora_cot.web.page.actions import OpenRun
from aurora_cot.web.page.privacy import Gone, Owner
from aurora_cot.web.page.run import Run, is_complete
from aurora_cot.web.page.sessions import AppSessions
from aurora_cot.web.visitors import public

router = APIRouter(prefix="/page")


@router.get("/runs/{run_id}.json")
async def as_json(held: OpenRun) -> Response:
    text = json.dumps(_result(held.run), indent=2, ensure_ascii=False)
    return _attachment(f"{text}\n", "aurora-run.json", "application/json")


@router.get("/runs/{run_id}.md")
async def as_text(held: OpenRun) -> Response:
    return _attachment(as_markdown(Summary(_result(held.run))), "aurora-run.md", "text/markdown")


@router.get("/runs.jsonl")
async def export(owner: Owner, sessions: AppSessions) -> Response:
    rows = (
        public(run.result)
        | {"verdict": run.verdict, "correction": run.correction, "created": run.created.isoformat()}
        for run in filter(is_complete, await sessions.stored(owner))
    )
    text = "".join(f"{json.dumps(row)}\n" for row in rows)
    return _attachment(text, "aurora-runs.jsonl", "application/x-ndjson")


def _result(run: Run) -> dict[str, Any]:
    if not run.complete:
        raise Gone("That run has no result yet; finish it first.")
    return run.result | {"verdict": run.verdict, "correction": run.right_answer}


def _attachment(text: str, name: str, media_type: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(text.encode(errors="backslashreplace"), headers=headers, media_type=media_type)
