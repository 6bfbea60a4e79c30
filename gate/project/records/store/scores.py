"""Where a new score row goes, and which old ones it replaces."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from gate.errors import GateError
from gate.project.config import Stamps
from gate.project.formats.row_file import RowFile, StoredRow
from gate.project.formats.rows import Row
from gate.project.names import fold, identifier, is_blank, locale_tag
from gate.project.records.memo import Memo
from gate.project.records.store.writer import Writer
from gate.project.score_row import (
    AUDIT_COLUMNS,
    COLUMNS,
    ITEM_COLUMNS,
    STAMP_COLUMNS,
    attempt_of,
    run_of,
    stamps_of,
    utc_time,
)
from gate.project.seals import Seal, seal, seal_state
from gate.support.display import quote

Place = tuple[RowFile, StoredRow]
Key = tuple[str, ...]  # a model, a dimension and an id, or the first of those


def put_scores(
    writer: Writer, patterns: Sequence[str], rows: Iterable[Row], chain: Collection[Stamps] = ()
) -> None:
    """A row takes the place of the one that it supersedes, or goes beside its model's others.

    A row that comes without a seal gets its attempt and its seal here. No other row is ever sealed.
    `chain` has the judges in use. One never displaces another, though they may share a model.
    """
    files = writer.existing(patterns, "score")
    unsorted = {file.path for file in files if not _is_sorted(file)}
    places, homes = _index(files)
    in_head = defaultdict(list)
    for row in writer.committed(patterns, "score"):
        in_head[_key(row)].append(row)
    superseded: dict[StoredRow, RowFile] = {}
    renewed = set()
    now, uses = utc_time(), Memo(writer.uses)
    for row in rows:
        key = _key(row)
        if key in places or key in in_head:
            olds = [each for each in places.get(key, ()) if _supersedes(row, each[1].row, chain)]
            superseded.update((entry, file) for file, entry in olds)
            same_run = [p for p in olds if p[1] not in renewed and run_of(p[1].row) == run_of(row)]
            if "row_sha256" not in row:
                on_file = [entry.row for _, entry in same_run]
                row = _sealed(_with_cells_kept(row, same_run), on_file, in_head.get(key, []), now)
            if same_run:
                _renew(*same_run[0], row, uses[same_run[0][0].path])
                renewed.add(same_run[0][1])
                continue
        elif "row_sha256" not in row:
            row = _with_seal(row, now)
        home = homes.get(key) or homes.get(key[:2]) or homes.get(key[:1])
        if home is None:
            home = homes[key[:1]] = writer.new(patterns, key[0], "score")
        home.add(_fitted(row, home, uses[home.path]))
    _drop([(file, entry) for entry, file in superseded.items() if entry not in renewed])
    # A sorted file stays sorted, so that two branches that add rows seldom conflict.
    for file in {*homes.values()}:
        if file.is_changed and file.path not in unsorted:
            file.entries.sort(key=_order)


def _index(files: list[RowFile]) -> tuple[dict[Key, list[Place]], dict[Key, RowFile]]:
    """The rows of each item, and the first file that has each model, dimension and item."""
    places: dict[Key, list[Place]] = defaultdict(list)
    homes: dict[Key, RowFile] = {}
    for file in files:
        for entry in file.entries:
            key = _key(entry.row)
            places[key].append((file, entry))
            for length in (1, 2, 3):
                homes.setdefault(key[:length], file)
    return places, homes


def _with_cells_kept(row: Row, same_run: list[Place]) -> Row:
    """The seal must be of the row as it will stand, and a row on file keeps its locale."""
    locale = same_run[0][1].row.get("locale") if same_run else None
    return row if is_blank(locale) else row | {"locale": locale}


def _sealed(row: Row, on_file: list[Row], in_head: list[Row], now: str) -> Row:
    earlier = [
        old
        for old in (*on_file, *in_head)
        if _is_same_question(old, row) and seal_state(old) != Seal.BROKEN
    ]
    for old in earlier:
        # The same export, imported again, is no new attempt.
        again = row | {
            "scored_at": row.get("scored_at") or old.get("scored_at"),
            "attempt": old.get("attempt"),
        }
        if seal(again) == seal(old):
            return _with_seal(again, now)
    return _with_seal(
        row | {"attempt": max((attempt_of(old.get("attempt")) for old in earlier), default=0) + 1},
        now,
    )


def _with_seal(row: Row, now: str) -> Row:
    row = row | {"scored_at": row.get("scored_at") or now}
    if "attempt" in row and attempt_of(row["attempt"]) == 1:
        del row["attempt"]
    row["row_sha256"] = seal(row)
    return row


def _is_same_question(old: Row, new: Row) -> bool:
    stamps = [name for name in STAMP_COLUMNS.values() if new.get(name)]
    is_same_judge = all(fold(old.get(name)) == fold(new[name]) for name in stamps)
    return is_same_judge and run_of(old) == run_of(new) and _is_same_locale(old, new)


def _is_same_locale(old: Row, new: Row) -> bool:
    return len({locale_tag(row.get("locale")) for row in (new, old)} - {""}) < 2


def _renew(file: RowFile, entry: StoredRow, row: Row, uses: set[str]) -> None:
    """Only the score's own columns change. The id stays as the file spells it."""
    kept = [name for name in ITEM_COLUMNS if not is_blank(entry.row.get(name))]
    if "locale" in kept and not row.get("locale") and "label" not in uses:
        kept.remove("locale")  # The new row was sealed without it.
    kept += ["rationale"] if "label" in uses else []  # There it is the rater's.
    if seal_state(entry.row) == Seal.ABSENT:
        # In a row that another program wrote, these columns may hold the team's own notes.
        theirs = [
            n
            for n in ("rationale", *AUDIT_COLUMNS)
            if n not in kept and not is_blank(entry.row.get(n))
        ]
        file.update(
            entry, {f"previous_{n}": entry.row[n] for n in theirs if entry.row[n] != row.get(n)}
        )
    file.update(entry, {name: value for name, value in row.items() if name not in kept})
    file.clear(entry, [name for name in COLUMNS if name not in row and name not in kept])


