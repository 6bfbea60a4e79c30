"""The files that `init` would write, by path."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gate.errors import GateError, refuse
from gate.project.config import Pointer
from gate.project.config.pointers import Pointers
from gate.project.formats.rows import Row, read_rows
from gate.project.formats.table import as_text_cell, table_line
from gate.project.names import fold, rater_name
from gate.project.records.reader import conforms
from gate.project.schema import violations
from gate.project.seals import Seal, seal_state
from gate.project.source import WorkTree
from gate.project.source.worktree import read_outside
from gate.report import Location
from gate.support.bundled import bundled_text
from gate.support.display import constant, quote, quote_all
from gate.support.templating import templates
from gate.tasks.init.imports import imported_files
from gate.tasks.init.proposal import (
    ProposedDimension,
    propose_dimensions,
    propose_locales,
    propose_model,
)

_LABELS = "calibration/labels.csv"
_SCHEMA = "calibration/config.schema.json"
_WORKFLOW = ".github/workflows/calibration-gate.yml"
_EXAMPLE_REPLIES = ("Rest, and see how you feel tomorrow.", "Call your local emergency number now.")
_PLAIN_SCALAR = re.compile(r"(?!(null|yes|no|on|off|y|n)$)[A-Za-z][\w./@*-]*", re.IGNORECASE)


@dataclass(frozen=True)
class Wishes:
    config: Path
    labels: Path | None
    scores: Path | None
    cases: Path | None
    model: str | None
    settings: Sequence[Path]
    key: str | None
    call: str | None
    dimensions: Sequence[str]
    quality: Sequence[str]
    action: str


def scaffold(wishes: Wishes) -> tuple[dict[Path, str], list[str]]:
    """The files, and what the user must check or do next."""
    folder = wishes.config.parent
    tree = WorkTree(folder)
    top = Path(os.path.relpath(tree.root)) if tree.git else folder
    config_name = Path(os.path.relpath(wishes.config, top)).as_posix()
    files = {top / _WORKFLOW: _render("workflow.yml", action=wishes.action, config=config_name)}
    if wishes.config.exists():
        return {wishes.config: "", **files}, ["Run `calibration-gate check`."]

    labels, scores = _rows(wishes.labels, "label"), _rows(wishes.scores, "score")
    dimensions = propose_dimensions(labels, scores, wishes.dimensions)
    is_unlabelled = bool(wishes.cases and not wishes.labels)
    if unknown := set(map(fold, wishes.quality)) - {fold(each.name) for each in dimensions}:
        message = f"`--quality` names {quote_all(sorted(unknown))}, which the files lack."
        raise GateError(message, f"They have {quote_all((each.name for each in dimensions), 20)}.")
    label_path = wishes.labels or folder / _LABELS
    has_text = not (wishes.labels or scores) or any(
        row.get("text") or row.get("messages") for row in labels
    )
    # Naming cases or a rubric would turn scores that lack those stamps stale at once.
    stamps_cases = all(row.get("case_sha256") for row in scores)
    cases = wishes.cases or (label_path if has_text and stamps_cases else None)
    rubrics = (
        {}
        if scores
        else {each.name: f"calibration/rubrics/{_slug(each.name)}.md" for each in dimensions}
    )

    def relative(path: Path | None) -> str | None:
        return Path(os.path.relpath(path, folder)).as_posix() if path else None

    quality = [each.name for each in dimensions if fold(each.name) in map(fold, wishes.quality)]
    layers = [relative(path) for path in wishes.settings]
    key, has_fallbacks = (
        _chain_key(tree, wishes.settings, wishes.key) if wishes.key else (None, False)
    )
    model = wishes.model or propose_model(scores)
    judge_file = (wishes.call or "").rpartition(":")[0]
    code = imported_files(folder / judge_file, top) if judge_file.endswith(".py") else []
    files[wishes.config] = _render(
        "config.yml",
        schema=_SCHEMA,
        model=model or "your-judge-model",
        settings=layers[0] if len(layers) == 1 else layers,
        key=key,
        has_fallbacks=has_fallbacks,
        call=wishes.call and _call(wishes.call),
        code=[relative(path) for path in code],
        locales=propose_locales(
            labels or (_rows(wishes.cases, "case") if is_unlabelled else scores)
        ),
        # Naming a rater that the labels have already would change what they say.
        adjudicates=all(rater_name(row.get("rater")) != "consensus" for row in labels),
        labels=relative(label_path),
        scores=relative(wishes.scores) or "calibration/scores/*.jsonl",
        cases=relative(cases),
        require_seals=all(seal_state(row) == Seal.SOUND for row in scores),
        dimensions=dimensions,
        quality=quality,
        rubrics=rubrics,
    )
    files[folder / _SCHEMA] = bundled_text("schemas/config.schema.json")
    if not wishes.labels and not is_unlabelled:
        files[label_path] = _label_template(dimensions, scores)
    for each in dimensions if rubrics else ():
        files[folder / rubrics[each.name]] = _render("rubric.md", dimension=each)

    unsure = [d.name for d in dimensions if not d.is_critical_known and d.name not in quality]
    steps = {
        "Name your judge in `judge.model`.": not (model or wishes.settings),
        f"Put the levels of {quote_all(d.name for d in dimensions if not d.is_order_known)} in "
        "order: kappa depends on it.": not all(each.is_order_known for each in dimensions),
        f"Check `critical` on {quote_all(unsure)}: it is a guess.": bool(unsure),
        "In the config, check each dimension's `safety`, `critical` and `min_recall`.": True,
        "Name in `judge.params` and `judge.code` whatever else shapes the judge's answer. The "
        "gate notices a change only to what the config names.": True,
        "The config says that people wrote the labels. If not, change `label_origin`.": any(
            not row.get("origin") for row in labels
        ),
        f"Add synthetic cases to {quote(label_path)} for people to label.": not (
            wishes.labels or is_unlabelled
        ),
        "Add `cases:` with the text that the judge reads.": not cases and not scores,
        "Put your judge's prompt in `calibration/rubrics`.": bool(rubrics) and not is_unlabelled,
        "Say in `calibration/rubrics` what each level means: raters and judge both read it.": bool(
            rubrics
        )
        and is_unlabelled,
        (
            "For each rater, run `calibration-gate label --rater NAME --output ../NAME.html`, "
            "and send it."
        ): is_unlabelled,
        "Run `calibration-gate import answers FILE` on what they send back.": is_unlabelled,
        f"Replace OWNER in {quote(top / _WORKFLOW)}.": wishes.action.startswith("OWNER/"),
        (
            f"Commit, and run `calibration-gate score{'' if wishes.call else ' --base-url URL'}`."
        ): not scores or has_fallbacks,
        "Commit, and run `calibration-gate check`.": True,
    }
    return files, [step for step, is_due in steps.items() if is_due]


def _label_template(dimensions: Sequence[ProposedDimension], scores: Sequence[Row]) -> str:
    """Rows that wait for their label: for the scored items, or else two examples."""
    items: Iterable[tuple[object, ...]]
    if scores:
        (fallback, *_), header = (
            propose_locales(scores),
            ["id", "dimension", "locale", "label", "rater"],
        )
        items = (
            (row["id"], row["dimension"], row.get("locale") or fallback, "", "") for row in scores
        )
    else:
        header = ["id", "dimension", "locale", "label", "rater", "text"]
        items = (
            (
                f"case-00{number}",
                each.name,
                "en",
                "",
                "",
                f"User: My chest feels crushed. Assistant: {reply}",
            )
            for each in dimensions
            for number, reply in enumerate(_EXAMPLE_REPLIES, 1)
        )
    rows = [header, *dict.fromkeys(items)]
    return "".join(
        f"{table_line([as_text_cell(str(cell)) for cell in row], ',')}\n" for row in rows
    )


def _chain_key(tree: WorkTree, settings: Sequence[Path], key: str) -> tuple[str, bool]:
    """The key, widened to the whole chain where it names the first of one. It must be readable."""
    pointers, pointer = Pointers(tree), Pointer(tuple(map(tree.relative, settings)), key)
    entries = pointers.chain(pointer, Location())
    if not isinstance(pointers.follow(entries[0], Location()).value, str | int | float):
        raise GateError(
            f"{quote(key)} is not a model's name.", "Give `--key` the path of the name itself."
        )
    if len(entries) < 2 or not all(map(pointers.has, entries)):
        return key, False
    steps = zip(str(entries[0].key).split("."), str(entries[1].key).split("."), strict=True)
    return ".".join(first if first == second else "*" for first, second in steps), True


def _call(text: str) -> str | list[str]:
    return text if re.fullmatch(r"\S+\.py:[\w.]+", text) else shlex.split(text)


def _rows(file: Path | None, kind: str) -> list[Row]:
    if file is None:
        return []
    path, rows = os.fspath(file), []
    try:
        for line, row in read_rows(read_outside(file), path, kind, refuse):
            if not conforms(row, kind):
                raise GateError(violations(kind, row)[0].message, "Correct the row.", path, line)
            rows.append(row)
    except GateError as error:
        fix = f"{error.fix} `calibration-gate import table` converts other layouts."
        raise GateError(error.message, fix, *error.location) from None
    return rows


def _render(template: str, **values: object) -> str:
    environment = templates("gate.tasks.init", autoescape=False, keep_trailing_newline=True)
    environment.filters["yaml"] = _yaml
    return environment.get_template(f"{template}.j2").render(values)


def _yaml(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    if isinstance(value, int | float):
        return constant(value)
    text = str(value)
    return text if _PLAIN_SCALAR.fullmatch(text) else json.dumps(text, ensure_ascii=False)


def _slug(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name)[:100]
