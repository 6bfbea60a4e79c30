import json
import re

import pytest
import yaml
from project import ROOT, failing_report
from runner import run_action, through_the_entrypoint

from gate import Finding
from gate.render import markdown


def test_outputs(project):
    project.drop("tone", labels=False)
    project.save()
    step = run_action(project.root, enforce=" True ", report_dir="out/gate")
    assert step.outputs == {
        "verdict": "pass",
        "enforced": "true",
        "kappa": '{"risk": 1.0, "tone": null}',
        "report": "out/gate/report.json",
    }
    assert set(step.outputs) == set(yaml.safe_load((ROOT / "action.yml").read_text())["outputs"])


@pytest.mark.parametrize(
    ("inputs", "code", "level"),
    [({}, 0, "warning"), ({"enforce": ""}, 0, "warning"), ({"enforce": "true"}, 2, "error")],
)
def test_a_broken_config_stops_only_an_enforced_step(project, inputs, code, level):
    project.put("calibration-gate.yml", "version: 1\njudge: [\n")
    step = run_action(project.root, **inputs)
    assert (step.code, step.outputs["verdict"]) == (code, "error")
    (note,) = step.commands
    assert (note["level"], note["file"], note["line"]) == (level, "calibration-gate.yml", "2")
    assert ("not enforcing" in step.log) == (code == 0)
    assert json.loads(project.text(step.outputs["report"]))["verdict"] == "error"


@pytest.mark.parametrize(
    ("model", "enforce", "code"),
    [("judge-a", "true", 0), ("judge-b", "false", 0), ("judge-b", "true", 1), (None, "true", 2)],
)
def test_the_entrypoint_gives_what_the_action_gives(project, model, enforce, code):
    project.model = model
    project.save()
    step = run_action(project.root, enforce=enforce, start=through_the_entrypoint)
    assert step.code == code
    assert step == run_action(project.root, enforce=enforce)


@pytest.mark.parametrize("typo", ["ture", "yes", "1", "tRUE"])
def test_a_mistyped_enforce_does_not_switch_the_gate_off(project, typo):
    project.save()
    step = run_action(project.root, enforce=typo)
    assert (step.code, step.outputs["verdict"]) == (2, "error")


def test_ten_annotations_a_level_and_every_finding_in_the_summary(project):
    project.save()
    for number in range(14):
        project.put(
            f"scores/bad{number}.jsonl", f'{{"{"a" * (number + 1)}": 1, "{"a" * (number + 1)}": 2}}'
        )
    project.commit()
    step = run_action(project.root, enforce="true")
    assert [note["level"] for note in step.commands] == ["error"] * 10
    assert "5 others" in step.commands[-1]["message"]
    assert step.summary.count("**error**") == 14


def test_a_summary_too_large_for_github_is_cut_between_findings():
    findings = [Finding("invalid-record", "error", None, "é" * 900, "Mend it.")] * 900
    summary = markdown.render(failing_report(findings), max_bytes=1024 * 1024)
    assert 1_000_000 < len(summary.encode()) <= 1024 * 1024
    assert summary.count("Mend it.") + int(re.search(r"(\d+) more findings", summary)[1]) == 900


def test_paths_are_relative_to_the_repository(project, tmp_path):
    project.model = "judge-b"
    project.write()
    project.git("init", "-q", str(tmp_path))
    project.git("add", "-A")
    step = run_action(tmp_path, config="repo/calibration-gate.yml", enforce="true")
    assert step.annotations("stale-scores")[0]["file"] == "repo/settings.yml"


def test_a_report_that_cannot_be_written_leaves_the_verdict(project):
    project.save()
    step = run_action(project.root, enforce="true", report_dir="labels.csv/out")
    assert (step.code, step.outputs["verdict"]) == (0, "pass")
    assert [note["level"] for note in step.commands] == ["warning"]


def test_findings_link_to_the_docs_of_the_version_in_use(project):
    project.model = "judge-b"
    project.save()
    place = {"SERVER_URL": "https://git.example", "ACTION_REPOSITORY": "o/gate", "ACTION_REF": "v1"}
    step = run_action(project.root, env={f"GITHUB_{key}": value for key, value in place.items()})
    link = "https://git.example/o/gate/blob/v1/docs/rules.md#stale-scores"
    assert link in step.summary
    assert link in step.commands[0]["message"]
