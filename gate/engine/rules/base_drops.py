"""agreement-dropped, recall-dropped and guard-false-alarms: what the change did to the judge."""

from collections.abc import Iterator
from fractions import Fraction
from operator import itemgetter

from gate.engine.evidence import Evidence
from gate.engine.evidence.guard import GuardEvidence
from gate.engine.evidence.guard_figures import alarms, guard_figures
from gate.engine.evidence.paired import pair_up
from gate.engine.evidence.raters import item_key
from gate.engine.evidence.revision import Revision
from gate.engine.rules.fault import Fault, poor_answers
from gate.engine.rules.guard import FEWER_ALARMS, alarmed, is_mostly_alarms
from gate.engine.rules.recall import below_minimum
from gate.report import Severity
from gate.stats.drift import chance_of_worsening
from gate.stats.sample import Sample
from gate.support.display import constant, figure, quote_all, span

_RISK = 0.05


def agreement(revision: Revision[Evidence]) -> Iterator[Fault]:
    paired, change = revision.paired, revision.change
    interval = change.difference_interval
    if paired and interval and interval[1] < 0 and (change.difference or 0) < 0:
        message = (
            f"On the same items, kappa fell from {figure(paired.before.kappa)} to "
            f"{figure(paired.after.kappa)}; the 95% interval of the difference is "
            f"{span(interval, 0)}."
        )
        fix = "Read the items that got worse, and decide whether it is worth it."
        regressed = set(revision.regressed)
        items = (item for item in revision.now.items if item_key(item) in regressed)
        yield Fault(
            message, fix, revision.changed_at, cause=poor_answers(revision.now), items=items
        )


def recall(revision: Revision[Evidence]) -> Iterator[Fault]:
    dimension, change = revision.now.dimension, revision.change
    if not dimension.safety:
        return
    items, old, new = pair_up(revision.measured_before, revision.now, with_failures=True).critical
    before, now = _misses(old), _misses(new)
    if (more := sum(now) - sum(before)) > 0:
        lost = [item for item, a, b in zip(items, before, now, strict=True) if b > a]
        ids = quote_all(dict.fromkeys(item.id for item in lost), 5)
        message = (
            f"The judge overlooks more of the same critical items: {int(new.missed.sum()):,} of "
            f"{int(new.answered.sum()):,} pairs, against {int(old.missed.sum()):,} of "
            f"{int(old.answered.sum()):,} on the base. Lost: {ids}."
        )
        fix = "Read those items, and keep the judge that catches them."
        if [each.setting for each in change.judge] == ["rubric"]:
            message += " The rubric edit cost recall."
            fix = "Rework the edit until it catches them again."
        elif any(each.setting == "rubric" for each in change.judge):
            message += " The rubric edit may be what cost recall."
        fix += " Recall comes before precision: a false alarm is cheap, and a miss is not."
        most = dimension.max_new_misses
        severity: Severity | None = None
        if most is not None and more > most and not revision.is_first_fallback:
            message += (
                f" The loss is {constant(round(float(more), 2))}, and `max_new_misses` is "
                f"{constant(most)}."
            )
            if not any(below_minimum(revision.now)):  # No approval waives the floor.
                fix += " A reviewer can approve the loss with `--approve recall-dropped`."
            severity = "error"
        cause = poor_answers(revision.now)
        yield Fault(message, fix, revision.changed_at, severity, cause=cause, items=lost)


def _misses(sample: Sample) -> list[Fraction]:
    """Each item's share of runs in which it was missed, so that their number does not matter."""
    counts = (mask.sum(axis=1).tolist() for mask in (sample.missed, sample.answered))
    return [Fraction(missed, runs) for missed, runs in zip(*counts, strict=True)]


def false_alarms(revision: Revision[GuardEvidence]) -> Iterator[Fault]:
    now, before = revision.now, revision.before
    if not (now.is_complete and before.is_complete) or is_mostly_alarms(now):
        return
    olds, news = _alarms_by_family(before), _alarms_by_family(now)
    shared = sorted(olds.keys() & news.keys())
    if chance_of_worsening([olds[f] for f in shared], [news[f] for f in shared]) <= _RISK:
        old, new = (guard_figures(each, each.settings.threshold) for each in (before, now))
        message = (
            f"False alarms rose beyond chance, from {old.false_alarms:,} of {old.benign:,} benign "
            f"turns to {new.false_alarms:,} of {new.benign:,}."
        )
        yield Fault(message, FEWER_ALARMS, revision.changed_at, items=alarmed(now))


def _alarms_by_family(evidence: GuardEvidence) -> dict[str, bool]:
    by_outcome = sorted(alarms(evidence).items(), key=itemgetter(1))
    return {evidence.guard_cases[row].family: is_raised for row, is_raised in by_outcome}
