"""The lock as a file."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from gate.errors import GateError
from gate.project.formats.json_text import parse_json
from gate.project.formats.text import clean
from gate.project.lock.entry import Entry
from gate.project.schema import validator, violations
from gate.project.source import Source
from gate.support.display import quote

_MEND = "Run `calibration-gate score`, which mends it and keeps the good scores, and commit."


class Lock(NamedTuple):
    entries: dict[str, Entry]  # the sound ones, by their stamp
    damage: GateError | None = None


def read_lock(source: Source, path: str) -> Lock:
    try:
        return parse_lock(source.read(path), path) if source.exists(path) else Lock({})
    except GateError as error:
        return Lock({}, error)


def parse_lock(data: bytes, path: str) -> Lock:
    try:
        content = parse_json(clean(data, path), path)
    except GateError as error:
        return Lock({}, type(error)(error.message, _MEND, *error.location))
    if not validator("lock")(content):
        return Lock({}, GateError(violations("lock", content)[0].message, _MEND, path, 1))
    stated = {stamp: Entry(**parts) for stamp, parts in content["judges"].items()}
    sound = {stamp: entry for stamp, entry in stated.items() if entry.stamp == stamp}
    for stamp in sorted(stated.keys() - sound.keys()):
        message = f"The lock's entry {quote(stamp[:12])} was edited, by hand or by a merge."
        line = data.partition(stamp.encode())[0].count(b"\n") + 1
        return Lock(sound, GateError(message, _MEND, path, line))
    return Lock(sound)


def lock_bytes(entries: Iterable[Entry]) -> bytes:
    """Sorted, with a line for each file, so that a diff shows what changed."""
    ordered = sorted(entries, key=lambda entry: (str(entry.call), entry.paths, entry.stamp))
    content = {"version": 1, "judges": {entry.stamp: entry.as_json() for entry in ordered}}
    return json.dumps(content, indent=2).encode() + b"\n"
