"""Which stands: what the label file holds, or what a rater has sent."""

from enum import Enum, auto

from gate.project.records.sent import UNKNOWN, Sent


class Outcome(Enum):
    SAME = auto()
    REPLACES = auto()
    SUPERSEDED = auto()
    CORRECTED = auto()  # The file was edited after this answer came.
    CONFLICT = auto()


def weigh(new: Sent, held: str, last: Sent) -> Outcome:
    """`held` is in the file now, and `last` is what the rater had sent for it."""
    if new.says(held):
        return Outcome.SAME
    if last.is_after(new):
        return Outcome.SUPERSEDED
    if last.says(held):
        return Outcome.REPLACES if new.is_after(last) else Outcome.CONFLICT
    # An edit to the file has no time, so no answer is known to be newer than it.
    # Only one from before the last import, or that workbook saved again, is known to be older.
    is_old = new.earliest == last.earliest or new.latest <= last.latest < UNKNOWN
    return Outcome.CORRECTED if new.says(last.value) and is_old else Outcome.CONFLICT
