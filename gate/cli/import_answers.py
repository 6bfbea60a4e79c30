"""`calibration-gate import answers`."""

import sys
from collections.abc import Sequence
from pathlib import Path

from gate.cli.common import say
from gate.support.display import count, quote_all, some
from gate.tasks.label.answers import import_answers

_MOST_NAMED = 50


def take_answers(config_path: Path, files: Sequence[Path], *, replace: bool) -> None:
    intake = import_answers(config_path, files, replace=replace)
    if intake.files:
        say(f"Imported {count(intake.added, 'new rating')} into {quote_all(intake.files)}.")
    elif intake.is_complete:
        say("Nothing changed: there is no answer here that the label files lack.")
    else:
        say("Nothing changed.")
    for title, listed in (
        ("Changed, as the rater sent it", intake.changed),
        ("Added, though no newer than answers that were imported before", intake.returned),
        ("Cannot tell, which is no rating", intake.cannot_tell),
        ("Kept as a note with no rating", intake.unrated_notes),
        ("Kept as corrected or withdrawn in the label file", intake.corrected),
        ("Left out, as the rater has changed it since", intake.superseded),
        ("Left out, since the case has changed and must be labelled again", intake.outdated),
    ):
        if names := list(dict.fromkeys(listed)):
            say(f"{title}: {some(names[:_MOST_NAMED], len(names))}.")
    if intake.added:
        say("A deleted row comes back with its answer. To withdraw a rating, empty its label.")
    if intake.unknown:
        say(
            f"Left out {count(intake.unknown, 'answer')} to no case that there is now. "
            "If a case was renamed and not retired, give it its old id and import again."
        )
    if conflicts := list(dict.fromkeys(intake.conflicts)):
        say(f"Left {count(len(conflicts), 'conflict')} alone, as either side may be the newer:")
        for conflict in conflicts:
            say(f"  {conflict}.")
        say("Next: pass `--replace` to take the rater's side of each, or edit the label file.")
    elif intake.files:
        say(
            "Next: commit the labels. `label --disputes` asks for rulings, and `score` "
            "asks the judge."
        )
    if not intake.is_complete:
        sys.exit(1)
