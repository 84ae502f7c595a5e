"""The confidence above which an error limit holds, by Learn-then-Test.

See Angelopoulos et al. 2021 (arXiv 2110.01052). Each threshold of a grid is the hypothesis that the
answers which reach it are wrong more often than the limit, and gets an exact binomial test.
"""

import math
from collections.abc import Sequence

from aurora_cot.core.errors import InputError

PROBABILITY = 0.9

_STEPS = 1000
# Testing runs downwards from the thresholds that keep these shares of the answers, and stops at
# the first failure. From the very top it would stop at once, for want of answers.
_STARTS = (0.25, 0.6)


def check_limit(max_error: float, probability: float) -> None:
    for name, value in (("error limit", max_error), ("probability", probability)):
        if not 0 < value < 1:
            raise InputError(f"The {name} must lie between 0 and 1, as 0.05 does for 5%: {value}.")


def fewest_answers(max_error: float, probability: float = PROBABILITY) -> int:
    """How many answers, all of them right, it takes to show that the limit holds."""
    return math.ceil(math.log(1 - probability) / math.log(1 - max_error))


def choose_threshold(
    answers: Sequence[tuple[float, bool]], max_error: float, probability: float = PROBABILITY
) -> float | None:
    """The lowest threshold that these (confidence, was it right) pairs vouch for, if any.

    The chance of being given a threshold that breaks the limit is at most 1 - `probability`. The
    confidences must not have been fitted to these same answers.
    """
    import numpy as np
    from scipy.stats import binom

    check_limit(max_error, probability)
    if len(answers) < fewest_answers(max_error, probability):
        return None
    grid = np.arange(_STEPS, -1, -1) / _STEPS
    every = np.sort([confidence for confidence, _ in answers])
    wrong = np.sort([confidence for confidence, right in answers if not right])
    given, errors = (len(each) - np.searchsorted(each, grid) for each in (every, wrong))
    p_values = binom.cdf(errors, given, max_error)

    starts = [int(np.argmax(given >= size)) for size in _sizes(len(every), max_error, probability)]
    chosen, level = None, 0.0
    for place, p_value in enumerate(p_values):
        # A run that reaches the next start hands its share of the risk on (the fallback procedure).
        level += starts.count(place) * (1 - probability) / len(starts)
        if level and p_value <= level:
            chosen = float(grid[place])
        else:
            level = 0.0
    return chosen


def _sizes(answers: int, max_error: float, probability: float) -> list[float]:
    """How many answers each run of tests starts with. It never depends on which were right."""
    enough = fewest_answers(max_error, 1 - (1 - probability) / len(_STARTS))
    if answers < 2 * enough:  # too few to share the risk between two runs
        return [max(fewest_answers(max_error, probability), answers / 2)]
    return [max(enough, share * answers) for share in _STARTS]
