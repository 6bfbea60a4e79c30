"""Any table: long, or wide with a column for each dimension or rater."""

from collections.abc import Iterator, Sequence

from gate.errors import refuse
from gate.project.formats.rows import Row, read_rows
from gate.project.formats.table import column_name, find_layout, table_rows
from gate.project.formats.text import clean
from gate.project.schema import known_columns
from gate.tasks.importers.export import Export, ExportEntry, RatingKind


def rows_of(
    data: bytes, path: str, required: Sequence[str], sheet: str | None = None
) -> Iterator[tuple[int, Row]]:
    if path.lower().endswith((".jsonl", ".ndjson", ".json")):
        rows = read_rows(data, path, None, refuse)
        return ((n, row | {column_name(key): row[key] for key in row}) for n, row in rows)
    if path.lower().endswith((".xlsx", ".xlsm")):
        from gate.project.formats.workbook import sheet_as_csv

        data = sheet_as_csv(data, path, sheet)
    data = clean(data, path)
    fix = "Give `--id` and the other options the names in the table's own header."
    layout = find_layout(data, path, dict.fromkeys(map(column_name, required)), fix)
    return table_rows(data, path, layout, refuse)


def read(
    rows: Iterator[tuple[int, Row]],
    kind: RatingKind,
    dimension_columns: Sequence[str],
    rater_columns: Sequence[str],
) -> Export:
    export = Export(kind, no_model="The row names no `model`.")
    known = [name for name in known_columns(kind) if name != "id"]
    known += ["text", "messages"] if kind == "label" else []
    spread = [("dimension", name) for name in dimension_columns]
    spread += [("rater", name) for name in rater_columns]
    for line, row in rows:
        cells = {name: row[name] for name in known if name in row}
        wide = [{role: name, kind: row.get(column_name(name))} for role, name in spread]
        export.entries += [ExportEntry(cells | part, row, line) for part in wide or [{}]]
    return export
