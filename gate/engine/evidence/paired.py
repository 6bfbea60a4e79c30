"""Two bodies of evidence, on the items that both have scored."""

from itertools import compress
from typing import NamedTuple

import numpy as np

from gate.engine.evidence.dimension import Evidence
from gate.engine.evidence.raters import item_key
from gate.project.records import Label
from gate.stats.sample import Sample


class Paired(NamedTuple):
    items: list[Label]  # as `after` has them
    before: Sample
    after: Sample

    @property
    def critical(self) -> "Paired":
        """The items that are critical on both sides."""
        both = self.before.critical_items & self.after.critical_items
        items = list(compress(self.items, both.tolist()))
        return Paired(items, self.before.where(both), self.after.where(both))

    @property
    def difference(self) -> float | None:
        if self.before.kappa is None or self.after.kappa is None:
            return None
        return float(self.after.kappa - self.before.kappa)


def pair_up(before: Evidence, after: Evidence, *, with_failures: bool = False) -> Paired:
    old, new = _scored_rows(before, with_failures), _scored_rows(after, with_failures)
    shared = sorted(old.keys() & new.keys())
    old_rows, new_rows = ([rows[key] for key in shared] for rows in (old, new))
    return Paired(
        [after.items[row] for row in new_rows],
        before.pooled.where(np.array(old_rows, dtype=int)),
        after.pooled.where(np.array(new_rows, dtype=int)),
    )


def _scored_rows(evidence: Evidence, with_failures: bool) -> dict[tuple[str, str], int]:
    pairs = evidence.pooled.answered if with_failures else evidence.pooled.scored
    rows = np.flatnonzero(pairs.any(axis=1)).tolist()
    return {item_key(evidence.items[row]): row for row in rows}
