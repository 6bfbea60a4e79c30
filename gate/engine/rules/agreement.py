"""single-class, low-agreement, weak-evidence and locale-agreement."""

from collections.abc import Iterator

from gate.engine.evidence import Evidence
from gate.engine.rules import advice
from gate.engine.rules.asking import add_cases
from gate.engine.rules.fault import Fault, poor_answers
from gate.engine.rules.raters import with_splits
from gate.support.display import constant, count, figure, quote, some, span


def single_class(evidence: Evidence) -> Iterator[Fault]:
    dimension = evidence.dimension
    used = [level for level, items in enumerate(evidence.pooled.items_by_level) if items]
    if len(used) == 1:
        message = (
            f"Every label is {quote(dimension.scale.names[used[0]])}, so kappa is undefined: "
            "a judge that always gave that answer would look perfect."
            f"{advice.evidence_of_misses(evidence)}"
        )
        fix = f"{advice.next_step(evidence)} {add_cases(evidence)}"
        yield Fault(message, fix, evidence.subject.declared())


def too_low(evidence: Evidence) -> Iterator[Fault]:
    kappa, least = evidence.deciding_kappa, evidence.config.min_kappa
    # With no kappa, the labels have one level or scores are lacking, and other rules say so.
    if kappa is not None and kappa < least:
        worst = ", with each judge failure at its worst" if evidence.counts_unscored else ""
        brief = f"Kappa is {figure(kappa, least)}{worst}, and `min_kappa` is {constant(least)}."
        fault = Fault(
            f"The judge agrees with the labels too little. {brief} "
            f"{advice.diagnosis(evidence)}{advice.evidence_of_misses(evidence)}",
            advice.next_step(evidence),
            evidence.subject.declared(),
            cause=poor_answers(evidence),
            brief=brief,
            items=evidence.items_where(evidence.pooled.distances > 0),
        )
        yield with_splits(evidence, fault, fault.items, "items on which the judge differs")


def uncertain(evidence: Evidence) -> Iterator[Fault]:
    kappa, least, interval = evidence.deciding_kappa, evidence.config.min_kappa, evidence.interval
    if kappa is not None and interval and interval[0] < least <= kappa:
        message = (
            f"Kappa passes at {figure(kappa, least)}, but with "
            f"{count(len(evidence.items), 'item')} its 95% interval is "
            f"{span(interval, least)}, which reaches below {constant(least)}."
        )
        fix = f"Label more items, the rarest levels first, to narrow it. {add_cases(evidence)}"
        yield Fault(message, fix, evidence.subject.declared())


def by_locale(evidence: Evidence) -> Iterator[Fault]:
    least = evidence.config.min_kappa
    low = {
        name: f"{quote(name)} ({figure(sample.kappa, least)} over {count(sample.pairs, 'pair')})"
        for name, sample in evidence.locales.items()
        # A locale that has every pair would only repeat low-agreement.
        if sample.kappa is not None
        and sample.kappa < least
        and sample.pairs < evidence.pooled.pairs
    }
    if low:
        wrong = evidence.items_where(evidence.pooled.distances > 0)
        yield Fault(
            f"Kappa is below {constant(least)} in {some(list(low.values())[:10], len(low))}.",
            "Read that locale's disagreements, and check what text the judge is given there.",
            evidence.subject.declared(),
            cause=poor_answers(evidence),
            items=(item for item in wrong if evidence.subject.slice_of(item.locale) in low),
        )
