"""Where a simulated rater works. Each keeps a record of what she meant, and when."""

import json
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

import openpyxl
from clinic import tasks_in, truth
from openpyxl.writer.excel import ExcelWriter

CANNOT_TELL = "Cannot tell"
PARTS = ("ratings", "times", "notes", "note_times")


class Question(NamedTuple):
    rater: str
    case: int
    dimension: str


class Intent(NamedTuple):
    """A rating or a note. Intents sort by the time at which they were really formed."""

    at: datetime
    value: str
    source: str
    over: "Intent | None" = None  # the answer that an edit of the label file was made over

    @property
    def cell(self):
        return "" if self.value == CANNOT_TELL else self.value

    def original(self):
        return self.over or self


class Sent(NamedTuple):
    path: Path
    rater: str
    held: dict  # an intent for each question and column of the label file


class WrittenByHand:
    """A device with no browser, which writes the answers file that a page should."""

    def __init__(self):
        self.stored = {}

    def open(self, file, rater, asked):
        self.rater, self.asked = rater, asked
        self.codes = {truth(task["turns"][0][1]): task["code"] for task in tasks_in(file)}

    def value(self, question, column):
        intent = self.stored.get((question, column))
        return intent and intent.value

    def set(self, question, column, intent):
        self.stored[question, column] = intent

    def load(self, file):
        for key, intent in file.held.items():
            self.stored[key] = max(intent, self.stored.get(key, intent))

    def shown(self):
        return {
            (question, column): intent
            for (question, column), intent in self.stored.items()
            if question.rater == self.rater and question.dimension in self.asked
        }

    def has_answers(self):
        return bool(self.shown())

    def answers(self):
        cases = defaultdict(lambda: {part: {} for part in PARTS})
        for ((_, case, name), column), intent in self.shown().items():
            values, times = PARTS[:2] if column == "label" else PARTS[2:]
            cases[case][values][name] = None if intent.value == CANNOT_TELL else intent.value
            cases[case][times][name] = intent.at.strftime("%Y-%m-%dT%H:%M:%S.000Z")
        return {self.codes[case]: answer for case, answer in cases.items()}

    def send(self, path, at):
        answers = [{"case": code, **answer} for code, answer in self.answers().items()]
        head = {"calibration_gate_answers": 1, "rater": self.rater, "rulings": False}
        path.write_text(json.dumps(head | {"answers": answers}))
        return Sent(path, self.rater, self.shown())


class Spreadsheet:
    """A rater's workbook, which she fills in over several sittings."""

    def __init__(self, file, rater):
        self.book, self.rater = openpyxl.load_workbook(file), rater
        self.held, self.typed = {}, defaultdict(set)

    def set(self, question, intent):
        titles, *rows = self.book.worksheets[0].iter_rows()
        (row,) = [row for row in rows if f"number {question.case}" in str(row[0].value)]
        row[[cell.value for cell in titles].index(question.dimension)].value = intent.value
        self.held[question, "label"] = intent
        self.typed[question].add(intent.value)

    def send(self, path, at):
        self.book.properties.modified = at.replace(tzinfo=None)
        # `save` would stamp it with the real time.
        ExcelWriter(self.book, ZipFile(path, "w")).save()
        return Sent(path, self.rater, dict(self.held))


class Browser(WrittenByHand):
    """Does it all on the real page, whose downloads must match the record of what she meant."""

    def __init__(self, browser, open_file):
        super().__init__()
        self.profile, self.open_file = browser.new_context(offline=True), open_file

    def open(self, file, rater, asked):
        super().open(file, rater, asked)
        for tab in self.profile.pages:
            tab.close()
        self.page = self.open_file(file, self.profile)

    def set(self, question, column, intent):
        super().set(question, column, intent)
        self.page.click("#list")
        self.page.locator("#answer-list button", has_text=f"number {question.case}").click()
        # The jump in time also ends the pause that guards a new case against a slip.
        self.profile.clock.pause_at(intent.at)
        group = self.page.locator(f"fieldset[data-name={question.dimension}]")
        if column == "label":
            group.get_by_role("button", name=intent.value, exact=True).click()
        else:
            group.get_by_role("textbox").fill(intent.value)

    def load(self, file):
        super().load(file)
        self.page.set_input_files("#file", file.path)
        self.page.get_by_text("Cases loaded").wait_for()

    def send(self, path, at):
        with self.page.expect_download() as download:
            self.page.click("#download")
        download.value.save_as(path)
        assert self.answers() == {
            answer["case"]: {part: answer[part] for part in PARTS}
            for answer in json.loads(path.read_text())["answers"]
        }
        return Sent(path, self.rater, self.shown())
