"""A labelled series in each row, as in the UCR archive: a table, or its .ts format."""

import re

import numpy as np

from rnn_core import limits
from rnn_core.arrays import Array
from rnn_core.checks import counted
from rnn_core.data.media.medium import Medium
from rnn_core.data.sets.dataset import Dataset, Example
from rnn_core.data.sets.hints import Hints, note_rows
from rnn_core.data.sets.sensors import LABELS
from rnn_core.data.tables.cells import MISSING, number
from rnn_core.data.tables.measurements import Sheet
from rnn_core.data.tables.rows import Row
from rnn_core.data.tables.timing import carried_forward
from rnn_core.errors import InputError, Notice


def label_column(sheet: Sheet, hints: Hints) -> int:
    """By its name, or else the end that has fewer different cells. Short series leave the last empty."""
    if hints.answer_column:
        return sheet.column(hints.answer_column, "answer_column")
    last = len(sheet.names) - 1
    ends = [0] if sheet.sample[last].count("") > len(sheet.sample[last]) / 2 else [0, last]
    ends.sort(key=lambda at: (sheet.variety(at) < 2, sheet.variety(at)))
    return (sheet.named(f"{LABELS}|target|y") + ends)[0]


def step_columns(sheet: Sheet, label: int) -> list[int]:
    others = {label, *sheet.named("(.*[ _])?id|unnamed.*")}
    return [
        at
        for at, content in enumerate(sheet.contents)
        if content in ("number", "nothing") and at not in others
    ]


def read_rows(name: str, sheet: Sheet, label: int, hints: Hints, notes: list[Notice]) -> Dataset:
    if not (steps := step_columns(sheet, label)):
        raise InputError("Beside the label, there is no column of numbers. Choose another.", "answer_column")
    limits.SET_NUMBERS.check(len(sheet.body) * len(steps), "file")
    values = sheet.numbers(steps, hints.decimal)
    # A header of 0, 1, 2, … looks like a row of numbers.
    first = int(len(values) > 1 and (np.diff(values[0]) == 1).all() and not (np.diff(values[1]) == 1).all())
    note_rows(notes, "header", "that seems to number the steps", sheet.body[:first])
    found = list(zip(sheet.body, values[..., None], sheet.cells(label), strict=True))
    return _dataset(name, found[first:], hints, notes)


def is_ts(content: str) -> bool:
    return bool(re.search(r"(?im)^@(problemname|classlabel)\s", content[:20_000]))


def read_ts(name: str, content: str, hints: Hints, notes: list[Notice]) -> Dataset:
    """A line holds each channel's numbers with commas between them, and then the label, after colons."""
    if re.search(r"(?im)^@timestamps\s+true", content) or not re.search(r"(?im)^@classlabel\s+true", content):
        raise InputError("Only a .ts file with class labels and without time stamps is read.", "file")
    limits.SET_NUMBERS.check(content.count(","), "file")
    found: list[tuple[Row, Array, str]] = []
    for at, line in enumerate(map(str.strip, content.split("\n")), start=1):
        if not line or line[0] in "@#%":
            continue
        *channels, label = line.replace("?", "nan").split(":")
        try:
            values = np.array([channel.split(",") for channel in channels], float).T
        except ValueError:
            values = np.empty(0)
        if values.ndim != 2 or np.isinf(values).any() or (found and values.shape[1] != found[0][1].shape[1]):
            wanted = "It needs as many channels as the others, each of as many numbers, and then its label."
            raise InputError(f"Line {at} cannot be read. {wanted}", "file")
        found.append((Row(at), values, label.strip()))
    return _dataset(name, found, hints, notes)


def _dataset(name: str, found: list[tuple[Row, Array, str]], hints: Hints, notes: list[Notice]) -> Dataset:
    """Empty cells at a row's ends only make it shorter."""
    examples, left_out, gaps = [], [], 0
    for row, values, label in found:
        whole = np.flatnonzero(~np.isnan(values).any(axis=1))
        if whole.size and label.casefold() not in MISSING:
            series = values[whole[0] : whole[-1] + 1]
            gaps += int(np.isnan(series).sum())
            is_numeric = (value := number(label, "point")) is not None and not label.isdigit()
            examples.append(Example(carried_forward(series), f"{value:g}" if is_numeric else label))
        else:
            left_out.append(row)
    note_rows(notes, "incomplete", "without numbers or without a label", left_out)
    if gaps:
        notes.append(Notice("gaps", f"Filled {counted(gaps, 'gap')} with the value before."))
    if not examples:
        raise InputError("No row has both numbers and a label. Choose another column.", "answer_column")
    window, channels = max(np.shape(source) for source, _ in examples)
    features = ["value"] if channels == 1 else [f"channel {at + 1}" for at in range(channels)]
    medium = Medium("sensors", window=window, scaling=hints.scaling or "z-score")
    return Dataset(name, "classify", examples, features=features, medium=medium)
