"""From a config to the evidence on each of its subjects."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from gate.engine.evidence.dimension import Evidence
from gate.engine.evidence.guard import GuardEvidence
from gate.project.config import Config, Kind
from gate.project.config.guard import guard_floor
from gate.project.records import Records, read_records
from gate.project.source import Snapshot, Source
from gate.project.subject import subjects


@dataclass(frozen=True)
class Gathered:
    source: Source
    config: Config
    records: dict[Kind, Records]
    evidence: dict[str, Evidence]

    @cached_property
    def index(self) -> Snapshot | None:
        """The files as git has them."""
        if isinstance(self.source, Snapshot):
            return self.source
        return Snapshot(self.source.git) if self.source.git else None

    @property
    def tracked(self) -> list[Evidence]:
        return [each for each in self.evidence.values() if each.judge.settings.is_tracked]


def gather(source: Source, config: Config, kinds: Iterable[Kind] | None = None) -> Gathered:
    """The evidence on every subject, or on those of some kinds."""
    gathered = Gathered(source, config, {}, {})
    for kind in config.kinds if kinds is None else kinds:
        records = gathered.records[kind] = read_records(source, config, kind)
        gathered.evidence.update(evidence_on(source, config, records))
    return gathered


def evidence_on(source: Source, config: Config, records: Records) -> dict[str, Evidence]:
    judged = subjects(source, config, records.kind)
    if records.kind == "dimension":
        return {each.name: Evidence(each, records) for each in judged}
    settings, floor = config.require_guard(), guard_floor(source, config)
    return {s.name: GuardEvidence(s, records, settings=settings, floor=floor) for s in judged}
