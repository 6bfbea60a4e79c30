"""`score`: ask today's judge about whatever it has not scored yet."""

from gate.tasks.score.session import RunSummary, ScoreOptions, Session

__all__ = ["RunSummary", "ScoreOptions", "Session"]
