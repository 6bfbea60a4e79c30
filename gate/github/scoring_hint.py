"""Tells an author who has no model key how a workflow can score for them."""

from dataclasses import replace

from gate.report import Finding, Group, Report

_HINT = (
    "With no key, ask a maintainer to add the label `calibration-score`, which runs score.yml "
    "where a repository has it, though never for a fork."
)


def with_scoring_hint(report: Report) -> Report:
    hinted = {id(each): _hinted(each) for each in report.findings}

    def swap(findings: list[Finding]) -> list[Finding]:
        return [hinted.get(id(each)) or _hinted(each) for each in findings]

    groups = [Group(swap(group.findings), swap(group.explained)) for group in report.groups]
    return replace(report, findings=swap(report.findings), groups=groups)


def _hinted(finding: Finding) -> Finding:
    """The workflow runs a plain `score`, so it is no cure for what needs `--all` or an edit."""
    if finding.rule == "stale-scores" and "`calibration-gate score`" in finding.fix:
        return replace(finding, fix=f"{finding.fix} {_HINT}")
    return finding
