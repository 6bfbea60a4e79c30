"""Rows and files that could not be used, grouped so that one kind is reported once."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from gate.errors import GateError
from gate.report import Location

_PLACES_KEPT = 4


class Refusal(NamedTuple):
    """What is wrong with cells that many rows may share. It is reported at each of those rows."""

    error: GateError
    dimension: str | None


@dataclass
class Problem:
    first: GateError
    dimension: str | None
    places: list[Location]
    kind: str = ""
    total: int = 0


class Problems:
    def __init__(self) -> None:
        self._groups: dict[tuple[str, str | None], Problem] = {}

    def add(self, error: GateError, dimension: str | None = None, kind: str = "") -> None:
        """Messages that differ only in their numbers are one kind, unless `kind` says more."""
        key = (kind or re.sub(r"[0-9]+", "", error.message), dimension)
        problem = self._groups.setdefault(key, Problem(error, dimension, [], kind))
        problem.total += 1
        if len(problem.places) < _PLACES_KEPT:
            problem.places.append(error.location)

    def refuse(self, refusal: Refusal, path: str, line: int) -> None:
        error = refusal.error
        self.add(GateError(error.message, error.fix, path, line), refusal.dimension, error.fix)

    def __iter__(self) -> Iterator[Problem]:
        return iter(self._groups.values())
