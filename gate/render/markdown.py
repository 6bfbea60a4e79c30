"""Blocks for a job summary or a pull-request comment."""

import re
from collections.abc import Iterable

from gate.render.blocks import Banner, Block, Callout, Table, Text
from gate.render.sections import report_blocks
from gate.render.summary import sentence
from gate.report import Report
from gate.support.display import count, printable, quote

_HARMLESS_CODE = re.compile(r"[\w.,:/@=+-]([\w .,:/@=+-]*[\w.,:/@=+-])?")
_ACTIVE = re.compile(r"[\\`*_\[\]<>&|~#@$!]")
_PUNCTUATION = re.compile(r"[^\w ]|_")
_MARKS = {"pass": "✅", "fail": "❌", "error": "❌", "warning": "⚠️", "notice": "📝"}
_NOTE_BYTES = 200


def render(report: Report, *, max_bytes: int | None = None, docs_url: str = "") -> str:
    """With `max_bytes`, whole blocks are left off the end: the figures go before any finding."""
    banner, *blocks = report_blocks(report)
    whole = printed([banner, *blocks], docs_url)
    if max_bytes is None or len(whole.encode()) <= max_bytes:
        return whole
    findings, kept = [block for block in blocks if isinstance(block, Callout)], [printed([banner])]
    room = max_bytes - _NOTE_BYTES - len(kept[0].encode())
    for callout in findings:
        # The one that would have said this one's next step may not fit.
        markdown = _block(callout._replace(step=callout.group.lead.fix), docs_url)
        room -= len(markdown.encode()) + 1
        if room < 0:
            break
        kept.append(markdown)
    left = count(len(findings) - len(kept[1:]), "more finding")
    note = f"The figures and {left} do not fit here. The JSON report has everything.\n"
    return "\n".join([*kept, note])


def printed(blocks: Iterable[Block], docs_url: str = "") -> str:
    return "\n".join(_block(block, docs_url) for block in blocks)


def _block(block: Block, docs_url: str) -> str:
    match block:
        case Banner(subject, verdict, headline, sentences):
            words = inline(" ".join([sentence(headline), *sentences]))
            return f"## {_MARKS[verdict]} {subject}: {verdict}\n\n{words}\n"
        case Text(sentences):
            return "\n".join(f"{inline(each)}\n" for each in sentences)
        case Callout():
            return _callout(block, docs_url)
        case Table():
            return _table(block)


def inline(message: str) -> str:
    """A message as Markdown in which nothing is markup, a link or a mention."""
    parts = printable(message).split("`")
    return "".join(
        _code(part) if number % 2 else _ACTIVE.sub(_entity, part)
        for number, part in enumerate(parts)
    )


def _table(table: Table) -> str:
    lines = [
        table.columns,
        ["---" if n < table.words else "--:" for n in range(len(table.columns))],
    ]
    for cells, _, is_inner in table.rows:
        first, *rest = (inline(quote(c)) if n < table.names else c for n, c in enumerate(cells))
        lines.append([f"&emsp;{first}" if is_inner else first, *rest])
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)


def _callout(callout: Callout, docs_url: str) -> str:
    lead = callout.group.lead
    place = f" at {quote(lead.location)}" if lead.file else ""
    link = f" ([about this rule]({docs_url}/{lead.docs}))" if docs_url else ""
    lines = list(map(inline, callout.sentences))
    if callout.step:
        lines.append(f"**Next:** {inline(callout.step)}")
    heading = f"{_MARKS[lead.severity]} **{lead.severity}**: {inline(callout.title + place)}{link}"
    return f"{heading}\n\n" + ">\n".join(f"> {line}\n" for line in lines)


def _code(text: str) -> str:
    if _HARMLESS_CODE.fullmatch(text):
        return f"`{text}`"
    return f"<code>{_PUNCTUATION.sub(_entity, text)}</code>"


def _entity(match: re.Match[str]) -> str:
    return f"&#{ord(match[0])};"
