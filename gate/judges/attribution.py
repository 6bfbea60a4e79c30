"""A score belongs to the model that gave it."""

from gate.judges.question import Answer
from gate.project.config import CurrentJudge
from gate.project.names import fold, is_release_of


def as_own(answer: Answer, judge: CurrentJudge) -> Answer | None:
    """None where another model answered. A dated name of this one becomes its `served_model`."""
    if fold(answer.model) not in ("", fold(judge.stamps.model)):
        is_fallback = fold(answer.model) in map(fold, judge.others)
        if is_fallback or not is_release_of(answer.model, judge.stamps.model):
            return None
        answer = answer._replace(served_model=answer.served_model or answer.model)
    return None if judge.is_another_of_its_chain(answer.served_model) else answer


def is_unconfirmed(answer: Answer, judge: CurrentJudge) -> bool:
    """A command may take its model from the settings, and never look at the one that is asked."""
    is_named = bool(answer.model) or is_release_of(answer.served_model, judge.stamps.model)
    return isinstance(judge.settings.call, tuple) and not judge.is_head and not is_named
