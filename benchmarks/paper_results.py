"""The committed results of long measurements: a file for each split and method, only ever added to.

A line with a `version` opens a sitting and gives its recipe. The lines after it are its rows.
"""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from aurora_cot.core.errors import InputError
from aurora_cot.evaluation.examples import Example
from aurora_cot.evaluation.grading import is_right
from aurora_cot.evaluation.measures import Outcome, outcome
from aurora_cot.evaluation.methods import Method, file_stem
from aurora_cot.graph.setup import Setup
from aurora_cot.models.embedded import engines, is_local
from aurora_cot.planning.question_types import BUILT_IN_TYPES
from aurora_cot.storage.digest import digest

VERSION = 1
FOLDER = Path(__file__).parent / "results"


class Row(Outcome):
    alone_right: bool | None = None
    """Whether the first of several samples was right, with no vote."""


def row_of(example: Example, result: Mapping[str, Any]) -> Row:
    """A free answer is hashed: it may quote the question, which is not ours to publish."""
    row = Row(**outcome(example, result).model_dump())
    if len(samples := result.get("rationales", ())) > 1:
        row.alone_right = is_right(example, {"answer": samples[0]["answer"]})
    kind = BUILT_IN_TYPES.get(row.question_type or "")
    free = kind is None or kind.format.keeps_wording or kind.format.whole_reply
    hashed = {
        key: f"#{digest(answer)[:8]}"
        for key in ("answer", "first_answer")
        if (answer := getattr(row, key)) and (free or len(answer) > 16)
    }
    return row.model_copy(update=hashed)


def recipe(setup: Setup, method: Method) -> dict[str, Any]:
    """What shapes a method's answers, without the addresses and paths of one machine."""
    described = setup.model_copy(update={"settings": method.settings}).describe()
    sources = [_portable(source) for source in described.pop("sources")]
    # After the "#" comes a digest of the server's address.
    model = described.pop("model").partition("#")[0]
    readable = {"model": re.sub(r":.*[/\\](?=.*\.gguf)", ":", model), "sources": sources}
    if is_local(name := setup.model or "local"):
        readable["weights"] = engines.weights_for(name).name
    readable["settings"] = described.pop("settings")
    return readable | {key: digest(value) for key, value in described.items()}


def _portable(name: str) -> str:
    if Path(name).is_absolute():
        return Path(name).name
    return re.sub(r"https?://(?:127\.0\.0\.1|localhost|\[::1\])\S*", "loopback", name)


class Results:
    def __init__(self, path: Path, method: str = "") -> None:
        self.path = path
        self.method = method
        self.sittings: list[dict[str, Any]] = []
        """Those whose rows count."""
        self.rows: dict[tuple[str, int], Row] = {}
        self._unwritten: list[dict[str, Any]] = []
        text = path.read_text(encoding="utf-8") if path.exists() else ""
        whole, _, self._torn = text.rpartition("\n")
        for number, line in enumerate(whole.splitlines(), 1):
            try:
                self._take(json.loads(line))
            except InputError:
                raise
            except (ValueError, LookupError, TypeError):
                raise InputError(f"Line {number} of {path} is damaged; delete it.") from None

    @classmethod
    def of(cls, folder: Path, split: str, method: str) -> Self:
        return cls(folder / f"{split}-{file_stem(method)}.jsonl", method)

    @classmethod
    def all_in(cls, folder: Path, split: str) -> list[Self]:
        return [each for each in map(cls, sorted(folder.glob(f"{split}-*.jsonl"))) if each.rows]

    def begin(self, recipe: Mapping[str, Any], details: Mapping[str, Any], on_change: str) -> None:
        """Open a sitting. Nothing is written, or set aside, until it has a row."""
        earlier = self.sittings[-1]["recipe"] if self.rows else recipe
        changed = [key for key in {**earlier, **recipe} if earlier.get(key) != recipe.get(key)]
        if changed and on_change == "stop":
            raise InputError(
                f"The rows of {self.path} were made with other {', '.join(changed)}; pass "
                "--on-change restart to set them aside, or keep if the change cannot matter."
            )
        sitting = {"version": VERSION, "method": self.method, "recipe": recipe, **details}
        sitting["restart"] = bool(changed) and on_change == "restart"
        if self.sittings[-1:] != [sitting]:
            self._take(sitting)
            self._unwritten.append(sitting)

    def has(self, dataset: str, row: int, redo_degraded: bool) -> bool:
        found = self.rows.get((dataset, row))
        return found is not None and not found.failed and not (redo_degraded and found.degraded)

    def add(self, dataset: str, scored: Row) -> None:
        row = {"dataset": dataset, "method": self.method}
        row |= scored.model_dump(exclude_defaults=True)
        self._take(row)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            if self._torn:  # by a kill in the middle of a line
                file.truncate(file.tell() - len(self._torn))
            file.writelines(f"{json.dumps(line)}\n".encode() for line in [*self._unwritten, row])
        self._torn, self._unwritten = "", []

    def _take(self, line: dict[str, Any]) -> None:
        if "version" not in line:
            # Among other questions, one's seconds are mostly waiting.
            if self.sittings[-1]["concurrency"] != 1:
                line = line | {"seconds": None}
            self.rows[line["dataset"], line["row"]] = Row(**line)
            return
        if line["version"] > VERSION:
            raise InputError(f"{self.path} is in a newer format; update this clone.")
        if line["restart"]:
            self.sittings, self.rows = [], {}
        self.method = line["method"]
        self.sittings.append(line)
