"""What the judge reads, from the columns in which a table keeps it."""

from collections.abc import Collection
from typing import Any

from gate.errors import GateError
from gate.project.formats.case_columns import TURN_COLUMNS, are_turns
from gate.project.formats.cells import structured
from gate.project.formats.rows import Row
from gate.project.names import fold
from gate.project.schema import validator, violations
from gate.tasks.importers.export import is_unset

CONTENT_ADVICE = (
    "Pass `--column text=FIELD` for one text, `--column messages=FIELD` for a conversation, or "
    "`--column user=FIELD --column assistant=FIELD` for a prompt and its reply."
)
_SHAREGPT_ROLES = {"human": "user", "gpt": "assistant", "chatgpt": "assistant", "bot": "assistant"}


def settle_content(cells: Row, picked: Collection[str]) -> None:
    """Leaves `text` or `messages`. A column that the user picked wins over one found by name."""
    picked_content = any(name in picked for name in ("text", *TURN_COLUMNS))
    if parts := [name for name in TURN_COLUMNS if name in picked]:
        cells["text"] = None
        if not {"messages", "user"} & {*parts}:
            if "messages" not in cells:
                fix = "Add `--column user=FIELD`, or `--column messages=FIELD` for a conversation."
                raise GateError("The conversation lacks what the user said.", fix)
            parts = [name for name in TURN_COLUMNS if name in (*parts, "messages")]
    elif "text" in picked or is_unset(cells.get("messages")):
        text = cells.get("text")
        is_list = isinstance(text, list | dict)
        cells["text"], cells["messages"] = (None, text) if is_list else (_words(text), None)
    if not picked_content and not isinstance(structured(cells.get("messages")), list):
        return  # A column that is only called `messages`, such as a count.
    given = {name: cells[name] for name in parts or ["messages"] if name in cells}
    if all(is_unset(value) or value == [] for value in given.values()):
        cells["messages"] = None
        return
    cells["messages"] = [turn for name, value in given.items() for turn in _turns(name, value)]
    case = {"id": 1, "messages": cells["messages"]}
    if not validator("case")(case):
        raise GateError(violations("case", case)[0].message, CONTENT_ADVICE)


def _turns(column: str, value: Any) -> list[Any]:
    if is_unset(value):
        # An empty reply is still the assistant's answer.
        return [{"role": column, "content": ""}] if column == "assistant" else []
    turns = structured(value)
    if column == "system" and isinstance(turns, dict) and {"parts", "content"} & {*turns}:
        # Gemini's `systemInstruction` has no role, or even has `user`.
        return [turns | {"role": "system"}]
    turns = [turns] if isinstance(turns, dict) else turns
    is_conversation = isinstance(turns, list) and all(isinstance(turn, dict) for turn in turns)
    if column == "messages" and not is_conversation:
        raise GateError("The conversation is not a list of turns.", CONTENT_ADVICE)
    if column == "messages" or (
        are_turns(turns) and (column == "user" or not isinstance(value, str))
    ):
        return list(map(_with_role, turns))
    return [{"role": column, "content": _words(value)}]


def _with_role(turn: Row) -> Row:
    if "role" in turn or "from" not in turn or "value" not in turn:
        return turn
    role = _SHAREGPT_ROLES.get(fold(turn["from"]), turn["from"])
    rest = {key: value for key, value in turn.items() if key not in ("from", "value")}
    return {"role": role, "content": _words(turn["value"])} | rest


def _words(value: Any) -> Any:
    return str(value) if isinstance(value, int | float) and not is_unset(value) else value
