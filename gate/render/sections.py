"""The report as blocks, in the order in which a reader needs them."""

from gate.render import changes, guard, story, summary
from gate.render.blocks import Banner, Block
from gate.report import Report


def banner(report: Report) -> Banner:
    sentences = [*story.opening(report), summary.tally(report)]
    return Banner("Calibration gate", report.verdict, summary.headline(report), sentences)


def report_blocks(report: Report) -> list[Block]:
    """A failure's findings come before the figures, and a pass's after them."""
    findings, guard_blocks = story.callouts(report.groups), guard.blocks(report.guard)
    if report.verdict == "pass":
        figures = [*summary.blocks(report), *changes.blocks(report), *guard_blocks]
        return [banner(report), *figures, *findings]
    figures = [*changes.blocks(report), *summary.blocks(report), *guard_blocks]
    return [banner(report), *findings, *figures]
