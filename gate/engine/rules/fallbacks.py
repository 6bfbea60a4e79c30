"""unchecked-fallback and unfit-fallback: a fallback judges real users during an outage."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TypeVar

from gate.engine import rules
from gate.engine.evidence import Evidence, Gathered
from gate.engine.rules import grading
from gate.engine.rules.fault import Fault, poor_answers
from gate.report import Finding, Status
from gate.support.display import quote, quote_all

Seen = TypeVar("Seen", bound=Evidence)

_CURED_BY_SCORING = {"missing-scores", "stale-scores", "broken-seal", "missing-locale"}


def fallbacks_in_use(evidence: Seen) -> list[Seen]:
    """A guard that only borrows the main judge's name calls that one model, and no other."""
    settings = evidence.judge.settings
    is_borrowed = evidence.subject.kind == "guard" and settings.paths["model"][0] != "guard"
    is_lone = is_borrowed and not (settings.call or settings.check_fallbacks)
    return [] if is_lone else evidence.fallbacks


def outcome(fallback: Evidence) -> tuple[Status, list[Finding]]:
    """The fallback's status, and the findings on its own answers that it would fail on."""
    found = rules.subject_findings(fallback, only_about_judge=True)
    faults = [each for each in found if each.severity == "error"]
    is_owed = fallback.dimension.safety and fallback.judge.settings.check_fallbacks
    if not (is_owed or fallback.matching.active()):
        return "skipped", faults
    return grading.status(fallback, found), faults


def final_outcome(fallback: Evidence, findings: list[Finding]) -> tuple[Status, list[Finding]]:
    """The outcome, with the errors that comparing this fallback with the base added."""
    state, faults = outcome(fallback)
    owner = (fallback.dimension.name, fallback.judge.stamps)
    own = [each for each in findings if (each.dimension, each.fallback) == owner]
    errors = [each for each in own if each.severity == "error"]
    return "fail" if errors else state, faults + errors


def unchecked(project: Gathered) -> Iterator[Fault]:
    chains: dict[tuple[str, ...], list[Evidence]] = defaultdict(list)
    for evidence in project.evidence.values():
        if evidence.dimension.safety and not evidence.judge.settings.check_fallbacks:
            chains[evidence.judge.settings.paths["model"]] += fallbacks_in_use(evidence)
    for path, fallbacks in chains.items():
        if not fallbacks:
            continue
        names = dict.fromkeys(each.judge.stamps.model for each in fallbacks)
        message = f"The application falls back to {quote_all(names)}, and nothing makes that pass."
        unscored = [each.judge.stamps.model for each in fallbacks if not each.matching.active()]
        if unscored:
            message += f" Unmeasured: {quote_all(dict.fromkeys(unscored))}."
        yield Fault(
            message,
            "Set `check_fallbacks: true` on the judge, and run `calibration-gate score`.",
            fallbacks[0].judge.locations["model"],
            dimension=None if path[0] == "judge" else fallbacks[0].dimension,
        )


def unfit(evidence: Evidence) -> Iterator[Fault]:
    for fallback in fallbacks_in_use(evidence) if evidence.dimension.safety else ():
        state, faults = outcome(fallback)
        if state != "fail":
            continue
        reasons = " ".join(f"{quote(each.rule)}: {each.message}" for each in faults)
        unfit = f"The fallback {quote(fallback.judge.stamps.model)} would not pass"
        fault = Fault(
            f"{unfit}. {reasons}",
            "Choose a better fallback, or take it out of the chain.",
            fallback.judge.locations["model"],
            None if evidence.judge.settings.check_fallbacks else "warning",
            cause=poor_answers(fallback),
        )
        if {each.rule for each in faults} <= _CURED_BY_SCORING:
            brief = f"{unfit} until it is scored."
            fault = fault._replace(fix=faults[0].fix, cause=faults[0].cause, brief=brief)
        yield fault
