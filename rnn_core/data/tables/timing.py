"""Puts a table's rows in the order of time, evenly spaced, and fills the gaps."""

from collections import defaultdict
from dataclasses import replace
from itertools import accumulate

import numpy as np

from rnn_core.arrays import Array
from rnn_core.checks import counted, some
from rnn_core.data.media.medium import Line
from rnn_core.data.sets.hints import Hints, lines_of, note_rows
from rnn_core.data.tables.clocks import Clock, read_clock, series_ids
from rnn_core.data.tables.dates import DAY
from rnn_core.data.tables.measurements import Sheet
from rnn_core.errors import InputError, Notice

_FOR_MISSING = (-99, -99.9, -99.99, -999, -999.9, -999.99, -9999, -9999.9, -99999)


def read_line(sheet: Sheet, columns: list[int], hints: Hints, notes: list[Notice]) -> tuple[Line, int]:
    """With the rows in one season, such as 12 for months, or 0 if that is not known."""
    clock, values = read_clock(sheet, hints), _without_codes(sheet.numbers(columns, hints.decimal), notes)
    if clock is None:
        clock = Clock(np.arange(1.0, len(values) + 1), "row")
        notes.append(Notice("no_dates", "No dates were found. The rows are taken to be oldest first."))
    undated = [sheet.body[row] for row in np.flatnonzero(np.isnan(clock.ticks))]
    if len(undated) > max(3, len(sheet.body) / 50) or len(undated) == len(values):
        raise InputError(
            f"The date is missing, or spelled unlike the rest, on line {lines_of(undated)}. Spell all alike.",
            "file",
        )
    note_rows(notes, "undated", "without a date", undated)

    lines, said = [], dict[str, list[Notice]]()
    for name, dated in _each_series(sheet, clock, notes).items():
        rows = _in_order(sheet, clock.ticks, values, dated, own := said.setdefault(name, []))
        gaps, counts = np.unique(np.diff(clock.ticks[rows]).round(6), return_counts=True)
        step = gaps[counts.argmax()] if gaps.size else 0
        ticks, spread = _evenly_spaced(clock.ticks[rows], step, values[rows], own)
        times = replace(clock, ticks=ticks).names()
        times = [f"{name}: {time}" for time in times] if name else times
        lines.append(_filled(times, spread, [sheet.names[at] for at in columns], own))
    notes += _once_each(said)
    return _joined(lines), _season(step, clock.unit)


def _each_series(sheet: Sheet, clock: Clock, notes: list[Notice]) -> dict[str, Array]:
    """The dated rows of each, by its name. A lone series has none."""
    dated = np.flatnonzero(~np.isnan(clock.ticks))
    if not (ids := series_ids(sheet, clock.ticks.tolist())):
        return {"": dated}
    rows = defaultdict(list)
    for row in dated.tolist():
        rows[" ".join(map(sheet.body[row].at, ids)) or "?"].append(row)
    message = f"The file holds {len(rows):,} series, told apart by {some(sheet.names[at] for at in ids)}."
    notes.append(Notice("several", f"{message} They are read one after another, and no window spans two."))
    return {name: np.array(each) for name, each in rows.items()}


def _once_each(said: dict[str, list[Notice]]) -> list[Notice]:
    """What was noted about several series is told of the first."""
    by_code = defaultdict(list)
    for name, notes in said.items():
        for note in notes:
            by_code[note.code].append((name, note))
    told = []
    for (name, note), *others in by_code.values():
        more = f" The like holds for {len(others):,} more." if others else ""
        told.append(replace(note, message=f"Series {name}: {note.message}{more}") if name else note)
    return told


def _joined(lines: list[Line]) -> Line:
    starts = [0, *accumulate(len(line.times) for line in lines[:-1])]
    return Line(
        [time for line in lines for time in line.times],
        [
            [value for part in parts for value in part]
            for parts in zip(*(it.columns for it in lines), strict=True)
        ],
        [start + row for start, line in zip(starts, lines, strict=True) for row in line.filled],
        starts=starts[1:],
    )


