"""Gives a tracked judge its code stamp: that of the lock's entries which match today's files."""

from dataclasses import replace
from functools import cached_property

from gate.project.config import Config, CurrentJudge
from gate.project.lock.counting import Counting
from gate.project.lock.entry import Entry
from gate.project.lock.file import read_lock
from gate.project.lock.today import Today
from gate.project.source import Source
from gate.report import Location

# The stamp of a judge that no entry matches. No score has it.
UNRECORDED = "unrecorded"


class Tracker:
    def __init__(self, source: Source, config: Config) -> None:
        self.today = Today(source, config)

    @cached_property
    def entries(self) -> dict[str, Entry]:
        return read_lock(self.today.source, self.today.config.lock_path).entries

    def counting(self, judge: CurrentJudge) -> Counting:
        return Counting(self.today.source, self.today.config, judge.settings, judge.rubric_pointer)

    def stamped(self, judge: CurrentJudge) -> CurrentJudge:
        if not judge.settings.is_tracked:
            return judge
        counting = self.counting(judge)
        named = self.today.contents(counting.named)
        changes = {
            stamp: self.today.changes(each, counting) for stamp, each in self.entries.items()
        }
        matching = sorted(stamp for stamp, found in changes.items() if not found)
        parts = {
            part: place
            for stamp in matching
            for part, place in self._parts(self.entries[stamp]).items()
        }
        paths = [*named, *(str(place.file) for place in parts.values())]
        read = self.today.contents(
            path for path in dict.fromkeys(paths) if not counting.is_ignored(path)
        )
        wording = b"\n".join(read.values()).decode(errors="replace")

        def stamp(member: CurrentJudge) -> CurrentJudge:
            return replace(
                member,
                stamps=member.stamps._replace(code=matching[0] if matching else UNRECORDED),
                other_hashes=member.other_hashes.union(matching),
                parts=member.parts | {"code": parts},
                wording=f"{member.wording}\n{wording}",
                changes={name: found for name, found in changes.items() if found},
                entry=self.entries[matching[0]] if matching else None,
                differs_from=lambda entry: self.today.changes(entry, counting),
                fallbacks=tuple(map(stamp, member.fallbacks)),
            )

        return stamp(judge)

    def _parts(self, entry: Entry) -> dict[str, Location]:
        hashes = entry.modules | entry.files | {n: " ".join(v) for n, v in entry.settings.items()}
        return {
            f"{n} {value}": Location(self.today.from_top(n), 1)
            for n, value in sorted(hashes.items())
        }
