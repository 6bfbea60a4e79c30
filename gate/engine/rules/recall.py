"""low-recall and critical-missed: does the judge catch what it must not overlook?"""

from collections.abc import Iterator

from gate.engine.evidence import Evidence
from gate.engine.evidence.raters import item_key
from gate.engine.rules.advice import catches
from gate.engine.rules.fault import Fault, poor_answers
from gate.engine.rules.labels import thin_locales
from gate.engine.rules.raters import with_splits
from gate.project.records import Label
from gate.support.display import constant, count, figure, quote, quote_all

_HANDFUL = 5
_CATCH_MORE = (
    "Read the overlooked items, then make the rubric name such cases or choose a better judge."
)


def missed(evidence: Evidence) -> Iterator[Fault]:
    dimension = evidence.dimension
    if dimension.min_recall is None and dimension.safety and (missed := _overlooked(evidence)):
        ids = quote_all((item.id for item in missed), 5)
        message = f"{catches(evidence.pooled)}. Overlooked: {ids}."
        fix = f"{_CATCH_MORE} Set `min_recall` to make this block."
        yield Fault(message, fix, missed[0].location, cause=poor_answers(evidence), items=missed)


def below_minimum(evidence: Evidence) -> Iterator[Fault]:
    least = evidence.dimension.min_recall
    if least is None or not evidence.is_measured:
        return
    slices = {"overall": evidence.pooled}
    slices |= {f"in {quote(name)}": evidence.locales[name] for name in evidence.config.locales}
    recalls = {where: evidence.deciding_recall(sample) for where, sample in slices.items()}
    at = evidence.subject.declared("min_recall")
    low = [
        f"{figure(r, least)} {where}" for where, r in recalls.items() if r is not None and r < least
    ]
    if low:
        brief = f"Critical recall is {', '.join(low)}, and `min_recall` is {constant(least)}."
        if evidence.counts_unscored:
            brief += " A judge failure counts as a miss."
        elif unscored := evidence.pooled.critical_owed - evidence.pooled.critical_pairs:
            brief += f" That leaves out {count(unscored, 'critical pair')} with no usable score."
        message = brief
        if missed := _overlooked(evidence):
            message += f" Overlooked: {quote_all((item.id for item in missed), 5)}."
        if failed := evidence.items_where(evidence.failed_critical):
            ids = quote_all(sorted(item.id for item in failed), 5)
            message += f" Critical, with no usable score: {ids}."
        cause = poor_answers(evidence)
        fault = Fault(message, _CATCH_MORE, at, cause=cause, brief=brief, items=missed + failed)
        yield with_splits(evidence, fault, missed, "overlooked items")
    if empty := [where for where, recall in recalls.items() if recall is None]:
        names = evidence.dimension.scale.names
        levels = quote_all((names[level] for level in sorted(evidence.dimension.critical)), 5)
        message = f"There is no scored critical item to measure recall on {', '.join(empty)}."
        yield Fault(message, f"Label and score cases of {levels} there.", at)


def on_a_handful(evidence: Evidence) -> Iterator[Fault]:
    dimension = evidence.dimension
    is_told = dimension.min_critical and thin_locales(evidence, dimension.min_critical)
    if dimension.min_recall is None or is_told or not evidence.is_measured:
        return
    if (thin := thin_locales(evidence, _HANDFUL)) and not any(below_minimum(evidence)):
        message = f"`min_recall` is met, but on only a handful of critical items: {thin}."
        fix = f"Label {_HANDFUL} or more in each locale, and set `min_critical` to keep it so."
        yield Fault(message, fix, evidence.subject.declared("min_recall"))


def _overlooked(evidence: Evidence) -> list[Label]:
    return sorted(evidence.items_where(evidence.pooled.overlooked_items), key=item_key)
