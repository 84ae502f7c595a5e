"""Fits the local verifier's heads on the `tune` halves, and writes them into the package.

    python -m benchmarks.checking_fit DATA_FOLDER

No weight of the encoders is changed. Each stage is fitted on what the stage before it says of
sources that it did not see, so that it trusts that stage no more than it should.
"""

import argparse
import json
import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.preprocessing import StandardScaler

from aurora_cot.core.state import CheckedClaim
from aurora_cot.text.sentences import sentences
from aurora_cot.verifiers import entailment, fit
from aurora_cot.verifiers.facts import facts_of
from aurora_cot.verifiers.local import comparisons, decide
from aurora_cot.verifiers.marks import plain
from aurora_cot.verifiers.signals import Comparison
from benchmarks import checking_data as sets
from benchmarks import checking_kinds
from benchmarks.checking import summary
from benchmarks.checking_cache import Cache
from benchmarks.checking_data import Answer

FOLDS = 5
RIDGE = 30_000
AGAINST = (
    "absent|unmatched|outside|doubt|contradicts|refuted|displaced|replaced|rivalled|only_asked"
)
# By set, the weights of a supported and of an unsupported fact. Nine in ten of RAGTruth's are
# supported, and one that is not spoils its whole answer. Six in ten of SQuAD's are made to mislead.
WEIGHTS = {"everyday": (4, 5), "altered": (2, 2), "squad": (1.5, 0.7), "hotpot": (1.5, 1.5)}
WEIGHTS |= {"off topic": (1, 1)} | {"qa": (1, 2), "summary": (1, 4.5), "data2txt": (1, 1.8)}
ANSWERS_A_SOURCE = {"qa": 6, "summary": 3, "data2txt": 2}

Row = tuple[Answer, list[list[Comparison]]]


@dataclass(frozen=True)
class Example:
    answer: Answer
    compared: Comparison
    wrong: str

    @property
    def fold(self) -> int:
        return fold_of(self.answer)


def fold_of(answer: Answer) -> int:
    return zlib.crc32(answer.source.encode()) % FOLDS


def tuning_answers(data: Path) -> Iterator[Answer]:
    yield from sets.everyday("tune")
    yield from sets.altered("tune")
    yield from sets.off_topic("tune")
    yield from sets.short_answers(data, "tune", every=8)
    yield from sets.two_hop_answers(data, "tune")
    for kind, each in ANSWERS_A_SOURCE.items():
        yield from sets.ragtruth(data, kind, "tune", each)


def real_statements(data: Path) -> list[str]:
    """A few sentences of each source, and of the replies that were written from the records."""
    found = []
    for kind in ("qa", "summary", "data2txt"):
        for line in (data / "checking" / f"ragtruth_{kind}.jsonl").read_text("utf-8").splitlines():
            row = json.loads(line)
            if sets.split_of(str(row["source_id"])) == "tune":
                for response in row["responses"][:4]:
                    inner = sentences(response["response"])[1:-1][:2]
                    found += [s for s in inner if not re.search("passage|provided", s, re.I)]
    blocks = (sets.SETS / "everyday_tune.txt").read_text("utf-8").split("\n=== ")[1:]
    found += [each for block in blocks for each in sentences(block.partition("\n---\n")[0])]
    fragments = [answer.text for answer in sets.two_hop_answers(data, "tune")]
    return [each for each in found if each.endswith(".")] + fragments


def examples(answer: Answer, compared: Sequence[Sequence[Comparison]]) -> Iterator[Example]:
    """Its facts. Those that a false reply shares with its true twin are given once, as true."""
    shared = {fact for claim in answer.twin for fact in facts_of(claim)}
    for facts, wrong in zip(compared, answer.wrong, strict=True):
        # Of a "No, dogs are banned" that is false, it is not known which half is.
        for each in facts if answer.twin or not wrong or len(facts) == 1 else ():
            if each.pairs and each.fact not in shared and each.fact.form != "silence":
                yield Example(answer, each, wrong)


def fitted_probes(found: Sequence[Example], cache: Cache) -> list[fit.Layers]:
    """A ridge regression from a token's states to its being unsupported.

    There is one without each fold, and last one on them all.
    """
    width = 768 * len(entailment.LAYERS) + 1
    grams, moments = np.zeros((FOLDS, width, width), np.float32), np.zeros((FOLDS, width))
    for fold in range(FOLDS):
        rows = [
            _tokens(e, cache) for e in found if e.fold == fold and e.compared.fact.form != "verdict"
        ]
        states, labels = (np.concatenate(each) for each in zip(*rows, strict=True))
        inputs = np.hstack([states, np.ones((len(states), 1))], dtype=np.float32)
        grams[fold], moments[fold] = inputs.T @ inputs, labels @ inputs
    probes = []
    for fold in range(FOLDS + 1):
        kept = np.arange(FOLDS) != fold
        gram = grams[kept].sum(axis=0, dtype=np.float64)
        variances = np.diag(gram) / gram[-1, -1] - (gram[-1] / gram[-1, -1]) ** 2
        weights = np.linalg.solve(gram + RIDGE * np.diag(variances), moments[kept].sum(axis=0))
        probes.append([weights[:, None]])
    return probes


