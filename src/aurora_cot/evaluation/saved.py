"""A saved run: a folder with the questions, what answered them, and each method's results."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout
from pydantic import BaseModel

from aurora_cot.answers.formats import NAMES
from aurora_cot.batch.journal import journal_path
from aurora_cot.batch.lines import read_output
from aurora_cot.batch.run import Summary
from aurora_cot.core.errors import AuroraError, InputError
from aurora_cot.evaluation.examples import Example
from aurora_cot.evaluation.methods import file_stem
from aurora_cot.evaluation.splits import Split
from aurora_cot.planning.question_types import QuestionType
from aurora_cot.storage.home import write_whole
from aurora_cot.storage.migrations.choices import upgraded_manifest
from aurora_cot.storage.migrations.results import upgraded_result
from aurora_cot.storage.private import FILE, private_folder

VERSION = 1
MANIFEST = "run.json"
SUMMARY = "summary.json"
REPORT = "report.html"

Result = dict[str, Any]


class Sample(BaseModel):
    """Where a run's questions came from."""

    dataset: str
    split: Split = "all"
    limit: int | None = None
    seed: int = 0
    in_pool: int = 0
    """How many were left out for being in a pool of demonstrations."""
    canary: str | None = None
    """The publisher's mark against use as training data, which every copy must carry."""

    def __str__(self) -> str:
        parts = [self.dataset]
        if self.split != "all":
            parts.append(f"{self.split} split")
        if self.limit:
            parts.append(f"a subset of up to {self.limit:,} with seed {self.seed}")
        if self.in_pool:
            parts.append(f"{self.in_pool:,} left out for being in a pool")
        return ", ".join(parts)


class Manifest(BaseModel):
    version: int = VERSION
    sample: Sample
    types: dict[str, QuestionType]
    methods: dict[str, dict[str, Any]] = {}
    """By label: the model, sources, settings, prompts and pools of each."""
    changed: dict[str, list[str]] = {}
    """By label: what was found to have changed, such as the prompts, since a method was begun."""
    examples: list[Example]


@dataclass(frozen=True)
class SavedRun:
    folder: Path
    manifest: Manifest

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / MANIFEST
        if not path.is_file():
            raise InputError(f"{folder} is not a saved run: it has no {MANIFEST}.")
        try:
            data = json.loads(path.read_bytes())
            if data["version"] <= VERSION:
                for each in (*data["types"].values(), *data["examples"]):
                    if each["answer_format"] not in NAMES:  # a host's own, saved by its name
                        each["answer_format"] = "text"
                return cls(folder, Manifest.model_validate(upgraded_manifest(data)))
        except (AttributeError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged; restore it, or name another folder.") from error
        raise InputError(f"{folder} was saved by a newer aurora-cot; upgrade to open it.")

    def output(self, label: str) -> Path:
        return self.folder / f"{file_stem(label)}.jsonl"

    def results(self, label: str) -> Iterator[tuple[Example, Result]]:
        """The questions that a method has got to so far, each with its result or error."""
        path = self.output(label)
        examples = {example.number: example for example in self.manifest.examples}
        for result in read_output(path) if path.exists() else ():
            example = examples.get(result.get("row", 0))
            if example is None or ("answer" not in result and "error" not in result):
                raise InputError(f"{path} holds a row that is not of this run; restore the file.")
            yield example, upgraded_result(result)

    def record(self, label: str, description: Mapping[str, Any]) -> None:
        """A method with results keeps the description under which it was begun."""
        if all("error" in result for _, result in self.results(label)):
            self.manifest.methods[label] = dict(description)
            self.manifest.changed.pop(label, None)
            self.save()

    def note(self, label: str, summary: Summary) -> None:
        """Keep what a method's batch has just told of itself."""
        changed = [*self.manifest.changed.get(label, ()), *summary.changed]
        self.manifest.changed[label] = list(dict.fromkeys(changed))
        self.save()

    def changed(self, label: str) -> list[str]:
        """Why some of a method's answers may not be those that it would give today."""
        return self.manifest.changed.get(label, [])

    def discard(self, labels: Iterable[str]) -> None:
        """Delete these methods' results, and the figures that were made of them."""
        outputs = list(map(self.output, labels))
        figures = self.folder / SUMMARY, self.folder / REPORT
        for path in (*figures, *outputs, *map(journal_path, outputs)):
            path.unlink(missing_ok=True)

    def save(self) -> None:
        enough_to_read = {"name", "description", "answer_format", "labels"}
        data = self.manifest.model_dump(exclude={"types", "examples"})
        data["examples"] = [e.model_dump(exclude_defaults=True) for e in self.manifest.examples]
        data["types"] = {
            name: kind.model_dump(include=enough_to_read)
            for name, kind in self.manifest.types.items()
        }
        write_whole(self.folder / MANIFEST, json.dumps(data, indent=1) + "\n")


@contextmanager
def open_run(folder: Path, manifest: Manifest, *, overwrite: bool) -> Iterator[SavedRun]:
    """Start a run in a folder, or add to one. Its golds may be mended, and its limit raised."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        names = [path.name for path in folder.iterdir() if not path.name.startswith(".")]
        if names and MANIFEST not in names:
            raise InputError(f"{folder} holds other files; name a new or empty folder.")
        lock = FileLock(private_folder(folder) / ".lock", timeout=0, mode=FILE).acquire()
    except Timeout as error:
        raise InputError(f"Another evaluation is writing {folder}; wait for it.") from error
    except OSError as error:
        raise AuroraError(f"Cannot use {folder} ({error.strerror}); name another.") from error
    with lock:
        run = SavedRun(folder, manifest)
        if names:
            _carry_over(SavedRun.load(folder), run, overwrite)
        run.save()
        yield run


def _carry_over(earlier: SavedRun, run: SavedRun, overwrite: bool) -> None:
    before, now = _asked(earlier.manifest.examples), _asked(run.manifest.examples)
    if earlier.manifest.sample.limit and not overwrite:  # a larger subset begins with the smaller
        now = now[: earlier.manifest.sample.limit]
    if before == now:
        run.manifest.methods.update(earlier.manifest.methods)
        run.manifest.changed.update(earlier.manifest.changed)
        run.manifest.types = earlier.manifest.types | run.manifest.types
        return
    if not overwrite:
        raise InputError(
            f"{run.folder} holds a run on other questions (the file, --split, --limit, --seed or "
            "a pool differs); name another folder, or pass --overwrite to discard that run."
        )
    earlier.discard(earlier.manifest.methods)


def _asked(examples: Sequence[Example]) -> list[tuple[int, str]]:
    return [(example.number, example.question) for example in examples]
