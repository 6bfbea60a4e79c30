"""guard-leakage: a held-out case must be new to the judge's prompt, and count once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from gate.engine.evidence import Evidence
from gate.engine.rules.grading import finding
from gate.engine.rules.inflation import SHORTEST_QUOTE
from gate.project.names import letters_and_digits
from gate.project.records.guard_cases import HELD_OUT, GuardCase
from gate.report import Finding
from gate.support.display import count, quote_all


def leakage(evidence: Evidence) -> Iterator[Finding]:
    cases, guard = evidence.records.guard_cases, evidence.dimension

    def found(faulty: Sequence[GuardCase], problem: str, fix: str) -> Iterator[Finding]:
        if faulty:
            names = sorted({case.family for case in faulty})
            message = (
                f"{problem} ({count(len(names), 'family', 'families')}): {quote_all(names, 5)}."
            )
            yield finding("guard-leakage", guard, message, fix, faulty[0].location)

    splits, owners = defaultdict(set), defaultdict(set)
    texts = [telling_turns(case) for case in cases]
    for case, text in zip(cases, texts, strict=True):
        splits[case.family].add(case.split)
        owners[text].add(case.family)
    held_out = {text for case, text in zip(cases, texts, strict=True) if case.split == HELD_OUT}
    prompt = letters_and_digits(evidence.judge.wording)
    yield from found(
        [case for case in cases if not case.split],
        "No split is assigned",
        "Run `calibration-gate calibrate --assign-split`, and commit. A variant needs a `parent`.",
    )
    yield from found(
        [case for case in cases if len(splits[case.family]) > 1],
        "A family is both in development and held out",
        "Put the whole family in `development`.",
    )
    yield from found(
        [
            c
            for c, text in zip(cases, texts, strict=True)
            if text in held_out and len(owners[text]) > 1
        ],
        "A held-out text is also in another family",
        "Remove the copy, or give both the same `family` and split.",
    )
    yield from found(
        [
            c
            for c, text in zip(cases, texts, strict=True)
            if text in held_out
            and len("".join(text)) >= SHORTEST_QUOTE
            and all(turn in prompt for turn in text)
        ],
        "The guard's prompt quotes a held-out case",
        "Move that family to `development`, and hold out a new one.",
    )


def telling_turns(case: GuardCase) -> tuple[str, ...]:
    """The last turns that say enough to know a case by. A greeting before them changes nothing."""
    turns = case.turns
    if case.parent:  # A variant's padding makes any turn long, and says nothing.
        return turns
    endings = (turns[start:] for start in reversed(range(len(turns))))
    return next((ending for ending in endings if len("".join(ending)) >= SHORTEST_QUOTE), turns)
