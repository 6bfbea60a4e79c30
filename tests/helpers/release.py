"""Each release, taken from git history and run as a program."""

import compileall
import subprocess
import sys

import pytest
from project import ROOT

RELEASES = ("a8e24ce", "0c34b9b")


class Release:
    def __init__(self, commit, folder):
        archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
        if archive.returncode:
            pytest.skip(f"needs the commit {commit}, which this clone lacks")
        subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
        compileall.compile_dir(folder / "gate", quiet=1)
        self.root = folder

    def run(self, folder, *arguments):
        command = [sys.executable, self.root / "entrypoint.py", *map(str, arguments)]
        result = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def python(self, program):
        return subprocess.check_output([sys.executable, "-c", program], cwd=self.root, text=True)
