"""Rows that say the same thing twice."""

from collections.abc import Callable, Hashable
from operator import attrgetter
from typing import Any, TypeVar

Record = TypeVar("Record")


def without_duplicates(
    records: list[Record],
    identity: Callable[[Record], Hashable],
    rank: Callable[[Record], Any],
    report: Callable[[Record, Record], None],
) -> list[Record]:
    """Report each repeat beside its twin. The lowest `rank` stays, whatever the row order."""
    if len(set(map(attrgetter("id"), records))) == len(records):
        return records
    kept: dict[Hashable, Record] = {}
    for record in records:
        twin = kept.setdefault(identity(record), record)
        if twin is not record:
            report(record, twin)
            kept[identity(record)] = min(twin, record, key=rank)
    return list(kept.values())
