"""stale-labels, too-few-raters and raters-split: who rated what, and did they agree?"""

from collections import Counter
from collections.abc import Iterable, Iterator

from gate.engine.evidence import Evidence
from gate.engine.evidence.raters import item_key
from gate.engine.rules.fault import Fault
from gate.engine.rules.places import examples
from gate.project.records import Label
from gate.support.display import count, quote, quote_all


def stale(evidence: Evidence) -> Iterator[Fault]:
    if labels := [
        each for each in evidence.ratings if each.case_sha256 and evidence.is_stale(each)
    ]:
        case = evidence.case_of(labels[0])
        yield Fault(
            f"The case has changed since it was read for {count(len(labels), 'label')}: "
            f"{quote_all(dict.fromkeys(label.id for label in labels))} (first at "
            f"{quote(labels[0].location)}).",
            "Undo the edit, or run `calibration-gate label` for those raters, which "
            "asks them again.",
            (case or labels[0]).location,
        )


def too_few(evidence: Evidence) -> Iterator[Fault]:
    least = evidence.dimension.min_raters
    if least == 1 and not evidence.config.adjudicators:
        return
    raters = Counter(map(item_key, evidence.first_ratings))
    if thin := [item for item in evidence.items if raters[item_key(item)] < least]:
        yield Fault(
            f"`min_raters` is {least:,}, and "
            f"{count(len(thin), 'item has', 'items have')} fewer: {examples(thin)}. "
            "A ruling does not count.",
            "Run `calibration-gate label` for another rater, and import the answers.",
            thin[0].location,
        )


def split(evidence: Evidence) -> Iterator[Fault]:
    if evidence.splits:
        items = [item for item in evidence.items if item_key(item) in evidence.splits]
        message = (
            f"The raters differ on {count(len(items), 'item')}, and nobody has ruled: "
            f"{examples(items)}."
        )
        yield Fault(message, _rule_on_them(evidence), items[0].location, items=items)


def with_splits(evidence: Evidence, fault: Fault, items: Iterable[Label], what: str) -> Fault:
    """The fault, saying on how many of its items the judge may be blamed wrongly."""
    is_split = [item_key(item) in evidence.splits for item in items]
    if not any(is_split):
        return fault
    split = f"The raters split on {sum(is_split):,} of the {len(is_split):,} {what}."
    return fault._replace(
        message=f"{fault.message} {split}",
        fix=f"Settle those before you change the judge. {_rule_on_them(evidence)} If it "
        f"still fails: {fault.fix}",
        brief=f"{fault.brief} {split}",
    )


def _rule_on_them(evidence: Evidence) -> str:
    if names := evidence.config.adjudicators:
        return (
            f"Ask for a ruling with `calibration-gate label --disputes` as the rater "
            f"{quote(min(names))}. Where the adjudicator cannot tell either, ask another one, "
            "or make the case clearer."
        )
    return (
        "Name someone in `adjudicators`, and ask for a ruling with `calibration-gate label "
        "--disputes`."
    )
