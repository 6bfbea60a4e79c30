"""A base's config as it would read had it always named today's places for files that moved."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

from gate.errors import GateError
from gate.project.config import Config, JudgeSettings, Pointer
from gate.project.config.model import Function
from gate.project.source import Snapshot, Source


def after_moves(before: Config, now: Config, snapshot: Snapshot, tree: Source) -> Config:
    def has_moved(old: str, new: str) -> bool:
        """A copy is no move: the application may still read the file that stayed."""
        try:
            olds, news = snapshot.glob("", old), tree.glob("", new)
            return 0 < len(olds) == len(news) and all(
                not tree.exists(was) and snapshot.holds(was, tree.peek(path))
                for was, path in zip(olds, news, strict=True)
            )
        except GateError:
            return False

    def followed(old: Any, new: Any, *, is_path: bool = False) -> Any:
        if old == new or type(old) is not type(new):
            return old
        if is_dataclass(old) and not isinstance(old, type):
            paths = {Pointer: "files", Function: "file", JudgeSettings: "code"}.get(type(old))
            names = (field.name for field in fields(old) if field.compare)
            parts = {
                n: followed(getattr(old, n), getattr(new, n), is_path=n == paths) for n in names
            }
            return replace(old, **parts)
        if isinstance(old, dict):
            return {key: followed(value, new.get(key)) for key, value in old.items()}
        if is_path and isinstance(old, tuple) and len(old) == len(new):
            return tuple(followed(*pair, is_path=True) for pair in zip(old, new, strict=True))
        return new if is_path and isinstance(old, str) and has_moved(old, new) else old

    moved: Config = followed(before, now)
    return moved
