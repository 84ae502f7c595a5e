import asyncio
import shutil
import tempfile

import pytest
from langgraph.store.memory import InMemoryStore
from playwright.sync_api import expect, sync_playwright

from aurora_cot.core.settings import Settings
from aurora_cot.graph.setup import Setup
from benchmarks.screenshot import launch
from tests.support import parts
from tests.web.page.site import PATIENCE_MS, Site
from tests.web.page.visitor import Visitor, page_app

SETTINGS = Settings(preset="paper", demonstrations="none", identification="model")


@pytest.fixture
def store():
    return InMemoryStore()


@pytest.fixture
def engines(puppet):
    return {"main": Setup(model="openai:scripted", base_url=puppet.url, settings=SETTINGS)}


@pytest.fixture
async def ann(engines, store):
    """A visitor without a browser."""
    ann = await Visitor.arrive(page_app(engines, store))
    yield ann
    for held in ann.sessions.recent(ann.secret):
        held.run.stop()
    await asyncio.sleep(0)


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        parts.missing("Chromium is absent; run: apt install chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright, launch(playwright) as browser:
        yield browser


@pytest.fixture
def site(browser, engines, tmp_path, monkeypatch):
    """The whole application on SQLite. No page may ask for anything but the page's own parts."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    site = Site(browser, engines, tmp_path)
    yield site
    site.close()
    assert [url for url in site.requested if site.url not in url or "fetched" in url] == []
    assert site.complaints == []
