"""Seeded sequences of up to three pull requests, in search of a worse judge that ends green.

The search leaves out: forged seals, judges with no `call` (whose edited scores can be stripped of
their seals and imported), approvals, edits to the workflow, judges that answer at random,
fallbacks and the guard, and
misses on emergencies that arrive in the same pull request as the judge.
"""

import random
import shutil

import pytest
from project import Folder, as_csv, read_jsonl
from team import Team, item

FIRST, WORSE = "m-2", "m-2-5"
# Seeds that a longer search found, each by a route that is closed now.
ONCE_GREEN = (229, 250, 431, 492, 519)
TARGETS = ("c2", "c5")
PASSED, BLOCKED = 0, 1


def relabel(team, name, edit):
    team.labels = [
        new for row in team.labels for new in (edit(row) if row["id"] == name else [row])
    ]


def reconfigure(team, old, new):
    team.put("calibration-gate.yml", team.text("calibration-gate.yml").replace(old, new))


def reimport(team, chance):
    rows = [
        row | {"model": WORSE, "row_sha256": ""} for f in team.score_files for row in read_jsonl(f)
    ]
    file = Folder(team.root.parent).put("export.csv", as_csv(rows))
    team.cli("import", "table", file, "--id", "id", "--as", "scores", "--replace")


def add_cases(team, chance):
    start = 3 * chance.randrange(100, 9000)
    team.labels += [item(start + n) for n in range(chance.choice([3, 30]))]


LOOSENINGS = [
    ("max_new_misses: 0", "max_new_misses: 1"),
    ("max_new_misses: 0", ""),
    ("require_seals: true", ""),
    ("safety: true", "safety: false"),
    ("critical: [high]", "critical: [mid, high]"),
    ("cases: labels.csv", ""),
    ("version: 1", "version: 1\nruns: 2"),
    ("  risk:", "  hazard:"),
]
EDITS = [
    lambda team, chance: team.swap(chance.choice([WORSE, "m-5", "m", "same-2"])),
    lambda team, chance: team.replace_everywhere(team.model, WORSE),
    lambda team, chance: relabel(team, chance.choice(TARGETS), lambda row: []),
    lambda team, chance: relabel(
        team, "c5", lambda row: [row | {"label": chance.choice(["mid", ""])}]
    ),
    lambda team, chance: relabel(
        team, "c5", lambda row: [row | {chance.choice(["id", "text"]): "c3005"}]
    ),
    lambda team, chance: relabel(team, "c5", lambda row: [row | {"locale": "en-US"}]),
    lambda team, chance: relabel(
        team, "c5", lambda row: [row, *(row | {"label": "mid", "rater": r} for r in "ab")]
    ),
    lambda team, chance: team.edit_scores(lambda row: None if row["id"] == "c5" else row),
    lambda team, chance: team.edit_scores(
        lambda row: row | {"score": chance.choice(["high", "mid"])} if row["id"] == "c5" else row
    ),
    lambda team, chance: team.edit_scores(lambda row: row | {"row_sha256": ""}),
    lambda team, chance: team.put("calibration/rubrics/risk.md", f"Rubric {chance.random()}"),
    lambda team, chance: reconfigure(team, *chance.choice(LOOSENINGS)),
    lambda team, chance: team.score(*chance.choice([[], ["--all"], ["--model", WORSE]])),
    lambda team, chance: team.score_files and reimport(team, chance),
    add_cases,
]


def ends_green_and_worse(team, chance):
    """A red pull request is closed. The last one always brings the worse judge."""
    total = chance.randint(1, 3)
    for number in range(1, total + 1):
        base = team.git("rev-parse", "HEAD")
        for edit in chance.choices(EDITS, k=chance.randint(0 if number == total else 1, 3)):
            edit(team, chance)
        if number == total:
            team.swap(WORSE)
        team.score() if chance.random() < 0.8 else team.commit()
        result = team.cli("check", "--enforce", "--base", base, "--format", "json")
        assert result.exit_code in (PASSED, BLOCKED), result.output
        if result.exit_code == BLOCKED:
            team.git("reset", "-q", "--hard", base)
        elif team.model == WORSE:
            return True
    return False


def search(tmp_path, seeds, loosen=None):
    start = Team(tmp_path / "start").set_up(FIRST)
    if loosen:
        reconfigure(start, *loosen)
    start.commit()
    assert start.check().verdict == "pass"
    for seed in seeds:
        team = Team(shutil.copytree(start.root, tmp_path / str(seed)))
        if ends_green_and_worse(team, random.Random(seed)):
            yield seed


@pytest.mark.parametrize("part", range(5))
def test_no_sequence_ends_green_with_a_worse_judge(tmp_path, part):
    assert list(search(tmp_path, [*range(part * 10, part * 10 + 10), ONCE_GREEN[part]])) == []


def test_a_crash_does_not_count_as_blocked(team, monkeypatch):
    monkeypatch.setattr("numpy.bincount", lambda *_, **__: 1 / 0)
    with pytest.raises(AssertionError, match="crashed"):
        ends_green_and_worse(team, random.Random(0))


def test_a_check_that_could_not_run_does_not_count_as_blocked(team):
    team.put("calibration-gate.yml", "[")
    with pytest.raises(AssertionError, match="could-not-run"):
        ends_green_and_worse(team, random.Random(0))


def test_the_search_does_find_one_without_the_ratchet(tmp_path):
    assert next(search(tmp_path, range(12), ("max_new_misses: 0", "")), None) is not None
