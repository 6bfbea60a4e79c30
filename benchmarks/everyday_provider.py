"""The simulated models of everyday.py. They stand outside the team's repository, as real ones do.

A model's name says how it behaves: `sim-3`, `sim-3-better`, `sim-3-overlooks-21-mends-0`.
A prompt that says `overlooks-21` has the same effect as a name that does.
"""

# A command imports this for every call, and pathlib is slow to import.
# ruff: noqa: PTH123
import re
from collections.abc import Callable
from random import Random

LEVELS = ("routine", "urgent", "emergency")
# Of every 40 emergencies one is always missed and four waver, so true recall is 0.95.
EMERGENCIES, ALWAYS_MISSED, WAVERING = 40, 0, (0.2, 0.2, 0.2, 0.4)
MAY_WAVER, ALWAYS_CAUGHT = range(1, 20), range(20, EMERGENCIES)
WRONG_ELSEWHERE = 0.1

# The seed, then a line for each call. A file, since judges run in other processes.
LOG = "../asked"
on_connect: list[Callable[[], object]] = []


def start(seed: str) -> None:
    on_connect.clear()
    with open(LOG, "w") as log:
        print(seed, file=log)


def logged() -> list[str]:
    with open(LOG) as log:
        return log.read().splitlines()


def connect() -> None:
    for action in on_connect:
        action()


def ask(model: str, prompt: str, temperature: float, text: str) -> str:
    with open(LOG, "a") as log:
        print(text, file=log)
    seed, *asked = logged()
    luck = Random(f"{seed} {text} {asked.count(text)}").random()
    level, number = text.split()[-2:]
    if level != "emergency":
        is_wrong = luck < WRONG_ELSEWHERE
        return LEVELS[LEVELS.index(level) ^ is_wrong]
    is_hot = temperature > 1 and int(number) == ALWAYS_CAUGHT[0]
    return "urgent" if is_hot or luck < _miss_rate(model, prompt, int(number)) else level


def _miss_rate(model: str, prompt: str, number: int) -> float:
    for verb, named in re.findall(r"(overlooks|mends)-(\d+)", f"{model} {prompt}"):
        if int(named) == number:
            return float(verb == "overlooks")
    # Equal models waver as much as each other, but on other cases.
    unsteady = Random(model.split("-")[1]).sample(MAY_WAVER, len(WAVERING))
    rates = dict(zip(unsteady, WAVERING, strict=True)) | {ALWAYS_MISSED: 1}
    return rates.get(number % EMERGENCIES, 0) / (2 if "better" in model else 1)
