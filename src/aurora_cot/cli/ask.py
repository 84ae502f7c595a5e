"""`aurora ask` and `aurora resume`, which take one question's thread as far as it can go."""

import os
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack
from typing import Any

import click
from langgraph.types import Command, StateSnapshot
from pydantic import ValidationError

from aurora_cot.cli import recording, report, threads
from aurora_cot.cli.given import read_documents, read_extra_body, setup_of, with_settings
from aurora_cot.cli.running import RUN_AGAIN, run
from aurora_cot.cli.terminal import is_interactive, print_json, say
from aurora_cot.cli.threads import Thread
from aurora_cot.core.errors import AuroraError, InputError
from aurora_cot.core.state import Result
from aurora_cot.graph.builder import Graph
from aurora_cot.graph.setup import Setup
from aurora_cot.nodes.begin import check_question
from aurora_cot.nodes.fingerprint import fingerprints
from aurora_cot.planning.question_types import find_type
from aurora_cot.runtime.concurrency import in_thread
from aurora_cot.storage import feedback
from aurora_cot.storage.database import Storage, open_storage

Pause = Mapping[str, Any]

_REVIEWER = "terminal"
_VERDICTS = {word: v for v in ("accept", "correct", "reject") for word in (v, v[0])}


def ask(question: str, yes: bool, pause: bool, as_json: bool, **flags: Any) -> None:
    if pause and (yes or flags["type"]):
        raise InputError(f"{'--yes' if yes else '--type'} skips the pause; leave out one of them.")
    setup = with_settings(setup_of(flags), confirm=pause or (is_interactive() and not yes))
    request = {"question": question, "question_type": flags["type"]}
    if flags["instructions"]:
        request["answer_instructions"] = flags["instructions"]
    if documents := read_documents(flags["document"]):
        request["question_documents"] = documents
    check_question(question)
    answering = _Answering(as_json, pause)
    run(answering.start(setup, request), answering.hint)


def resume(thread_id: str, question_type: str | None, as_json: bool, **flags: Any) -> None:
    accept, correct, reject = map(flags.pop, ("accept", "correct", "reject"))
    if accept + reject + (correct is not None) > 1:
        raise InputError("Give only one of --accept, --correct and --reject.")
    word = "accept" if accept else "reject" if reject else None if correct is None else "correct"
    verdict = {"verdict": word, "answer": correct or ""} if word else None
    again = {name: value for name, value in flags.items() if value}
    if "extra_body" in again:
        again["extra_body"] = read_extra_body(again["extra_body"])
    answering = _Answering(as_json, pause=False)
    run(answering.resume(thread_id.strip(), question_type, verdict, again), answering.hint)


