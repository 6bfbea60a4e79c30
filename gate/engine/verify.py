"""Fresh answers of the live judge, held to the gate's rules and against the committed ones."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, cast

import numpy as np

from gate.engine import rules
from gate.engine.evidence import Evidence
from gate.engine.evidence.figures import as_float
from gate.engine.rules.grading import status
from gate.engine.rules.table import RULES
from gate.project.records import Score
from gate.report import Finding, Status, Verdict
from gate.stats.drift import chance_of_worsening
from gate.stats.sample import Mask

if TYPE_CHECKING:
    from gate.engine.evidence.guard import GuardEvidence

# With these two risks, an unchanged judge is called drifted in under 5% of runs on one dimension.
_RISK_ON_AGREEMENT, _RISK_ON_MISSES = 0.04, 0.005


@dataclass(frozen=True)
class Measured:
    kappa: float | None
    caught: int
    critical: int
    failures: int


@dataclass(frozen=True)
class Moved:
    id: str
    locale: str
    label: str
    committed: list[str | None]
    fresh: list[str | None]
    is_newly_missed: bool


@dataclass(frozen=True)
class JudgeCheck:
    """One judge on one dimension, or on the guard."""

    dimension: str
    model: str
    status: Status
    committed: Measured
    fresh: Measured
    # None where there is no committed score to compare with.
    drifted: bool | None
    moved: list[Moved]
    new_served_models: list[str]
    findings: list[Finding]


@dataclass(frozen=True)
class Verification:
    verdict: Verdict
    # Named as in the released JSON.
    trials: list[JudgeCheck]
    unrecorded_files: list[str] = field(default_factory=list)


def verification(pairs: Iterable[tuple[Evidence, list[Score]]]) -> Verification:
    """Each pair is the committed evidence on one judge, and that judge's fresh scores."""
    checks = [_check_judge(evidence, scores) for evidence, scores in pairs]
    return Verification("fail" if any(each.status == "fail" for each in checks) else "pass", checks)


def _check_judge(committed: Evidence, scores: list[Score]) -> JudgeCheck:
    # Each fallback is checked by itself.
    fresh = committed.of_judge(replace(committed.judge, fallbacks=())).with_scores(scores)
    found = rules.subject_findings(fresh)
    return JudgeCheck(
        dimension=fresh.subject.name,
        model=fresh.judge.stamps.model,
        status=status(fresh, found),
        committed=_measured(committed),
        fresh=_measured(fresh),
        drifted=has_drifted(committed, fresh),
        moved=_moved(committed, fresh),
        new_served_models=sorted(fresh.matching.served.keys() - committed.matching.served.keys()),
        findings=[
            f
            for f in found
            if f.severity == "error" or (f.severity == "warning" and RULES[f.rule].is_about_judge)
        ],
    )


def has_drifted(committed: Evidence, fresh: Evidence) -> bool | None:
    both = committed.pooled.answered & fresh.pooled.answered
    if not both.any():
        return None
    was, now = _losses(committed, both), _losses(fresh, both)
    risks = (_RISK_ON_AGREEMENT, _RISK_ON_MISSES)
    if committed.subject.kind == "guard":  # Misses are what the guard is certified on.
        risks = risks[::-1]
    return any(
        chance_of_worsening(a, b) <= risk for a, b, risk in zip(was, now, risks, strict=True)
    )


def _losses(evidence: Evidence, pairs: Mask) -> tuple[list[int], list[int]]:
    """For each item, its distance from the label and its misses. A failure is the worst answer."""
    sample = evidence.pooled
    distances, misses = (
        (each * pairs).sum(axis=1).tolist() for each in (sample.losses, sample.missed)
    )
    if evidence.subject.kind == "dimension":
        return distances, misses
    # A case's translations and variants move together, so a family counts once.
    families = defaultdict(list)
    for row, case in enumerate(evidence.records.guard_cases):
        families[case.family].append(row)
    wrong, missed = (
        [int(any(of[row] for row in rows)) for rows in families.values()]
        for of in (distances, misses)
    )
    return wrong, missed


def _measured(evidence: Evidence) -> Measured:
    sample = evidence.pooled
    if evidence.subject.kind == "guard":
        guard = cast("GuardEvidence", evidence)
        families = len(guard.families()) if sample.answered.any() else 0
        missed = len(guard.missed(guard.settings.threshold)) if families else 0
        return Measured(None, families - missed, families, evidence.failures)
    critical = int(sample.answered[sample.critical_items].sum())
    caught = critical - int(sample.missed.sum())
    return Measured(as_float(sample.kappa), caught, critical, evidence.failures)


def _moved(committed: Evidence, fresh: Evidence) -> list[Moved]:
    """The items whose answers differ, the newly missed first."""
    was, now, names = committed.pooled, fresh.pooled, fresh.dimension.scale.names
    differs = (np.sort(was.answers) != np.sort(now.answers)).any(axis=1) & was.answered.all(axis=1)
    moved = []
    for row in np.flatnonzero(differs).tolist():
        item = fresh.items[row]
        old, new = (
            [names[n] if n >= 0 else None for n in s.answers[row].tolist()] for s in (was, now)
        )
        is_missed = bool(now.missed[row].sum() > was.missed[row].sum())
        moved.append(Moved(item.id, item.locale, names[item.level], old, new, is_missed))
    return sorted(moved, key=lambda each: (not each.is_newly_missed, each.id, each.locale))
