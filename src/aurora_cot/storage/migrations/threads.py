"""An old checkpoint, as today's graph would have left it.

Each task keeps its place and so its id, by which LangGraph finds a pause's reply and the calls
that had finished. What a task is sent is worked out again, by today's routers.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple, copy_checkpoint
from langgraph.graph import START
from langgraph.types import Overwrite, Send

from aurora_cot.storage.migrations.results import upgraded_result
from aurora_cot.storage.migrations.state import Values, upgraded_values

Task = str | Send
Write = tuple[str, str, Any]
"""A task's id, a channel, and what the task wrote there."""

# LangGraph's channels for the tasks that are due: one for each node, and one for all the Sends.
_DUE, _SENDS = "branch:to:", "__pregel_tasks"

_OPENING = ("begin", "restate", "identify", "confirm", "construct")
_BEFORE_THE_SEARCH = {"recall", "name_terms"}
_JOIN = "tally"
"""It works out what is left of the samples, so it takes over from any other node that is gone."""
_ROUTED_AFTER = {"repair": _JOIN, "revise": "refine", "check": "arbitrate", "appraise": "arbitrate"}
"""The node whose router sends these tasks today, or chooses what stands in for them."""


@dataclass(frozen=True)
class Today:
    """Today's graph, as far as a conversion needs it."""

    builder: Any
    """Its `StateGraph`, which also holds what was bound to it as `deps`."""
    blanks: Callable[[], Mapping[str, Any]]

    def route_after(self, node: str, stored: Values) -> list[Task]:
        [branch] = self.builder.branches[node].values()
        state = {name: channel.get() for name, channel in self._channels(stored).items()}
        chosen = branch.path.invoke(state)
        return [chosen] if isinstance(chosen, str | Send) else list(chosen)

    def updated(self, stored: Values, update: Values) -> Values:
        channels = self._channels(stored)
        for name in self.builder.channels.keys() & update.keys():
            channels.setdefault(name, self.builder.channels[name].copy()).update([update[name]])
        return {name: channel.checkpoint() for name, channel in channels.items()}

    def reader(self, state: Values) -> Callable[[str], str | None]:
        types = self.builder.deps.types
        return lambda text: types[state["kind"]].format.normalise(text, state["question"])

    def _channels(self, stored: Values) -> dict[str, Any]:
        known = self.builder.channels
        return {name: known[name].from_checkpoint(stored[name]) for name in stored if name in known}


def upgraded_thread(
    saved: CheckpointTuple, today: Today, saver: BaseCheckpointSaver[Any]
) -> CheckpointTuple | None:
    """None for a subgraph that is to start again from its input, as the check always does."""
    old, pending = saved.checkpoint["channel_values"], saved.pending_writes or []
    values, due = _split(list(old.items()))
    namespace = saved.config["configurable"].get("checkpoint_ns", "")
    if "sampled" in old or not namespace:
        state = _state(values, today)
        if old.get("history") is None and "identify" in due:  # the first release began there
            due = ["begin"]
        update, onward = _split([write[1:] for write in pending])
        if onward and _is_gone(due, today):  # it had finished, and no task is left to own its work
            state = _state(today.updated(values, update), today)
            due, pending = onward, []
        tasks, writes = _tasks(due, state, today), list(_writes(pending, state, today))
    elif "settings" in old and namespace.rpartition("|")[2].startswith("retrieve:"):
        # What the model recalled is kept. The search costs no call, and is made today's way.
        state = upgraded_values(values, today.reader(values))
        tasks = [task for task in due if task in _BEFORE_THE_SEARCH]
        tasks, writes = (tasks, pending) if tasks else (["retrieve"], [])
    else:
        return None

    checkpoint = copy_checkpoint(saved.checkpoint)
    state |= {_DUE + task: None for task in tasks if isinstance(task, str)}
    state[_SENDS] = [task for task in tasks if isinstance(task, Send)]
    versions = checkpoint["channel_versions"]
    versions |= dict.fromkeys(state, saver.get_next_version(max(versions.values()), None))
    checkpoint["channel_values"], checkpoint["updated_channels"] = state, None
    return saved._replace(checkpoint=checkpoint, pending_writes=writes)


def _split(written: Sequence[tuple[str, Any]]) -> tuple[Values, list[Task]]:
    """The values among these channels, and the tasks."""
    values: Values = {}
    tasks: list[Task] = []
    for name, value in written:
        if name == _SENDS:
            tasks += [value] if isinstance(value, Send) else value
        elif name.startswith(_DUE):
            tasks.append(name.removeprefix(_DUE))
        else:
            values[name] = value
    return values, tasks


def _is_gone(due: Sequence[Task], today: Today) -> bool:
    return any(isinstance(task, str) and task not in today.builder.nodes for task in due)


def _state(old: Values, today: Today) -> Values:
    if "settings" not in old:  # it has not begun
        return old
    blanks = {k: v.value if isinstance(v, Overwrite) else v for k, v in today.blanks().items()}
    state = blanks | upgraded_result(old)
    return state if state["answer_status"] else upgraded_values(state, today.reader(state))


def _tasks(due: Sequence[Task], state: Values, today: Today) -> list[Task]:
    tasks: list[Task] = []
    for node, group in groupby(due, lambda task: task if isinstance(task, str) else task.node):
        sends = [task for task in group if isinstance(task, Send)]
        if node not in _OPENING and _is_still_to_be_filled_in(state, today):
            return ["vote" if any(draft["answer"] for draft in state["sampled"]) else "extract"]
        if sender := _sender(str(node), state):
            tasks += _sent_again(sends, today.route_after(sender, state)) or [_JOIN]
        else:
            tasks += (sends or [node]) if node in today.builder.nodes else [_JOIN]
    return tasks


def _is_still_to_be_filled_in(state: Values, today: Today) -> bool:
    """Typed output was sampled and voted on, where today it has a step of its own."""
    voted = any(entry["step"] == "vote" for entry in state["ledger"])
    return bool(today.builder.deps.response_format) and not (voted or state["to_check"])


def _sender(node: str, state: Values) -> str | None:
    if node == "sample":
        return _JOIN if state["ledger"][-1]["step"] == _JOIN else "construct"
    return _ROUTED_AFTER.get(node)


def _sent_again(old: list[Send], routed: list[Task]) -> list[Task]:
    """One task for each of the old wave, however many the router would send today."""
    fresh = [t for t in routed if isinstance(t, Send) and old and t.node == old[0].node]
    if not fresh or "index" not in old[0].arg:
        return routed
    by_index = {send.arg["index"]: send.arg for send in fresh}
    indices = [send.arg["index"] for send in old]
    return [Send(old[0].node, by_index.get(n, fresh[-1].arg) | {"index": n}) for n in indices]


def _writes(pending: Sequence[Write], state: Values, today: Today) -> Iterator[Write]:
    """What tasks wrote before their step as a whole was saved."""
    for task_id in dict.fromkeys(write[0] for write in pending):
        old, due = _split([(name, value) for writer, name, value in pending if writer == task_id])
        if ("usage" in old and not due) or START in state:
            continue  # the input is read again, and the result is written again, today's way
        update = upgraded_values(old, today.reader(state))
        if "history" in old:  # from `begin`, which today clears more
            update = {**today.blanks(), **update}
        yield from ((task_id, name, value) for name, value in update.items())
        for task in _tasks(due, today.updated(state, update), today):
            name, value = (_SENDS, task) if isinstance(task, Send) else (_DUE + task, None)
            yield task_id, name, value
