"""Raters' answers into the label files."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gate.engine.evidence.raters import item_key
from gate.errors import GateError
from gate.project.config import Config, open_config
from gate.project.config.scale import level_key
from gate.project.formats.rows import Row
from gate.project.formats.text import one_line
from gate.project.names import fold, is_blank, rater_name
from gate.project.records.store import put_labels, writing
from gate.project.source.worktree import read_outside
from gate.report import Location
from gate.support.display import item_name, quote, quote_all, quote_cell
from gate.tasks.label.corpus import Corpus, Key, code_of, item_part, require_role
from gate.tasks.label.returned import NOT_ASKED, Returned, read_download
from gate.tasks.label.words import words

Rating = tuple[str, Key, str]  # a dimension, an item and a rater


@dataclass
class Intake:
    """What became of the imported answers."""

    added: int = 0
    changed: list[str] = field(default_factory=list)
    cannot_tell: list[str] = field(default_factory=list)
    outdated: list[str] = field(default_factory=list)
    superseded: int = 0
    unknown: int = 0
    unrated_notes: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)


def import_answers(config_path: Path, files: Sequence[Path]) -> Intake:
    tree, config = open_config(config_path)
    returned, intake = list(map(_read, files)), Intake()
    with writing(tree, config.folder, config) as writer:
        corpus = Corpus(tree, config)
        latest: dict[Rating, Row] = {}
        for file in returned:
            for rating, row in _rows(corpus, file, intake):
                if rating not in latest or row["labelled_at"] >= latest[rating]["labelled_at"]:
                    latest[rating] = row
        rows = [*_news(corpus, latest, intake)]
        # A case that had no row was asked on every dimension, and must stay so for the next rater.
        rated = {(name, key) for name, key, _ in latest}
        fresh = dict.fromkeys(key for _, key, _ in latest if not corpus.listed.get(key))
        rows += [
            _item(name, key)
            for key in fresh
            for name in config.dimensions
            if (name, key) not in rated
        ]
        put_labels(writer, config.labels, rows, name="labels", replace=True)
    intake.files = writer.changed
    return intake


def _read(file: Path) -> Returned:
    data, path = read_outside(file), os.fspath(file)
    if path.lower().endswith((".xlsx", ".xlsm")):
        from gate.tasks.label.workbook import read_workbook

        return read_workbook(data, path)
    if path.lower().endswith((".csv", ".ods", ".xls", ".numbers")):
        fix = "Open it, and save it as `.xlsx`, with all its sheets."
        raise GateError("The workbook was saved in another format.", fix, path)
    return read_download(data, path)


def _rows(corpus: Corpus, file: Returned, intake: Intake) -> Iterator[tuple[Rating, Row]]:
    require_role(corpus.config, file.rater, rules=file.rulings)
    codes = {key: code_of(key, case, file.rater) for key, case in corpus.items.items()}
    keys = {item_part(code): key for key, code in codes.items()}
    if file.answers and not any(item_part(answer.code) in keys for answer in file.answers):
        fix = "Check that it was made for this project, and that the cases kept their ids."
        raise GateError("No answer in the file is to a case of this config.", fix, file.path)
    for answer in file.answers:
        key = keys.get(item_part(answer.code))
        if key is None:
            intake.unknown += 1
        elif codes[key] != fold(answer.code):
            intake.outdated.append(item_name(*key))
        else:
            if answer.note and not answer.ratings:
                intake.unrated_notes.append(item_name(*key))
            for name, given in answer.ratings.items():
                if given != NOT_ASKED:
                    at = Location(file.path, answer.line)
                    row = _item(name, key) | {
                        "label": _label(corpus.config, name, given, at),
                        "rater": file.rater,
                        "origin": "human",
                        "rationale": one_line(answer.note) or None,
                        "case_sha256": corpus.items[key].sha256,
                        "labelled_at": answer.at,
                    }
                    yield (name, key, rater_name(file.rater)), row


def _item(dimension: str, key: Key) -> Row:
    return {"id": key[0], "dimension": dimension, "locale": key[1], "label": None}


def _label(config: Config, name: str, given: str | None, at: Location) -> str | None:
    if name not in config.dimensions:
        fix = "Put it back in the config to import these answers."
        raise GateError(f"The answers are on {quote(name)}, which is no dimension now.", fix, *at)
    scale = config.dimensions[name].scale
    if given is not None and level_key(given) in scale.indexes:
        return scale.label_cell(scale.indexes[level_key(given)])
    if given is None or fold(given) in {fold(own["cannotTell"]) for own in words().values()}:
        return None
    message = f"The answer on {quote(name)} is not on its scale: it is {quote_cell(given)}."
    raise GateError(
        message, f"Make it one of {quote_all(scale.names, 11)}. Nothing was imported.", *at
    )


def _news(corpus: Corpus, latest: Mapping[Rating, Row], intake: Intake) -> Iterator[Row]:
    """The rows that the files lack. An answer never replaces a later one."""
    records = corpus.records
    held = {
        (name, item_key(x), x.rater): x for name, labels in records.labels.items() for x in labels
    }
    for rating, row in latest.items():
        name, key, _ = rating
        old = records.whole.of_label(held[rating], name) if rating in held else {}
        described = f"{quote(key[0])} on {quote(name)} by {quote(row['rater'])}"
        is_same = all(
            level_key(old.get(n) or "") == level_key(row[n] or "")
            for n in ("rationale", "case_sha256")
        )
        is_same_level = _text(old.get("label")) == _text(row["label"])
        if (
            not (is_same and is_same_level)
            and str(old.get("labelled_at") or "") > row["labelled_at"]
        ):
            intake.superseded += 1
            continue
        if row["label"] is None:
            intake.cannot_tell.append(described)
        if is_same and is_same_level:
            continue
        if is_blank(old.get("label")):
            intake.added += row["label"] is not None
        else:
            intake.changed.append(
                f"{described}, from {quote(old['label'])} to {quote(row['label'] or 'cannot tell')}"
                if not is_same_level
                else described
            )
        # With no note of its own, it leaves alone what a waiting row had in that column.
        yield row if old or row["rationale"] else {n: row[n] for n in row if n != "rationale"}


def _text(label: object) -> str | float:
    return "" if is_blank(label) else level_key(label)
