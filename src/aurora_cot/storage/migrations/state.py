"""The values of an unfinished thread, in the forms that today's steps read."""

from collections.abc import Callable
from typing import Any

from aurora_cot.runtime import sandbox
from aurora_cot.storage.migrations.choices import upgraded_settings

Values = dict[str, Any]


def upgraded_values(values: Values, read: Callable[[str], str | None]) -> Values:
    """Of a whole state, or of a step's update. `read` finds the answer in a program's output."""
    changes: dict[str, Callable[[Any], Any]] = {
        "settings": upgraded_settings,
        "plan": lambda _: None,  # so that today's is resolved
        "knowledge": _knowledge,
        "sampled": lambda drafts: [_draft(each, read) for each in drafts],
    }
    plain = {key for key in changes if isinstance(values.get(key), dict | list)}
    return values | {key: changes[key](values[key]) for key in plain}


def _knowledge(old: Values) -> Values:
    passages = [{"number": n, **passage} for n, passage in enumerate(old["passages"], 1)]
    # Today a search for what is missing follows a reply, and calls for another. Then it came first.
    hops = [h | {"kind": "search"} if h["kind"] == "missing" else h for h in old.get("hops", ())]
    # Relevance was not scored. At the middle of its scale, the answer must keep to the passages.
    return {"relevance": 0.0, **old, "passages": passages, "hops": hops}


def _draft(old: Values, read: Callable[[str], str | None]) -> Values:
    """The second release ran a sample's program in a step of its own, which may not have come."""
    if "program" not in old or old["program"]["error"]:
        return old
    draft, program = {k: v for k, v in old.items() if k != "program"}, old["program"]
    try:
        output = sandbox.run_program(program["code"])
    except sandbox.ProgramFailed as error:
        failed = draft | {"text": f"{draft['text']}The program fails: {error}"}
        to_repair = {"code": program["code"], "error": str(error)}
        return failed if program["repaired"] else failed | {"program": to_repair}
    return draft | {
        "text": f"{draft['text']}The program prints {output!r}.",
        "answer": read(output),
    }
