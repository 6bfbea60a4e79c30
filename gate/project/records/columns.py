"""Label and score rows, a few hundred at a time, turned into columns.

The rows `{"id": "a", "score": 1}` and `{"id": "b"}` have the column `score`, which is `["1", ""]`.
Converting a whole column at once, and skipping those that no row has, is what keeps a large
check within its target in docs/benchmarks.md.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from gate.project.formats.rows import Row
from gate.project.names import identifier

_ROWS_AT_ONCE = 256
# Rows repeat a few combinations of dimension, model, level and so on, and the readers parse each
# only once. This bounds their caches, since a guard's confidences may all differ.
COMBINATIONS_CACHED = 10_000


class Columns:
    def __init__(self, lines: Sequence[int], rows: Sequence[Row]) -> None:
        self.lines = lines
        self._rows = rows
        self._names: set[str] = set().union(*rows)
        self.ids = [identifier(row["id"]) for row in rows]

    def __contains__(self, name: str) -> bool:
        """Whether any of the rows has this column."""
        return name in self._names

    def raw(self, name: str) -> list[Any]:
        """Each row's cell as the file has it, or None."""
        return [row.get(name) for row in self._rows]

    def text(self, name: str) -> list[str]:
        """Each row's cell as a table would hold it.

        So JSON and CSV are read alike, and a cache never takes `true` for `1`, as Python would.
        """
        if name not in self:
            return [""] * len(self._rows)
        return ["" if (cell := row.get(name)) is None else str(cell) for row in self._rows]


def in_columns(rows: Iterator[tuple[int, Row]]) -> Iterator[Columns]:
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        yield Columns([line for line, _ in batch], [row for _, row in batch])