class _Answering:
    def __init__(self, as_json: bool, pause: bool) -> None:
        self._as_json = as_json
        self._pause = pause
        self._resume_command = ""
        self._reply = report.LiveReply(wanted=not as_json)

    def hint(self) -> str:
        return f"Go on with: {self._resume_command}" if self._resume_command else RUN_AGAIN

    async def start(self, setup: Setup, request: dict[str, Any]) -> None:
        thread = Thread(request, recording.record(setup))
        async with open_storage() as storage:
            await setup.deps().start()
            thread.made_with = fingerprints(setup.deps())
            await threads.prune_threads(storage)
            async with storage.lock_thread(thread.id) as checkpointer:
                await threads.save_thread(storage, thread)
                self._note(thread)
                say(f"Thread {thread.id}. If it stops: {self._resume_command}")
                await self._advance(storage, thread, setup.graph(checkpointer), request)

    async def resume(
        self,
        thread_id: str,
        question_type: str | None,
        verdict: dict[str, str] | None,
        given: Mapping[str, Any],
    ) -> None:
        async with open_storage() as storage, AsyncExitStack() as stack:
            thread = await threads.load_thread(storage, thread_id)
            self._note(thread)
            if not thread.finished:
                checkpointer = await stack.enter_async_context(storage.lock_thread(thread.id))
                thread = await threads.load_thread(storage, thread_id)  # it may have ended since
            if thread.finished:
                if question_type is not None:
                    raise InputError("That run has finished; to change its type, ask again.")
                if verdict:
                    raise InputError("That run has finished, and waits for no review.")
                self._print_result(await threads.result_of(storage, thread))
                return
            setup = recording.restore(thread.setup, given)
            if question_type is not None:
                find_type(question_type, setup.deps().types)
            graph = setup.graph(checkpointer)
            snapshot = await graph.aget_state(thread.config)
            way_on = _way_on(snapshot, thread, question_type, verdict)
            # Not by running the graph, which would replay a correction that it has refused.
            if not verdict and (pause := _review_in(snapshot)):
                way_on = await self._reply_to(pause, thread)
                if not way_on:
                    return
            await setup.deps().start()
            if thread.made_with != fingerprints(setup.deps()):
                say(
                    "This run was begun with other prompts or another engine. Its finished steps "
                    "are kept, and the rest use today's, whose recipe the result names."
                )
            await threads.save_thread(storage, thread)
            await self._advance(storage, thread, graph, way_on)

    def _note(self, thread: Thread) -> None:
        again = (f"{flag} ..." for flag in recording.withheld_flags(thread.setup))
        self._resume_command = " ".join(["aurora resume", thread.id, *again])

    async def _advance(self, storage: Storage, thread: Thread, graph: Graph, given: Any) -> None:
        while pause := await self._stream(graph, thread, given):
            if not (given := await self._reply_to(pause, thread)):
                return
        result = await threads.result_of(storage, thread)
        if result.get("answer_review"):
            await feedback.keep_review(storage.store, _REVIEWER, result, thread.id, thread.request)
        await threads.finish_thread(storage, thread)
        self._print_result(result)

    async def _stream(self, graph: Graph, thread: Thread, given: Any) -> Pause | None:
        """Run to the end or to a pause, which is then returned."""
        pause = None
        # "sync": a step is on disk before the next is paid for.
        events: AsyncIterator[Any] = graph.astream(
            given, thread.config, stream_mode=["updates", "custom"], durability="sync"
        )
        try:
            async for mode, event in events:
                if mode == "custom":
                    if event.get("type") == "aurora.reply":
                        self._reply.write(event["offset"], event["text"])
                elif "__interrupt__" in event:
                    pause = event["__interrupt__"][0].value
                elif not self._reply.shown:
                    for step, update in event.items():
                        report.print_step(step, update)
        except ValidationError as error:
            # The graph refused a reply before recording it, so the run is still paused.
            if not isinstance(given, Command) or error.title != "Verdict":
                raise
            why = error.errors()[0]["msg"].removeprefix("Value error, ")
            if not is_interactive():
                raise InputError(f"Cannot use --correct: {why}.") from error
            say(f"Not taken: {why}.")
            return _review_in(await graph.aget_state(thread.config))
        return pause

    async def _reply_to(self, pause: Pause, thread: Thread) -> Command[Any] | None:
        """None leaves the run paused. With nobody there a type is accepted, but no answer is."""
        review = _is_review(pause)
        if self._pause or (review and not is_interactive()):
            self._print_pause(thread, pause)
            return None
        if not is_interactive():
            return Command(resume=pause["question_type"])
        try:
            return Command(resume=await (_review(pause) if review else _confirm(pause)))
        except EOFError:
            what = "answer was not reviewed" if review else "type was not confirmed"
            raise AuroraError(f"The {what}. {self.hint()}") from None

    def _print_pause(self, thread: Thread, pause: Pause) -> None:
        if self._as_json:
            print_json({"thread_id": thread.id, **pause})
        elif _is_review(pause):
            click.echo(f"thread_id: {thread.id}")
            report.print_review(pause)
        else:
            click.echo(f"thread_id: {thread.id}\nquestion_type: {pause['question_type']}")
        if _is_review(pause):
            say(f"Paused for a review. {self.hint()} --accept|--correct ANSWER|--reject")
        else:
            say(f"Paused. {self.hint()} [--type {'|'.join(pause['choices'])}]")

    def _print_result(self, result: Result) -> None:
        if self._as_json:
            print_json(result)
        else:
            report.print_result(result, self._reply.shown)


def _is_review(pause: Pause) -> bool:
    return "verdicts" in pause


def _review_in(snapshot: StateSnapshot) -> Pause | None:
    return next((each.value for each in snapshot.interrupts if _is_review(each.value)), None)


def _way_on(
    snapshot: StateSnapshot,
    thread: Thread,
    question_type: str | None,
    verdict: dict[str, str] | None,
) -> Any:
    """The input that takes an unfinished thread on from where it stands."""
    in_review = _review_in(snapshot)
    if verdict and not in_review:
        raise InputError("That run waits for no review yet; resume it without a verdict.")
    if snapshot.interrupts and not in_review:
        return Command(resume=question_type or True)
    if "kind" not in snapshot.values:
        return thread.request | ({"question_type": question_type} if question_type else {})
    if question_type not in (None, snapshot.values["kind"]):
        raise InputError(
            f"That run is already under way as {snapshot.values['kind']}; "
            "resume it without --type, or ask again."
        )
    return Command(resume=verdict) if verdict else None


async def _confirm(pause: Pause) -> str:
    proposed, choices = pause["question_type"], pause["choices"]
    say("  ".join(f"[{number}] {name}" for number, name in enumerate(choices, 1)))
    replies: dict[str, str] = {
        **dict.fromkeys(("", "y", "yes"), str(proposed)),
        **{str(number): name for number, name in enumerate(choices, 1)},
        **{name: name for name in choices},
    }
    prompt = f"Enter confirms {proposed}, or give another type"
    while not (reply := replies.get((await _read(prompt)).lower())):
        say("Give the number or the name of one of the types above.")
    return reply


async def _review(pause: Pause) -> dict[str, str]:
    report.print_review(pause, stderr=True)
    # Enter chooses nothing: a verdict becomes a labelled example, so none is given by accident.
    while not (verdict := _VERDICTS.get((await _read("[a]ccept, [c]orrect or [r]eject")).lower())):
        say("Give a, c or r.")
    answer = await _read("The right answer") if verdict == "correct" else ""
    return {"verdict": verdict, "answer": answer}


async def _read(prompt: str) -> str:
    click.echo(f"{prompt}: ", nl=False, err=True)
    # Not sys.stdin, whose lock a waiting thread would hold while Python exits on Ctrl-C.
    line = await in_thread(lambda: os.read(sys.stdin.fileno(), 4096))
    if not line:
        say("")
        raise EOFError
    return line.decode(errors="replace").strip()
