"""Stores one of everything in a folder. It runs against a release, so it may know its prompts."""

import asyncio
import json
import os
import re
import shutil
import sqlite3
import sys
import tempfile
import threading
from pathlib import Path

from click.testing import CliRunner
from langchain_core.language_models import SimpleChatModel
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

import aurora_cot
from aurora_cot.cli import main

sys.path.append(str(Path(__file__).parents[2]))

from tests.promises import probing, scenes
from tests.support.scripted import ScriptedServer, error

FIRST = not hasattr(aurora_cot, "Recipe")

# The first release made several steps' calls from one node.
_STEP_BY_WORDING = {
    "Last message:": "restate",
    "Classify the": "identify",
    "Proposed answer:": "verify",
    "but it fails": "repair",
    "attempts below disagree": "arbitrate",
}


class Scripted(SimpleChatModel):
    replies: dict

    @property
    def _llm_type(self):
        return "scripted"

    def _call(self, messages, stop=None, run_manager=None, **_):
        worded = (step for words, step in _STEP_BY_WORDING.items() if words in messages[-1].text)
        step = next(worded, run_manager.metadata["langgraph_node"])
        reply = self.replies.get(step, self.replies.get("default"))
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        if reply is None:
            raise TimeoutError("No reply.")
        return reply


class Moments(SqliteSaver):
    """After each write it copies the thread to a new one, as a kill then would have left it."""

    moments = 0
    copying = threading.Lock()

    def put(self, config, *details):
        with self.copying:
            saved = super().put(config, *details)
            self._copy(config["configurable"]["thread_id"])
            return saved

    def put_writes(self, config, writes, task_id, task_path=""):
        with self.copying:
            super().put_writes(config, writes, task_id, task_path)
            self._copy(config["configurable"]["thread_id"])

    def _copy(self, thread):
        self.moments += 1
        with self.cursor() as cursor:
            for table in ("checkpoints", "writes"):
                cursor.executescript(
                    f"""CREATE TEMP TABLE latest AS SELECT * FROM {table} WHERE checkpoint_id IN (
                            SELECT max(checkpoint_id) FROM checkpoints WHERE thread_id = '{thread}'
                            GROUP BY checkpoint_ns) AND thread_id = '{thread}';
                        UPDATE latest SET thread_id = '{thread} {self.moments:03}';
                        INSERT INTO {table} SELECT * FROM latest; DROP TABLE latest;"""
                )


def store_hosts_threads():
    database = sqlite3.connect("threads.sqlite", check_same_thread=False)
    saver = Moments(database)
    for name, scene in scenes.SCENES.items():
        if scene.first_release or not FIRST:
            graph = scenes.build(
                scene, Scripted(replies=json.loads(json.dumps(scene.replies))), saver
            )
            given, thread = scene.asked, {"configurable": {"thread_id": name}}
            while "__interrupt__" in (result := graph.invoke(given, thread, durability="sync")):
                given = Command(resume=True)
            assert scene.answer in result["answer"], (name, result)
    database.executescript("PRAGMA journal_mode = DELETE; VACUUM")


def aurora(*arguments, exit_code=0):
    outcome = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert outcome.exit_code == exit_code, outcome.stderr
    return outcome


def store_by_commands(server):
    """Arithmetic consults no source, so the releases' default of Wikipedia is never asked."""
    model = ["--model", "openai:scripted", "--base-url", server.url, "--samples", 2]
    flags = [*model, "--demonstrations", "none", "--type", "arithmetic"]
    question = scenes.PENS["question"]

    def ask(*more):
        return re.search(r"aurora resume (\w+)", aurora("ask", question, *more).stderr)[1]

    threads = {"finished": ask(*flags), "paused": ask(*model, "--source", "none", "--pause")}
    if not FIRST:
        threads |= {name: ask(*flags, "--review-below", 1) for name in ("waiting", "reviewed")}
        aurora("resume", threads["reviewed"], "--correct", "43")
    asyncio.run(store_run(json.loads(aurora("resume", threads["finished"], "--json").stdout)))

    rows = [f"How many pens are in {n} boxes of 7?,{42 + n % 2}" for n in range(2, 24)]
    Path("many.csv").write_text("\n".join(["question,answer", *rows]), encoding="utf-8")
    Path("few.csv").write_text("\n".join(["question,answer", *rows[:3]]), encoding="utf-8")
    aurora("eval", "many.csv", "-o", "finished", "--calibrate", *model[:4], "--type", "arithmetic")
    server.fault = lambda call: error(401, "Bad key") if "in 4 boxes" in call.prompt else None
    for command, out in (("batch", "out.csv"), ("batch", "out.jsonl"), ("eval", "unfinished")):
        aurora(command, "few.csv", "-o", out, "--concurrency", 1, *flags, exit_code=1)
    server.fault = None
    for report in Path().glob("*/report.html"):
        report.unlink()
    return threads


async def store_run(result):
    if FIRST:
        from aurora_cot import feedback
        from aurora_cot.storage import open_storage
    else:
        from aurora_cot.storage import feedback
        from aurora_cot.storage.database import open_storage
        from aurora_cot.web.page.copies import Copies

    async with open_storage() as storage:
        await feedback.keep_run(storage.store, "ada", result, "agree")
        if not FIRST:
            await Copies(lambda: storage.store)._sign("ada", "")


def store_recipe():
    graph = aurora_cot.build_graph(
        Scripted(replies={}),
        settings=aurora_cot.Settings(samples=3, appraise=True),
        prompts={"baseline": "In a word: {question}"},
    )
    aurora_cot.Recipe.of(graph).save("recipe.json")


def store_default_recipes():
    """Each with its name on every build of the embedded model, where that has a say in it."""
    types = [kind for kind in probing.PROBES if not (FIRST and kind == "reasoning")]
    recipes = {name: seen | {"builds": {}} for name, seen in probing.probe(types).items()}
    if not FIRST:
        from aurora_cot.graph.setup import Setup
        from aurora_cot.models.embedded import publisher, tuned, weights
        from aurora_cot.models.embedded.names import DEFAULT
        from aurora_cot.nodes.fingerprint import fingerprint
        from aurora_cot.nodes.run import Inquiry

        converted = publisher.converted_path(DEFAULT.publisher, tuned._CONVERSION)
        builds = converted.name, weights._converted_path(DEFAULT.publisher).name, DEFAULT.file
        for name, seen in recipes.items():
            preset, kind = name.split()
            deps = Setup(model="local", settings=aurora_cot.Settings(preset=preset)).deps()
            for deps.model.weights in builds:
                seen["builds"][deps.model.weights] = fingerprint(Inquiry.of_type(kind, deps))
    Path("recipes.json").write_text(json.dumps(recipes), encoding="utf-8")


if __name__ == "__main__":
    os.chdir(sys.argv[1])
    os.environ["AURORA_HOME"] = "home"
    os.environ["AURORA_ENGINE_IDLE"] = "0"
    store_hosts_threads()
    with ScriptedServer(
        lambda text: "arithmetic" if text.endswith("Type:") else scenes.SUM
    ) as server:
        notes = {"server": server.url, "threads": store_by_commands(server)}
    shutil.rmtree("home/classifiers", ignore_errors=True)  # a large cache
    Path("notes.json").write_text(json.dumps(notes), encoding="utf-8")
    if not FIRST:
        store_recipe()
    with tempfile.TemporaryDirectory() as os.environ["AURORA_HOME"]:
        store_default_recipes()
