"""Findings as annotations on the pull request's lines."""

from collections import defaultdict
from collections.abc import Sequence

from gate.github import runner
from gate.render import story
from gate.report import Group, Report, Severity
from gate.support.display import count

_PER_LEVEL = 10


def level(group: Group, report: Report) -> Severity:
    severity = group.lead.severity
    return "warning" if severity == "error" and not report.enforced else severity


def title(group: Group) -> str:
    return story.title(group).replace("`", "")


def body(group: Group) -> str:
    docs = f"{runner.docs_url()}/{group.lead.docs}".lstrip("/")
    return "\n".join([*story.sentences(group), f"Next: {group.lead.fix}", f"See {docs}"])


def annotate(report: Report, setbacks: Sequence[str]) -> None:
    """GitHub shows ten of each level, so the gravest go first and the tenth counts the rest."""
    by_level = defaultdict(list)
    for group in report.groups:
        by_level[level(group, report)].append(group)
    for name, groups in by_level.items():
        room = _PER_LEVEL - (name == "warning" and bool(setbacks))
        shown = groups if len(groups) <= room else groups[: room - 1]
        for group in shown:
            runner.annotate(name, title(group), body(group), group.lead.location)
        if rest := len(groups) - len(shown):
            runner.annotate(name, "More findings", f"The job summary lists {count(rest, 'other')}.")
    if setbacks:
        runner.annotate("warning", "Not published", "\n".join([*setbacks, "The verdict stands."]))
