"""The hash of a module's syntax tree, which is the same under every version of Python."""

import ast
import hashlib
import warnings
from functools import lru_cache

_UNSTABLE_FIELDS = ("kind", "type_comment", "ctx")


@lru_cache(maxsize=4096)
def tree_hash(source: bytes) -> str | None:
    """Comments and layout do not count, and docstrings do. None where it cannot be parsed."""
    try:
        with warnings.catch_warnings(action="ignore"):
            pending: list[object] = [ast.parse(source)]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    # `ast.dump` would show each field that a later Python adds, even where it is empty.
    words = []
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Constant):
            value = hex(node.value) if type(node.value) is int else ascii(node.value)
            words.append(f"{type(node.value).__name__} {value}")
        elif isinstance(node, ast.AST):
            words.append(type(node).__name__)
            for name in node._fields:
                part = getattr(node, name, None)
                if part is not None and part != [] and name not in _UNSTABLE_FIELDS:
                    words.append(name)
                    pending.append(part)
            words.append(";")
        elif isinstance(node, list):
            words.append(str(len(node)))
            pending += node
        else:
            words.append(ascii(node))
    return hashlib.sha256("\n".join(words).encode()).hexdigest()
