"""Blocks for a terminal or a log, with users' text kept inert."""

import io
import re
import textwrap
from collections.abc import Iterable

import rich.box
import rich.console
import rich.table
import rich.text

from gate.render.blocks import Banner, Block, Callout, Table, Text
from gate.render.sections import report_blocks
from gate.report import Report
from gate.support.display import log_line, printable

WIDTH = 100
_STYLES = {
    "error": "bold red",
    "fail": "bold red",
    "warning": "yellow",
    "advisory": "yellow",
    "notice": "cyan",
    "skipped": "cyan",
    "pass": "bold green",
    "strong": "bold",
    "soft": "dim",
    "": "",
}
_QUOTED = re.compile(r"`[^`]*`")
# Tables take the room they need: a figure cut short would mislead.
_UNLIMITED = 10_000


def render(report: Report, *, colour: bool = False, width: int = WIDTH) -> str:
    blocks = report_blocks(report)
    if report.groups:
        hint = f"More on a rule: calibration-gate explain {report.groups[0].lead.rule}"
        blocks.append(Text([hint], "soft"))
    return printed(blocks, colour=colour, width=width)


def printed(blocks: Iterable[Block], *, colour: bool = False, width: int = WIDTH) -> str:
    page = _Page(colour, width)
    for number, block in enumerate(blocks):
        if number:
            page.say("")
        page.add(block)
    return str(page)


class _Page:
    def __init__(self, colour: bool, width: int) -> None:
        self._width = max(40, min(width, WIDTH))
        self._buffer = io.StringIO()
        self._console = rich.console.Console(
            file=self._buffer,
            width=_UNLIMITED,
            force_terminal=colour,
            color_system="standard" if colour else None,
            legacy_windows=False,
        )

    def add(self, block: Block) -> None:
        match block:
            case Banner(_, verdict, headline, sentences):
                self.say(f"{verdict.upper()}: {headline}", tone=verdict)
                self.say(*sentences)
            case Text(sentences, tone):
                self.say(*sentences, tone=tone)
            case Callout(group, title, sentences, step):
                lead = group.lead
                place = f" at {lead.location}" if lead.file else ""
                self.say(f"{lead.severity}: {title}{place}", tone=lead.severity)
                self.say(*sentences, indent=2)
                if step:
                    self.say(f"Next: {step}", indent=2)
            case Table():
                self._table(block)

    def say(self, *sentences: str, tone: str = "", indent: int = 0) -> None:
        for sentence in map(printable, sentences):
            # Short quotes, such as commands to copy, stay on one line.
            glued = _QUOTED.sub(
                lambda m: m[0].replace(" ", "\0") if len(m[0]) < 40 else m[0], sentence
            )
            lines = textwrap.wrap(
                glued, self._width - indent, break_long_words=False, break_on_hyphens=False
            )
            for line in lines or [""]:
                inert = " " * indent + log_line(line.replace("\0", " "))
                self._console.print(rich.text.Text(inert, _STYLES[tone]))

    def _table(self, block: Table) -> None:
        table = rich.table.Table(
            box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
        )
        for number, column in enumerate(block.columns):
            table.add_column(column, justify="left" if number < block.words else "right")
        for (first, *rest), tone, is_inner in block.rows:
            cells = (f"  {first}" if is_inner else first, *rest)
            table.add_row(*(rich.text.Text(log_line(cell)) for cell in cells), style=_STYLES[tone])
        self._console.print(table)

    def __str__(self) -> str:
        return "".join(f"{line.rstrip()}\n" for line in self._buffer.getvalue().splitlines())
