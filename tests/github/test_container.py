"""The real Dockerfile, run as the Actions runner runs it: with Docker, or else with buildah.

IMAGE_BUILD_FLAGS adds flags to buildah's build, such as another BASE_IMAGE.
"""

import json
import os
import re
import shlex
import subprocess

import pytest
from application import Application
from containers import output_of, works
from project import ROOT
from runner import NO_SERVER, Step, read_outputs

pytestmark = pytest.mark.container
IMAGE = "localhost/calibration-gate-test"
BASE = "docker.io/library/python:3.12-slim"
RUNNER_UID = 1001
MODERN_SYNTAX = """
class Shown:
    async def show(self, value, /, *, width=8) -> str:
        match value:
            case [first, *_] if (size := len(value)):
                return f"{first!r:>{width}} of {size=}" "é" f'{value[0]:{width}.{size}}{{}}'
        return (lambda: u"none" f"")()
"""


@pytest.fixture(scope="module")
def launch():
    """A function from mounts, variables and arguments to a finished container."""
    has_docker = works("docker", "info")
    engine = "docker" if has_docker else "buildah"
    flags = [] if has_docker else shlex.split(os.environ.get("IMAGE_BUILD_FLAGS", ""))
    if not (has_docker or flags or works("buildah", "inspect", "--type", "image", BASE)):
        pytest.skip(f"needs a running Docker engine, or buildah with {BASE} pulled")
    subprocess.run([engine, "build", *flags, "-t", IMAGE, ROOT], check=True)
    if has_docker:
        # Not --rm, with which Podman 4.3 tells Docker's client that every container exited 0.
        container = f"calibration-gate-test-{os.getpid()}"
        start, target = ["docker", "run", "--name", container, "--network", "none"], [IMAGE]
    else:
        container = output_of("buildah", "from", "--pull-never", IMAGE)
        image = json.loads(output_of("buildah", "inspect", "--type", "image", IMAGE))
        start, target = (
            ["buildah", "run"],
            [container, "--", *image["OCIv1"]["config"]["Entrypoint"]],
        )

    def run(mounts, variables=None, arguments=()):
        options = [f"--volume={host}:{inside}" for inside, host in mounts.items()]
        if variables:
            options += ["--workdir" if has_docker else "--workingdir", "/github/workspace"]
            options += [f"--env={name}={value}" for name, value in variables.items()]
        done = subprocess.run(
            [*start, *options, *target, *arguments], capture_output=True, text=True
        )
        if has_docker:
            output_of("docker", "rm", container)
        return done

    yield run
    if not has_docker:
        output_of("buildah", "rm", container)
    output_of(engine, "rmi", IMAGE)


def as_the_runner(launch, project, tmp_path, **inputs):
    commands = tmp_path / "commands"
    commands.mkdir()
    for name in ("output", "summary"):
        (commands / name).touch()
    if os.geteuid() == 0:
        subprocess.run(["chown", "-R", str(RUNNER_UID), project.root], check=True)
    variables = {
        "HOME": "/github/home",
        "GITHUB_ACTIONS": "true",
        "GITHUB_API_URL": NO_SERVER,
        "GITHUB_OUTPUT": "/github/file_commands/output",
        "GITHUB_STEP_SUMMARY": "/github/file_commands/summary",
        "INPUT_REPORT-DIR": "out",
        **{f"INPUT_{name.upper()}": value for name, value in inputs.items()},
    }
    result = launch(
        {"/github/workspace": project.root, "/github/file_commands": commands}, variables
    )
    outputs = read_outputs((commands / "output").read_text())
    return Step(
        result.returncode,
        result.stdout + result.stderr,
        outputs,
        (commands / "summary").read_text(),
    )


@pytest.mark.parametrize(
    ("model", "enforce", "code", "verdict", "levels"),
    [
        ("judge-a", "true", 0, "pass", []),
        ("judge-b", "true", 1, "fail", ["error"]),
        ("judge-b", "false", 0, "fail", ["warning"]),
    ],
    ids=["green", "red", "inert"],
)
def test_the_action(launch, project, tmp_path, model, enforce, code, verdict, levels):
    project.save()
    project.model = model
    project.put("gate/__init__.py", "raise SystemExit('the workspace shadows the action')")
    project.save()
    step = as_the_runner(launch, project, tmp_path, enforce=enforce, base="HEAD^")
    assert (step.code, step.outputs.get("verdict")) == (code, verdict), step.log
    assert [note["level"] for note in step.commands] == levels
    assert f"Calibration gate: {verdict}" in step.summary
    assert "Against the base" in step.summary
    assert step.outputs["report"] == "out/report.json"
    assert (project.root / "out/report.json").stat().st_uid == project.root.stat().st_uid


def test_the_command_line(launch, project):
    project.model = "judge-b"
    project.labels[0]["id"] = ""
    project.save()
    mounts = {"/github/workspace": project.root}
    bare = launch(mounts)
    assert (bare.returncode, bare.stdout[:5]) == (0, "FAIL:"), bare.stderr
    enforced = launch(mounts, arguments=["check", "--enforce", "--format", "json"])
    assert enforced.returncode == 1
    assert "must not be blank" in json.loads(enforced.stdout)["findings"][0]["message"]


@pytest.mark.parametrize(
    ("model", "code", "said"), [("judge-a", 0, "PASS:"), ("judge-b", 1, "FAIL:")]
)
def test_docker_run_as_the_manual_types_it(launch, project, model, code, said):
    if not works("docker", "info"):
        pytest.skip("needs a running Docker engine")
    project.model = model
    project.save()
    manual = "".join((ROOT / page).read_text() for page in ("README.md", "docs/action.md"))
    (typed,) = set(re.findall(r"^docker run .*", manual, re.MULTILINE))
    command = typed.replace(" calibration-gate ", f" --network none {IMAGE} ", 1)
    done = subprocess.run(["bash", "-c", command], cwd=project.root, capture_output=True, text=True)
    assert done.stdout.startswith(said), done.stderr
    if code and works("docker", "run", "--rm", "--network=none", "--entrypoint=false", IMAGE):
        pytest.skip("the verdict is right, but this engine loses every exit code under --rm")
    assert done.returncode == code


def test_the_image_accepts_a_lock_written_by_this_python(launch, tmp_path, server, monkeypatch):
    app = Application(tmp_path / "app").set_up(server, monkeypatch)
    # Pythons differ in the trees that they make of these.
    helper = "src/surgery/post.py"
    app.put(helper, app.text(helper) + MODERN_SYNTAX)
    assert app.calls_to_score()
    assert helper in app.text("calibration-gate.lock")

    def check():
        app.commit()
        arguments = ["check", "--enforce", "--format", "json"]
        done = launch({"/github/workspace": app.root}, arguments=arguments)
        findings = json.loads(done.stdout)["findings"]
        return done.returncode, "stale-scores" in [finding["rule"] for finding in findings]

    assert check() == (0, False)
    # With other bytes, the image has to parse the module and arrive at the same hash.
    app.edit(helper, "def tidy", "# A comment.\ndef tidy")
    assert check() == (0, False)
    app.edit(helper, ".strip()", ".lower()")
    assert check() == (1, True)
