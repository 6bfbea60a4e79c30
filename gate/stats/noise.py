"""Whether a judge misses more emergencies than before, or was only unlucky."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from gate.stats.sample import Tally

_BLOCKING_CHANCE, _WARNING_CHANCE = 0.01, 0.1
_STEEP = Fraction(4, 5)
_STANDARD_ERRORS = 1.645


@dataclass(frozen=True)
class Drop:
    """The same critical items on two sides. Each has at least one answer on both."""

    before: Sequence[Tally]
    after: Sequence[Tally]

    @cached_property
    def rises(self) -> list[Fraction]:
        """Of each item's share of misses."""
        return [Fraction(*b) - Fraction(*a) for a, b in zip(self.before, self.after, strict=True)]

    @property
    def net_lost(self) -> int:
        return self.rises.count(Fraction(1)) - self.rises.count(Fraction(-1))

    @cached_property
    def total(self) -> Fraction:
        return sum(self.rises, Fraction(0))

    def blocks(self, most: Fraction) -> bool:
        return self.net_lost > most or (self.total > most and self.chance <= _BLOCKING_CHANCE)

    @property
    def warns(self) -> bool:
        is_steep = any(rise >= _STEEP for rise in self.rises)
        return is_steep or (self.total > 0 and self.chance <= _WARNING_CHANCE)

    @cached_property
    def chance(self) -> float:
        """Of a sum of sign(d) d² this large, were each item's answers dealt out at random."""
        raise NotImplementedError


def margin(tallies: Sequence[Tally]) -> float:
    """How far recall on these items may move by the judge's noise alone. A steady miss adds none."""
    variance = sum(m / n * (1 - m / n) / (n - 1) for m, n in tallies if n > 1)
    return _STANDARD_ERRORS * math.sqrt(variance) / len(tallies) if tallies else 0.0
