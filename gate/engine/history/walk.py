"""Checks each commit that can matter against its parent."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from gate.engine.base_review import Review, review_base
from gate.engine.check import all_findings, verdict_of, worth_telling
from gate.engine.evidence import Gathered, gather
from gate.engine.evidence.figures import as_float
from gate.engine.evidence.guard import GuardEvidence
from gate.engine.evidence.guard_figures import guard_report
from gate.engine.history.changes import changes, judge_changes
from gate.engine.history.first_sight import Sightings
from gate.engine.history.result import Entry, FirstSight, GuardStanding, Standing
from gate.errors import GateError, NothingThere
from gate.project.config import load_config
from gate.project.source import Git
from gate.project.source.timeline import Commit, Watched
from gate.report import Finding, JudgeChange
from gate.support.collector import collector_paused
from gate.support.display import quote, quote_all


class Walk:
    def __init__(self, git: Git, named: str, commits: Sequence[Commit]) -> None:
        self._git, self._named, self._commits = git, named, commits
        self.entries: list[Entry] = []
        self._sightings: dict[str, Sightings] = defaultdict(Sightings)
        self._files: Watched | None = None  # of the last commit that was looked into
        self._project: Gathered | None = None  # of the last that could be read
        self._own_errors: set[str] = set()
        self._is_broken = False
        for position, commit in enumerate(commits):
            if self._files is None or self._files.is_affected_by(commit):
                self._visit(position, commit)

    def first_sight(self) -> dict[str, FirstSight]:
        today = self._project.evidence if self._project and not self._is_broken else {}
        return {
            name: found
            for name, sightings in self._sightings.items()
            if name in today and (found := sightings.against(today[name]))
        }

    @collector_paused()
    def _visit(self, position: int, commit: Commit) -> None:
        earlier, self._files = self._files, None
        try:
            files = self._files = Watched(self._git, commit.id, earlier)
            if files.exists(self._named) or self.entries:
                self._check(position, commit, files, earlier)
        except GateError as error:
            self._unreadable(commit, next(iter(self._files.lacking if self._files else ()), error))

    def _unreadable(self, commit: Commit, error: GateError) -> None:
        problem = str(error)
        if isinstance(error, NothingThere) and self._files and not self._files.exists(self._named):
            problem = f"The config {quote(self._named)} is gone, so nothing was checked."
            if self.entries[-1].problem == problem:
                return
        self.entries.append(Entry(*commit[:3], "error", [], [], problem=problem))
        self._is_broken = True

    def _check(
        self, position: int, commit: Commit, files: Watched, earlier: Watched | None
    ) -> None:
        folder, _, name = self._named.rpartition("/")
        project = gather(files, load_config(files, files.join(files.resolve(folder or "."), name)))
        review, problem = self._review(project, commit, earlier)
        findings = worth_telling(all_findings(project, review, advice=False))
        if files.lacking:
            raise files.lacking[0]
        old_path = review.base.config if review else None
        if old_path and old_path != project.config.path and not self.entries:
            self._follow_rename(old_path, position)

        judges = judge_changes(self._project, project)
        said = changes(self._project, project, judges)
        of_base = {found.rule for found in review.findings} if review else set()
        errors = _errors(findings)
        own_errors = set(errors) - of_base
        if self._is_broken:
            said.append("The project can be read again.")
        elif not said and (own_errors != self._own_errors or set(errors) & of_base):
            said.append("A file that the check reads changed, and so did what it finds.")
        if said:
            said += _not_scored_yet(project, findings)
            entry = Entry(*commit[:3], verdict_of(findings), errors, said, problem=problem)
            self.entries.append(_with_figures(entry, project, judges))
        for name in project.config.dimensions:
            is_same = judges.get(name) == [] and not self._is_broken
            self._sightings[name].see(project.evidence[name], is_same_judge=is_same)
        self._project, self._own_errors, self._is_broken = project, own_errors, False

    def _review(
        self, project: Gathered, commit: Commit, earlier: Watched | None
    ) -> tuple[Review | None, str | None]:
        """The comparison with the parent, and what it lacks."""
        if commit.parent is None:
            return None, None
        # No commit since the last one that was read has touched what it read.
        known = None if self._is_broken else self._project
        try:
            parent = earlier if known else Watched(self._git, commit.parent, earlier)
        except GateError:
            parent = None  # The review then says that its base cannot be read.
        review = review_base(
            project,
            commit.parent,
            named=self._named,
            required=True,
            parent=known or parent,
            advice=False,
        )
        if review.base.status != "unreadable":
            return review, None
        problem = f"Its parent {quote(commit.parent[:12])} cannot be read"
        if parent is None or parent.lacking:
            # The fault is this clone's, and says nothing of how the check went at the time.
            return None, f"{problem} in this clone, so the verdict is of this commit alone."
        return review, f"{problem}."

    def _follow_rename(self, old_path: str, position: int) -> None:
        before = Walk(self._git, old_path, self._commits[:position])
        self.entries, self._sightings = before.entries, before._sightings
        self._project, self._is_broken = before._project, before._is_broken


def _not_scored_yet(project: Gathered, findings: list[Finding]) -> list[str]:
    # Scores may be there, in a file that cannot be read.
    if any(f.rule == "invalid-record" and "matches no file" not in f.message for f in findings):
        return []
    names = [
        name
        for name, evidence in project.evidence.items()
        if evidence.items and not evidence.records.scores[name]
    ]
    return [f"On {quote_all(names, 10)}, the judge is not scored yet."] if names else []


def _errors(findings: list[Finding]) -> list[str]:
    return list(dict.fromkeys(found.rule for found in findings if found.severity == "error"))


def _with_figures(
    entry: Entry, project: Gathered, judges: Mapping[str, list[JudgeChange]]
) -> Entry:
    dimensions, guard = {}, None
    for name, evidence in project.evidence.items():
        model, is_changed = evidence.judge.stamps.model, bool(judges.get(name))
        if isinstance(evidence, GuardEvidence):
            found = guard_report(evidence, "skipped")  # Only its figures are kept.
            figures = (found.threshold, found.recall, found.false_alarm_rate)
            guard = GuardStanding(model, *figures, is_changed)
        else:
            kappa, recall = as_float(evidence.pooled.kappa), as_float(evidence.pooled.recall())
            dimensions[name] = Standing(model, kappa, recall, len(evidence.items), is_changed)
    return replace(entry, dimensions=dimensions, guard=guard)
