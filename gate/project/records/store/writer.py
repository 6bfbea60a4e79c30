"""Opens record files under a lock, and replaces each changed one in a single step."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from gate.errors import GateError
from gate.project.config import Config
from gate.project.formats.row_file import RowFile
from gate.project.formats.rows import Row, read_rows
from gate.project.formats.text import both_sides
from gate.project.records.uncommitted import uncommitted_files
from gate.project.schema import required_columns
from gate.project.source import Snapshot, WorkTree
from gate.project.source.private import locked, private_folder
from gate.support.display import quote, quote_all

_SECONDS_TO_WAIT = 120


class Writer:
    """Edits stay in memory until `save`. `config`, if given, says what each file is for."""

    def __init__(self, tree: WorkTree, folder: str, config: Config | None) -> None:
        self.tree = tree
        self.folder = folder
        self._config = config
        self._files: dict[str, RowFile] = {}

    def existing(self, patterns: Iterable[str], kind: str) -> list[RowFile]:
        return [self.open(path, kind) for path in sorted(self._paths(patterns))]

    def open(self, path: str, kind: str) -> RowFile:
        """A file of this kind of record, which need not exist yet."""
        path = self.tree.resolve(path)
        if path not in self._files:
            data = self.tree.peek(path) if self.tree.exists(path) else b""
            file, uses = RowFile(path, data, kind), self.uses(path)
            required = required_columns(kind)
            lacks = {name for entry in file.entries for name in required if name not in entry.row}
            if kind not in uses and (uses or lacks):
                raise _another_kind(path, kind, uses, lacks)
            self._files[path] = file
        return self._files[path]

    def new(self, patterns: Sequence[str], name: str, kind: str) -> RowFile:
        """The file that the first usable pattern names, with `name` in place of its wildcard."""
        stem = re.sub(r"[^\w.@-]+", "-", name).strip(".-")[:100] or "new"
        for pattern in patterns:
            plain = pattern.replace("**/", "")
            path = plain.replace("*", stem)
            if fnmatchcase(path, plain) and "?" not in path:
                return self.open(self.tree.join(self.folder, path), kind)
        message = f"No new file can be named after {quote_all(patterns)}."
        raise GateError(message, f"Add a plain path, or a glob such as `{kind}s/*.jsonl`.")

    def committed(self, patterns: Iterable[str], kind: str) -> Iterator[Row]:
        """The rows that HEAD has in the files that have changed since."""
        git = self.tree.git
        if git is None or (commit := git.commit("HEAD")) is None:
            return
        head = Snapshot(git, commit)
        for path, state in uncommitted_files(self.tree, head, self.folder, patterns).items():
            if state in ("modified", "deleted"):
                with suppress(GateError):  # What HEAD holds may be just what is being mended.
                    rows = read_rows(head.peek(path), path, kind, lambda _: None)
                    yield from (row for _, row in rows)

    def keep_both_sides(self) -> None:
        """Take the conflict markers out of the files that hold scores alone."""
        for path in sorted(self._configured.get("score", ())):
            data = self.tree.peek(path)
            if self.uses(path) == {"score"} and (both := both_sides(data)) != data:
                self._files[path] = RowFile(path, both, "score")
                self._files[path].is_changed = True

    def uses(self, path: str) -> set[str]:
        """The kinds of record that the config reads from this file. One sheet may hold several."""
        return {kind for kind, paths in self._configured.items() if path in paths}

    @cached_property
    def _configured(self) -> dict[str, set[str]]:
        config = self._config
        patterns: dict[str, list[str]] = defaultdict(list)
        if config:
            patterns["label"] += config.labels
            patterns["case"] += config.cases
            patterns["score"] += config.scores
        if config and config.guard:
            patterns["guard-case"] += config.files("guard").cases
            patterns["score"] += config.guard.scores
        return {kind: self._paths(names) for kind, names in patterns.items()}

    def _paths(self, patterns: Iterable[str]) -> set[str]:
        paths = (path for pattern in patterns for path in self.tree.glob(self.folder, pattern))
        return set(map(self.tree.resolve, paths))

    @property
    def changed(self) -> list[str]:
        return sorted(path for path, file in self._files.items() if file.is_changed)

    def require_writable(self) -> None:
        for path in self.changed:
            file = self.tree.root / path
            holder = next(folder for folder in file.parents if folder.exists())
            for place in (file, holder) if file.exists() else (holder,):
                # The mode counts even for root, who could write regardless.
                if not (os.access(place, os.W_OK) and place.stat().st_mode & 0o222):
                    what = quote(path) if place == file else f"The folder of {quote(path)}"
                    raise GateError(
                        f"{what} is read-only.", "Make it writable. Nothing was changed."
                    )

    def save(self) -> None:
        """Every draft is complete before any file is replaced, so a full disk changes nothing."""
        self.require_writable()
        targets = {path: self.tree.root / path for path in self.changed}
        drafts = {path: file.with_name(f".{file.name}.draft") for path, file in targets.items()}
        try:
            for path, file in targets.items():
                _write_draft(drafts[path], file, self._files[path].content())
            # A file that lost its last row goes last: an empty one would fail the check.
            for path in sorted(targets, key=lambda path: not self._files[path].entries):
                if self._files[path].entries:
                    drafts[path].replace(targets[path])
                else:
                    targets[path].unlink(missing_ok=True)
        except OSError as error:
            message = f"{quote(path)} cannot be written: {error.strerror}."
            raise GateError(message, "Close it in other programs, and run this again.") from None
        finally:
            for draft in drafts.values():
                with suppress(OSError):
                    draft.unlink()


def replace_file(file: Path, content: bytes) -> None:
    """In one step, so that a kill leaves the old content or the new."""
    draft = file.with_name(f".{file.name}.draft")
    try:
        _write_draft(draft, file, content)
        draft.replace(file)
    except OSError as error:
        message = f"{quote(file.name)} cannot be written: {error.strerror}."
        raise GateError(message, "Make it writable, and run this again.") from None


@contextmanager
def writing(tree: WorkTree, folder: str, config: Config | None) -> Iterator[Writer]:
    """Saves at the end of the block, unless that raises. Another command waits its turn."""
    busy = "Another calibration-gate command is writing in this repository."
    with locked(private_folder(tree, folder) / "write.lock", wait=_SECONDS_TO_WAIT, busy=busy):
        writer = Writer(tree, folder, config)
        yield writer
        writer.save()


def _write_draft(draft: Path, file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    draft.unlink(missing_ok=True)
    with draft.open("xb") as stream:
        if file.exists():
            old = file.stat()
            with suppress(OSError, AttributeError):  # Not allowed, or not on this system.
                os.chown(draft, old.st_uid, old.st_gid)
            draft.chmod(old.st_mode)
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())


def _another_kind(path: str, kind: str, uses: set[str], lacks: set[str]) -> GateError:
    why = f"the config reads {min(uses)}s from it" if uses else f"a row lacks {quote(min(lacks))}"
    message = f"{quote(path)} is not a file of {kind}s: {why}."
    return GateError(message, "Name another file. Nothing was changed.")
