"""One version of a judge: all that it read. Paths are relative to the config."""

import hashlib
import json
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

ABSENT, PRESENT = "absent", "present"


@dataclass(frozen=True)
class Entry:
    """The fields are the keys in the lock, and `lock.schema.json` describes them."""

    call: str | list[str]
    modules: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    settings: dict[str, list[str]] = field(default_factory=dict)
    opened_settings: list[str] = field(default_factory=list)
    looked_for: dict[str, str] = field(default_factory=dict)
    folders: dict[str, list[str]] = field(default_factory=dict)
    module_bytes: dict[str, str] = field(default_factory=dict, compare=False)

    @cached_property
    def stamp(self) -> str:
        """The `code_sha256` of its scores."""
        stamped = self.as_json()
        stamped.pop("module_bytes", None)
        text = json.dumps(stamped, sort_keys=True, separators=(",", ":"))
        return hashlib.sha256(text.encode()).hexdigest()

    @property
    def paths(self) -> list[str]:
        """The files whose content counts."""
        return sorted({*self.modules, *self.files, *self.settings})

    @property
    def size(self) -> int:
        return len(self._facts)

    def as_json(self) -> dict[str, Any]:
        parts = {each.name: getattr(self, each.name) for each in fields(self)}
        return {
            name: dict(sorted(part.items())) if isinstance(part, dict) else part
            for name, part in parts.items()
            if part
        }

    def holds(self, other: "Entry") -> bool:
        """Whether it has all that the other has, with the same content."""
        return self.call == other.call and other._facts <= self._facts

    @cached_property
    def _facts(self) -> set[tuple[str, ...]]:
        facts: set[tuple[str, ...]] = {*self.modules.items(), *self.files.items()}
        facts.update(self.looked_for.items(), ((path, "opened") for path in self.opened_settings))
        facts.update((path, value) for path, values in self.settings.items() for value in values)
        facts.update((path, "listed", *names) for path, names in self.folders.items())
        for path in self.paths:
            parts = path.split("/")
            facts.update(("/".join(parts[: n + 1]), PRESENT) for n in range(len(parts)))
        return facts
