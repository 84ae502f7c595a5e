"""The benchmarks' own file formats, told apart by their fields and never by a file's name."""

import json
import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from aurora_cot.answers import read_value
from aurora_cot.core.errors import InputError
from aurora_cot.evaluation import reading_sets
from aurora_cot.evaluation.examples import GENERAL_FORMAT, Example
from aurora_cot.evaluation.reading_sets import Fields, Pages, Reader, Record
from aurora_cot.planning.question_types import BUILT_IN_TYPES
from aurora_cot.storage.digest import digest
from aurora_cot.storage.home import folder, write_whole
from aurora_cot.tables.reader import MAX_FILE_BYTES

_PAIR = {"question", "answer"}
_GSM8K_ANSWER = re.compile(r"\n#### (-?[\d,.]+)\s*\Z")
_MGSM_LINE = re.compile(r"([^\t]{20,})\t(-?\d[\d,.]*)")


@dataclass(frozen=True)
class Published:
    examples: list[Example]
    pages: Pages

    def pooled_folder(self) -> Path | None:
        """A folder of all the set's paragraphs, if it has any, so that retrieval has work to do."""
        if not self.pages:
            return None
        root = folder("evaluations", "paragraphs", digest(self.pages))
        for name, paragraphs in self.pages.items():
            if not (root / name).exists():
                write_whole(root / name, "\n\n".join(paragraphs) + "\n")
        return root


def read_published(path: Path) -> Published | None:
    """None for a file that is in no publisher's format."""
    data = _parse(path)
    records = data.get("examples", data.get("data")) if isinstance(data, dict) else data
    if not (isinstance(records, list) and records and isinstance(records[0], dict)):
        return None
    if (read := _reader_for(data, records)) is None:
        return None
    published = Published([], {})
    for place, record in enumerate(records, 1):
        try:
            for fields in read(record, published.pages):
                published.examples.append(_example(len(published.examples) + 1, fields))
        except (AttributeError, LookupError, TypeError, ValueError):
            raise InputError(
                f"Record {place} of {path} is not in the format of its publisher; "
                "mend it or download the file again."
            ) from None
    return published


def _reader_for(data: Any, records: list[Any]) -> Reader | None:
    first = records[0]
    if {"sQuestion", "lSolutions"} <= first.keys():
        return _each(_word_problem)
    if "answerKey" in first and isinstance(first.get("question"), dict):
        return _each(_multiple_choice)
    if "input" in first and isinstance(first.get("target_scores"), dict):
        return _each(_big_bench)
    if first.keys() == {"input", "target"} and "canary" in data:
        return _each(_big_bench_hard)
    if {"problem", "solution", "answer", "level"} <= first.keys():
        return _each(_math)
    if first.keys() == {"mgsm"}:
        return _each(_mgsm)
    # These have no field of their own, and a user's file may well have the same two.
    for fits, read in ((_is_symbolic, _symbolic), (_is_gsm8k, _gsm8k), (_is_query, _query)):
        if all(isinstance(r, dict) and r.keys() == _PAIR and fits(r) for r in records):
            return _each(read)
    return reading_sets.reader_for(first)


def _each(read: Callable[[Record], Fields]) -> Reader:
    def one_question(record: Record, pages: Pages) -> Iterator[Fields]:
        yield read(record)

    return one_question


def _example(number: int, fields: Fields) -> Example:
    fields = fields | {"number": number, "question": fields["question"].strip()}
    if name := fields.get("question_type"):
        return Example(answer_format=BUILT_IN_TYPES[name].answer_format, **fields)
    example = Example(**fields)
    if example.gold is None or example.ordered:
        return example
    gold = read_value(example.gold, example.kind, example.question) or example.gold
    return example.model_copy(update={"gold": gold})


def _typed(question: str, gold: str, question_type: str) -> Fields:
    return {"question": question, "gold": gold, "question_type": question_type}


def read_canary(path: Path) -> str | None:
    """BIG-bench's mark against use as training data, which it asks every copy to keep."""
    data = _parse(path)
    return str(data["canary"]) if isinstance(data, dict) and "canary" in data else None


