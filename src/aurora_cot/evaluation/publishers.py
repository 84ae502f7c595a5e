"""The benchmarks' own file formats, told apart by their fields and never by a file's name."""

import json
import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from aurora_cot.answers import read_value
from aurora_cot.core.errors import InputError
from aurora_cot.evaluation.examples import GENERAL_FORMAT, Example
from aurora_cot.planning.question_types import BUILT_IN_TYPES
from aurora_cot.storage.digest import digest
from aurora_cot.storage.home import folder, write_whole
from aurora_cot.tables.reader import MAX_FILE_BYTES

Record = Mapping[str, Any]

_GSM8K_ANSWER = re.compile(r"\n#### (-?[\d,.]+)\s*\Z")
_MGSM_LINE = re.compile(r"([^\t]{20,})\t(-?\d[\d,.]*)")
_SYMBOLIC = ("A coin is heads up.", "Take the last letters ")
"""Coin Flip and Last Letters are marked by their wording."""


class Published:
    """A set's questions and paragraphs, to which a reader adds those of each record."""

    def __init__(self) -> None:
        self.examples: list[Example] = []
        self.pages: dict[str, dict[str, None]] = {}
        """By file name, the paragraphs of a page, in order and each once."""

    def add(self, question: str, gold: str | None, form: str, **fields: Any) -> None:
        """`gold` is as the publisher wrote it, and `fields` are an `Example`'s."""
        fields |= {"number": len(self.examples) + 1, "question": question.strip()}
        example = Example(gold=gold, answer_format=form, **fields)
        if gold is not None and not (example.ordered or example.question_type):
            gold = read_value(gold, example.kind, example.question) or gold
        self.examples.append(example.model_copy(update={"gold": gold}))

    def add_typed(self, question: str, gold: str, kind: str) -> None:
        self.add(question, gold, BUILT_IN_TYPES[kind].format.name, question_type=kind)

    def add_choice(self, stem: str, choices: list[str], gold: int) -> None:
        listed = " ".join(f"({ascii_uppercase[n]}) {c.strip()}" for n, c in enumerate(choices))
        question = f"{stem.strip()} Answer Choices: {listed}"
        self.add_typed(question, ascii_uppercase[gold], "commonsense-mc")

    def add_short(self, question: str, answers: list[str], form: str = "", **fields: Any) -> None:
        """Any of the answers is right. With none, it is right to decline."""
        gold = answers[0] if answers else None
        form = form or ("yes-no" if gold in ("yes", "no") else GENERAL_FORMAT)
        self.add(question, gold, form, references=list(dict.fromkeys(answers)), **fields)

    def add_paragraph(self, title: str, paragraph: str, *, alone: bool = False) -> str:
        """Gives the name of its file."""
        # The digest keeps apart titles that differ only in what a file's name cannot hold.
        stem = re.sub(r"[^A-Za-z0-9]+", " ", title).strip()[:60]
        name = f"{stem} {digest([title, alone and paragraph])[:6]}.md".strip()
        self.pages.setdefault(name, {f"# {title}": None})[paragraph.strip()] = None
        return name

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
    published = Published()
    for place, record in enumerate(records, 1):
        try:
            read(record, published)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise InputError(
                f"Record {place} of {path} is not in the format of its publisher; "
                "mend it or download the file again."
            ) from None
    return published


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


def _reader_for(data: Any, records: list[Any]) -> Callable[[Record, Published], None] | None:
    match records[0]:
        case {"sQuestion": _, "lSolutions": _}:
            return _word_problem
        case {"answerKey": _, "question": dict()}:
            return _multiple_choice
        case {"input": _, "target_scores": dict()}:
            return _big_bench
        case {"input": _, "target": _, **rest} if not rest and "canary" in data:
            return _big_bench_hard
        case {"problem": _, "solution": _, "answer": _, "level": _}:
            return _math
        case {"mgsm": _, **rest} if not rest:
            return _mgsm
        case {"supporting_facts": _, "context": _, "answer": _}:
            return _hotpotqa
        case {"question_decomposition": _, "paragraphs": _, "answer": _}:
            return _musique
        case {"title": _, "paragraphs": _, **rest} if not rest:
            return _squad
        case {"table": _, "paragraphs": _, "questions": _}:
            return _tatqa
    # The rest have no field of their own, and a user's file may well have the same two.
    if not all(isinstance(r, dict) and r.keys() == {"question", "answer"} for r in records):
        return None
    if all(str(r["question"]).startswith(_SYMBOLIC) for r in records):
        return _symbolic
    if all(_GSM8K_ANSWER.search(str(r["answer"])) for r in records):
        return _gsm8k
    return _query if all(map(_is_query, records)) else None


