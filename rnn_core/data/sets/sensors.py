"""A table of several channels as windows, each with a label."""

from collections import Counter
from itertools import groupby

import numpy as np

from rnn_core import limits
from rnn_core.arrays import Array
from rnn_core.checks import counted, some
from rnn_core.data.media.medium import Medium
from rnn_core.data.sets.dataset import Dataset, Example
from rnn_core.data.sets.hints import Hints, note_rows
from rnn_core.data.tables.cells import MISSING
from rnn_core.data.tables.clocks import quantities
from rnn_core.data.tables.measurements import Sheet
from rnn_core.data.tables.timing import carried_forward
from rnn_core.errors import InputError, Notice

LABELS = "label|class|activity|action|gesture|category|species|state|exercise"
_PEOPLE = r"(subject|person|user|participant|patient)[ _]?(id)?"
_TAKES = r"(sequence|series|recording|session|trial|window|take)[ _]?(id)?"
_USUAL_WINDOW, _LONGEST_WHOLE = 40, 200


def label_column(sheet: Sheet, hints: Hints) -> int | None:
    if hints.answer_column:
        return sheet.column(hints.answer_column, "answer_column")
    worded = [
        at for at, content in enumerate(sheet.contents) if content == "text" and at not in sheet.unreadable
    ]
    others = sheet.named(f"{_PEOPLE}|{_TAKES}")
    return next(
        (at for at in sheet.named(LABELS) + worded[::-1] if at not in others and len({*sheet.cells(at)}) > 1),
        None,
    )


def channels(sheet: Sheet, hints: Hints) -> list[int]:
    if hints.column_names:
        return list(dict.fromkeys(sheet.column(name, "columns") for name in hints.column_names))
    others = {label_column(sheet, hints), *sheet.named(f"{_PEOPLE}|{_TAKES}")}
    return [at for at in quantities(sheet) if at not in others]


def read_sensors(name: str, sheet: Sheet, columns: list[int], hints: Hints, notes: list[Notice]) -> Dataset:
    """A window never crosses from one label, recording or person to the next."""
    label = label_column(sheet, hints)
    if label is None or label in columns or not columns:
        raise InputError("Choose one column for the label, and others for the channels.", "answer_column")
    people, takes = sheet.named(_PEOPLE)[:1], sheet.named(_TAKES)
    limits.SET_NUMBERS.check(len(sheet.body) * len(columns), "file")
    values, labels = sheet.numbers(columns, hints.decimal), sheet.cells(label)
    keys = [(row.at(label).casefold(), *map(row.at, people + takes)) for row in sheet.body]
    runs = [list(rows) for _, rows in groupby(range(len(keys)), keys.__getitem__)]
    window = hints.window or _fitting_window(runs, values, is_divided=bool(takes))

    examples, groups, unused = [], [], list[int]()
    for number, rows in enumerate(runs):
        readings = carried_forward(values[rows]) if window > 1 else values[rows]
        whole = ~np.isnan(readings).any(axis=1) & (keys[rows[0]][0] not in MISSING)
        unused += np.array(rows)[~whole].tolist()
        kept, readings = np.array(rows)[whole].tolist(), readings[whole]
        for start in range(0, len(kept), window):
            if 2 * len(part := readings[start : start + window]) < window:
                unused += kept[start:]
            else:
                examples.append(Example(part, labels[rows[0]]))
                groups.append(keys[rows[0]][1] if people else str(number))
    note_rows(
        notes,
        "unused",
        "with no label, no value, or no whole window",
        [sheet.body[at] for at in sorted(unused)],
    )
    if filled := int(np.isnan(np.delete(values, unused, axis=0)).sum()):
        notes.append(Notice("gaps", f"Filled {counted(filled, 'gap')} with the value before."))
    if not examples:
        raise InputError(f"No label lasts for a window of {window} rows. Shorten the window.", "window")

    # Holding whole runs out needs enough of each label to leave some in.
    runs_of = Counter(
        label.casefold()
        for label, _ in {(str(each.answer), group) for each, group in zip(examples, groups, strict=True)}
    )
    if min(runs_of.values()) < 4:
        groups = []
        if window > 1:
            notes.append(
                Notice(
                    "split",
                    "A label has under four people or recordings, so single windows are held out. Their "
                    "neighbours are trained on, which flatters the score.",
                )
            )
    elif people:
        notes.append(Notice("split", f"Whole people are held out, by {some([sheet.names[people[0]]])}."))
    medium = Medium("sensors", window=window, scaling=hints.scaling or "z-score")
    features = [sheet.names[at] for at in columns]
    return Dataset(name, "classify", examples, features=features, medium=medium, groups=groups)


def _fitting_window(runs: list[list[int]], values: Array, is_divided: bool) -> int:
    """One row, if a row says nothing about the next. Then they are separate things, and no recording."""
    usual = int(np.median([len(rows) for rows in runs]))
    if is_divided and max(map(len, runs)) <= min(_LONGEST_WHOLE, 2 * usual):
        return max(map(len, runs))
    longest = values[max(runs, key=len)]
    longest = longest[~np.isnan(longest).any(axis=1)]
    if (
        len(longest) < 3
        or np.median(np.diff(longest, axis=0).var(axis=0) / (longest.var(axis=0) + 1e-30)) > 1.6
    ):
        return 1
    return min(_USUAL_WINDOW, usual)
