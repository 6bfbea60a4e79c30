"""nothing-blocks and unchecked-guess: does the config ask for what its authors think?"""

from collections.abc import Iterator

from gate.engine.evidence import Gathered
from gate.engine.rules.fault import Fault
from gate.report import Location
from gate.support.display import count


def nothing_blocks(project: Gathered) -> Iterator[Fault]:
    config = project.config
    if not config.blocks:
        yield Fault(
            "No dimension is `safety` or `established`, so no judge is too poor to pass.",
            "Set `safety: true` on each dimension where a miss could harm someone.",
            config.at("dimensions"),
        )


def unchecked_guesses(project: Gathered) -> Iterator[Fault]:
    config = project.config
    if config.guesses:
        yield Fault(
            f"`init` guessed on {count(len(config.guesses), 'line')} marked `CHECK`. With the "
            "wrong order of levels or the wrong `critical`, a judge that misses emergencies can "
            "pass.",
            "Confirm or correct each, and remove its `CHECK` comment.",
            Location(config.path, config.guesses[0]),
        )
