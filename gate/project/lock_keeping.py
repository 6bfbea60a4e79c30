"""Keeps the lock in step with the scores.

An entry is written before the first score that names it, and dropped after the last one is gone.
So a kill leaves at worst an entry too many.
"""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from gate.errors import GateError
from gate.project.config import Config, CurrentJudge
from gate.project.lock.entry import Entry
from gate.project.lock.file import lock_bytes, parse_lock, read_lock
from gate.project.lock.tracker import Tracker
from gate.project.names import fold, is_sha256
from gate.project.records.store import Writer
from gate.project.records.store.writer import replace_file
from gate.project.source import Git, WorkTree
from gate.project.subject import subjects


class LockKeeper:
    """Use it while holding the lock for writing."""

    def __init__(self, tree: WorkTree, config: Config) -> None:
        self._tree, self._config = tree, config
        self.is_changed = False

    def add(self, entries: Iterable[Entry]) -> None:
        if new := {entry.stamp: entry for entry in entries}:
            self._write(read_lock(self._tree, self._config.lock_path).entries | new)

    def mend(self) -> None:
        """Take lost entries from git, drop those that no score names, and renew module hashes."""
        config, git = self._config, self._tree.git
        judges = [
            each.judge for kind in config.kinds for each in subjects(self._tree, config, kind)
        ]
        if not (tracked := [judge for judge in judges if judge.settings.is_tracked]):
            return
        entries = read_lock(self._tree, config.lock_path).entries
        try:
            named = self._named_by_scores()
        except GateError:  # It may name any entry. Whoever reads the scores says what is wrong.
            return
        if git and (lost := named - entries.keys()):
            entries = dict(_from_git(git, config.lock_path, lost)) | entries
        tracker = Tracker(self._tree, config)
        if named - entries.keys():  # The scores may have been committed without their entry.
            anew = [_of_today(old, tracker, judge) for old in entries.values() for judge in tracked]
            entries = {entry.stamp: entry for entry in anew} | entries
        self._write({s: _renewed(entries[s], tracker, tracked) for s in named & entries.keys()})

    def _named_by_scores(self) -> set[str]:
        config, reader = self._config, Writer(self._tree, self._config.folder, self._config)
        patterns = [each for kind in config.kinds for each in config.files(kind).scores]
        rows = (entry.row for file in reader.existing(patterns, "score") for entry in file.entries)
        return set(filter(is_sha256, {fold(row.get("code_sha256")) for row in rows}))

    def _write(self, entries: dict[str, Entry]) -> None:
        path = self._config.lock_path
        on_file, exists = read_lock(self._tree, path), self._tree.exists(path)
        content = lock_bytes(entries.values())
        if on_file.damage or content != lock_bytes(on_file.entries.values()):
            self.is_changed = True
            if entries:
                replace_file(self._tree.root / self._tree.resolve(path), content)
            elif exists:
                (self._tree.root / path).unlink()


def _from_git(git: Git, path: str, stamps: Collection[str]) -> Iterator[tuple[str, Entry]]:
    """An entry is checked by its own hash, so it may come from any version of the file."""
    versions = [f":{stage}:{path}" for stage in range(4)]
    with suppress(GateError):  # There may be no commit yet.
        search = ("log", "--all", "--no-textconv", "--format=%H", f"-G{'|'.join(sorted(stamps))}")
        commits = git.run(*search, "--", f":(literal){path}").decode().split()
        versions += (f"{commit}:{path}" for commit in commits if commit.isalnum())
    for data in git.blobs(versions).values():
        yield from parse_lock(data, path).entries.items()


def _of_today(entry: Entry, tracker: Tracker, judge: CurrentJudge) -> Entry:
    """The entry that the judge would get if it read the same files now."""
    counting, paths = tracker.counting(judge), {tracker.today.from_top(n): n for n in entry.paths}
    modules, files, settings = {}, {}, {}
    for path, data in tracker.today.contents(paths).items():
        if (name := paths[path]) in entry.settings:
            settings[name] = counting.values(path, data, is_opened=name in entry.opened_settings)
        elif name in entry.files:
            files[name] = counting.file_hash(path, data)
        else:
            modules[name] = counting.module_hash(path, data)
    return replace(entry, modules=modules, files=files, settings=settings)


def _renewed(entry: Entry, tracker: Tracker, judges: Iterable[CurrentJudge]) -> Entry:
    """After a comment the tree is the same, and a Python that cannot parse it needs the bytes."""
    hashes, paths = dict(entry.module_bytes), {tracker.today.from_top(n): n for n in entry.modules}
    for counting in map(tracker.counting, judges):
        for path, data in tracker.today.contents(paths).items():
            tree = entry.modules[paths[path]]
            today = counting.bytes_hash(path, data, tree)
            if today != hashes.get(paths[path]) and counting.module_hash(path, data) == tree:
                hashes[paths[path]] = today
    return replace(entry, module_bytes=hashes)


def fullest(entry: Entry, others: Iterable[Entry]) -> Entry:
    """Of the entries that hold all that this one does, the first. So a run adds few to the lock."""
    return next((other for other in others if other.holds(entry)), entry)
