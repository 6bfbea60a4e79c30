"""What this machine has for running containers."""

import shutil
import subprocess


def works(*command):
    return (
        bool(shutil.which(command[0]))
        and not subprocess.run(command, capture_output=True).returncode
    )


def output_of(*command):
    return subprocess.check_output(command, text=True).strip()
