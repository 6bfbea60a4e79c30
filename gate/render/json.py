"""The report for programs."""

import json
from typing import Any

from gate.report import Report, plain


def render(report: Report) -> str:
    return dumps(report.to_dict())


def versioned(result: Any) -> str:
    """The result of a command other than `check`."""
    return dumps({"version": 1, **plain(result)})


def dumps(value: Any) -> str:
    # An Actions log obeys "##[" anywhere in a line. The escape reads back as the same text.
    return json.dumps(value, indent=2, allow_nan=False).replace("##[", "#\\u0023[") + "\n"
