"""Which of a row's fields hold which part of a case, going by their names and their shapes."""

from collections.abc import Collection, Mapping
from typing import Any

from gate.project.formats.cells import structured
from gate.project.formats.table import column_name

# In the order in which they are spoken.
TURN_COLUMNS = ("system", "messages", "user", "assistant")
_USUAL = {
    "system": ("system", "systemprompt", "systemmessage", "systeminstruction", "instructions"),
    "user": ("input", "prompt", "question", "query", "user", "instruction", "message"),
    "assistant": ("output", "response", "answer", "reply", "assistant", "completion"),
    "label": ("label", "labels", "category", "categories", "class", "rating", "score", "verdict"),
}


def likely_columns(fields: Mapping[str, Any]) -> dict[str, str]:
    """Our column -> the field that seems to hold that part of the case."""
    found: dict[str, str] = {}
    for name in field_names(fields):
        part = usual_part(name)
        if part not in ("system", "assistant") and are_turns(structured(fields[name])):
            part = "messages"
        if part:
            found.setdefault(part, name)
    if "messages" in found:
        found.pop("user", None)
    return {part: found[part] for part in TURN_COLUMNS if part in found}


def is_conversation(columns: Collection[str]) -> bool:
    return "messages" in columns or ("user" in columns and len(columns) > 1)


def are_turns(value: Any) -> bool:
    """Whether these are turns, and not one turn's parts. Responses' tool calls have no role."""
    if not (isinstance(value, list) and value and all(isinstance(each, dict) for each in value)):
        return False
    roleless = [each for each in value if "role" not in each and "from" not in each]
    if len(roleless) < len(value):
        return all("type" in each for each in roleless)
    return all(str(each.get("type")).endswith(("_call", "_call_output")) for each in roleless)


def field_names(fields: Mapping[str, Any]) -> list[str]:
    """As the file spells them: a JSON row also holds each field under its folded name."""
    folded = {column_name(str(name)) for name in fields if column_name(str(name)) != name}
    return [name for name in fields if name not in folded]


def usual_part(name: str) -> str | None:
    plain = column_name(name).replace("_", "")
    return next((part for part, usual in _USUAL.items() if plain in usual), None)
