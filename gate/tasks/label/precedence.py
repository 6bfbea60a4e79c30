"""Which stands: what the label file holds, or what a rater has sent."""

from enum import Enum, auto

from gate.project.records.sent import Sent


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
    is_given_anew = new.is_after(last) and (new.is_exact or new.earliest != last.earliest)
    return Outcome.CORRECTED if new.says(last.value) and not is_given_anew else Outcome.CONFLICT
