"""The labelled answers that the local verifier is fitted and measured on."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from aurora_cot.core.state import Passage
from aurora_cot.evaluation.splits import Split, split_of
from aurora_cot.knowledge import read_question_documents
from aurora_cot.verifiers import Claim
from aurora_cot.verifiers.claims import split_claims

SETS = Path(__file__).with_name("checking_sets")
RAGTRUTH = ("qa", "summary", "data2txt")

_CHOICE = re.compile(r"<([^<>|]*)\|([^<>|]*)>")


@dataclass(frozen=True)
class Answer:
    kind: str
    source: str
    text: str
    passages: list[Passage]
    claims: list[Claim]
    wrong: list[str]
    """For each claim, its unsupported words, if any."""
    faithful: bool
    twin: Sequence[Claim] = ()
    """The claims of the true reply from which a false one was made."""
    evidence: Sequence[str] = ()
    """The text that a contract's annotators marked as deciding."""


def ragtruth(data: Path, kind: str, split: Split, each: int = 6) -> Iterator[Answer]:
    """So many answers of each source, taken in turn so that every model has its share."""
    lines = (data / "checking" / f"ragtruth_{kind}.jsonl").read_text("utf-8").splitlines()
    for place, row in enumerate(map(json.loads, lines)):
        source = str(row["source_id"])
        if split_of(source) != split:
            continue
        question, texts = "", [row["source"]]
        if kind == "qa":
            question = row["source"]["question"]
            texts = re.split(r"passage \d:", row["source"]["passages"])[1:]
        elif kind == "data2txt":
            texts = [json.dumps(row["source"])]
        passages, responses = read_question_documents(texts), row["responses"]
        turn = place * each % len(responses)
        for response in [*responses[turn:], *responses[:turn]][:each]:
            reply, marks = response["response"], response["labels"]
            found = split_claims(reply, question)
            wrong = [
                " ".join(reply[max(a, m["start"]) : min(b, m["end"])] for m in marks).strip()
                for (a, b), _ in found
            ]
            yield Answer(kind, source, reply, passages, [c for _, c in found], wrong, not marks)


def everyday(split: Split) -> Iterator[Answer]:
    for block in (SETS / f"everyday_{split}.txt").read_text("utf-8").split("\n=== ")[1:]:
        document, _, lines = block.partition("\n---\n")
        title, _, text = document.partition("\n")
        passages = read_question_documents([{"title": title, "text": text}])
        for line in lines.strip().splitlines():
            question, _, reply = line.replace("\\n", "\n").rpartition(" => ")
            before, _, reply = reply.rpartition(" ~ ")
            yield from _pair("everyday", title, passages, question, before, reply)


def off_topic(split: Split) -> Iterator[Answer]:
    """Yes or no, to a question that was asked of another document."""
    asked = [a for a in everyday(split) if a.faithful and re.match(r"(Yes|No)\b", a.text)]
    for place, each in enumerate(asked):
        other, text = (
            asked[(place + len(asked) // 2) % len(asked)],
            ("No.", "Yes.", "No.")[place % 3],
        )
        claims = [Claim(text, other.claims[0].question, short=True)]
        yield Answer("off topic", each.source, text, each.passages, claims, [text], False)


def altered(split: Split) -> Iterator[Answer]:
    for block in (SETS / "altered_claims.txt").read_text("utf-8").strip().split("\n\n")[1:]:
        text, *lines = block.splitlines()
        if split_of(text) == split:
            passages = read_question_documents(text.split(" || "))
            for line in lines:
                template = line.split(": ", 1)[1].replace("{", "<").replace("}", ">")
                question, mark, reply = template.rpartition("? ")
                yield from _pair("altered", text, passages, question + mark.strip(), "", reply)


def _pair(
    kind: str, source: str, passages: list[Passage], question: str, before: str, template: str
) -> Iterator[Answer]:
    def answer(reply: str, wrong: str) -> Answer:
        text = f"{before} {reply}".strip().replace("¦", "|")
        claims = [
            claim for (start, _), claim in split_claims(text, question) if start >= len(before)
        ]
        return Answer(kind, source, text, passages, claims, [wrong] * len(claims), not wrong)

    if not (choice := _CHOICE.search(template)):
        yield answer(template[2:], template[2:] if template[0] == "-" else "")
        return
    right, wrong = choice.groups()
    head, tail = template[: choice.start()], template[choice.end() :]
    yield (true := answer(head + right + tail, ""))
    yield replace(answer(head + wrong + tail, wrong or template), twin=true.claims)


def short_answers(data: Path, split: Split, every: int = 5) -> Iterator[Answer]:
    """SQuAD 2.0: right answers, its near misses, and answers to the paragraph's other questions."""
    for article in json.loads((data / "reading" / "squad2.json").read_bytes())["data"]:
        for paragraph in article["paragraphs"]:
            passages = read_question_documents([paragraph["context"]])
            asked = paragraph["qas"]
            right = [each["answers"][0]["text"] for each in asked if each["answers"]]
            asked = [each for each in asked if split_of(each["question"]) == split]
            for place, each in list(enumerate(asked))[::every]:
                each = asked[(place + len(paragraph["context"])) % len(asked)]
                given = [a["text"] for a in each["answers"] or each.get("plausible_answers", [])]
                others = [o for o in right if not any(o in g or g in o for g in given)]
                answers = [(text, not each["is_impossible"]) for text in given[:1]]
                if each["answers"] and others and len(each["question"]) % 2:
                    answers.append((others[0], False))
                for text, true in answers:
                    claim = Claim(text, each["question"], short=True)
                    wrong = ["" if true else text]
                    yield Answer("squad", article["title"], text, passages, [claim], wrong, true)


def two_hop_answers(data: Path, split: Split) -> Iterator[Answer]:
    """HotpotQA: the right answer, and for every other question the title of a wrong paragraph."""
    for place, row in enumerate(json.loads((data / "reading" / "hotpotqa.json").read_bytes())):
        if split_of(row["question"]) != split:
            continue
        needed = {title for title, _ in row["supporting_facts"]}
        chosen = sorted(row["context"], key=lambda each: each[0] not in needed)[:4]
        passages = read_question_documents([{"title": t, "text": "".join(s)} for t, s in chosen])
        wrong = {"yes": "no", "no": "yes"}.get(row["answer"], chosen[-1][0])
        for text in (row["answer"], wrong)[: 1 + (place % 2 or wrong in ("yes", "no"))]:
            claim, true = Claim(text, row["question"], short=True), text == row["answer"]
            yield Answer(
                "hotpot", row["_id"], text, passages, [claim], ["" if true else text], true
            )


def contracts(data: Path, split: Split, most: int) -> Iterator[Answer]:
    """ContractNLI. Its 17 statements recur in every contract, so nothing is fitted on it."""
    lines = (data / "contracts" / "contract_nli.jsonl").read_text("utf-8").splitlines()
    rows = [row for row in map(json.loads, lines) if split_of(str(row["id"])) == split]
    for row in rows[:most]:
        passages = read_question_documents([row["text"]])
        for each in row["claims"]:
            text, true = each["claim"], each["label"] == "Entailment"
            marked = [row["text"][start:end] for start, end in each["evidence"]]
            claims, wrong = [Claim(text)], ["" if true else text]
            yield Answer(
                "contracts", str(row["id"]), text, passages, claims, wrong, true, (), marked
            )