def _tokens(example: Example, cache: Cache) -> tuple[fit.Array, fit.Array]:
    pair = example.compared.pairs[0]
    _, states, offsets = cache.raw(pair)
    start = pair[1].rfind(wrong := plain(example.wrong))
    if start < 0:
        start, wrong = len(example.compared.fact.lead), pair[1]
    return states, np.array(
        [bool(example.wrong) and a < start + len(wrong) and b > start for a, b in offsets],
        np.float32,
    )


def regress(
    rows: Sequence[tuple[dict[str, float], bool, float]], penalty: float = 10
) -> fit.Layers:
    """A logistic regression, from each example's signals, label and weight.

    The signals overlap, so left free it would learn that some kinds of lack raise a score.
    """
    signals, labels, weights = map(np.array, zip(*rows, strict=True))
    inputs = np.array([list(each.values()) for each in signals], float)
    scaler = StandardScaler().fit(inputs)
    inputs = np.column_stack([scaler.transform(inputs), np.ones(len(inputs))])

    def loss(slopes: fit.Array) -> tuple[float, fit.Array]:
        logits, shrunk = inputs @ slopes, np.append(slopes[:-1], 0)
        value = (
            weights @ (np.logaddexp(0, logits) - labels * logits) + penalty * shrunk @ shrunk / 2
        )
        return value, (weights * (expit(logits) - labels)) @ inputs + penalty * shrunk

    bounds = [(None, 0 if re.search(AGAINST, name) else None) for name in (*signals[0], "")]
    *slopes, bias = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    slopes = slopes / scaler.scale_
    return [np.append(slopes, bias - slopes @ scaler.mean_)[:, None]]


def fitted_forms(
    found: Sequence[Example], signals: Sequence[dict[str, float]]
) -> dict[str, fit.Layers]:
    rows = defaultdict(list)
    for each, its in zip(found, signals, strict=True):
        weight = WEIGHTS[each.answer.kind][bool(each.wrong)]
        rows[each.compared.fact.form].append((its, not each.wrong, weight))
    return {form: regress(each) for form, each in rows.items()}


def fitted(
    rows: Sequence[Row], cache: Cache
) -> tuple[dict[str, fit.Layers], list[list[CheckedClaim]]]:
    """The heads, and each answer's findings by heads that did not see its source."""
    found = [each for row in rows for each in examples(*row)]
    probes = fitted_probes(found, cache)
    signals = [e.compared.signals(cache.read(e.compared.pairs, probes[e.fold])) for e in found]
    without = []
    for fold in range(FOLDS):
        kept = [n for n, each in enumerate(found) if each.fold != fold]
        without.append(fitted_forms([found[n] for n in kept], [signals[n] for n in kept]))
    findings, wholes = [], []
    for answer, compared in rows:
        pairs = [pair for facts in compared for each in facts for pair in each.pairs]
        readings, heads = iter(cache.read(pairs, probes[fold_of(answer)])), without[fold_of(answer)]
        claims = zip(answer.claims, compared, strict=True)
        findings.append([decide(claim, facts, readings, heads) for claim, facts in claims])
        if scores := [each["score"] for each in findings[-1]]:
            wholes.append((fit.answer_signals(scores), answer.faithful, 1.0))
    heads = {"probe": probes[-1], **fitted_forms(found, signals), "whole": regress(wholes, 1)}
    return heads, findings


def write(heads: dict[str, fit.Layers]) -> None:
    rounded = {
        name: [[[float(f"{v:.3g}") for v in row] for row in layer] for layer in layers]
        for name, layers in heads.items()
    }
    stored = {"heads": rounded, "vocabularies": checking_kinds.vocabularies()}
    fit.FILE.write_text(
        json.dumps(stored, separators=(",", ":"), ensure_ascii=False) + "\n", "utf-8"
    )
    fit.shipped.cache_clear()
    fit.vocabulary.cache_clear()
    fit._stored.cache_clear()


def report(rows: Sequence[Row], findings: Sequence[list[CheckedClaim]]) -> None:
    for kind in dict.fromkeys(answer.kind for answer, _ in rows if answer.faithful):
        chosen = [n for n, (answer, _) in enumerate(rows) if answer.kind == kind]
        line = summary([rows[n][0] for n in chosen], [findings[n] for n in chosen], fit.shipped())
        print(f"{kind}, cross-validated: {line}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds checking/ and reading/")
    parser.add_argument("--cache", type=Path, default=Path("checking-cache.sqlite"))
    arguments = parser.parse_args()
    cache = Cache(arguments.cache)
    kinds = checking_kinds.fitted(real_statements(arguments.data))
    write({**fit.shipped(), **kinds})  # it decides which sentences are claims
    rows = [
        (answer, [comparisons(claim, answer.passages) for claim in answer.claims])
        for answer in tuning_answers(arguments.data)
    ]
    heads, findings = fitted(rows, cache)
    write(kinds | heads)
    report(rows, findings)


if __name__ == "__main__":
    main()
