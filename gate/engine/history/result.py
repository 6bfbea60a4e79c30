"""What `history` found. Field names are those of its JSON, and so a public contract."""

from dataclasses import dataclass, field

from gate.report import Verdict


@dataclass(frozen=True)
class Standing:
    """One dimension's judge and figures, as a commit left them."""

    model: str
    kappa: float | None
    critical_recall: float | None
    items: int = 0
    judge_changed: bool = False  # by this commit


@dataclass(frozen=True)
class GuardStanding:
    model: str
    threshold: float
    recall: float | None
    false_alarm_rate: float | None
    judge_changed: bool = False


@dataclass(frozen=True)
class Entry:
    """A commit that changed a judge, a constant or the evidence, or that cannot be read."""

    commit: str
    date: str  # the committer's, in ISO 8601 with its offset
    subject: str
    verdict: Verdict  # "error" where the commit cannot be checked, and `problem` says why
    errors: list[str]  # rule ids
    changes: list[str]  # sentences, in which users' text has been through `quote`
    dimensions: dict[str, Standing] = field(default_factory=dict)
    guard: GuardStanding | None = None
    problem: str | None = None  # why the commit, or the parent it is held against, is unreadable


@dataclass(frozen=True)
class FirstSight:
    """Recall on the critical items that were first scored by a judge that had not changed."""

    items: int
    recall_then: float
    recall_now: float


@dataclass(frozen=True)
class History:
    config: str
    head: str
    head_date: str
    since: str | None
    commits: int  # how many were looked at
    entries: list[Entry]  # oldest first
    first_sight: dict[str, FirstSight]
    # Sentences on what this history leaves out, such as all that a shallow clone lacks.
    gaps: list[str] = field(default_factory=list)
    shallow: bool = False
