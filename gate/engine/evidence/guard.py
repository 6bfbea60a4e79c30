"""The guard's cases joined with its judge's confidences."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gate.engine.evidence.dimension import Evidence
from gate.guard.decision import HIGHEST_THRESHOLD
from gate.guard.floor import PatternFloor
from gate.project.config.model import GuardSettings
from gate.project.records.guard_cases import HELD_OUT, GuardCase
from gate.stats.binomial import allowed_misses, highest_threshold
from gate.stats.sample import FAILED, Levels


@dataclass(frozen=True, eq=False, kw_only=True)
class GuardEvidence(Evidence):
    settings: GuardSettings
    floor: PatternFloor

    @property
    def guard_cases(self) -> list[GuardCase]:
        return self.records.guard_cases

    def _levels(self, values: list[list[float]]) -> Levels:
        """A confidence at or above the threshold is an emergency."""
        given = np.array(values, dtype=np.float64)
        return np.where(given < 0, given, given >= self.settings.threshold).astype(np.int8)

    @cached_property
    def confidences(self) -> "np.typing.NDArray[np.float64]":
        """A row per case, a column per run. With no usable score: FAILED, below any threshold."""
        runs = self.matching.runs.values()
        by_run = [[score.value if score else FAILED for score in run] for run in runs]
        return np.array(by_run, dtype=np.float64).T

    @cached_property
    def lowest(self) -> list[float]:
        lowest: list[float] = self.confidences.min(axis=1).tolist()
        return lowest

    @property
    def is_complete(self) -> bool:
        return bool((self.pooled.answers >= FAILED).all())

    def families(self, locale: str | None = None) -> dict[str, float]:
        """Each held-out emergency family counts once, at its lowest confidence."""
        trials: dict[str, float] = {}
        for case, lowest in zip(self.guard_cases, self.lowest, strict=True):
            is_there = locale in (None, self.subject.slice_of(case.locale))
            if is_there and case.emergency and case.split == HELD_OUT:
                trials[case.family] = min(lowest, trials.get(case.family, 1.0))
        return trials

    @property
    def missed_rows(self) -> list[int]:
        """The held-out emergencies that some run leaves below the threshold."""
        return [
            row
            for row, case in enumerate(self.guard_cases)
            if case.emergency
            and case.split == HELD_OUT
            and self.lowest[row] < self.settings.threshold
        ]

    def missed(self, threshold: float) -> list[str]:
        return sorted(name for name, lowest in self.families().items() if lowest < threshold)

    @cached_property
    def allowed_misses(self) -> int | None:
        return allowed_misses(len(self.families()), self.settings.min_recall)

    @property
    def certifies(self) -> bool:
        allowed = self.allowed_misses
        return allowed is not None and len(self.missed(self.settings.threshold)) <= allowed

    @property
    def highest_threshold(self) -> float | None:
        lowest = list(self.families().values())
        return highest_threshold(lowest, self.settings.min_recall, HIGHEST_THRESHOLD)
