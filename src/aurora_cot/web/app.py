"""The page and the API as one application."""

from collections.abc import Mapping

from fastapi import FastAPI
from langgraph.store.base import BaseStore

from aurora_cot.graph.setup import Setup
from aurora_cot.web.api import openai_api
from aurora_cot.web.guard import Guard
from aurora_cot.web.page.mount import mount_page


def create_app(
    engines: Mapping[str, Setup], store: BaseStore, key: str | None, *, plain: bool = False
) -> Guard:
    app = FastAPI(openapi_url=None)
    app.mount("/v1", openai_api(engines, plain=plain))
    mount_page(app, engines, store)
    return Guard(app, key)
