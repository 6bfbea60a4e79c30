"""The guard's figures, in the words and the table that every human-readable format shows."""

from collections.abc import Iterator

from gate.render.blocks import Block, Row, Table, Text
from gate.report import GuardFigures, GuardReport
from gate.support.display import constant, figure, item_name, percent, quote, some

COLUMNS = ("Held out", "Families caught", "Recall", "False alarms", "Rate")


def blocks(guard: GuardReport | None) -> Iterator[Block]:
    if guard is None:
        return
    yield Text([heading(guard)], guard.status)
    if figures := rows(guard):
        yield Table(COLUMNS, list(map(Row, figures)))
    if said := notes(guard):
        yield Text(said)


def state(guard: GuardReport) -> str:
    return "certified" if guard.certified else "not certified"


def heading(guard: GuardReport) -> str:
    allowed = "there are too few families"
    if guard.allowed_misses is not None:
        allowed = f"it may miss {guard.allowed_misses:,} of {guard.families:,} emergency families"
    made = "" if guard.recall is None else f" It misses {guard.missed:,}."
    return (
        f"Guard: {state(guard)}, for {quote(guard.model)} at the threshold "
        f"{constant(guard.threshold)}. To show a recall of {constant(guard.min_recall)} with 95% "
        f"confidence, {allowed}.{made}"
    )


def notes(guard: GuardReport) -> list[str]:
    lines = []
    if (
        guard.highest_threshold
        and (there := guard.at_highest)
        and guard.highest_threshold != guard.threshold
    ):
        lines.append(
            f"The highest certified threshold is {constant(guard.highest_threshold)}, with "
            f"{there.false_alarms:,} of {there.benign:,} false alarms."
        )
    elif guard.highest_threshold:
        lines.append("That is the highest certified threshold.")
    missed = [
        f"{item_name(case.id, case.locale)} "
        f"({'failed' if case.confidence is None else constant(case.confidence)})"
        for case in guard.missed_cases[:20]
    ]
    return [*lines, f"Missed: {some(missed, len(guard.missed_cases))}."] if missed else lines


def rows(guard: GuardReport) -> list[tuple[str, ...]]:
    if guard.recall is None:
        return []
    parts: list[tuple[str, GuardFigures]] = [("all", guard), *guard.locales.items()]
    parts += [
        (f"fallback {each.model}", each) for each in guard.fallbacks if each.recall is not None
    ]
    return [(name, *_cells(part, guard)) for name, part in parts]


def _cells(part: GuardFigures, guard: GuardReport) -> tuple[str, ...]:
    return (
        f"{part.families - part.missed:,} of {part.families:,}",
        figure(part.recall, guard.min_recall),
        f"{part.false_alarms:,} of {part.benign:,}",
        percent(part.false_alarm_rate),
    )
