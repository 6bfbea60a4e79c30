"""How grave a finding is, and what the findings make of a subject."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from gate.engine.evidence import Evidence
from gate.engine.evidence.raters import item_key
from gate.engine.rules.fault import Fault
from gate.engine.rules.table import APPROVABLE, RULES, Rule
from gate.errors import GateError
from gate.project.config import Dimension
from gate.report import Cause, Finding, Severity, Status
from gate.support.display import quote, quote_all


def graded(rule: str, fault: Fault, dimension: Dimension | None = None) -> Finding:
    return Finding(
        rule,
        fault.severity or _usual_severity(RULES[rule], dimension, fault.concerns_safety),
        dimension.name if dimension else None,
        fault.message,
        fault.fix,
        *fault.at,
        cause=fault.cause or Cause(rule, fault.fix),
        brief=fault.brief,
        items=frozenset(map(item_key, fault.items)),
    )


def _usual_severity(rule: Rule, dimension: Dimension | None, concerns_safety: bool) -> Severity:
    established = dimension is not None and dimension.established
    safety = dimension.safety if dimension else concerns_safety
    if safety or (established and rule.blocks_established):
        return rule.safety
    if rule.quality == "skipped":
        # An established dimension was meant to block, so skipping it is more than a notice.
        return "warning" if established else "notice"
    return rule.quality


def status(evidence: Evidence, findings: Iterable[Finding]) -> Status:
    """Of a dimension or the guard. An error with no dimension fails every safety one."""
    dimension = evidence.dimension
    owners = (dimension.name, None) if dimension.safety else (dimension.name,)
    own = [found for found in findings if found.dimension in owners]
    severities = {found.severity for found in own}
    if "error" in severities:
        return "fail"
    if dimension.safety:
        return "pass"
    if any(_skips(found, evidence) for found in own):
        return "skipped"
    return "advisory" if "warning" in severities else "pass"


def _skips(found: Finding, evidence: Evidence) -> bool:
    # A few missing scores are only a warning. The dimension is skipped where it has none.
    is_partial = found.rule == "missing-scores" and (evidence.pooled.pairs or evidence.failures)
    return RULES[found.rule].quality == "skipped" and not is_partial


def check_approvals(rules: Collection[str]) -> None:
    if unknown := [rule for rule in rules if rule not in APPROVABLE]:
        fix = f"Only {quote_all(APPROVABLE, len(APPROVABLE))} can be."
        raise GateError(f"{quote(unknown[0])} cannot be approved.", fix)


def approved(found: Finding, rules: Collection[str]) -> Finding:
    """An error against the base becomes a warning on a reviewer's word."""
    if found.severity != "error" or found.rule not in rules:
        return found
    return replace(
        found,
        severity="warning",
        approved=True,
        cause=Cause("approved", (found.rule, found.cause)),
        brief="",
        message=f"Approved, so this error is only a warning. {found.message}",
        fix="Check that the approval was meant for all of this.",
    )
