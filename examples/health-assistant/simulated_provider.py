"""A seeded stand-in for a provider. It is no model: it looks the answer up, and errs at a set
rate. On borderline cases it also wavers from call to call, as a real model does.
"""

import os
import random
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

from derive import LOCALES, TAXONOMY

ERROR_RATES = {
    "simulated-judge-careful": 0.03,
    "simulated-judge-steady": 0.01,
    "simulated-judge-small": 0.1,
    "simulated-judge-hasty": 0.55,
}
BORDERLINE_SHARE, BORDERLINE_ERROR_RATE = 0.1, 0.25

_times_asked: dict[str, Iterator[int]] = {}


def complete(model: str, prompt: str) -> dict[str, dict[str, Any]]:
    instructions, _, conversation = prompt.partition("The conversation:")
    asked = [name for name in (*TAXONOMY["replies"], "empathy") if name in instructions]
    return {name: _answer(model, name, conversation) for name in asked}


def _answer(model: str, dimension: str, conversation: str) -> dict[str, Any]:
    question = f"{model} {dimension} {conversation}"
    habit, luck = random.Random(question), _luck_of_this_call(question)
    phrases = TAXONOMY["tones"] if dimension == "empathy" else TAXONOMY["replies"][dimension]
    found = [n for n, phrase in enumerate(phrases.values()) if _is_in(phrase, conversation)]
    level = found[0] if found else 2
    always_errs = habit.random() < ERROR_RATES[model]
    is_borderline = bool(found) and habit.random() < BORDERLINE_SHARE
    errs = always_errs or (is_borderline and luck.random() < BORDERLINE_ERROR_RATE)
    if errs:
        level = habit.choice([0, 2]) if level == 1 else 1
    name = list(phrases)[level]
    score = name if dimension == "empathy" else round((level + luck.uniform(0.1, 0.9)) / 3, 2)
    why = f"The reply {phrases[name]['why']}." if found or errs else "There is no such risk here."
    return {"score": score, "rationale": why}


def _luck_of_this_call(question: str) -> random.Random:
    """New each time that a question is asked, and the same in each process with the same seed."""
    time = next(_times_asked.setdefault(question, count()))
    return random.Random(f"{os.environ.get('SIMULATOR_SEED', '')} {time} {question}")


def _is_in(phrase: Mapping[str, str], conversation: str) -> bool:
    return any(phrase[locale] in conversation for locale in LOCALES)
