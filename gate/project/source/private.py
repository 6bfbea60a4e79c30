"""A folder for locks and journals, which git never lists and no glob of a config reaches."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from gate.errors import GateError
from gate.project.source.worktree import WorkTree
from gate.support.display import quote


def private_folder(tree: WorkTree, folder: str) -> Path:
    """A place for files that are never committed: inside `.git`, or else hidden in `folder`."""
    if tree.git:
        git_folder = os.fsdecode(tree.git.run("rev-parse", "--absolute-git-dir")).rstrip("\n")
        return Path(git_folder, "calibration-gate")
    return tree.root / folder / ".calibration-gate"


@contextmanager
def locked(file: Path, *, wait: float, busy: str) -> Iterator[None]:
    """Hold a lock in the private folder. The system lifts it if the process is killed."""
    lock = FileLock(file, timeout=wait)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        (file.parent / ".gitignore").write_text("*\n")  # In case `git init` is run later.
        lock.acquire()
    except Timeout:
        raise GateError(busy, "Wait for it to end, and run this again.") from None
    except OSError as error:
        message = f"{quote(file.parent)} cannot be written: {error.strerror}."
        raise GateError(message, "Make its folder writable.") from None
    try:
        yield
    finally:
        lock.release()