def _without_codes(values: Array, notes: list[Notice]) -> Array:
    """Instruments write −99, −200 or the like for a gap. It is one if it lies far under all the rest."""
    for column in values.T:
        lowest = column.min(initial=np.inf, where=~np.isnan(column))
        is_code, rest = column == lowest, column[column > lowest]
        if not rest.size:
            continue
        is_repeated = lowest <= -99 and lowest % 1 == 0 and is_code.sum() > 2
        is_far = lowest < rest.min() - np.ptp(rest) / 2 or (is_repeated and rest.min() >= 0)
        if is_far and (is_repeated or lowest in _FOR_MISSING):
            notes.append(Notice("codes", f"Read {lowest:g} as a gap, {counted(is_code.sum(), 'time')}."))
            column[is_code] = np.nan
    return values


def _in_order(sheet: Sheet, ticks: Array, values: Array, rows: Array, notes: list[Notice]) -> Array:
    """Of rows with one time, the fullest stays, and of those the last."""
    jumps = np.diff(ticks[rows])
    if (jumps < 0).any():
        how = "out of order" if (jumps > 0).any() else "newest first"
        notes.append(Notice("sorted", f"The rows were {how}. They are now oldest first."))
    rows = rows[np.lexsort((rows, (~np.isnan(values[rows])).sum(axis=1), ticks[rows]))]
    is_kept = np.append(np.diff(ticks[rows]) > 0, True)
    repeats = np.sort(rows[~is_kept])
    left_out = [sheet.body[at] for at in repeats]
    is_empty = np.isnan(values[repeats]).all(axis=1)
    if (~is_empty).sum() > max(3, len(rows) / 50):
        raise InputError(
            f"The same time comes again and again, as on line {lines_of(left_out)}. "
            "If the file holds several series, add a column that names each. If it lists events, add them "
            "up by day.",
            "file",
        )
    note_rows(notes, "repeated", "whose time another row has too", left_out)
    return np.asarray(rows[is_kept])


def _evenly_spaced(ticks: Array, step: float, values: Array, notes: list[Notice]) -> tuple[Array, Array]:
    """A time that is skipped gets an empty row, unless skipping is the rule, as with a market's weekends."""
    if not step or np.allclose(jumps := np.diff(ticks) / step, 1, atol=0.05):
        return ticks, values
    places = np.append(0, jumps.round().cumsum())
    is_regular = np.allclose(jumps, jumps.round().clip(1), atol=0.05) and np.mean(jumps > 1.5) < 0.12
    if not is_regular or places[-1] > 1.3 * len(ticks):
        notes.append(Notice("uneven", "The times are not evenly spaced. Each row counts as one step."))
        return ticks, values
    spread = np.full((int(places[-1]) + 1, values.shape[1]), np.nan)
    spread[places.astype(int)] = values
    notes.append(Notice("skipped", f"Added {counted(len(spread) - len(values), 'row')} for skipped times."))
    return np.interp(np.arange(len(spread)), places, ticks).round(6), spread


def carried_forward(values: Array) -> Array:
    """Each gap takes the value before it. A line drawn across the gap would give the future away."""
    latest = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))[:, None]))
    return np.take_along_axis(values, latest, axis=0)


def _filled(times: list[str], values: Array, names: list[str], notes: list[Notice]) -> Line:
    gaps = np.isnan(values)
    start, stop = int(gaps.argmin(axis=0).max()), len(gaps) - int(gaps[::-1, 0].argmin())
    if gaps.all(axis=0).any() or start >= stop:
        raise InputError(f"No row has a number in each of {some(names)}. Choose other columns.", "columns")
    if ends := len(times) - (stop - start):
        notes.append(
            Notice("empty_ends", f"Left out {counted(ends, 'row')} at the ends, for lack of values.")
        )
    times, gaps = times[start:stop], gaps[start:stop]
    if gaps.any():
        where = some(times[row] for row in np.flatnonzero(gaps.any(axis=1)))
        message = f"Filled {counted(int(gaps.sum()), 'gap')} with the value before: {where}."
        notes.append(Notice("gaps", f"{message} A filled value is read, but never trained on or scored."))
    return Line(times, carried_forward(values)[start:stop].T.tolist(), np.flatnonzero(gaps[:, 0]).tolist())


def _season(step: float, unit: str) -> int:
    if unit == "month":
        return int(12 // step) if step else 0
    if unit != "second" or not step:
        return 0
    return round((DAY if step < DAY else 7 * DAY if step < 7 * DAY else 365.25 * DAY) / step)
