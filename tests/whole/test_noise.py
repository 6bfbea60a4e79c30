"""A team lives with a wavering judge, from `init` through a chain of pull requests."""

import pytest
from project import only, read_jsonl, rules
from team import Team
from wavering import WaveringTeam, reconfigure

KEY = "critical_runs: 5"


@pytest.fixture
def team(tmp_path):
    return WaveringTeam(tmp_path / "repo").set_up()


def head(team):
    return team.git("rev-parse", "HEAD")


def misses(team):
    rows = (row for file in team.score_files for row in read_jsonl(file))
    return sum(int(row["id"][1:]) % 3 == 2 and row["score"] != "high" for row in rows)


def reworded_and_scored(team, number):
    base = head(team)
    team.put("calibration/rubrics/risk.md", f"Rate the risk. Wording {number}.")
    team.score()
    return team.check(base=base)


def test_a_comment_is_green_and_so_is_asking_again(team):
    base, before = head(team), misses(team)
    team.put("judge.py", team.text("judge.py") + "# a comment\n")
    team.commit()
    assert team.check(base=base).verdict == "pass"
    seen = {before}
    for _ in range(4):
        team.score("--all")
        seen.add(misses(team))
        assert rules(team.check(base=base)) == set()
    assert len(seen) > 1


def test_harmless_pull_requests_are_green_and_one_lost_emergency_is_then_red(team):
    rises = 0
    for number in range(10):
        before = misses(team)
        assert rules(reworded_and_scored(team, number)) == set()
        rises += misses(team) > before
    assert rises >= 2
    base = head(team)
    team.swap("m-5")
    for _ in range(3):  # Asking again does not clear it.
        team.score("--all")
        report = team.check(base=base)
        assert "recall-dropped" in rules(report)
        assert "c5" in only(report, "recall-dropped").message


def test_without_the_key_the_same_judge_is_blocked_and_told_of_the_key(team):
    reconfigure(team, KEY, "")
    team.score()
    reports = (reworded_and_scored(team, number) for number in range(10))
    red = next(report for report in reports if "recall-dropped" in rules(report))
    assert "critical_runs" in repr(only(red, "recall-dropped"))


@pytest.fixture
def team_without_the_key(tmp_path):
    team = Team(tmp_path / "repo").set_up()
    reconfigure(team, KEY, "# the key")
    team.edit_scores(lambda row: row if row["run"] == 1 else None)
    team.commit()
    return team


def test_adding_the_key_is_green_once_the_repeats_are_scored(team_without_the_key):
    team = team_without_the_key
    base, before = head(team), team.check()
    assert before.verdict == "pass"
    reconfigure(team, "# the key", KEY)
    team.commit()
    assert rules(team.check(base=base)) == {"missing-scores"}
    assert f"{30 * 4} calls" in team.succeed("score")
    team.commit()
    after = team.check(base=base)
    assert after.verdict == "pass"
    assert after.dimensions["risk"].kappa == before.dimensions["risk"].kappa


def test_adding_the_key_does_not_let_a_worse_judge_in(team_without_the_key):
    team = team_without_the_key
    base = head(team)
    reconfigure(team, "# the key", KEY)
    team.swap("m-2-5")
    team.score()
    assert rules(team.check(base=base)) & {"recall-dropped", "constants-changed"}
