"""`history` on real repositories."""

import json
import random

import pytest
from application import Application
from guard_project import GuardProject
from project import Folder, rules

from gate.engine.history import walk
from gate.render.summary import headline


def told(project, *arguments):
    return json.loads(project.succeed("history", "--format", "json", *arguments))


def commits(history):
    return [entry["commit"] for entry in history["entries"]]


def add_emergencies(project, *ids):
    row = {"dimension": "risk", "locale": "en", "label": "high"}
    project.labels += [row | {"id": name} for name in ids]


def missing(*ids):
    return lambda row: "low" if row["id"] in ids else row["label"]


def test_each_change_has_an_entry_with_the_verdict_of_a_check_against_its_parent(project):
    project.put("README.md", "Before the gate.")
    project.commit()
    first = project.save()
    project.put("calibration-gate.yml", project.text("calibration-gate.yml") + "# A comment.\n")
    project.put("settings.yml", project.text("settings.yml") + "port: 1\n")
    project.commit()
    project.config["min_kappa"] = 0.5
    lowered = project.save()
    checked = project.check(base="HEAD^")
    project.model = "judge-b"
    stale = project.save()
    project.rescore(missing("c2"))
    scored = project.save()
    project.put("labels.csv", "Nothing that is uncommitted counts.")

    history = told(project)
    assert commits(history) == [first, lowered, stale, scored]
    one, two, three, four = history["entries"]
    assert [e["verdict"] for e in (one, two, three)] == ["pass", "fail", "fail"]
    assert set(two["errors"]) == {f.rule for f in checked.findings if f.severity == "error"}
    assert two["changes"] == ["In the config, `min_kappa` went from 0.6 to 0.5."]
    assert three["changes"] == ["On `risk`, `tone`, the model went from `judge-a` to `judge-b`."]
    assert "stale-scores" in three["errors"]
    assert three["dimensions"]["risk"]["judge_changed"]
    assert four["dimensions"]["risk"]["critical_recall"] == 0.95
    assert (history["commits"], history["gaps"]) == (6, [])


def test_a_merge_is_one_entry_and_unrelated_commits_are_not_checked(project, monkeypatch):
    first = project.save()
    project.git("checkout", "-qb", "side")
    project.rubric = "Edited.\n"
    project.save()
    project.rescore()
    project.save()
    project.git("checkout", "-q", "main")
    project.put("app/main.py", "")
    project.commit()
    project.git("merge", "--no-edit", "side")
    visits, visit = [], walk.Walk._visit
    monkeypatch.setattr(walk.Walk, "_visit", lambda *given: visits.append(visit(*given)))
    history = told(project)
    assert commits(history) == [first, project.git("rev-parse", "HEAD")]
    assert history["entries"][1]["verdict"] == "pass"
    assert len(visits) == 2


def test_a_new_file_under_a_glob_is_seen(project):
    project.save()
    project.put("scores/more.jsonl", "not JSON\n")
    added = project.commit()
    last = told(project)["entries"][-1]
    assert (last["commit"], last["verdict"]) == (added, "fail")


def test_first_sight_counts_only_items_that_met_an_unchanged_judge(project):
    project.save()
    add_emergencies(project, "a", "b", "c", "d")
    project.rescore(missing("a"))
    project.save()
    project.rubric = "Tuned.\n"
    add_emergencies(project, "with-the-edit")
    project.rescore()
    project.save()
    project.rubric = "Tuned again.\n"
    add_emergencies(project, "scored-a-commit-later")
    project.save()
    project.rescore()
    project.save()
    expected = {"risk": {"items": 4, "recall_then": 0.75, "recall_now": 1.0}}
    assert told(project)["first_sight"] == expected


def test_an_old_case_under_a_new_id_is_no_first_sight_and_no_text_is_told(project):
    project.use_cases()
    project.save()
    for row in (*project.labels, *project.cases):
        row["id"] = row["id"].replace("c2", "renamed")
    project.rescore()
    project.save()
    history = told(project)
    assert (len(history["entries"]), history["first_sight"]) == (2, {})
    assert "private" not in json.dumps(history)


def test_a_broken_or_deleted_config_is_named_and_hides_no_change(project):
    project.save()
    project.put("calibration-gate.yml", "judge: [")
    project.commit()
    project.config_path.unlink()
    project.commit()
    project.model = "judge-b"
    project.rescore()
    project.save()
    _, broken, gone, back = told(project)["entries"]
    assert (broken["verdict"], gone["verdict"]) == ("error", "error")
    assert "calibration-gate.yml:1" in broken["problem"]
    assert "is gone" in gone["problem"]
    assert "from `judge-a` to `judge-b`" in back["changes"][0]


@pytest.mark.parametrize("lost", [":scores/all.jsonl", ":scores", "^{tree}"])
def test_a_commit_that_git_cannot_give_is_named_and_the_rest_is_read(project, lost):
    saved = []
    for name in "abcd":
        add_emergencies(project, name)
        project.rescore()
        saved.append(project.save())
    project.lose(saved[1] + lost)
    history = told(project)
    assert commits(history) == saved
    assert [e["verdict"] for e in history["entries"]] == ["pass", "error", "pass", "pass"]
    assert [bool(e["problem"]) for e in history["entries"]] == [False, True, True, False]


