"""What a document is made of. `text` and `markdown` print the same blocks, each in its own way.

Between backticks in any sentence stands a user's text, which must never become markup.
"""

from collections.abc import Sequence
from typing import NamedTuple

from gate.report import Group, Verdict


class Banner(NamedTuple):
    """The first lines: what was checked, the verdict, and why."""

    subject: str
    verdict: Verdict
    headline: str
    sentences: Sequence[str] = ()


class Text(NamedTuple):
    sentences: Sequence[str]  # each starts a line
    tone: str = ""  # a severity, a status, `strong` or `soft`


class Row(NamedTuple):
    cells: Sequence[str]
    tone: str = ""
    is_inner: bool = False  # a part of the row above, such as one of its locales


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Row]
    # How many of the first columns hold users' names, and how many hold any words and no figure.
    names: int = 1
    words: int = 1


class Callout(NamedTuple):
    """The findings that have one cause."""

    group: Group
    title: str
    sentences: Sequence[str]
    step: str  # empty where the next callout has the same one


Block = Banner | Text | Table | Callout
