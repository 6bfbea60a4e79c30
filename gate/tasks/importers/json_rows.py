"""The rows of a `.json` file that is an object, and not an array."""

from collections.abc import Iterator
from typing import Any

from gate.errors import GateError
from gate.project.formats.dotted import value_at
from gate.project.formats.rows import Row
from gate.support.display import count, quote, quote_all


def rows_inside(document: Any, key: str | None, path: str) -> list[Row]:
    """`key` says where they are. Without it, they must be in only one place."""
    if (rows := _as_rows(value_at(document, key) if key else document, path)) is not None:
        return rows
    places = dict(_places(document, path))
    if len(places) == 1 and not key:
        return places.popitem()[1]
    if not places:
        fix = "Write the rows as an array of objects, `[{...}, {...}]`."
        raise GateError("The file holds no list of rows.", fix, path, 1)
    message = (
        f"There are no rows at {quote(key)}." if key else "The file has several lists of rows."
    )
    options = quote_all([f"--rows {place}" for place in places], 10)
    raise GateError(message, f"Pass one of these: {options}.", path, 1)


def _places(value: Any, path: str, prefix: str = "") -> Iterator[tuple[str, list[Row]]]:
    for key, inner in value.items() if isinstance(value, dict) else ():
        if rows := _as_rows(inner, path):
            yield prefix + key, rows
        else:
            yield from _places(inner, path, f"{prefix}{key}.")


def _as_rows(value: Any, path: str) -> list[Row] | None:
    if isinstance(value, list):
        if not any(isinstance(row, dict) for row in value):
            return None
        for number, row in enumerate(value, 1):
            if not isinstance(row, dict):
                raise GateError(f"Row {number} is not an object.", "Write it as `{...}`.", path)
        return value
    if not isinstance(value, dict):
        return None
    # MLflow and pandas name the columns once, above rows of bare values.
    names, data = value.get("columns"), value.get("data")
    if not (isinstance(names, list) and isinstance(data, list)):
        return None
    if not all(isinstance(name, str | int) for name in names) or any(
        isinstance(row, dict) for row in data
    ):
        return None
    if len(set(map(str, names))) < len(names):
        raise GateError("`columns` has one name twice.", "Rename one of the two.", path)
    for number, row in enumerate(data, 1):
        if not isinstance(row, list) or len(row) != len(names):
            message = f"Row {number} of `data` is not a list of {count(len(names), 'value')}."
            raise GateError(message, "Give it one for each of `columns`, even `null`.", path)
    return [dict(zip(map(str, names), row, strict=True)) for row in data]
