"""The labelled answers that the local verifier is fitted and measured on."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from aurora_cot.core.state import Passage
from aurora_cot.evaluation.splits import Split, split_of
from aurora_cot.knowledge import read_question_documents
from aurora_cot.verifiers import Claim
from aurora_cot.verifiers.claims import split_claims

ALTERED = Path(__file__).with_name("checking_sets") / "altered_claims.txt"
_CHOICE = re.compile(r"\{(.*?)\|(.*?)\}")


@dataclass(frozen=True)
class Answer:
    kind: str
    source: str
    text: str
    passages: list[Passage]
    claims: list[Claim]
    supported: list[bool]
    """For each claim."""
    faithful: bool


def ragtruth(folder: Path, split: Split) -> Iterator[Answer]:
    """A claim counts as unsupported if it overlaps a span that RAGTruth's annotators marked."""
    for kind in ("qa", "summary"):
        for line in (folder / f"ragtruth_{kind}.jsonl").read_text("utf-8").splitlines():
            row = json.loads(line)
            source = str(row["source_id"])
            if split_of(source) != split:
                continue
            question, texts = "", [row["source"]]
            if kind == "qa":
                question = row["source"]["question"]
                texts = re.split(r"passage \d:", row["source"]["passages"])[1:]
            passages = read_question_documents(texts)
            for response in row["responses"]:
                reply, marks = response["response"], response["labels"]
                found = split_claims(reply, question)
                spans, claims = [span for span, _ in found], [claim for _, claim in found]
                clean = [all(m["end"] <= a or b <= m["start"] for m in marks) for a, b in spans]
                yield Answer(kind, source, reply, passages, claims, clean, not marks)


def altered(split: Split) -> Iterator[Answer]:
    for block in ALTERED.read_text("utf-8").strip().split("\n\n")[1:]:
        text, *lines = block.splitlines()
        if split_of(text) != split:
            continue
        passages = read_question_documents(text.split(" || "))
        templates = [line.split(": ", 1) for line in lines]
        if " || " not in text:
            templates.append(["joined", _joined(templates[3][1], templates[0][1])])
        for kind, template in templates:
            for faithful, choice in ((True, r"\1"), (False, r"\2")):
                claim = Claim(_CHOICE.sub(choice, template))
                if "? " in claim.text:
                    question, answer = claim.text.split("? ")
                    claim = Claim(answer, f"{question}?", short=True)
                yield Answer(kind, text, claim.text, passages, [claim], [faithful], faithful)


def _joined(faithful: str, template: str) -> str:
    """One altered fact is easier to miss beside a faithful one."""
    first = _CHOICE.sub(r"\1", faithful).removesuffix(".")
    second = re.sub(r"^(?:The|You|An?|It|There)\b", lambda word: word[0].lower(), template)
    return f"{first}, and {second}"
