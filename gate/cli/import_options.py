"""The `NAME=VALUE` options of `import`."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from gate.errors import GateError
from gate.project.config.scale import level_key
from gate.project.formats.case_columns import (
    TURN_COLUMNS,
)
from gate.support.display import quote
from gate.tasks.importers.content import CONTENT_ADVICE

_SETTABLE = ("dimension", "locale", "rater", "origin", "source", "rationale", "run")
_PICKABLE = (*_SETTABLE, "label", "score", "text", "error", "case")
_MAPPABLE = ("dimension", "locale", "level", "rater")


def picked_columns(texts: Sequence[str], *, of_table: bool) -> dict[str, str]:
    """Only a table may name its grader's column: the other tools record theirs."""
    names = (*_PICKABLE, *TURN_COLUMNS, "model", "provider") if of_table else _PICKABLE
    columns = pairs("--column", texts, names)
    if "text" in columns and not columns.keys().isdisjoint(TURN_COLUMNS):
        raise GateError("A case is one text or a conversation, and not both.", CONTENT_ADVICE)
    return columns


def set_columns(texts: Sequence[str]) -> dict[str, str]:
    return pairs("--set", texts, _SETTABLE)


def pairs(option: str, texts: Sequence[str], names: Collection[str] = ()) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in texts:
        name, _, value = text.partition("=")
        if not value or (names and name not in names):
            fix = f"NAME is one of {', '.join(names)}." if names else "Write it so."
            fix += " The id has its own option, `--id FIELD`." if name == "id" else ""
            raise GateError(
                f"{quote(f'{option} {text}')} is not a `NAME=VALUE` that it takes.", fix
            )
        if found.setdefault(name, value) != value:
            fix = CONTENT_ADVICE if (option, name) == ("--column", "text") else "Give it once."
            raise GateError(f"{quote(f'{option} {name}')} is given twice.", fix)
    return found


def value_maps(texts: Sequence[str]) -> dict[str, dict[str | float, str]]:
    maps: dict[str, dict[str | float, str]] = defaultdict(dict)
    for text in texts:
        name, _, change = text.partition(":")
        old, _, new = change.rpartition("=")
        if name not in _MAPPABLE or not old or not (new or name == "level"):
            fix = f"NAME is one of {', '.join(_MAPPABLE)}."
            raise GateError(f"{quote(f'--map {text}')} is not `NAME:OLD=NEW`.", fix)
        maps[name][level_key(old)] = new
    return maps
