"""Text cut into cells that show all of it: a row cannot grow past 409 points, or be scrolled."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

# With its margin, a row of this many lines is about as tall as a phone's screen.
ROW_LINES = 20
_WORD = re.compile(r"\n|[^ \n]+ ?| ")


def height(text: str, width: int) -> int:
    """In lines, erring towards too many, since fonts differ between programs."""
    return sum(1 for _ in _lines(text, width))


def cells(paragraphs: Iterable[str], width: int) -> list[str]:
    """Paragraphs share a cell while they fit. Only one that is too long for a cell is cut."""
    filled: list[str] = []
    used = ROW_LINES
    for paragraph in paragraphs:
        lines = list(_lines(paragraph, width))
        for start in range(0, len(lines), ROW_LINES):
            piece = lines[start : start + ROW_LINES]
            text = "".join(piece).removesuffix("\n")
            if used + 1 + len(piece) <= ROW_LINES:
                filled[-1] += f"\n\n{text}"
                used += 1 + len(piece)
            else:
                filled.append(text)
                used = len(piece)
    return filled


def _lines(text: str, width: int) -> Iterator[str]:
    line, used = "", 0.0
    for word in _WORD.findall(re.sub(r"\r\n?|[\x85\u2028\u2029]", "\n", text)):
        if word == "\n":
            yield line + word
            line, used = "", 0
            continue
        sizes = list(map(_size, word))
        if line and used + sum(sizes) > width:
            yield line
            line, used = "", 0
        for character, size in zip(word, sizes, strict=True):
            if used + size > width:
                yield line
                line, used = "", 0
            line, used = line + character, used + size
    yield line


def _size(character: str) -> float:
    """A column's width counts digits."""
    if character == "\t":
        return 4
    if unicodedata.east_asian_width(character) in "WF":
        return 2.2
    return 1.5 if character.isupper() or character in "mw@%" else 1
