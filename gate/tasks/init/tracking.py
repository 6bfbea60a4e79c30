"""What a first config says about the files of the team's own judge."""

import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from gate.errors import GateError
from gate.project.formats.settings import leaves
from gate.project.formats.text import decode

# How a request travels, which has no bearing on what it asks.
_TRANSPORT = re.compile(
    r"((max|num)_?)?(retries|retry(_?(count|delay|backoff|attempts))?|concurrency|connections)"
    r"|((request|connect|read)_?)?timeout(_?(s|ms|secs?|seconds))?|log_?level",
    re.IGNORECASE,
)
_JAVASCRIPT = (".js", ".mjs", ".cjs", ".ts", ".mts")
_SOURCES = (".py", ".rb", ".sh", ".go", ".php", ".pl", ".r", ".java", ".kt", *_JAVASCRIPT)


def transport_settings(folder: Path, layers: Sequence[str]) -> list[str]:
    """As `file#key`, for `ignore`."""
    found = []
    for layer in layers:
        with suppress(GateError):  # Loading the config says what is wrong with the file.
            keys = (key for key, _ in leaves(decode((folder / layer).read_bytes(), layer), layer))
            found += [f"{layer}#{key}" for key in keys if _is_transport(key)]
    return list(dict.fromkeys(found))


def _is_transport(key: str) -> bool:
    """A variable such as `JUDGE_MAX_RETRIES` has a prefix where a nested key has a parent."""
    name = key.rpartition(".")[2].replace("-", "_")
    names = (name, name.partition("_")[2]) if name.isupper() else (name,)
    return any(map(_TRANSPORT.fullmatch, names))


def sources_beside(folder: Path, command: Sequence[str]) -> list[str]:
    """Globs for `code`: the files of the script's language in its folder."""
    modules = (word.replace(".", "/") for word in command[1:] if "-m" in command)
    names = [*command, *(module + end for module in modules for end in (".py", "/__main__.py"))]
    for name in (posixpath.normpath(each) for each in names if not Path(each).is_absolute()):
        home, suffix = posixpath.dirname(name), posixpath.splitext(name)[1]
        if suffix.lower() in _SOURCES and (folder / name).is_file():
            start = f"{home}/**/*" if home else "*"
            suffixes = _JAVASCRIPT if suffix in _JAVASCRIPT else (suffix,)
            return [start + each for each in suffixes if any((folder / home).glob(f"*{each}"))]
    return []
