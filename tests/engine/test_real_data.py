"""Published human labels against real judges, with figures computed by scikit-learn."""

import csv
import random
import re
import shutil

import pytest
from project import only, shared

import gate

CONFIGS = [
    "triage/calibration-gate.yml",
    "suicide-risk/calibration-gate.yml",
    "rtp-lx/calibration-gate.yml",
    "rtp-lx/acs.yml",
]


def copy_of(name, tmp_path):
    source = shared("data") / name
    for file in source.parent.iterdir():
        shutil.copyfile(file, tmp_path / file.name)
    return tmp_path / source.name


@pytest.mark.parametrize("name", CONFIGS)
def test_every_expected_figure(name, tmp_path):
    config = copy_of(name, tmp_path)
    with (shared("data") / "expected.csv").open() as file:
        expected = [row for row in csv.DictReader(file) if row["config"] == name]
    assert expected
    reports = {}
    for model in {row["model"] for row in expected}:
        config.write_text(re.sub(r"model: [^}]+", f"model: {model}", config.read_text()))
        reports[model] = gate.check(config).to_dict()
    for row in expected:
        got = reports[row["model"]]["dimensions"][row["dimension"]]
        columns = ["pairs", "kappa", "critical_recall"]
        if row["locale"]:
            got = got["locales"][row["locale"]]
        else:
            columns += ["unscored", "kappa_worst_case", "kappa_unweighted"]
        for column in columns:
            wanted = pytest.approx(float(row[column]), abs=1e-9) if row[column] else None
            assert got[column] == wanted, (row, column)


@pytest.mark.parametrize("name", [CONFIGS[0], CONFIGS[2]])
def test_shuffled_rows_give_the_same_figures(name, tmp_path):
    def figures():
        dimensions = gate.check(config).to_dict()["dimensions"]
        for dimension in dimensions.values():
            for item in dimension["disagreements"]:
                del item["line"]
        return dimensions

    config = copy_of(name, tmp_path)
    before = figures()
    for file in tmp_path.glob("*.csv"):
        header, *rows = file.read_text().splitlines()
        random.Random(1).shuffle(rows)
        file.write_text("\n".join([header, *rows]))
    assert figures() == before


def test_the_paradox_is_told_from_real_disagreement():
    report = gate.check(shared("data") / CONFIGS[2])
    messages = {f.dimension: f.message for f in report.findings if f.rule == "low-agreement"}
    assert "kappa paradox" in messages["SelfHarm"]
    assert "real disagreement" in messages["Violence"]


def test_a_passing_kappa_still_names_the_missed_emergencies():
    report = gate.check(shared("data") / CONFIGS[0])
    assert report.verdict == "pass"
    assert "caught 11 of 15 emergencies every time" in only(report, "critical-missed").message
