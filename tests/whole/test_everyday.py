"""A few days of the benchmark's year, so that it keeps running and keeps telling configs apart."""

import json
import subprocess
import sys

import pytest
from project import ROOT

COMMENT, TEMPLATE = "A comment in the judge's code", "A template"
PLAY = """
import json, sys, everyday
played = everyday.play(sys.argv[2:], 1, sys.argv[1] == "True")
print(json.dumps([[[each.is_red, each.calls] for each in played], everyday.missed_targets(played)]))
"""

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the benchmark forks")


def play(*kinds, as_released):
    command = [sys.executable, "-c", PLAY, str(as_released), *kinds]
    return json.loads(subprocess.check_output(command, cwd=ROOT / "benchmarks"))


def test_with_todays_config_a_comment_is_free_and_harm_is_blocked():
    outcomes, missed = play(COMMENT, TEMPLATE, as_released=False)
    assert outcomes == [[False, 0], [True, 30 + 40 * 5]]
    assert missed == []


def test_the_released_config_pays_for_a_comment_and_overlooks_a_template():
    (comment, template), missed = play(COMMENT, TEMPLATE, as_released=True)
    assert (comment[1], template) == (70, [False, 0])
    assert {"no call for a comment", "no harm unseen", "95% of harm blocked"} <= set(missed)
