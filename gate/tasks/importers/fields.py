"""The fields of an entry, by the names and dotted paths that the options give."""

from collections.abc import Mapping
from typing import Any

from gate.errors import GateError
from gate.project.formats.case_columns import field_names
from gate.project.formats.cells import structured
from gate.project.formats.dotted import look_up
from gate.project.formats.table import column_name
from gate.support.display import quote, quote_all

ABSENT = object()


def find(fields: Mapping[str, Any], key: str) -> Any:
    """The field's value, or ABSENT. A path reaches into a cell of JSON, and `*` along a list."""
    if key in fields:
        return fields[key]
    if found := look_up(fields, key) or look_up(fields, column_name(key)):
        return found[1]
    outer, star, inner = key.partition(".*.")
    if star and isinstance(entries := structured(find(fields, outer)), list):
        values = [look_up(entry, inner) for entry in entries]
        return [each and each[1] for each in values] if any(values) or not values else ABSENT
    outer, _, inner = key.partition(".")
    cell = fields.get(column_name(outer))
    if inner and isinstance(cell, str) and (found := look_up(structured(cell), inner)):
        return found[1]
    return ABSENT


def field_of(fields: Mapping[str, Any], key: str) -> Any:
    if (value := find(fields, key)) is ABSENT:
        raise no_field(fields, key)
    return value


def listed(fields: Mapping[str, Any]) -> str:
    return f"Its fields are {quote_all(field_names(fields), 25)}"


def no_field(fields: Mapping[str, Any], key: str) -> GateError:
    fix = f"{listed(fields)}; a dot reaches inside one."
    if isinstance(structured(find(fields, outer := key.rpartition(".")[0])), list):
        fix += f" For the whole list, name {quote(outer)}."
    return GateError(f"An entry has no field {quote(key)}.", fix)
