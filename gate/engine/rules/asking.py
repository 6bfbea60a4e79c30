"""The commands that findings about labels name."""

import re

from gate.engine.evidence import Evidence
from gate.project.config import Config

RETIRE = "`calibration-gate retire ID`"


def ask(config: Config, *flags: str, rater: str = "", dimension: str = "") -> str:
    """How to get labels, to follow "run" or "with"."""
    words = ["calibration-gate label", *flags, "--rater", _typed(rater, "NAME")]
    if dimension:
        words += ["--dimension", _typed(dimension, "DIMENSION")]
    command = f"`{' '.join(words)} --output page.html`"
    return command if config.cases else f"{command} (it needs `cases` in the config)"


def add_cases(evidence: Evidence) -> str:
    command = ask(evidence.config, "--needed", dimension=evidence.subject.name)
    return f"Add the cases, and run {command}."


def _typed(name: str, placeholder: str) -> str:
    """The command will be pasted into a shell, so only a plain name goes into it."""
    if not re.fullmatch(r"\w[\w.@ -]{0,59}", name):
        return placeholder
    return f'"{name}"' if " " in name else name
