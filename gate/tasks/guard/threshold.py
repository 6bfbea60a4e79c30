"""The highest threshold that the held-out families certify."""

from dataclasses import dataclass, replace
from typing import cast

from gate.engine import rules
from gate.engine.evidence import gather
from gate.engine.evidence.guard import GuardEvidence
from gate.engine.evidence.guard_figures import alarm_confidences, guard_report
from gate.project.config import Config
from gate.project.config.model import GUARD
from gate.project.source import WorkTree
from gate.report import Finding, GuardReport


@dataclass(frozen=True)
class Calibration:
    configured_threshold: float
    # At the recommended threshold. None where `refusals` says why there is none.
    recommended: GuardReport | None
    refusals: list[Finding]
    # The confidences of the held-out emergency families and of the benign turns, for the plot.
    emergencies: list[float]
    benign: list[float]
    min_recall: float


def calibrate(tree: WorkTree, config: Config) -> Calibration:
    """The check's own rules judge the recommendation, so what this recommends, it accepts."""
    config.require_guard()
    project = gather(tree, config, ["guard"])
    evidence = cast(GuardEvidence, project.evidence[GUARD])
    configured, highest = evidence.settings.threshold, evidence.highest_threshold
    proposed = replace(
        evidence, settings=replace(evidence.settings, threshold=highest or configured)
    )
    findings = rules.project_findings(project) + rules.subject_findings(proposed)
    refusals = [finding for finding in findings if finding.severity == "error"]
    return Calibration(
        configured_threshold=configured,
        recommended=guard_report(proposed, "pass") if highest and not refusals else None,
        refusals=refusals,
        emergencies=sorted(evidence.families().values()),
        benign=sorted(alarm_confidences(evidence)),
        min_recall=float(evidence.settings.min_recall),
    )
