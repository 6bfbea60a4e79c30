"""What each release wrote, and what was written against it, keeps working."""

import json
import shutil
import subprocess
import sys
from functools import cache

import pytest
import yaml
from loopback import case_of, completion
from project import LEVELS, ROOT, Folder, as_csv, cli
from release import RELEASES, Release
from team import JUDGE, item

SURFACE = """
import inspect, json, click, gate, gate.guard, gate.runtime
from gate.cli import main

def options(command, path):
    for p in command.params:
        for name in p.opts if isinstance(p, click.Option) else ["argument"]:
            for choice in getattr(p.type, "choices", [""]):
                yield f"{path} {name} {choice}"
    context = click.Context(command)
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from options(command.get_command(context, name), f"{path} {name}")

def signature(name, thing):
    yield name
    if inspect.isfunction(thing):
        for at, p in enumerate(inspect.signature(thing).parameters.values()):
            yield f"{name}({p.name}, {at if p.kind == p.POSITIONAL_OR_KEYWORD else p.kind})"
    elif inspect.isclass(thing):
        for member, value in vars(thing).items():
            if member == "__init__" or not member.startswith("_"):
                yield from signature(f"{name}.{member}", value)

found = list(options(main, ""))
for module, names in [(gate, gate.__all__), (gate.guard, gate.guard.__all__),
                      (gate.runtime, ["load_guard", "assert_model"])]:
    for name in names:
        found += signature(f"{module.__name__}.{name}", getattr(module, name))
print(json.dumps([gate.__file__, found]))
"""


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    return cache(lambda commit: Release(commit, tmp_path_factory.mktemp(commit)))


@pytest.fixture(params=RELEASES)
def release(request, unpacked):
    return unpacked(request.param)


def fields_of(value, path="report"):
    if isinstance(value, dict):
        return {path}.union(*(fields_of(each, f"{path}.{key}") for key, each in value.items()))
    if isinstance(value, list):
        return {path}.union(*(fields_of(each, f"{path}[]") for each in value))
    return {path}


def assert_holds(old, new, path="report"):
    """Today's report may have more fields, and the same value in each of the old ones."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_holds(value, new[key], f"{path}.{key}")
    elif isinstance(old, list) and old and isinstance(old[0], dict):
        for number, pair in enumerate(zip(old, new, strict=True)):
            assert_holds(*pair, f"{path}.{number}")
    else:
        assert old == new, path


def assert_same_as_released(release, repo):
    repo.commit()
    old = json.loads(release.run(repo.root, "check", "--format", "json", "--base", "HEAD"))
    new = repo.check(base="HEAD").to_dict()
    assert old["verdict"] == "pass"
    fields = {key for found in old.pop("findings") for key in found}
    assert fields <= set(new["findings"][0])
    assert_holds(old, new)
    assert repo.cli("score", "--dry-run").stdout.startswith("0 calls")


def test_a_project_that_the_release_wrote(release, tmp_path, server):
    repo = Folder(tmp_path)
    rows = [
        {"id": n, "dimension": "risk", "locale": "pt_BR", "label": LEVELS[n % 3], "text": f"é {n}"}
        for n in range(30)
    ]
    repo.put("sheet.csv", as_csv(rows, ";"))
    repo.put("app.yml", "model: simulated\n")
    repo.commit()
    release.run(repo.root, "import", "table", "sheet.csv", "--id", "id", "--output", "labels.csv")
    release.run(
        repo.root, "init", "--labels", "labels.csv", "--settings", "app.yml", "--key", "model"
    )
    repo.commit()
    server.respond = lambda request: completion(LEVELS[max(int(case_of(request)[2:]), 1) % 3])
    release.run(repo.root, "score", "--base-url", server.url)
    assert_same_as_released(release, repo)


@pytest.mark.parametrize("release", RELEASES[1:], indirect=True)
def test_a_project_that_the_release_scored_with_the_teams_own_code(release, tmp_path):
    repo = Folder(tmp_path)
    repo.put("labels.csv", as_csv([item(number) for number in range(90)]))
    repo.put("app.yml", "model: m-2\n")
    repo.put("judge.py", JUDGE)
    repo.commit()
    files = ["--labels", "labels.csv", "--settings", "app.yml"]
    release.run(repo.root, "init", *files, "--key", "model", "--call", "judge.py:grade")
    repo.commit()
    release.run(repo.root, "score")
    assert_same_as_released(release, repo)


def test_a_failing_report_keeps_its_fields_and_its_errors(release, project):
    project.dimensions["risk"]["min_recall"] = 0.9
    base = project.save()
    project.model = "judge-b"
    project.rescore(lambda row: "low" if int(row["id"][1:]) < 40 else row["label"])
    project.save()
    command = ["check", "--format", "json", "--base", base]
    old, new = (
        json.loads(release.run(project.root, *command)),
        json.loads(project.succeed(*command)),
    )
    assert (old["verdict"], new["verdict"]) == ("fail", "fail")
    assert fields_of(old) - fields_of(new) == set()
    was, now = (
        {(f["rule"], f["dimension"]) for f in report["findings"] if f["severity"] == "error"}
        for report in (old, new)
    )
    assert was <= now


@pytest.mark.parametrize("name", ["health-assistant", "guard"])
def test_the_releases_examples(release, tmp_path, name):
    copy = shutil.copytree(release.root / "examples" / name, tmp_path / name)
    assert_same_as_released(release, Folder(copy))


def test_the_released_imports_flags_inputs_and_rules_are_still_there(release):
    home, old = json.loads(release.python(SURFACE))
    _, new = json.loads(subprocess.check_output([sys.executable, "-c", SURFACE], cwd=ROOT))
    assert home.startswith(str(release.root))
    assert len(old) > 150
    assert set(old) - set(new) == set()
    was, now = (yaml.safe_load((top / "action.yml").read_text()) for top in (release.root, ROOT))
    assert all(was[part].keys() <= now[part].keys() for part in ("inputs", "outputs"))
    assert set(release.run(ROOT, "explain").split()) <= set(cli("explain").stdout.split())
