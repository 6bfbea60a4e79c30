"""Rulings that the ratings have left behind."""

from collections.abc import Collection
from contextlib import suppress
from datetime import datetime

from gate.engine.evidence.raters import by_item, item_key
from gate.project.records import Label, Records
from gate.project.records.labels import WAITING
from gate.project.score_row import utc_time


def stale_rulings(
    records: Records, dimension: str, adjudicators: Collection[str]
) -> dict[tuple[str, str], list[Label]]:
    """People's ratings of each item where one is newer than the ruling, and none agrees with it."""
    rows = records.labels[dimension] if adjudicators else []
    rulings = by_item([row for row in rows if row.rater in adjudicators and row.level != WAITING])
    if not rulings:
        return {}

    def latest(labels: list[Label]) -> str:
        return max(_time(records.whole.of_label(x, dimension).get("labelled_at")) for x in labels)

    people = [row for row in rows if row.rater not in adjudicators and row.origin != "model"]
    stale = {}
    for key, answers in by_item([row for row in people if item_key(row) in rulings]).items():
        ratings = [row for row in answers if row.level != WAITING]
        if ratings and all(row.level != rulings[key][0].level for row in ratings):
            # A later "cannot tell" is a change too. A ruling with no time may be the newest.
            ruled_at = latest(rulings[key])
            if ruled_at and latest(answers) > ruled_at:
                stale[key] = ratings
    return stale


def _time(cell: object) -> str:
    """In a form that sorts, or empty."""
    with suppress(ValueError, OverflowError):
        return utc_time(datetime.fromisoformat(str(cell).strip()))
    return ""
