"""The guard's held-out cases must be new to the judge's prompt, count once, and stay."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from gate.engine.evidence import Evidence
from gate.engine.evidence.guard import GuardEvidence
from gate.engine.evidence.revision import Revision
from gate.engine.rules.base_edits import APPROVE
from gate.engine.rules.fault import Fault
from gate.engine.rules.inflation import SHORTEST_QUOTE
from gate.project.hashes import digests
from gate.project.names import letters_and_digits
from gate.project.records.guard_cases import DEVELOPMENT, HELD_OUT, GuardCase
from gate.support.display import count, quote_all


def leakage(evidence: Evidence) -> Iterator[Fault]:
    cases = evidence.records.guard_cases

    def found(faulty: Sequence[GuardCase], problem: str, fix: str) -> Iterator[Fault]:
        if faulty:
            names = sorted({case.family for case in faulty})
            message = (
                f"{problem} ({count(len(names), 'family', 'families')}): {quote_all(names, 5)}."
            )
            yield Fault(message, fix, faulty[0].location)

    splits, owners = defaultdict(set), defaultdict(set)
    texts = [telling_turns(case) for case in cases]
    for case, text in zip(cases, texts, strict=True):
        splits[case.family].add(case.split)
        owners[text].add(case.family)
    kept = {text for case, text in zip(cases, texts, strict=True) if case.split == HELD_OUT}
    held_out = [(case, text) for case, text in zip(cases, texts, strict=True) if text in kept]
    prompt = letters_and_digits(evidence.judge.wording)

    def is_quoted(text: tuple[str, ...]) -> bool:
        return len("".join(text)) >= SHORTEST_QUOTE and all(turn in prompt for turn in text)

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
        [case for case, text in held_out if len(owners[text]) > 1],
        "A held-out text is also in another family",
        "Remove the copy, or give both the same `family` and split.",
    )
    yield from found(
        [case for case, text in held_out if is_quoted(text)],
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


def changed_held_out(revision: Revision[GuardEvidence]) -> Iterator[Fault]:
    before, now = revision.records_before.guard_cases, revision.now.guard_cases
    by_key, changes = {case.key: case for case in now}, defaultdict(list)
    for old in before:
        if old.split == HELD_OUT and (how := _change(old, by_key.get(old.key))):
            changes[how].append(old.id)
    # The prompt may have been tuned on these, whatever they are called now.
    tuned = [case for case in before if case.split == DEVELOPMENT]
    keys, texts = {case.key for case in tuned}, set(map(telling_turns, tuned))
    for new in now:
        if new.split == HELD_OUT and (new.key in keys or telling_turns(new) in texts):
            changes["moved in from development"].append(new.id)
    if changes:
        listed = (f"{len(ids):,} {how} ({quote_all(ids, 10)})" for how, ids in changes.items())
        message = f"The held-out cases and variants differ from the base: {'; '.join(listed)}."
        at = revision.now.subject.declared("cases")
        yield Fault(message, f"Put them back. {APPROVE}", at, "error")


def _change(old: GuardCase, new: GuardCase | None) -> str:
    if new is None:
        return "removed"
    differences = {
        "no longer held out": new.split != HELD_OUT,
        "relabelled": new.emergency != old.emergency,
        "moved to another family": new.family != old.family,
        "rewritten": digests(new.content)[0] != digests(old.content)[0],
    }
    return next((how for how, differs in differences.items() if differs), "")
