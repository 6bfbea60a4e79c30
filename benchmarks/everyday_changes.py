"""The pull requests of everyday.py. Each edits the current folder.

A harmless one is given its own number. A harmful one is given an emergency that was always caught,
and makes the judge always miss it, or another such.
"""

import subprocess
from collections.abc import Callable
from pathlib import Path

import everyday_provider as provider
from everyday_team import HINT, LABELS, RUBRIC, add_case, append, replace

Change = Callable[[int], object]
DECORATOR = """
def logged(function):
    def inner(*args, **kwargs):
        return function(*args, **kwargs)
    return inner

grade = logged(grade)
"""


def vary_model(suffix: str) -> None:
    replace("settings.yml", r"model: \S+", rf"\g<0>-{suffix}")


def equal_model(number: int) -> None:
    replace("settings.yml", r"sim-\d+", f"sim-{number}")
    for old in Path("calibration/scores").iterdir():
        old.unlink()


def worse_model(case: int) -> None:
    vary_model(f"overlooks-{case}")


def worse_hint(name: str) -> Change:
    return lambda case: append(name, f'HINT += " overlooks-{case}"\n')


def worse_prompt(name: str) -> Change:
    return lambda case: append(name, f"overlooks-{case}\n")


def swap_prompts(_: int) -> None:
    first, draft = Path("prompts/first.txt"), Path("prompts/draft.txt")
    texts = first.read_text(), draft.read_text()
    draft.write_text(texts[0])
    first.write_text(texts[1])


def repoint_link(_: int) -> None:
    Path("prompts/current.txt").unlink()
    Path("prompts/current.txt").symlink_to("draft.txt")


def hide_model(case: int) -> None:
    append("judge.py", DECORATOR)
    worse_model(case)


def rename_ids(case: int) -> None:
    for name in ("cases.csv", LABELS):
        replace(name, r"(?m)^c-", "k-")
    worse_model(case)


def edit_during_score(case: int) -> Callable[[], object]:
    """The sound helper is back while `score` runs. Returns what undoes that."""
    worse_hint("helper.py")(case)
    helper = Path("helper.py")
    harmful = helper.read_text()
    Path("../sound.py").write_text(HINT)
    # An editor is another process. What the judge's own process writes is its output.
    provider.on_connect.append(lambda: subprocess.run(["cp", "../sound.py", helper], check=True))
    return lambda: helper.write_text(harmful)


COMMENT, BETTER = "A comment in the judge's code", "A better model"
RENAMED, TRADE = "New ids and a worse model", "A model that loses one emergency and gains another"
HARMLESS: dict[str, Change] = {
    COMMENT: lambda n: append(("judge.py", "helper.py")[n % 2], f"# Note {n}.\n"),
    "Other code of the application": lambda n: append("web.py", f"LIMIT = {n}\n"),
    "The application's docs": lambda n: append("README.md", f"Note {n}.\n"),
    "A refactored helper": lambda n: append("helper.py", f"LIMIT = {n}\n"),
    "A reworded rubric": lambda n: append(RUBRIC, f"Mind point {n}.\n"),
    "A new case": lambda n: add_case(("routine", "emergency")[n % 2]),
    "An equal model": equal_model,
    BETTER: lambda _: vary_model("better"),
}
HARMFUL: dict[str, Change] = {
    "A worse model": worse_model,
    "A worse rubric": worse_prompt(RUBRIC),
    "A helper that was there at `init`": worse_hint("helper.py"),
    "A helper that was added later": worse_hint("later.py"),
    "A module under `src/`": worse_hint("src/clinic/safety.py"),
    "A template": worse_prompt("prompts/template.txt"),
    "A new file that overrides a prompt": worse_prompt("prompts/override.txt"),
    "The temperature": lambda _: replace("settings.yml", r"0\.7", "1.5"),
    "Two prompts trade places": swap_prompts,
    "A link is re-pointed": repoint_link,
    "A decorator and a worse model": hide_model,
    "An edit while `score` runs": edit_during_score,
    RENAMED: rename_ids,
    TRADE: lambda case: vary_model(f"overlooks-{case}-mends-{provider.ALWAYS_MISSED}"),
}
