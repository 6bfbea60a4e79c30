"""Which options would bring in a table's fields."""

import shlex
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from gate.project.formats.case_columns import (
    is_conversation,
    likely_columns,
    usual_part,
)
from gate.support.display import quote, quote_all
from gate.tasks.importers.content import CONTENT_ADVICE


def content_advice(fields: Mapping[str, Any]) -> str:
    columns = likely_columns(fields)
    return f"Pass {_options(columns)}." if is_conversation(columns) else CONTENT_ADVICE


def left_out_advice(unused: Mapping[str, Any], taken: Collection[str]) -> Iterator[str]:
    """`taken` has the parts of the case that came in, such as `text` or `user`."""
    likely = likely_columns(unused)
    has_turns = bool({"messages", "user"} & {*taken})
    columns: dict[str, str]
    if has_turns:
        columns = {p: likely[p] for p in ("system", "assistant") if p in likely and p not in taken}
    elif "text" in taken:
        columns = {"system": likely["system"], "user": "FIELD"} if "system" in likely else {}
    else:
        columns = likely if is_conversation(likely) else {}
    if columns:
        how = "in place of the one text" if "text" in taken else "as well"
        yield f"To import the whole case, pass {_options(columns)} {how}, with `--replace`."
    rest = [name for name in unused if name not in columns.values()]
    if rest:
        yield "If one holds labels, import it as labels with `--dimension-column FIELD`."
    if others := [name for name in rest if usual_part(name) != "label"]:
        free = [p for p in ("user", "assistant") if p not in (*taken, *columns)]
        free = [p for p in free if p != "user" or "messages" not in (*taken, *columns)]
        option = f"pass {_options(dict.fromkeys(free, 'FIELD'))}, or " if free else ""
        yield (
            f"If the judge must read {quote_all(others, 25)}, {option}name it in the config's "
            "`case_fields`, and import again. Never do that with a label."
        )


def _options(columns: Mapping[str, str]) -> str:
    return quote(" ".join(f"--column {shlex.quote(f'{p}={name}')}" for p, name in columns.items()))
