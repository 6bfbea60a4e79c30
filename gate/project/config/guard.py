"""The guard's patterns, read in one way for production and for the check."""

from gate.errors import GateError, placed
from gate.guard.floor import PatternFloor, compile_pattern
from gate.project.config.model import Config
from gate.project.formats.text import decode
from gate.project.formats.yaml_text import parse_yaml
from gate.project.source import Source
from gate.support.display import printable


def guard_floor(source: Source, config: Config) -> PatternFloor:
    path = config.require_guard().patterns.files[0]
    with placed(config.at("guard", "patterns")):
        document = parse_yaml(decode(source.read(path), path), path)
    if not isinstance(document.value, list) or not document.value:
        raise GateError("The patterns must be a YAML list.", "Start each line with `- `.", path, 1)
    patterns = []
    for index, value in enumerate(document.value):
        # What has no written form is a list or a mapping: an unquoted `[abc]` or `a: b`.
        pattern = "" if value is None else document.written.get((index,), "").strip("\n")
        try:
            compile_pattern(pattern)
        except ValueError as error:
            message = f"The pattern {printable(str(error)) if pattern else 'is not text'}."
            fix = "Correct it, and put it in single quotes."
            raise GateError(message, fix, path, document.line((index,))) from None
        patterns.append(pattern)
    return PatternFloor(patterns)
