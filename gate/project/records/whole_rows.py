"""The row behind a record, with all its columns. A check keeps few of them, so it is read again."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from gate.errors import GateError
from gate.project.formats.rows import Row, read_rows
from gate.project.names import fold, identifier, locale_tag, rater_name
from gate.project.records.cases import Case
from gate.project.records.labels import Label
from gate.project.records.scores import Score
from gate.project.score_row import run_of, stamps_of
from gate.project.source import Source


class WholeRows:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._files: dict[str, dict[tuple[int, str], list[Row]]] = {}

    def of_score(self, score: Score, dimension: str) -> Row:
        wanted = (fold(dimension), score.context.locale, score.context.run, score.context.stamps)
        return self._find(score, "score", lambda r: (*_item(r), run_of(r), stamps_of(r)) == wanted)

    def of_label(self, label: Label, dimension: str) -> Row:
        wanted = (fold(dimension), label.locale, label.rater)
        return self._find(
            label, "label", lambda r: (*_item(r), rater_name(r.get("rater"))) == wanted
        )

    def of_case(self, case: Case) -> Row:
        return self._find(case, "case", lambda row: locale_tag(row.get("locale")) == case.locale)

    def _find(self, record: Score | Label | Case, kind: str, is_it: Callable[[Row], bool]) -> Row:
        """A JSON array may have all its rows on one line, so the line alone does not say which."""
        if record.file not in self._files:
            self._files[record.file] = self._read(record.file, kind)
        rows = self._files[record.file].get((record.line, record.id), [])
        return rows[0] if len(rows) == 1 else next(filter(is_it, rows), {})

    def _read(self, path: str, kind: str) -> dict[tuple[int, str], list[Row]]:
        rows = defaultdict(list)
        with suppress(GateError):  # The first reading has reported it.
            for line, row in read_rows(self._source.peek(path), path, kind, lambda _: None):
                rows[line, identifier(row.get("id"))].append(row)
        return rows


def _item(row: Row) -> tuple[str, str]:
    return fold(row.get("dimension")), locale_tag(row.get("locale"))
