"""The committed results of `paper_tables`: a file for each split and method, only ever added to.

A line with a `version` opens a sitting and gives its recipe. The lines after it are its rows.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from aurora_cot.core.errors import InputError
from aurora_cot.evaluation.measures import Outcome
from aurora_cot.evaluation.methods import file_stem

VERSION = 1
FOLDER = Path(__file__).parent / "results"


class Results:
    def __init__(self, path: Path, method: str = "") -> None:
        self.path = path
        self.method = method
        self.sittings: list[dict[str, Any]] = []
        """Those whose rows count."""
        self.rows: dict[tuple[str, int], Outcome] = {}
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

    def add(self, dataset: str, scored: Outcome) -> None:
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
            if self.sittings[-1]["concurrency"] > 1:
                line = line | {"seconds": None}
            self.rows[line["dataset"], line["row"]] = Outcome(**line)
            return
        if line["version"] > VERSION:
            raise InputError(f"{self.path} is in a newer format; update this clone.")
        if line["restart"]:
            self.sittings, self.rows = [], {}
        self.method = line["method"]
        self.sittings.append(line)
