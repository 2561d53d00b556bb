"""What a table with numbers in it might be. Each reading gives its evidence, or an empty text for none."""

import re
from collections.abc import Callable
from statistics import fmean

import numpy as np

from rnn_core.checks import some
from rnn_core.data.sets import pictures, sensors, series_in_rows
from rnn_core.data.sets.hints import Candidate, Hints, ReadAs
from rnn_core.data.tables.clocks import TIMES, series_ids, time_columns, written_times
from rnn_core.data.tables.measurements import Sheet

_OF_TEXTS = "text|sentence|words?|tokens?|review|tweet|message|comment|source|input|headline|title"
_FEWEST_STEPS, _MOST_CHANNELS, _MOST_LABELS = 12, 56, 60


def candidates(sheet: Sheet, hints: Hints) -> list[Candidate]:
    """The likeliest first. After a reading that leaves no doubt, no other is considered."""
    table, found = _Table(sheet, hints), dict[ReadAs, Candidate]()
    readings: list[tuple[ReadAs, Callable[[], str], bool]] = [
        ("series", table.turned, True),
        ("images", table.pixels, True),
        ("text", table.labelled_sentences, True),
        ("rows", table.smooth_rows, True),
        ("text", table.words, False),
        ("series", table.several_series, False),
        ("sensors", table.named_labels, True),
        ("series", table.dated_measurements, False),
        ("sensors", table.labelled_measurements, False),
        ("series", table.bare_measurements, False),
        ("rows", table.rows_of_numbers, False),
    ]
    for kind, reading, leaves_no_doubt in readings:
        if evidence := reading():
            found.setdefault(kind, Candidate(kind, evidence))
            if leaves_no_doubt:
                break
    return list(found.values())


class _Table:
    """Its columns, by what they seem to be."""

    def __init__(self, sheet: Sheet, hints: Hints) -> None:
        self.sheet, self.hints, self.rows = sheet, hints, min(len(sheet.body), 500)
        self.clock, self.label = time_columns(sheet), sensors.label_column(sheet, hints)
        self.is_dated = bool(self.clock) and sheet.contents[self.clock[0]] == "date"
        numbers = sensors.channels(sheet, hints) + (sheet.unreadable if self.is_dated else [])
        self.measured = [at for at in numbers if sheet.variety(at) > min(10, self.rows / 2)]
        others = {*self.clock, *sheet.named(TIMES), *numbers}
        worded = [at for at, content in enumerate(sheet.contents) if content == "text" and at not in others]
        self.prose = [at for at in worded if sheet.variety(at) > min(50, self.rows / 4)]
        if self.label in (*self.prose, *others) and self.label not in sheet.named(sensors.LABELS):
            self.label = None

    def _names(self, *columns: int) -> str:
        return some(self.sheet.names[at] for at in columns)

    def turned(self) -> str:
        return "its header names the times" if self.sheet.table.layout else ""

    def pixels(self) -> str:
        return "each row has a label and a square of pixels" if pictures.has_pixels(self.sheet) else ""

    def labelled_sentences(self) -> str:
        sheet = self.sheet
        sentences = [
            at
            for at in self.prose
            if fmean(len(cell.split()) for cell in sheet.sample[at]) >= 3
            and sheet.variety(at) > len(sheet.sample[at]) / 2
        ]
        labels = [at for at in range(len(sheet.names)) if self._is_of_labels(at) and at not in sentences]
        return f"{self._names(*sentences)} holds sentences, beside labels" if sentences and labels else ""

    def _is_of_labels(self, column: int) -> bool:
        is_few = 2 <= self.sheet.variety(column) <= min(_MOST_LABELS, max(2, self.rows / 3))
        return is_few and column not in self.clock and self.sheet.contents[column] != "date"

    def rows_of_numbers(self) -> str:
        label = series_in_rows.label_column(self.sheet, self.hints)
        steps = series_in_rows.step_columns(self.sheet, label)
        are_numbered = all(re.fullmatch(r"\D{0,7}\d+", self.sheet.names[at]) for at in steps)
        if len(steps) < _FEWEST_STEPS or self.is_dated or not are_numbered or not self._is_of_labels(label):
            return ""
        return f"each row has {len(steps):,} numbers, and a label in {self._names(label)}"

    def smooth_rows(self) -> str:
        """Channels change little from row to row, and a series from column to column."""
        if not (evidence := self.rows_of_numbers()):
            return ""
        steps = series_in_rows.step_columns(self.sheet, series_in_rows.label_column(self.sheet, self.hints))
        corner = np.array([self.sheet.first_numbers(at) for at in steps[:40]])
        across, down = (np.abs(np.diff(corner, axis=axis)).mean() for axis in (0, 1))
        return evidence if across < 1.1 * down or len(steps) > _MOST_CHANNELS else ""

    def words(self) -> str:
        sheet, measured = self.sheet, self.measured
        if named := sheet.named(_OF_TEXTS):
            return f"it has a column called {self._names(named[0])}"
        if self.prose and not (self.is_dated and self.measured):
            return f"{self._names(self.prose[0])} holds many different texts"
        if sheet.table.separator == " " and 2 * sheet.contents.count("text") > len(sheet.names) > 3:
            return "its lines are mostly words"
        are_digits = len(measured) == 1 and all(map(str.isdigit, sheet.sample[measured[0]]))
        if are_digits and self.label is not None and not self.clock:
            return f"{self._names(*measured)} may be strings of digits, each with a label"
        return ""

    def several_series(self) -> str:
        if not (self.measured and self.is_dated and len(self.clock) == 1):
            return ""
        ids = series_ids(self.sheet, written_times(self.sheet))
        return f"each date comes once for each {self._names(*ids)}" if ids else ""

    def named_labels(self) -> str:
        return self.labelled_measurements() if self.label in self.sheet.named(sensors.LABELS) else ""

    def dated_measurements(self) -> str:
        return f"{self._names(*self.clock)} tells the time" if self.measured and self.clock else ""

    def labelled_measurements(self) -> str:
        if not self.measured or self.label is None:
            return ""
        return f"{self._names(self.label)} holds a few labels, beside columns of numbers"

    def bare_measurements(self) -> str:
        return (
            "it holds columns of numbers" if self.measured and self.label is None and not self.prose else ""
        )