def test_a_shallow_clone_is_named(project, tmp_path):
    project.save()
    head = project.save()
    project.git("clone", "-q", "--depth=1", project.root.as_uri(), str(tmp_path / "clone"))
    clone = Folder(tmp_path / "clone")
    history = told(clone)
    assert (commits(history), history["shallow"]) == ([head], True)
    assert "this commit alone" in history["entries"][0]["problem"]
    for name in ("text", "markdown", "html"):
        assert "--unshallow" in clone.succeed("history", "--format", name)


def test_a_renamed_config_is_followed(project):
    project.write().config_path.rename(project.root / "old.yml")
    first = project.commit()
    project.git("mv", "old.yml", "calibration-gate.yml")
    moved = project.commit()
    history = told(project)
    assert commits(history) == [first, moved]
    assert "moved from `old.yml`" in history["entries"][1]["changes"][0]


def test_since_takes_a_date_or_a_commit_and_names_the_judge_at_the_start(project, monkeypatch):
    saved = []
    for month in (1, 2, 3):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2025-0{month}-01T00:30:00+02:00")
        project.model = f"judge-{month}"
        saved.append(project.save())
    for since in ("2025-02-01", saved[0]):
        history = told(project, "--since", since)
        assert commits(history) == saved[1:]
        assert "`judge-1`" in history["gaps"][0]
    assert commits(told(project, "--since", "2030-01-01")) == []
    refused = project.cli("history", "--since", "2025-13-01")
    assert refused.exit_code == 2
    assert "neither a date nor a commit" in refused.output


def test_with_nothing_to_read_it_says_why(project):
    assert "no git repository" in project.write().cli("history").output
    project.git("init", "-q")
    assert "no commit" in project.cli("history").output
    project.git("commit", "--allow-empty", "-m", "empty")
    assert "No commit has the config" in project.cli("history").output


def test_over_a_seeded_run_of_edits_every_commit_has_the_errors_that_check_gave_it(project):
    chance, expected = random.Random(3), {}
    project.dimensions["risk"] |= {"min_recall": 0.8, "max_new_misses": 0}
    project.use_cases()
    project.save()
    edits = [
        lambda: project.rescore(missing(f"c{chance.randrange(2, 30, 3)}")),
        lambda: project.drop("risk", lambda row: chance.random() < 0.1),
        lambda: project.config.update(min_kappa=round(chance.uniform(0.5, 0.9), 3)),
        lambda: setattr(project, "rubric", f"Edition {chance.random()}.\n"),
        lambda: chance.choice(project.cases).update(text=f"rewritten {chance.random()}"),
    ]
    for edit in chance.sample(edits * 2, 10):
        edit()
        commit = project.save()
        expected[commit] = rules(project.check(base="HEAD^"))
    found = {entry["commit"]: set(entry["errors"]) for entry in told(project)["entries"][1:]}
    assert found == expected
    assert len(set().union(*found.values())) >= 3


def test_the_guard_has_its_figures(tmp_path):
    project = GuardProject(tmp_path)
    project.save()
    (entry,), report = told(project)["entries"], project.check()
    assert (entry["verdict"], entry["guard"]["recall"]) == (report.verdict, report.guard.recall)


def test_a_tracked_judge_changes_with_its_code_and_not_with_a_comment(
    tmp_path, server, monkeypatch
):
    app, post = Application(tmp_path / "app").set_up(server, monkeypatch), "src/surgery/post.py"
    app.commit()
    known = len(told(app)["entries"])
    app.edit(post, "def tidy", "# A comment.\ndef tidy")
    app.commit()
    edits = []
    for old, new in (("strip()", "lstrip()"), ("lstrip()", "rstrip()")):
        app.edit(post, old, new)
        edits.append(app.commit())
    entries = told(app)["entries"][known:]
    assert [entry["commit"] for entry in entries] == edits
    assert all(post in each["changes"][0] and "stale-scores" in each["errors"] for each in entries)


def test_a_change_that_only_lacks_approval_reads_unlike_a_failed_judge(project):
    project.save()
    project.config["min_kappa"] = 0.5
    project.save()
    assert headline(project.check(base="HEAD^")) == "this change needs a reviewer's approval."
    project.config["min_kappa"] = 0.4
    project.rubric = "Edited.\n"
    project.save()
    assert "fit for use" in headline(project.check(base="HEAD^"))
    project.rescore()
    project.save()
    entries = told(project)["entries"]
    assert [entry["verdict"] for entry in entries[1:3]] == ["fail", "fail"]
    assert project.succeed("history").count("needed a reviewer's approval") == 1
    assert entries[3]["changes"][0].endswith("scores were replaced.")


@pytest.mark.parametrize("is_edited", [False, True])
def test_the_first_scores_change_no_judge_but_an_edit_does(
    tmp_path, server, monkeypatch, is_edited
):
    app, post = Application(tmp_path / "app").set_up(server, monkeypatch), "src/surgery/post.py"
    root = tmp_path / "app"
    for path in [*root.rglob("calibration-gate.lock"), *root.rglob("scores/*.jsonl")]:
        path.unlink()
    app.commit()
    assert "not scored yet" in told(app)["entries"][-1]["changes"][-1]
    if is_edited:
        app.edit(post, "strip()", "lstrip()")
    app.succeed("score")
    app.commit()
    last = told(app)["entries"][-1]
    assert {each["judge_changed"] for each in last["dimensions"].values()} == {is_edited}
    assert last["changes"][0].endswith(f"input changed in `{post}`.") == is_edited

    app.edit(post, "strip()", "strip().lower()")
    app.commit()
    app.succeed("score")
    app.commit()
    assert told(app)["entries"][-1]["changes"][0].endswith("the lock recorded the judge's code.")
