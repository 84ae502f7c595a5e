"""An old checkpoint, as today's graph would have left it.

Each task keeps its place and so its id, by which LangGraph finds a pause's reply and the calls
that had finished. What a task is sent is worked out again, by today's routers.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple, copy_checkpoint
from langgraph.graph import StateGraph
from langgraph.types import Overwrite, Send

from aurora_cot.storage.migrations.choices import upgraded_settings
from aurora_cot.storage.migrations.results import upgraded_result

Values = dict[str, Any]
Write = tuple[str, str, Any]
"""A task's id, a channel, and what the task wrote there."""

# LangGraph's channels for the tasks that are due: one for each node, and one for all the Sends.
_DUE, _SENDS = "branch:to:", "__pregel_tasks"

_ROUTED_AFTER = {"revise": "refine", "check": "arbitrate", "appraise": "arbitrate"}
"""The node whose router sends these tasks today, or chooses what stands in for them."""

_JOIN = "tally"
"""It works out what is left of the samples, so it takes over from any other node that is gone."""


@dataclass(frozen=True)
class Today:
    builder: StateGraph[Any, Any, Any, Any]
    blanks: Callable[[], Mapping[str, Any]]

    def route_after(self, node: str, stored: Values) -> list[str | Send]:
        [branch] = self.builder.branches[node].values()
        state = {name: channel.get() for name, channel in self._channels(stored).items()}
        chosen: Any = branch.path.invoke(state)
        return [chosen] if isinstance(chosen, str | Send) else list(chosen)

    def updated(self, stored: Values, update: Values) -> Values:
        channels = self._channels(stored)
        for name in self.builder.channels.keys() & update.keys():
            channels.setdefault(name, self.builder.channels[name].copy()).update([update[name]])
        return {name: channel.checkpoint() for name, channel in channels.items()}

    def _channels(self, stored: Values) -> dict[str, Any]:
        known = self.builder.channels
        return {name: known[name].from_checkpoint(stored[name]) for name in stored if name in known}


def upgraded_thread(
    saved: CheckpointTuple, today: Today, saver: BaseCheckpointSaver[Any]
) -> CheckpointTuple | None:
    """None for the inside of a subgraph, which then starts again from its input."""
    checkpoint = copy_checkpoint(saved.checkpoint)
    old = checkpoint["channel_values"]
    if saved.config["configurable"].get("checkpoint_ns") and "sampled" not in old:
        return None
    due = [name.removeprefix(_DUE) for name in old if name.startswith(_DUE)]
    tasks = _tasks([*due, *old.get(_SENDS, ())], old, today)
    values = _state(old, today) | {_DUE + task: None for task in tasks if isinstance(task, str)}
    values[_SENDS] = [task for task in tasks if isinstance(task, Send)]

    versions = checkpoint["channel_versions"]
    versions |= dict.fromkeys(values, saver.get_next_version(max(versions.values()), None))
    checkpoint["channel_values"], checkpoint["updated_channels"] = values, None
    writes = list(_writes(saved.pending_writes or [], old, today))
    return saved._replace(checkpoint=checkpoint, pending_writes=writes)


def _state(old: Values, today: Today) -> Values:
    values = {name: value for name, value in old.items() if not name.startswith((_DUE, _SENDS))}
    if "settings" not in values:  # it has not begun
        return values
    blanks = {k: v.value if isinstance(v, Overwrite) else v for k, v in today.blanks().items()}
    return blanks | _converted(upgraded_result(values))


def _converted(values: Values) -> Values:
    """Of a whole state, or of a step's update. With no plan, today's is resolved."""
    changes: dict[str, Callable[[Any], Any]] = {
        "settings": upgraded_settings,
        "plan": lambda _: None,
    }
    return values | {key: change(values[key]) for key, change in changes.items() if key in values}


def _tasks(due: Sequence[str | Send], old: Values, today: Today) -> list[str | Send]:
    state = _state(old, today)
    tasks: list[str | Send] = []
    for node, group in groupby(due, lambda task: task if isinstance(task, str) else task.node):
        sends = [task for task in group if isinstance(task, Send)]
        if node == "identify" and old.get("history") is None:  # the first release began there
            tasks.append("begin")
        elif sender := _sender(node, state):
            tasks += _sent_again(sends, today.route_after(sender, state)) or [_JOIN]
        elif node in today.builder.nodes:
            tasks += [Send(node, _converted(send.arg)) for send in sends] or [node]
        else:
            tasks.append(_JOIN)
    return tasks


def _sender(node: str, state: Values) -> str | None:
    if node == "sample":
        return _JOIN if state["ledger"][-1]["step"] == _JOIN else "construct"
    return "run_program" if node == "repair" else _ROUTED_AFTER.get(node)


def _sent_again(old: list[Send], routed: list[str | Send]) -> list[str | Send]:
    """One task for each of the old wave, however many the router would send today."""
    fresh = [t for t in routed if isinstance(t, Send) and old and t.node == old[0].node]
    if not fresh or "index" not in old[0].arg:
        return routed
    by_index = {send.arg["index"]: send.arg for send in fresh}
    indices = [send.arg["index"] for send in old]
    return [Send(old[0].node, by_index.get(n, fresh[-1].arg) | {"index": n}) for n in indices]


def _writes(pending: Sequence[Write], old: Values, today: Today) -> Iterator[Write]:
    """What tasks wrote before their step as a whole was saved."""
    for task_id in dict.fromkeys(write[0] for write in pending):
        written = [(name, value) for writer, name, value in pending if writer == task_id]
        due = [
            v if name == _SENDS else name.removeprefix(_DUE)
            for name, v in written
            if _is_task(name)
        ]
        update = {name: value for name, value in written if not _is_task(name)}
        if "usage" in update and not due:
            continue  # the last step runs again, to write today's result
        yield from ((task_id, name, value) for name, value in _converted(update).items())
        for task in _tasks(due, today.updated(old, update), today):
            yield (
                (task_id, _SENDS, task) if isinstance(task, Send) else (task_id, _DUE + task, None)
            )


def _is_task(channel: str) -> bool:
    return channel.startswith((_DUE, _SENDS))
