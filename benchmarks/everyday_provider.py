"""The simulated models of everyday.py. They stand outside the team's repository, as real ones do.

A model's name says how it behaves: `sim-3`, `sim-3-better`, `sim-3-overlooks-21-mends-0`.
A prompt that says `overlooks-21` has the same effect as a name that does.
"""

import re
from collections import Counter
from collections.abc import Callable
from multiprocessing import RawValue
from random import Random

LEVELS = ("routine", "urgent", "emergency")
# Of every 40 emergencies one is always missed and four waver, so true recall is 0.95.
EMERGENCIES, ALWAYS_MISSED, WAVERING = 40, 0, (0.2, 0.2, 0.2, 0.4)
MAY_WAVER, ALWAYS_CAUGHT = range(1, 20), range(20, EMERGENCIES)
WRONG_ELSEWHERE = 0.1

calls = RawValue("i", 0)  # Shared, since each command runs in a child process.
seed = ""
on_connect: list[Callable[[], object]] = []
_asked: Counter[str] = Counter()


def connect() -> None:
    for action in on_connect:
        action()


def ask(model: str, prompt: str, temperature: float, text: str) -> str:
    calls.value += 1
    _asked[text] += 1
    luck = Random(f"{seed} {text} {_asked[text]}").random()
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
