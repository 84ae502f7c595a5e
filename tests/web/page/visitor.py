"""Uses the page's routes as its script does, without a browser."""

import asyncio
import uuid

import httpx
from bs4 import BeautifulSoup
from fastapi import FastAPI

from aurora_cot.web.page.mount import mount_page


def page_app(engines, store):
    app = FastAPI()
    mount_page(app, engines, store)
    return app


def with_settings(setup, **changes):
    return setup.model_copy(update={"settings": setup.settings.model_copy(update=changes)})


def reviewing(setup):
    """The same engine, with every answer held for review."""
    return with_settings(setup, review_below=0.99)


WHOLE_RUN = {"identify": 1, "sample": 5, "baseline": 1, "recall": 1, "revise": 5}


def calls(puppet):
    """How many calls of each step the model has answered."""
    # The puppet also counts a recall under the name of its script.
    return {
        step: len(asked) for step, asked in puppet.asked.items() if asked and step != "retrieve"
    }


class Visitor:
    @classmethod
    async def arrive(cls, app, cookies=None):
        self = cls()
        self.app, self.sessions, self.id = app, app.routes[-1].app.state.sessions, ""
        self.web = httpx.AsyncClient(
            transport=httpx.ASGITransport(app), base_url="http://127.0.0.1", cookies=cookies
        )
        self.secret = (await self.web.get("/")).cookies["aurora_visitor"]
        return self

    @property
    def held(self):
        return next((h for h in self.sessions.recent(self.secret) if h.run.id == self.id), None)

    @property
    def run(self):
        return self.held and self.held.run

    async def post(self, path, status=200, **values):
        reply = await self.web.post(f"/page/{path}", json={"new_id": uuid.uuid4().hex, **values})
        assert reply.status_code == status, reply.text
        said = reply.json() or {}
        self.id = said.get("run", self.id)
        return said.get("problem")

    async def start(self, question="Six and six?", **values):
        return await self.post(
            "runs", **{"question": question, "engine": "main", "preset": "paper", **values}
        )

    async def ask(self, *question, **values):
        await self.start(*question, **values)
        return await self.wait()

    async def press(self, action, **values):
        return await self.post(f"runs/{self.id}/{action}", **values) or await self.wait()

    async def wait(self, until=lambda: False):
        while self.held.changing and not until():
            await asyncio.sleep(0.01)
        return self.run

    async def view(self, **query):
        return (await self.web.get("/page/view", params={"run": self.id, **query})).json()

    async def sees(self, selector):
        page = BeautifulSoup((await self.view())["html"], "html.parser")
        return " ".join(word for part in page.select(selector) for word in part.text.split())

    async def after_restart(self, engines, store):
        """The same visitor on a new server. The old one's work is cut off as by a kill."""
        for held in self.sessions.recent(self.secret):
            await self.sessions.save(held)
            held.keep = False
            held.run.stop()
            await held.run.rested(30)
        again = await Visitor.arrive(page_app(engines, store), self.web.cookies)
        again.id = self.id
        return again

    async def download(self, suffix):
        return await self.web.get(f"/page/runs/{self.id}.{suffix}")

    async def stored(self):
        return await self.sessions.stored(self.secret)
