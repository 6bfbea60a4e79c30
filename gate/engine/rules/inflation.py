"""inflated-evidence: items that make the judge look better measured than it is."""

from collections import defaultdict
from collections.abc import Iterator

from gate.engine import rules
from gate.engine.evidence import Evidence
from gate.engine.evidence.raters import item_key
from gate.engine.rules.fault import Fault
from gate.engine.rules.places import examples
from gate.project.names import letters_and_digits
from gate.project.records import Label
from gate.support.display import count, quote_all

# A shorter text, such as "chest pain", could stand in a prompt by chance.
SHORTEST_QUOTE = 20


def inflated(evidence: Evidence) -> Iterator[Fault]:
    if not evidence.cases:
        return
    quoted = _quoted(evidence)
    copies = _copies(evidence, set(quoted))
    if not quoted and not copies:
        return
    said = []
    if quoted:
        said.append(
            f"The rubric or the judge's code quotes "
            f"{count(len(quoted), 'labelled case')}: {examples(quoted)}."
        )
    if copies:
        said.append(
            f"{count(len(copies), 'item is a copy', 'items are copies')} of another's "
            f"text: {examples(copies)}."
        )
    rest = evidence.without(set(map(item_key, quoted + copies)))
    # These two fail with the copies as well, and have their own findings.
    failing = sorted(rules.failing_rules(rest) - {"stale-scores", "missing-scores"})
    if failing:
        said.append(f"Without them the gate fails on {quote_all(failing, 5)}.")
    yield Fault(
        " ".join(said),
        "Give the prompt examples that are not labelled cases, and replace copies with new cases.",
        (quoted + copies)[0].location,
        None if failing else "warning",
    )


def _quoted(evidence: Evidence) -> list[Label]:
    """The items whose last exchange stands in what the judge is told."""
    wording = letters_and_digits(evidence.judge.wording)
    # A search of all the judge's code is slow, and any long quote holds one of these pieces.
    size = SHORTEST_QUOTE // 2
    pieces = {wording[at : at + size] for at in range(0, len(wording), size)}

    def is_in_wording(turn: str) -> bool:
        starts = (turn[at : at + size] for at in range(size))
        return (len(turn) < SHORTEST_QUOTE or not pieces.isdisjoint(starts)) and turn in wording

    def is_quoted(item: Label) -> bool:
        case = evidence.case_of(item)
        turns = [
            letters_and_digits(words)
            for role, words in (case.conversation if case else ())
            if role != "system" and words.strip()
        ]
        # Where the last exchange is only "yes" and "ok", the turns before it tell the case.
        ending = turns[-2:] if sum(map(len, turns[-2:])) >= SHORTEST_QUOTE else turns
        return sum(map(len, ending)) >= SHORTEST_QUOTE and all(map(is_in_wording, ending))

    return list(filter(is_quoted, evidence.items)) if len(wording) >= SHORTEST_QUOTE else []


def _copies(evidence: Evidence, quoted: set[Label]) -> list[Label]:
    """All but one of each text in each locale. The one that the judge did worst on stays."""
    if len(set(evidence.texts)) == len(evidence.items):
        return []
    pooled, groups = evidence.pooled, defaultdict(list)
    faults = zip((tally.misses for tally in pooled.tallies), pooled.distances.tolist(), strict=True)
    for item, text, fault in zip(evidence.items, evidence.texts, faults, strict=True):
        if item not in quoted:
            groups[text, evidence.subject.slice_of(item.locale)].append(
                (fault, item_key(item), item)
            )
    return [item for group in groups.values() for *_, item in sorted(group)[:-1]]
