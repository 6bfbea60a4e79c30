"""What is being judged: one dimension, or the runtime guard."""

from dataclasses import dataclass, field

from gate.project.config.judge import CurrentJudge, dimension_judge, guard_judge
from gate.project.config.model import Config, Dimension, Kind
from gate.project.lock.tracker import Tracker
from gate.project.names import takes_in
from gate.project.source import Source
from gate.report import Location


@dataclass(frozen=True)
class Subject:
    kind: Kind
    dimension: Dimension
    judge: CurrentJudge
    config: Config = field(repr=False)

    @property
    def name(self) -> str:
        return self.dimension.name

    def declared(self, *key: str) -> Location:
        """Where a key of the subject's own section stands in the config."""
        section = ("guard",) if self.kind == "guard" else ("dimensions", self.name)
        return self.config.at(*section, *key)

    def slice_of(self, tag: str) -> str:
        """The most specific configured locale that takes this one in; else the tag itself."""
        covering = [name for name in self.config.locales if takes_in(name, tag)]
        return max(covering, key=len, default=tag)


def subjects(source: Source, config: Config, kind: Kind) -> list[Subject]:
    tracker, found = Tracker(source, config), []
    for name, dimension in config.dimensions_of(kind).items():
        is_guard = kind == "guard"
        judge = guard_judge(source, config) if is_guard else dimension_judge(source, config, name)
        found.append(Subject(kind, dimension, tracker.stamped(judge), config))
    return found
