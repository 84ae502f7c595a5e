"""The whole application on a port, to be stopped and started under an open page."""

import asyncio
import socket
import threading

import uvicorn
from playwright.sync_api import expect

from aurora_cot.storage.database import open_storage
from aurora_cot.web.app import create_app

PATIENCE_MS = 60_000
PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}


class Site:
    def __init__(self, browser, engines, disk):
        self.engines, self.disk, self.key = engines, disk, None
        self.requested, self.complaints = [], []
        self._browser, self._contexts, self._thread, self._port = browser, [], None, 0

    def start(self):
        listener = socket.create_server(("127.0.0.1", self._port))
        self._port = listener.getsockname()[1]
        self.url = f"http://127.0.0.1:{self._port}/"
        built = threading.Event()

        async def serve():
            async with open_storage() as storage:
                app = create_app(self.engines, storage.store, self.key)
                config = uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=0)
                self._server = uvicorn.Server(config)
                built.set()
                await self._server.serve([listener])

        self._thread = threading.Thread(target=asyncio.run, args=[serve()], daemon=True)
        self._thread.start()
        assert built.wait(120)

    def stop(self):
        self._server.should_exit = True
        self._thread.join()

    def close(self):
        for context in self._contexts:
            context.close()
        self.stop()

    def visit(self, **options):
        """Open the page as a new visitor."""
        if not self._thread:
            self.start()
        context = self._browser.new_context(reduced_motion="reduce", **options)
        self._contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("request", lambda request: self.requested.append(request.url))
        context.on("weberror", lambda error: self.complaints.append(error.error))
        context.on("console", self._hear)
        page = context.new_page()
        page.goto(self.url)
        return page

    def holds(self, words):
        files = (path for path in self.disk.rglob("*") if path.is_file())
        return any(words.encode() in path.read_bytes() for path in files)

    def _hear(self, line):
        """What the page's content policy blocks shows only here."""
        if line.type == "error" and "Failed to load resource" not in line.text:
            self.complaints.append(line.text)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def question(page):
    return page.get_by_label("Question", exact=True)


def shows(page, selector, words):
    expect(page.locator(selector)).to_contain_text(words)


def ask(page, text, status="Answer: 12"):
    question(page).fill(text)
    button(page, "Ask").click()
    if status:
        shows(page, "#asked", text)
        shows(page, "#status", status)


def drop(page, texts, on="body"):
    script = """(target, texts) => {
        const dataTransfer = new DataTransfer();
        for (const name in texts) dataTransfer.items.add(new File([texts[name]], name));
        target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.locator(on).evaluate(script, texts)


def download(page, link):
    with page.expect_download() as started:
        page.get_by_role("link", name=link).click()
    return started.value.path().read_text(encoding="utf-8")
