"""A table over time as a forecasting task: each window, and the values that follow it."""

from dataclasses import replace
from math import ceil
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rnn_core.arrays import Array
from rnn_core.checks import some
from rnn_core.data.media.medium import Change, Line, Medium
from rnn_core.data.media.series import changes
from rnn_core.data.sets.dataset import Dataset, Example
from rnn_core.data.sets.hints import Hints
from rnn_core.data.tables.clocks import quantities, series_ids, time_columns, written_times
from rnn_core.data.tables.measurements import Sheet
from rnn_core.data.tables.timing import read_line
from rnn_core.errors import InputError, Notice

TRAINING_SHARE = 0.8
_FEWEST_WINDOWS = 8
_MOST_WINDOWS, _MOST_NUMBERS = 100_000, 20_000_000
_USUAL_WINDOW, _LONGEST_SEASON = 12, 60


def chosen_columns(sheet: Sheet, hints: Hints) -> list[int]:
    """The first is forecast. Any others are read beside it."""
    if hints.column_names:
        return list(dict.fromkeys(sheet.column(name, "columns") for name in hints.column_names))
    # One that cannot be read is chosen all the same, so that the refusal names it.
    values = sorted(quantities(sheet) + sheet.unreadable) or sorted({*sheet.numeric} - {*time_columns(sheet)})
    values = _varying_within_a_series(sheet, values) or values
    if not values:
        raise InputError("Beside the time, there is no column of numbers. Add one.", "file")
    named = [at for at in sheet.named("close.*|(obs_)?value|target|y") if at in values]
    most = max(map(sheet.variety, values))  # a shop's number, a flag or a month has few
    return (named + [at for at in values if sheet.variety(at) > min(31, most / 2)])[:1]


def _varying_within_a_series(sheet: Sheet, columns: list[int]) -> list[int]:
    """Among several series, a shop's number varies too, but only from one to the next."""
    if len(columns) < 2 or not (ids := series_ids(sheet, written_times(sheet))):
        return columns
    seen: dict[tuple[str, ...], list[str]] = {}
    varying = set()
    for row in sheet.body[:50_000]:
        cells = list(map(row.at, columns))
        first = seen.setdefault(tuple(map(row.at, ids)), cells)
        varying |= {at for at, cell, other in zip(columns, cells, first, strict=True) if cell != other}
    return sorted(varying)


def read_series(name: str, sheet: Sheet, columns: list[int], hints: Hints, notes: list[Notice]) -> Dataset:
    line, season = read_line(sheet, columns, hints, notes)
    line = replace(line, unseen_from=int(TRAINING_SHARE * len(line.times)))
    length = len(line.times) // (len(line.starts) + 1)
    # A season of changes takes one more value than a season of levels.
    usual = season + 2 if _USUAL_WINDOW <= season <= min(_LONGEST_SEASON, length / 6) else _USUAL_WINDOW
    medium = Medium(
        "series",
        window=hints.window or max(2, min(usual, length // 4)),
        horizon=hints.horizon or 1,
        change=hints.change
        or _fitting_change(np.array(line.columns[0][: min([line.unseen_from, *line.starts])])),
        scaling=hints.scaling or "z-score",
    )
    if line.starts:
        message = (
            f"The test is the last fifth of all those rows, from {some([line.times[line.unseen_from]])} on."
        )
        notes.append(Notice("split", f"{message} Other series are trained on at the same times."))
    if (every := _stride(line, medium)) > 1:
        message = f"Of {len(line.times):,} rows, a window ends at one in {every}, from the first to the last."
        notes.append(Notice("sample", f"{message} Those are trained on and scored."))
    return series_dataset(name, line, [sheet.names[at] for at in columns], medium)


def _fitting_change(values: Array) -> Change:
    """Levels will do for a series that keeps returning to its mean. One that wanders needs differences."""
    if len(values) < 3 or np.diff(values).var() >= 0.25 * values.var():
        return "none"
    return "log_difference" if values.max() > 1.5 * values.min() > 0 else "difference"


def series_dataset(name: str, line: Line, features: list[str], medium: Medium) -> Dataset:
    changes(np.array(line.columns).T, medium.change)  # which refuses what has no logarithm
    before, after = windows(line, medium, stop=line.unseen_from), windows(line, medium, line.unseen_from)
    if len(before) < _FEWEST_WINDOWS or not after:
        raise InputError(
            f"{len(line.times)} rows are too few to learn from windows of {medium.window} with "
            f"{medium.horizon} ahead, and to keep a fifth for the test. Give more rows, or shorten those.",
            "window",
        )
    return Dataset(name, "forecast", before + after, features=features, medium=medium, line=line)


def _stride(line: Line, medium: Medium) -> int:
    """Neighbouring windows differ in one row, so a long series loses little if some are skipped."""
    rows, numbers = len(line.times), medium.window * len(line.columns) + medium.horizon
    return max(ceil(rows / _MOST_WINDOWS), ceil(rows * numbers / _MOST_NUMBERS))


def windows(line: Line, medium: Medium, start: int = 0, stop: int | None = None) -> list[Example]:
    """Those whose answers all lie in the rows from `start` to `stop`, and were really measured."""
    values, size = np.array(line.columns).T, medium.window + medium.horizon
    if len(values) < size:
        return []
    is_filled = np.isin(np.arange(len(values)), line.unscored(medium.window))
    has_gap: Any = sliding_window_view(is_filled, medium.horizon).any(axis=1)
    last = (len(values) if stop is None else stop) - medium.horizon
    return [
        Example(values[at - medium.window : at], values[at : at + medium.horizon, 0])
        for at in range(max(start, medium.window), last + 1, _stride(line, medium))
        if not has_gap[at]
    ]
