"""What a seal covers, and that an edit under it is seen."""

import pytest
from changes import (
    errors_against_main,
)
from project import (
    Folder,
    as_csv,
    read_jsonl,
    rules,
    sha256,
)

import gate


def test_a_required_seal_must_be_there(project):
    project.config["require_seals"] = True
    project.seal()
    del project.scores[0]["row_sha256"]
    assert rules(project.report()) == {"broken-seal"}


def without(*columns):
    return lambda row: {name: row[name] for name in row if name not in columns}


def test_find_and_replace_breaks_the_seals_and_score_mends_them(team):
    team.replace_everywhere("m-2", "other-2")
    assert errors_against_main(team) == {"broken-seal", "restamped"}
    assert rules(team.check()) == {"broken-seal"}
    result = team.cli("import", "table", team.score_files[0], "--id", "id", "--as", "scores")
    assert result.exit_code == 2
    team.score()
    assert errors_against_main(team) == set()


def exported(team, edit):
    rows = [edit(row) for file in team.score_files for row in read_jsonl(file)]
    file = Folder(team.root.parent).put("export.csv", as_csv(rows))
    return team.cli("import", "table", file, "--id", "id", "--as", "scores", "--replace")


def test_import_neither_takes_a_broken_seal_nor_launders_an_edit(team):
    assert "Nothing changed" in exported(team, dict).output
    assert "seal is broken" in exported(team, lambda row: row | {"model": "other"}).stderr
    team.swap("other")
    copy = exported(team, lambda row: without("row_sha256")(row) | {"model": "other"})
    assert "but it has no seal" in copy.stderr
    copy = exported(
        team, lambda row: without("row_sha256", "code_sha256")(row) | {"model": "other"}
    )
    assert "the very time of another judge's score" in copy.stderr


@pytest.mark.parametrize("cell", ["mine", 7, {"a": 1}, "0" * 64])
def test_a_released_file_may_hold_anything_under_the_new_names(project, cell):
    names = ("row_sha256", "attempt", "rationale", "code_sha256")
    project.scores = [row | dict.fromkeys(names, cell) for row in project.scores]
    assert project.report().verdict == "pass"


def test_the_seal_follows_its_documented_recipe():
    row = {
        "id": 7.0,
        "dimension": "Risk",
        "locale": "pt_br",
        "score": "0,50",
        "model": "M",
        "scored_at": "t",
    }
    assert gate.seal(row) == sha256("7\nrisk\npt-BR\n1\n0.5\n\n\nm\n\n\n\n\n\nt\n1")


@pytest.mark.parametrize(
    "column",
    [
        "id",
        "locale",
        "run",
        "score",
        "error",
        "model",
        "provider",
        "served_model",
        "rubric_sha256",
        "params_sha256",
        "code_sha256",
        "case_sha256",
        "scored_at",
        "attempt",
        "dimension",
    ],
)
def test_every_part_of_a_row_is_under_its_seal(column):
    assert gate.seal({"id": "a", column: "2"}) != gate.seal({"id": "a"})


def test_a_time_in_another_iso_form_keeps_the_seal():
    times = (
        "2026-12-26T09:25:04.912Z",
        "2026-12-26 09:25:04.912000+00:00",
        "2026-12-26T06:25:04.912-03:00",
    )
    assert len({gate.seal({"id": 1, "scored_at": time}) for time in times}) == 1