def _fitted(row: Row, file: RowFile, uses: set[str]) -> Row:
    """A new row must also be valid as whatever else its file is read as."""
    if "label" in uses and row.get("locale"):
        return {name: row[name] for name in row if name != "rationale"} | {"label": None}
    if others := uses - {"score"}:
        raise GateError(
            f"{quote(file.path)} also holds the {min(others)}s, so no score row can be "
            f"added to it.",
            "Give the scores a file of their own in `scores`. Nothing was changed.",
        )
    return row


def _drop(places: list[Place]) -> None:
    """A row that holds more than a score stays, though it is stale, so that nothing is lost."""
    gone = defaultdict(set)
    for file, entry in places:
        if all(name in COLUMNS or is_blank(value) for name, value in entry.row.items()):
            gone[file].add(entry)
    for file, entries in gone.items():
        file.remove(entries)


def _key(row: Row) -> tuple[str, str, str]:
    return fold(row.get("model")), fold(row.get("dimension")), identifier(row.get("id"))


def _supersedes(new: Row, old: Row, chain: Collection[Stamps]) -> bool:
    if chain and stamps_of(old) in chain and stamps_of(old) != stamps_of(new):
        return False
    if not _is_same_locale(old, new):
        return False
    restamped = any(
        new.get(name) and fold(new[name]) != fold(old.get(name)) for name in STAMP_COLUMNS.values()
    )
    return restamped or run_of(new) == run_of(old)


def _is_sorted(file: RowFile) -> bool:
    return all(first <= second for first, second in pairwise(map(_order, file.entries)))


def _order(entry: StoredRow) -> tuple[object, ...]:
    (model, dimension, item_id), run = _key(entry.row), run_of(entry.row)
    return dimension, item_id, locale_tag(entry.row.get("locale")), model, len(run), run
