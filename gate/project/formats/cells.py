"""A list or a mapping that was saved as text in one cell."""

import ast
import json
import warnings
from contextlib import suppress
from typing import Any

from gate.errors import GateError
from gate.project.formats.json_text import parse_json


def structured(cell: Any) -> Any:
    """What the cell holds, as JSON or as pandas writes it. Any other value comes back as it is."""
    if not isinstance(cell, str) or not (text := cell.strip()).startswith(("[", "{")):
        return cell
    with suppress(GateError):
        return parse_json(text.encode())
    with suppress(GateError, ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
        with warnings.catch_warnings(action="ignore"):
            value = ast.literal_eval(text)
        # NumPy writes `['a' 'b']`, which Python would read as one word.
        if repr(value) == text:
            return parse_json(json.dumps(value).encode())
    return cell
