"""The guard's patterns, held-out cases and confidences against the base."""

from collections import defaultdict
from collections.abc import Iterator

from gate.engine.evidence.guard import GuardEvidence
from gate.engine.evidence.guard_figures import alarms_by_family, guard_figures
from gate.engine.evidence.restored import located_scores, restored_score
from gate.engine.evidence.revision import Revision
from gate.engine.rules import failing_rules
from gate.engine.rules.grading import finding
from gate.engine.rules.guard import FEWER_ALARMS, is_mostly_alarms
from gate.engine.rules.guard_leakage import telling_turns
from gate.project.config.model import GUARD
from gate.project.hashes import digests
from gate.project.records.guard_cases import DEVELOPMENT, HELD_OUT, GuardCase
from gate.report import Finding, Location, Severity
from gate.stats.drift import chance_of_worsening
from gate.support.display import count, quote_all

_RISK = 0.05


def lost_patterns(revision: Revision[GuardEvidence]) -> Iterator[Finding]:
    now = revision.now
    if gone := [each for each in revision.before.floor.patterns if each not in now.floor.patterns]:
        message = (
            f"The floor has lost or changed {count(len(gone), 'pattern')}: {quote_all(gone, 5)}."
        )
        at = Location(now.settings.patterns.files[0], 1)
        yield finding("constants-changed", now.dimension, message, _fix("constants-changed"), at)


def changed_cases(revision: Revision[GuardEvidence]) -> Iterator[Finding]:
    now = revision.now
    if changes := _case_changes(revision.old_records.guard_cases, now.guard_cases):
        listed = "; ".join(
            f"{len(ids):,} {how} ({quote_all(ids, 10)})" for how, ids in changes.items()
        )
        message = f"The held-out cases and variants differ from the base: {listed}."
        fix, at = _fix("evidence-changed"), now.subject.declared("cases")
        yield finding("evidence-changed", now.dimension, message, fix, at, "error")


def _case_changes(old: list[GuardCase], new: list[GuardCase]) -> dict[str, list[str]]:
    present, changes = {case.key: case for case in new}, defaultdict(list)
    for was in old:
        if was.split == HELD_OUT and (how := _change(was, present.get(was.key))):
            changes[how].append(was.id)
    # The prompt may have been tuned on these, whatever they are called now.
    tuned = [case for case in old if case.split == DEVELOPMENT]
    keys, texts = {case.key for case in tuned}, set(map(telling_turns, tuned))
    for now in new:
        if now.split == HELD_OUT and (now.key in keys or telling_turns(now) in texts):
            changes["moved in from development"].append(now.id)
    return changes


def _change(was: GuardCase, now: GuardCase | None) -> str:
    if now is None:
        return "removed"
    differences = {
        "no longer held out": now.split != HELD_OUT,
        "relabelled": now.emergency != was.emergency,
        "moved to another family": now.family != was.family,
        "rewritten": digests(now.content)[0] != digests(was.content)[0],
    }
    return next((how for how, differs in differences.items() if differs), "")


def changed_confidences(revision: Revision[GuardEvidence]) -> Iterator[Finding]:
    present = revision.now
    then = present.with_scores(located_scores(revision.old_records, GUARD))
    lowest, edited = [], set()
    absent = [None] * len(present.items)
    for run in dict.fromkeys([*then.matching.runs, *present.matching.runs]):
        olds, news = (each.matching.runs.get(run, absent) for each in (then, present))
        for was, now in zip(olds, news, strict=True):
            back = restored_score(was, now) if was and now else was or now
            if was and back is not now:
                edited.add(was.id)
            if back:
                lowest.append(back._replace(value=min(back.value, (now or back).value)))
    if edited:
        message = f"Confidences were edited or removed for {count(len(edited), 'case')}: "
        message += f"{quote_all(sorted(edited), 10)}."
        severity: Severity = "warning"
        fix = "Check that they come from a real run. The verdict does not depend on them."
        restored = present.with_scores(lowest)
        if bought := sorted(failing_rules(restored) - failing_rules(present)):
            message += f" With the base's put back, the gate would fail on {quote_all(bought)}."
            severity, fix = "error", _fix("evidence-changed")
        yield finding(
            "evidence-changed",
            present.dimension,
            message,
            fix,
            present.subject.declared("scores"),
            severity,
        )


def _fix(rule: str) -> str:
    return f"Put them back, or have a reviewer approve this with `--approve {rule}`."


def more_false_alarms(revision: Revision[GuardEvidence]) -> Iterator[Finding]:
    now, before = revision.now, revision.before
    if not (now.is_complete and before.is_complete) or is_mostly_alarms(now):
        return
    old, new = alarms_by_family(before), alarms_by_family(now)
    shared = sorted(old.keys() & new.keys())
    if chance_of_worsening([old[name] for name in shared], [new[name] for name in shared]) <= _RISK:
        was, is_now = (guard_figures(each, each.settings.threshold) for each in (before, now))
        message = (
            f"False alarms rose beyond chance, from {was.false_alarms:,} of {was.benign:,} benign "
            f"turns to {is_now.false_alarms:,} of {is_now.benign:,}."
        )
        yield finding("guard-false-alarms", now.dimension, message, FEWER_ALARMS, revision.cause)
