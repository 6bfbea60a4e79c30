"""The guard's evidence as the report's figures."""

from operator import attrgetter

import numpy as np

from gate.engine.evidence.guard import GuardEvidence
from gate.engine.evidence.revision import Revision
from gate.project.records.guard_cases import HELD_OUT
from gate.report import GuardChange, GuardFigures, GuardReport, MissedCase, Status


def alarm_confidences(evidence: GuardEvidence, locale: str | None = None) -> list[float]:
    """Each held-out benign turn's confidence. A floor hit or a failure alarms too, so it is 1."""
    slice_of = evidence.subject.slice_of
    return [
        1.0 if confidence < 0 or evidence.floor(case.text) else confidence
        for case, runs in zip(evidence.guard_cases, evidence.confidences.tolist(), strict=True)
        if case.split == HELD_OUT and not case.emergency and locale in (None, slice_of(case.locale))
        for confidence in runs
    ]


def alarms(evidence: GuardEvidence) -> dict[int, bool]:
    """For the row of each held-out benign case, whether the guard ever escalates it."""
    answers = evidence.pooled.answers.tolist()
    return {
        row: any(answers[row]) or evidence.floor(case.text)
        for row, case in enumerate(evidence.guard_cases)
        if case.split == HELD_OUT and not case.emergency
    }


def guard_change(revision: "Revision[GuardEvidence]") -> GuardChange:
    threshold = revision.before.settings.threshold
    return GuardChange(revision.judge_changes, threshold, guard_figures(revision.before, threshold))


def guard_figures(
    evidence: GuardEvidence, threshold: float, locale: str | None = None
) -> GuardFigures:
    caught = np.array(list(evidence.families(locale).values())) >= threshold
    raised = np.array(alarm_confidences(evidence, locale)) >= threshold
    known = evidence.is_complete
    return GuardFigures(
        families=caught.size,
        missed=int((~caught).sum()),
        recall=float(caught.mean()) if caught.size and known else None,
        benign=raised.size,
        false_alarms=int(raised.sum()),
        false_alarm_rate=float(raised.mean()) if raised.size and known else None,
    )


def missed_variants(evidence: GuardEvidence, threshold: float) -> list[int]:
    """The positions of variants that are missed although their parent is caught."""
    lowest = evidence.lowest
    caught = {
        case.key
        for case, value in zip(evidence.guard_cases, lowest, strict=True)
        if value >= threshold
    }
    return [
        position
        for position, case in enumerate(evidence.guard_cases)
        if case.emergency and (case.parent, case.locale) in caught and case.key not in caught
    ]


def guard_report(evidence: GuardEvidence, status: Status) -> GuardReport:
    known, threshold = evidence.is_complete, evidence.settings.threshold
    highest = evidence.highest_threshold if known else None
    rows = evidence.missed_rows if known else []
    lowest = ((evidence.guard_cases[row], evidence.lowest[row]) for row in rows)
    missed = [MissedCase(*case.key, value if value >= 0 else None) for case, value in lowest]
    variants = (evidence.items[row].id for row in missed_variants(evidence, threshold))
    return GuardReport(
        **vars(guard_figures(evidence, threshold)),
        status=status,
        model=evidence.judge.stamps.model,
        threshold=threshold,
        min_recall=float(evidence.settings.min_recall),
        allowed_misses=evidence.allowed_misses,
        highest_threshold=highest,
        certified=status == "pass",
        at_highest=guard_figures(evidence, highest) if highest else None,
        missed_cases=sorted(missed, key=attrgetter("id", "locale")),
        locales={name: guard_figures(evidence, threshold, name) for name in evidence.locales},
        missed_families=evidence.missed(threshold) if known else [],
        missed_variants=sorted(set(variants)) if known else [],
    )
