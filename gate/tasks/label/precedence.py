"""Which stands: what the label file holds, or what a rater has sent."""

from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from gate.project.config.scale import level_key
from gate.project.score_row import utc_time

# It sorts after every time, as "" sorts before.
UNKNOWN = "unknown"


class Sent(NamedTuple):
    """A rating, or a note's hash, with the earliest and the latest time that it can be from.

    A page gives one time. A workbook gives when it was made and when it was saved.
    """

    value: str
    earliest: str = ""
    latest: str = UNKNOWN

    @classmethod
    def between(cls, value: str, earliest: object, latest: object) -> "Sent":
        return cls(value, _time(earliest) or "", _time(latest) or UNKNOWN)

    @classmethod
    def from_cell(cls, cell: object) -> "Sent | None":
        value, mark, times = str(cell or "").rpartition("@")
        earliest, _, latest = times.partition("/")
        return cls.between(value.strip(), earliest, latest or earliest) if mark else None

    @property
    def cell(self) -> str:
        times = self.latest if self.is_exact else f"{self.earliest or UNKNOWN}/{self.latest}"
        return f"{self.value} @ {times}"

    @property
    def is_exact(self) -> bool:
        return self.earliest == self.latest

    def says(self, value: str) -> bool:
        return level_key(self.value) == level_key(value)

    def is_after(self, other: "Sent") -> bool:
        if self.earliest and self.earliest == other.earliest:  # Two saves of one workbook.
            return UNKNOWN > self.latest > other.latest
        return self.earliest > other.latest

    def repeated(self, again: "Sent") -> "Sent":
        """The last time that a value was given is no earlier than either time."""
        return Sent(again.value, max(self.earliest, again.earliest), max(self.latest, again.latest))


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


def _time(text: object) -> str | None:
    try:
        return utc_time(datetime.fromisoformat(str(text).strip()))
    except (ValueError, OverflowError):
        return None
