"""A command's result, in the format that was asked for."""

from collections.abc import Iterable
from pathlib import Path

from gate.cli.common import emit, wants_colour
from gate.render import json, markdown, text
from gate.render.blocks import Block


def show(result: object, blocks: Iterable[Block], format_name: str, output: Path | None) -> None:
    if format_name == "json":
        emit(json.versioned(result), output)
    elif format_name == "markdown":
        emit(markdown.printed(blocks), output)
    else:
        emit(text.printed(blocks, colour=output is None and wants_colour()), output)
