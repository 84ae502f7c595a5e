"""Measures the local verifier on the `report` halves.

    python -m benchmarks.checking DATA_FOLDER [SET…]

The encoders' readings are kept in --cache, so a run that is stopped goes on.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from aurora_cot.core.state import CheckedClaim
from aurora_cot.evaluation.splits import Split
from aurora_cot.text.words import terms
from aurora_cot.verifiers import fit
from aurora_cot.verifiers.base import ELLIPSIS
from aurora_cot.verifiers.local import LocalVerifier
from benchmarks import checking_data as sets
from benchmarks.checking_cache import Cache
from benchmarks.checking_data import Answer

SETS: dict[str, Callable[[Path, Split], Iterator[Answer]]] = {
    "everyday": lambda data, split: sets.everyday(split),
    "altered": lambda data, split: sets.altered(split),
    "qa": lambda data, split: sets.ragtruth(data, "qa", split),
    "summary": lambda data, split: sets.ragtruth(data, "summary", split, each=2),
    "data2txt": lambda data, split: sets.ragtruth(data, "data2txt", split, each=2),
    "contracts": lambda data, split: sets.contracts(data, split, most=12),
}


def summary(
    answers: Sequence[Answer], found: Sequence[Sequence[CheckedClaim]], heads: fit.Fit
) -> str:
    faithful = np.array([answer.faithful for answer in answers])
    # A reply with no claims has invented nothing.
    passed = np.array([all(claim["verdict"] == "supported" for claim in each) for each in found])
    confidence = np.array(
        [fit.wholly_supported([c["score"] for c in each], heads) if each else 1 for each in found]
    )
    true_failed, false_passed = 1 - passed[faithful].mean(), passed[~faithful].mean()
    line = (
        f"{faithful.sum()} true, {true_failed:.1%} failed; {(~faithful).sum()} false, "
        f"{false_passed:.1%} passed; balanced accuracy {1 - (true_failed + false_passed) / 2:.1%}, "
        f"AUROC {roc_auc_score(faithful, confidence):.3f}, "
        f"calibration error {calibration_error(confidence, faithful):.3f}"
    )
    met = [_meets(a, each[0]) for a, each in zip(answers, found, strict=True) if a.evidence]
    return f"{line}; {np.mean(met):.1%} of {len(met)} quotes meet the evidence" if met else line


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """Over five bins of equal size."""
    bins = np.array_split(np.argsort(confidence), 5)
    return float(sum(abs((confidence[b] - right[b]).sum()) for b in bins) / len(right))


def _meets(answer: Answer, claim: CheckedClaim) -> bool:
    """Whether a stretch of the quote lies in a labelled span, or holds one."""
    quoted = [" ".join(terms(each)) for each in (claim["quote"] or "").split(ELLIPSIS)]
    marked = [" ".join(terms(each)) for each in answer.evidence]
    return any(a and b and (a in b or b in a) for a in quoted for b in marked)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds checking/ and contracts/")
    parser.add_argument("sets", nargs="*", default=list(SETS), help=", ".join(SETS))
    parser.add_argument("--cache", type=Path, default=Path("checking-cache.sqlite"))
    arguments = parser.parse_args()
    Cache(arguments.cache)
    for name in arguments.sets:
        answers = list(SETS[name](arguments.data, "report"))
        found = [LocalVerifier().check(each.claims, each.passages) for each in answers]
        print(f"{name}: {summary(answers, found, fit.shipped())}", flush=True)


if __name__ == "__main__":
    main()
