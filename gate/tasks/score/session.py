"""One run of `score`: plan the calls, ask the judge, and store the answers.

Each answer goes into the journal as it arrives, and into the score files when the run ends.
"""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from gate.engine.evidence import Evidence
from gate.errors import UnfinishedMerge
from gate.judges.choice import JudgeOptions
from gate.judges.question import Answer
from gate.project.config import open_config
from gate.project.formats.rows import Row
from gate.project.lock.file import read_lock
from gate.project.lock.tracker import Tracker
from gate.project.lock_keeping import LockKeeper, fullest
from gate.project.records.store import Writer, put_scores, writing
from gate.project.score_row import utc_time
from gate.project.source.private import locked, private_folder
from gate.project.subject import subjects
from gate.tasks.score.journal import CallState, Journal, Note
from gate.tasks.score.merging import drop_doubles
from gate.tasks.score.plan import Call, calls_for
from gate.tasks.score.recording import Recorder, with_trees
from gate.tasks.score.selection import evidence_to_ask, require_committed_labels
from gate.tasks.score.workers import Pace, Tally, Watcher, Workers


@dataclass(frozen=True)
class ScoreOptions:
    redo_all: bool = False
    dimensions: Collection[str] = ()
    model: str = ""
    discard_journal: bool = False


@dataclass
class RunSummary:
    """Filled in as the run goes, so that it is true even of one that was cut short."""

    failed_before: int = 0  # failures that were on record already
    resumed_answers: int = 0  # that an unfinished run left to store
    resumed_redos: int = 0  # that an unfinished `--all` left to ask
    not_stored: int = 0  # answers in the journal for another judge, branch or dimension
    merged: list[str] = field(default_factory=list)  # files that had conflict markers
    dropped: int = 0  # rows that a merge had doubled
    scored: int = 0
    failures: Counter[str] = field(default_factory=Counter)
    files: set[str] = field(default_factory=set)
    read: set[str] = field(default_factory=set)  # by tracked judges
    newly_read: set[str] = field(default_factory=set)
    was_watched: bool = False  # which a command cannot be
    has_changed_lock: bool = False