def _parse(path: Path) -> Any:
    """None for anything but sound JSON or MGSM, whose faults the table reader then names."""
    suffix = path.suffix.lower()
    with suppress(OSError, ValueError, RecursionError):
        if suffix in (".json", ".jsonl", ".tsv") and path.stat().st_size <= MAX_FILE_BYTES:
            data = path.read_bytes()
            if suffix == ".json":
                return json.loads(data)
            lines = [line for line in data.splitlines() if line.strip()]
            if suffix == ".jsonl":
                return [json.loads(line) for line in lines]
            # MGSM has no header, only a question and a number on every line.
            found = [_MGSM_LINE.fullmatch(line.decode("utf-8-sig").strip()) for line in lines]
            return [{"mgsm": each.groups()} for each in found if each] if all(found) else None
    return None


def _word_problem(record: Record) -> Fields:
    """MultiArith and SingleEq."""
    (solution,) = record["lSolutions"]
    if not math.isfinite(float(solution)):
        raise ValueError(solution)
    return _typed(record["sQuestion"], repr(float(solution)).removesuffix(".0"), "arithmetic")


def _multiple_choice(record: Record) -> Fields:
    """CommonsenseQA and ARC, some of whose rows number their choices."""
    choices = record["question"]["choices"]
    gold = [choice["label"] for choice in choices].index(record["answerKey"])
    question = _with_choices(record["question"]["stem"], [choice["text"] for choice in choices])
    return _typed(question, ascii_uppercase[gold], "commonsense-mc")


def _big_bench(record: Record) -> Fields:
    """StrategyQA. Its `target` spells out the reasoning, so it is never read."""
    scores = record["target_scores"]
    (gold,) = (target for target, score in scores.items() if score == 1)
    if {target.lower() for target in scores} == {"yes", "no"}:
        return _typed(record["input"], gold.lower(), "commonsense-verify")
    letter = ascii_uppercase[list(scores).index(gold)]
    return _typed(_with_choices(record["input"], list(scores)), letter, "commonsense-mc")


def _big_bench_hard(record: Record) -> Fields:
    question, gold = record["input"], record["target"]
    fields = {"question": question, "gold": gold}
    if re.fullmatch(r"\([A-Z]\)", gold):
        return fields | {"answer_format": "choice"}
    if gold.lower() in ("yes", "no", "true", "false"):
        return fields | {"answer_format": "yes-no"}
    if gold in ("valid", "invalid"):
        return fields | {"answer_format": "label", "labels": ("valid", "invalid")}
    if re.fullmatch(r"-?\d+", gold):
        return fields | {"answer_format": "number"}
    return fields | {"answer_format": "text", "ordered": True}  # sorted words, closing brackets


def _math(record: Record) -> Fields:
    """Its `solution` is never read."""
    gold = f"\\boxed{{{record['answer']}}}"
    return {"question": record["problem"], "gold": gold, "answer_format": GENERAL_FORMAT}


def _mgsm(record: Record) -> Fields:
    question, gold = record["mgsm"]
    return {"question": question, "gold": gold.replace(",", ""), "answer_format": "number"}


def _is_gsm8k(record: Record) -> bool:
    return bool(_GSM8K_ANSWER.search(str(record["answer"])))


def _gsm8k(record: Record) -> Fields:
    gold = record["answer"].rpartition("#### ")[2].strip().replace(",", "")
    return _typed(record["question"], gold, "arithmetic")


def _is_query(record: Record) -> bool:
    """Natural Questions are search queries in lower case, each with the answers that count."""
    return isinstance(record["answer"], list) and str(record["question"])[:1] not in ascii_uppercase


def _query(record: Record) -> Fields:
    return reading_sets.short_answer(record["question"], record["answer"])


def _is_symbolic(record: Record) -> bool:
    """Last Letters and Coin Flip are marked by their wording."""
    return bool(re.match(r"A coin is heads up\.|Take the last letters ", str(record["question"])))


def _symbolic(record: Record) -> Fields:
    kind = "symbolic-coin" if record["question"].startswith("A coin") else "symbolic-letter"
    return _typed(record["question"], record["answer"].lower(), kind)


def _with_choices(stem: str, choices: list[str]) -> str:
    listed = " ".join(f"({ascii_uppercase[i]}) {text.strip()}" for i, text in enumerate(choices))
    return f"{stem.strip()} Answer Choices: {listed}"