def _word_problem(record: Record, into: Published) -> None:
    """MultiArith and SingleEq."""
    (solution,) = map(float, record["lSolutions"])
    if not math.isfinite(solution):
        raise ValueError(solution)
    into.add_typed(record["sQuestion"], repr(solution).removesuffix(".0"), "arithmetic")


def _multiple_choice(record: Record, into: Published) -> None:
    """CommonsenseQA and ARC, some of whose rows number their choices."""
    choices = record["question"]["choices"]
    gold = [choice["label"] for choice in choices].index(record["answerKey"])
    into.add_choice(record["question"]["stem"], [choice["text"] for choice in choices], gold)


def _big_bench(record: Record, into: Published) -> None:
    """StrategyQA. Its `target` spells out the reasoning, so it is never read."""
    scores = record["target_scores"]
    (gold,) = (target for target, score in scores.items() if score == 1)
    if {target.lower() for target in scores} == {"yes", "no"}:
        into.add_typed(record["input"], gold.lower(), "commonsense-verify")
    else:
        into.add_choice(record["input"], list(scores), list(scores).index(gold))


def _big_bench_hard(record: Record, into: Published) -> None:
    question, gold = record["input"], record["target"]
    if re.fullmatch(r"\([A-Z]\)", gold):
        into.add(question, gold, "choice")
    elif gold.lower() in ("yes", "no", "true", "false"):
        into.add(question, gold, "yes-no")
    elif gold in ("valid", "invalid"):
        into.add(question, gold, "label", labels=("valid", "invalid"))
    elif gold.removeprefix("-").isdecimal():
        into.add(question, gold, "number")
    else:  # sorted words, closing brackets
        into.add(question, gold, "text", ordered=True)


def _math(record: Record, into: Published) -> None:
    """Its `solution` is never read."""
    into.add(record["problem"], f"\\boxed{{{record['answer']}}}", GENERAL_FORMAT)


def _mgsm(record: Record, into: Published) -> None:
    question, gold = record["mgsm"]
    into.add(question, gold.replace(",", ""), "number")


def _gsm8k(record: Record, into: Published) -> None:
    gold = record["answer"].rpartition("#### ")[2].strip().replace(",", "")
    into.add_typed(record["question"], gold, "arithmetic")


def _is_query(record: Record) -> bool:
    """Natural Questions are search queries in lower case, each with the answers that count."""
    return isinstance(record["answer"], list) and str(record["question"]).islower()


def _query(record: Record, into: Published) -> None:
    into.add_short(record["question"], record["answer"])


def _symbolic(record: Record, into: Published) -> None:
    kind = "symbolic-coin" if record["question"].startswith("A coin") else "symbolic-letter"
    into.add_typed(record["question"], record["answer"].lower(), kind)


def _hotpotqa(record: Record, into: Published) -> None:
    files = {title: into.add_paragraph(title, "".join(parts)) for title, parts in record["context"]}
    supporting = sorted({files.get(title, title) for title, _ in record["supporting_facts"]})
    into.add_short(record["question"], [record["answer"]], supporting=supporting)


def _musique(record: Record, into: Published) -> None:
    supporting = set()
    for each in record["paragraphs"]:
        # A file a paragraph, since it is paragraphs that are marked as supporting.
        name = into.add_paragraph(each["title"], each["paragraph_text"], alone=True)
        if each["is_supporting"]:
            supporting.add(name)
    answers = [record["answer"], *record["answer_aliases"]] if record["answerable"] else []
    into.add_short(record["question"], answers, supporting=sorted(supporting))


def _squad(article: Record, into: Published) -> None:
    for paragraph in article["paragraphs"]:
        into.add_paragraph(article["title"].replace("_", " "), paragraph["context"])
        for each in paragraph["qas"]:
            into.add_short(each["question"], [answer["text"] for answer in each["answers"]])


def _tatqa(record: Record, into: Published) -> None:
    """Its questions make sense only beside their own table, so nothing is pooled."""
    head, *rows = (f"| {' | '.join(cells)} |" for cells in record["table"]["table"])
    rule = "|---" * len(record["table"]["table"][0]) + "|"
    text = "\n\n".join(each["text"] for each in record["paragraphs"])
    documents = [
        {"title": "Table", "source": "report", "text": "\n".join([head, rule, *rows])},
        {"title": "Notes", "source": "report", "text": text},
    ]
    for each in record["questions"]:
        parts = each["answer"] if isinstance(each["answer"], list) else [each["answer"]]
        answer = "; ".join(_scaled(str(part), each["scale"]) for part in parts)
        form = "number" if each["answer_type"] in ("arithmetic", "count") else ""
        into.add_short(each["question"], [answer], form, documents=documents)


def _scaled(value: str, scale: str) -> str:
    if not scale or not re.fullmatch(r"[-$€£(\s]*[\d.,]+\)?", value):
        return value
    return f"{value}%" if scale == "percent" else f"{value} {scale}"
