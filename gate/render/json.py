"""The report for programs."""

import json
from typing import Any

from gate.report import Report, plain

_encode = json.JSONEncoder(allow_nan=False).encode


def render(report: Report) -> str:
    return dumps(report.to_dict())


def versioned(result: Any) -> str:
    """The result of a command other than `check`."""
    return dumps({"version": 1, **plain(result)})


def dumps(value: Any) -> str:
    # An Actions log obeys "##[" anywhere in a line. The escape reads back as the same text.
    return _laid_out(value, "\n").replace("##[", "#\\u0023[") + "\n"


def _laid_out(value: Any, newline: str) -> str:
    """An entry of a list takes one line: easier to scan than full indenting, and far faster."""
    inner = f"{newline}  "
    if isinstance(value, dict) and value:
        entries = (f"{_encode(key)}: {_laid_out(entry, inner)}" for key, entry in value.items())
        return f"{{{inner}{f',{inner}'.join(entries)}{newline}}}"
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return f"[{inner}{f',{inner}'.join(map(_encode, value))}{newline}]"
    return _encode(value)
