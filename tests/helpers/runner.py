"""Runs the action as the Actions runner does, and reads its output as the runner would."""

import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import click
from in_process import run
from project import COMMAND

from gate.github import action

NO_SERVER = "http://127.0.0.1:9"


@dataclass
class Step:
    code: int
    log: str
    outputs: dict
    summary: str

    @property
    def commands(self):
        found = []
        for line in re.split(r"[\r\n]", self.log):
            if match := re.match(r"\s*::([\w-]+) ?(.*?)::(.*)", line):
                pairs = (pair.split("=", 1) for pair in match[2].split(",") if pair)
                properties = {key: unquote(value) for key, value in pairs}
                found.append({"level": match[1], "message": unquote(match[3]), **properties})
            elif match := re.search(r"##\[([\w-]+)", line):
                found.append({"level": f"legacy {match[1]}", "message": line})
        return found

    def annotations(self, rule):
        """A title names the gravest rules of one cause, and the message any that they explain."""
        named = re.compile(rf"(^|, |explains ){rule}\b")
        return [c for c in self.commands if any(map(named.search, _wording(c)))]


def _wording(command):
    return command.get("title", ""), *re.findall(r"This also explains .*", command["message"])


def read_outputs(text):
    return {m[1]: m[3] for m in re.finditer(r"^([\w-]+)<<(.+)\n(.*?)\n\2$", text, re.MULTILINE)}


def in_this_process(workspace, variables):
    command = click.Command("action", callback=lambda: sys.exit(action.main()))
    result = run(command, cwd=workspace, env=variables)
    return result.exit_code, result.stdout_bytes + result.stderr_bytes


def through_the_entrypoint(workspace, variables):
    result = subprocess.run(COMMAND, cwd=workspace, env=os.environ | variables, capture_output=True)
    return result.returncode, result.stdout + result.stderr


def run_action(workspace, *, event=None, env=None, start=in_this_process, **inputs):
    with tempfile.TemporaryDirectory() as scratch:
        output, summary, payload = (Path(scratch, name) for name in ("out", "summary", "event"))
        output.touch()
        summary.touch()
        name, body = event or ("workflow_dispatch", {})
        payload.write_text(json.dumps(body))
        variables = {
            "GITHUB_ACTIONS": "true",
            "GITHUB_API_URL": NO_SERVER,
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(payload),
            "GITHUB_OUTPUT": str(output),
            "GITHUB_REPOSITORY": "team/app",
            "GITHUB_STEP_SUMMARY": str(summary),
            **{f"INPUT_{key.upper().replace('_', '-')}": value for key, value in inputs.items()},
            **(env or {}),
        }
        code, said = start(workspace, variables)
        log = said.decode()
        assert "Traceback" not in log
        assert "calibration-gate crashed" not in log
        return Step(code, log, read_outputs(output.read_text()), summary.read_text())
