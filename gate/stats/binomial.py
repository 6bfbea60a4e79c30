"""The exact one-sided binomial test that certifies a recall with 95% confidence.

With `n` held-out emergency families, the allowed misses `k` are the most for which P(at most `k`
misses in `n`, at a true recall of `min_recall`) is 5% or less: an exact binomial test, in
integers. The highest certified threshold is the (`k` + 1)th lowest family confidence, capped at
0.5. A confidence equal to the threshold is caught, as at run time.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

_RISK = Fraction(1, 20)


def allowed_misses(trials: int, recall: Fraction) -> int | None:
    """The most misses k with P(at most k misses | this recall) <= 5%, if there is one."""
    hit, miss = recall.numerator, recall.denominator - recall.numerator
    bound = recall.denominator**trials * _RISK.numerator
    term = total = hit**trials
    misses = 0
    while total * _RISK.denominator <= bound:
        term = term * (trials - misses) * miss // ((misses + 1) * hit)
        total += term
        misses += 1
    return misses - 1 if misses else None


def trials_needed(recall: Fraction) -> int:
    """The fewest trials that can certify this recall, with no miss among them."""
    trials = max(1, math.floor(math.log(_RISK) / math.log(recall)))
    while recall**trials > _RISK:
        trials += 1
    return trials


def highest_threshold(
    confidences: Sequence[float], recall: Fraction, ceiling: float
) -> float | None:
    """A trial is caught at `confidence >= threshold`, so ties with the threshold are caught."""
    allowed = allowed_misses(len(confidences), recall)
    if allowed is None:
        return None
    threshold = min(sorted(confidences)[allowed], ceiling)
    return threshold if threshold > 0 else None