class Session:
    """Within `running()`, call `plan` and then `run`. A dry run calls `plan` alone."""

    def __init__(self, config_path: Path, options: ScoreOptions) -> None:
        self.summary = RunSummary()
        self._config_path = config_path
        self._options = options
        self._is_planned = False
        self._tree, self._config = open_config(config_path)
        name = hashlib.sha256(os.fsencode(self._config.path)).hexdigest()[:16]
        self._stem = private_folder(self._tree, self._config.folder) / f"score-{name}"
        self._journal = Journal(self._stem.with_suffix(".journal"))

    @contextmanager
    def running(self) -> Iterator[None]:
        """However the block ends, the answers that arrived are stored."""
        busy = "Another `score` is running on this config."
        with locked(self._stem.with_suffix(".lock"), wait=0, busy=busy):
            if self._options.discard_journal:
                self._journal.keep_only({})
            self._finish_merge()
            try:
                yield
            finally:
                if self._is_planned:  # Only the plan shows that the files are safe to write to.
                    self._store()
                    self._mend_lock()

    def _finish_merge(self) -> None:
        """The lock comes between, since only its entries tell which rows are active."""
        with writing(self._tree, self._config.folder, self._config) as writer:
            writer.keep_both_sides()
        damage = read_lock(self._tree, self._config.lock_path).damage
        self.summary.merged = writer.changed
        self._mend_lock()
        with writing(self._tree, self._config.folder, self._config) as writer:
            self.summary.dropped = drop_doubles(writer, self._config, self.summary.merged)
        if isinstance(damage, UnfinishedMerge) and self.summary.has_changed_lock:
            self.summary.merged.append(self._config.lock_path)

    def _mend_lock(self) -> None:
        with writing(self._tree, self._config.folder, self._config):
            keeper = LockKeeper(self._tree, self._config)
            keeper.mend()
        self.summary.has_changed_lock |= keeper.is_changed

    def plan(self) -> list[Call]:
        """The calls to make. It writes nothing."""
        evidence = self._evidence()
        for each in evidence:
            require_committed_labels(self._tree, self._config, each)
        every = _calls(evidence)
        notes = {} if self._options.discard_journal else self._journal.read()
        states = self._states(every, notes)
        totals = Counter(states.values())
        answered, to_redo = totals[CallState.ANSWERED], totals[CallState.TO_REDO]
        self.summary.failed_before = sum(each.failures for each in evidence)
        self.summary.resumed_answers, self.summary.resumed_redos = answered, to_redo
        self.summary.not_stored = sum(bool(note.row) for note in notes.values()) - answered
        is_resuming = bool(answered or to_redo)
        calls = [c for c in every if self._is_due(c, states, is_resuming=is_resuming)]
        # Find out that the answers would have nowhere to go before they are paid for.
        rehearsal = Writer(self._tree, self._config.folder, self._config)
        self._put(rehearsal, evidence, [call.row(Answer(failure="rehearsal")) for call in calls])
        rehearsal.require_writable()
        self._is_planned = True
        return calls

    def _is_due(self, call: Call, states: Mapping[str, CallState], *, is_resuming: bool) -> bool:
        state = states.get(call.key)
        if state is CallState.ANSWERED:
            return False
        if state is CallState.TO_REDO or not call.is_answered:
            return True
        # A resumed `--all` does not pay again for what it has replaced, unless that failed.
        has_failed = bool(call.on_file and call.on_file.failure)
        was_redone = is_resuming and state is CallState.STORED and not has_failed
        return self._options.redo_all and not was_redone

    def run(
        self, calls: Sequence[Call], options: JudgeOptions, pace: Pace, watcher: Watcher
    ) -> Tally:
        recorder = Recorder(self._tree, self._config, (call.question for call in calls))

        def note(call: Call, row: Row | None = None) -> Note:
            entry = recorder.entries.get(call.question.dimension) if row else None
            return Note(call.fingerprint, is_redo=call.is_answered, row=row, entry=entry)

        def record(call: Call, answer: Answer) -> None:
            self._journal.add({call.key: note(call, call.row(answer) | {"scored_at": utc_time()})})

        # The redos are noted first, so that an interrupted `--all` knows which are left.
        with recorder.asking(options) as ask:
            self._journal.add({call.key: note(call) for call in calls if call.is_answered})
            workers = Workers(ask, record, pace, watcher)
            workers.run(calls)
        return workers.tally

    def _store(self) -> None:
        """Store the answers that fit the judge and the files as they are now.

        All is read again, since the rubric or the branch may have changed during a long run.
        """
        if not (notes := self._journal.read()):
            return
        self._tree, self._config = open_config(self._config_path)
        with writing(self._tree, self._config.folder, self._config) as writer:
            evidence = self._evidence()
            calls = _calls(evidence)
            states = self._states(calls, notes)
            answered = [call for call in calls if states.get(call.key) is CallState.ANSWERED]
            rows = self._stamped_rows(answered, notes)
            self._put(writer, evidence, rows.values())
        for_other_calls = {key: note for key, note in notes.items() if key not in states}
        self.summary.files.update(writer.changed)
        self.summary.scored = len(rows)
        self.summary.failures.update(row["error"] for row in rows.values() if "error" in row)
        self.summary.not_stored = sum(bool(note.row) for note in for_other_calls.values())
        is_finished = CallState.TO_REDO not in states.values()
        redos = {} if is_finished else self._redo_notes(notes, stored=rows.keys())
        self._journal.keep_only(for_other_calls | redos)

    def _states(self, calls: Iterable[Call], notes: Mapping[str, Note]) -> dict[str, CallState]:
        """By key, for those of today's calls that the journal knows. A void answer is left out."""
        tracker, states = Tracker(self._tree, self._config), {}
        is_void: dict[tuple[str, str], bool] = {}
        for call in calls if notes else ():
            if (note := notes.get(call.key)) is None:
                continue
            version = (call.question.dimension, note.entry.stamp if note.entry else "")
            if note.entry and version not in is_void:
                counting = tracker.counting(call.question.judge)
                is_void[version] = bool(tracker.today.changes(note.entry, counting))
            if not is_void.get(version):
                states[call.key] = note.state(call.fingerprint)
        return states

    def _stamped_rows(self, calls: Iterable[Call], notes: Mapping[str, Note]) -> dict[str, Row]:
        """Their rows, by key. A tracked judge's name an entry, which this puts in the lock."""
        rows, by_dimension = {}, defaultdict(list)
        for call in calls:
            rows[call.key] = dict(notes[call.key].row or {})
            if entry := notes[call.key].entry:
                by_dimension[call.question.dimension].append((call, entry))
        tracker, keeper = Tracker(self._tree, self._config), LockKeeper(self._tree, self._config)
        known = {path for entry in tracker.entries.values() for path in entry.paths}
        for answers in by_dimension.values():
            judge = answers[0][0].question.judge
            counting, new = tracker.counting(judge), {entry.stamp: entry for _, entry in answers}
            new = {s: with_trees(entry, tracker.today, counting) for s, entry in new.items()}
            old = [entry for stamp, entry in tracker.entries.items() if judge.has_code(stamp)]
            offered = [*old, *sorted(new.values(), key=lambda entry: -entry.size)]
            chosen = {stamp: fullest(entry, offered) for stamp, entry in new.items()}
            keeper.add(chosen.values())
            for call, entry in answers:
                rows[call.key]["code_sha256"] = chosen[entry.stamp].stamp
            paths = {path for entry in new.values() for path in entry.paths}
            read = {p for p in paths if not counting.is_ignored(tracker.today.from_top(p))}
            self.summary.was_watched |= isinstance(counting.call, str)
            self.summary.read.update(map(tracker.today.from_top, read))
            self.summary.newly_read.update(
                map(tracker.today.from_top, read - known if known else ())
            )
        self.summary.has_changed_lock |= keeper.is_changed
        return rows

    def _redo_notes(self, notes: Mapping[str, Note], stored: Collection[str]) -> dict[str, Note]:
        """What an unfinished `--all` needs to resume: which scores it has replaced so far."""
        kept = {}
        for call in _calls(self._evidence()):  # Read anew, for the stored scores' fingerprints.
            note = notes.get(call.key)
            if note and note.is_redo:
                after = call.fingerprint if call.key in stored else None
                kept[call.key] = (
                    replace(note, row=None, entry=None, held_after=after) if note.row else note
                )
        return kept

    def _put(self, writer: Writer, evidence: Iterable[Evidence], rows: Iterable[Row]) -> None:
        config, by_kind = self._config, defaultdict(list)
        kinds = {each.subject.name: each.subject.kind for each in evidence}
        for row in rows:
            by_kind[kinds[row["dimension"]]].append(row)
        # The configured judges and their fallbacks, even where `--model` asks another.
        judges = {s.name: s.judge for kind in by_kind for s in subjects(self._tree, config, kind)}
        for kind, group in by_kind.items():
            put_scores(writer, config.files(kind).scores, group, judges)

    def _evidence(self) -> list[Evidence]:
        options = self._options
        return evidence_to_ask(
            self._tree, self._config, options.dimensions, options.model, replacing=options.redo_all
        )


def _calls(evidence: Iterable[Evidence]) -> list[Call]:
    return [call for each in evidence for call in calls_for(each)]
