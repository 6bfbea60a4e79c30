"""Which calls the judge still owes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from gate.engine.evidence import Evidence
from gate.errors import GateError
from gate.judges.answers import plain_score
from gate.judges.question import Answer, Question
from gate.project.formats.rows import Row
from gate.project.hashes import digests
from gate.project.records import Score
from gate.project.records.turns import without_answers
from gate.project.score_row import ANSWER_COLUMNS, JUDGE_COLUMNS, rationale_cell
from gate.support.display import count, quote, quote_all, quote_cell


@dataclass(frozen=True)
class Call:
    question: Question
    run: str
    case_sha256: str
    # The active score on file. A recorded failure is one: asking until it is gone would hide it.
    on_file: Score | None
    # Whether the gate accepts that score. It does not where the seal is broken or lacking.
    is_answered: bool
    is_repeat: bool = False  # which only a critical item owes

    def checked(self, answer: Answer) -> Answer:
        """The answer with a plain score, or with the failure that its score amounts to."""
        score = plain_score(answer.score)
        if answer.failure or self._is_on_scale(score):
            return answer._replace(score=None if answer.failure else score)
        if answer.score is None:
            return answer._replace(failure="empty", shape="no score")
        given = f"a {type(answer.score).__name__}" if score is None else quote_cell(score)
        return answer._replace(score=None, failure="off the scale", shape=f"the score is {given}")

    def row(self, answer: Answer) -> Row:
        """The score row of a checked answer, with every stamp."""
        question, stamps = self.question, self.question.judge.stamps
        optional = {
            **{column: getattr(stamps, name) for name, column in JUDGE_COLUMNS.items()},
            "case_sha256": self.case_sha256,
            "served_model": answer.served_model,
            "error": answer.failure,
            "rationale": rationale_cell(answer.rationale),
        }
        return {
            "id": question.id,
            "dimension": question.dimension,
            "locale": question.locale,
            "score": answer.score,
            "model": stamps.model,
            "run": int(self.run) if _is_plain_number(self.run) else self.run,
            **{name: value for name, value in optional.items() if value},
        }

    @cached_property
    def key(self) -> str:
        """Names the item, the run and every stamp. A tracked judge's code is known only later."""
        row = self.row(Answer())
        if self.question.judge.settings.is_tracked:
            row["code_sha256"] = str(self.question.judge.settings.call)
        return digests({name: row[name] for name in row if name not in ANSWER_COLUMNS})[0]

    @property
    def fingerprint(self) -> str:
        """Of the score on file. It changes whenever that score is written anew."""
        score = self.on_file
        return f"{score.value} {score.failure} {score.scored_at} {score.seal}" if score else ""

    def _is_on_scale(self, score: object) -> bool:
        try:
            return score is not None and self.question.scale.score_level(score) is not None
        except GateError:
            return False


def batches(calls: Iterable[Call]) -> list[list[Call]]:
    """Calls that one answer may settle together: the same case, run, judge and rubric."""
    grouped = defaultdict(list)
    for call in calls:
        asked, judge = call.question, call.question.judge
        grouped[
            asked.kind, asked.id, asked.locale, call.run, judge.stamps, judge.settings.call
        ].append(call)
    return list(grouped.values())


def calls_for(evidence: Evidence) -> Iterator[Call]:
    """A call for each item and run, and each repeat that is owed, answered already or not."""
    caseless = []
    for position, item in enumerate(evidence.items):
        case = evidence.cases.of(item.id, item.locale) if evidence.cases else None
        if case is None:
            caseless.append(item)
            continue
        dimension = evidence.dimension
        question = Question(
            item.id,
            dimension.name,
            item.locale,
            without_answers(case.content),
            case.fields,
            evidence.judge,
            dimension.scale,
            evidence.subject.kind,
        )
        matching = evidence.matching
        owed = matching.every_run if item.level in dimension.critical else matching.runs
        for run, scores in owed.items():
            score = scores[position]
            is_answered = bool(score and evidence.accepts(score))
            yield Call(question, run, case.sha256, score, is_answered, run in matching.repeats)
    if caseless:
        raise GateError(
            f"There is no case for {count(len(caseless), 'labelled item')} of "
            f"{quote(evidence.dimension.name)}: {quote_all(item.id for item in caseless)}.",
            "Add their text to the `cases` file, under the same id and locale.",
            *caseless[0].location,
        )


def _is_plain_number(run: str) -> bool:
    return run.isascii() and run.isdigit() and run[0] != "0" and len(run) < 10
