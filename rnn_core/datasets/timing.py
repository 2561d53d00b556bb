"""Puts a table's rows in the order of time, evenly spaced, and fills the gaps."""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise

import numpy as np

from rnn_core.arrays import Array
from rnn_core.datasets.dates import is_date, read_dates
from rnn_core.datasets.hints import Hints, lines_of, note_rows
from rnn_core.datasets.sheets import Sheet, number
from rnn_core.errors import InputError, Notice
from rnn_core.media.medium import Line
from rnn_core.tracing.checks import counted, some

_TIMES = r"(year|yr|jahr|date|datum|day|week|month|time|timestamp|period|step|t|index|seconds?|ms)\b.*"
_YEAR, _DAY = 365.25 * 86400, 86400
_EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Clock:
    columns: list[int]  # that tell the time
    names: list[str]  # of each row's time
    ticks: list[float | None]  # each row's place in time; None if it has none
    unit: str = ""  # of a tick: "month", "second" or unknown


def time_columns(sheet: Sheet) -> list[int]:
    """A date, a year beside a month and perhaps a day, or a count of time. None, if there are only values."""
    if "date" in sheet.contents:
        return [sheet.contents.index("date")]
    year, month, day = (sheet.named(part)[:1] for part in ("year|yr", "month|mo", "day"))
    if year and month:
        return year + month + day
    numeric = sheet.numeric if len(sheet.numeric) > 1 else []
    firsts = {at: [row.at(at) for row in sheet.body[:50]] for at in numeric}
    dated = [at for at in numeric[:2] if all(map(is_date, firsts[at]))]
    named = [at for at in numeric if at in sheet.named(_TIMES) and len({*firsts[at]}) > 0.9 * len(firsts[at])]
    return (dated + named + [at for at in numeric[:1] if _is_a_count(sheet, at)])[:1]


def quantities(sheet: Sheet) -> list[int]:
    """The columns of numbers that measure something, and neither tell the time nor number the rows."""
    others = time_columns(sheet) + sheet.named(r"id|index|unnamed.*|time(stamp)?|year|month|day|hour")
    return [at for at in sheet.numeric if at not in others and not (at == 0 and _is_a_count(sheet, at))]


def _is_a_count(sheet: Sheet, column: int) -> bool:
    steps = np.diff([number(row.at(column), "point") or 0 for row in sheet.body[:50]])
    return (
        len(sheet.numeric) > 1
        and len(steps) > 1
        and bool(np.mean(np.abs(steps) == 1) > 0.8)
        and len({*np.sign(steps)}) == 1
    )


def _clock(sheet: Sheet, hints: Hints) -> Clock:
    columns, count = time_columns(sheet), len(sheet.body)
    if not columns:
        return Clock([], [f"#{at + 1}" for at in range(count)], list(range(count)))
    cells = ["-".join(map(row.at, columns)) for row in sheet.body]
    if columns[0] + 1 in sheet.named("time|zeit|hour") and ":" in sheet.body[0].at(columns[0] + 1):
        cells = [f"{cell} {row.at(columns[0] + 1)}" for cell, row in zip(cells, sheet.body, strict=True)]
    if sum(map(is_date, cells[:20])) <= len(cells[:20]) / 2:
        ticks = sheet.numbers(columns[:1], hints.decimal)[:, 0].tolist()
        return Clock(columns, cells, [None if np.isnan(tick) else tick for tick in ticks])
    dates = read_dates(cells, hints.day_first)
    known = [date for date in dates if date]
    has_clock = any(date.time() != known[0].time() for date in known)
    is_monthly = not has_clock and (
        len({date.day for date in known}) == 1 or all((date + timedelta(1)).day == 1 for date in known)
    )
    if is_monthly:
        names = [f"{date:%Y-%m}" if date else "" for date in dates]
        return Clock(
            columns, names, [date.year * 12 + date.month - 1 if date else None for date in dates], "month"
        )
    names = [str(date if has_clock else date.date()).removesuffix(":00") if date else "" for date in dates]
    return Clock(
        columns, names, [(date - _EPOCH).total_seconds() if date else None for date in dates], "second"
    )


def read_line(sheet: Sheet, columns: list[int], hints: Hints, notes: list[Notice]) -> tuple[Line, int]:
    """With the rows in one season, such as 12 for months, or 0 if that is not known."""
    clock, values = _clock(sheet, hints), sheet.numbers(columns, hints.decimal)
    undated = [row for row, tick in zip(sheet.body, clock.ticks, strict=True) if tick is None]
    if len(undated) > max(3, len(sheet.body) / 50):
        raise InputError(
            f"The date is missing, or spelled unlike the rest, on line {lines_of(undated)}. Spell all alike.",
            "file",
        )
    note_rows(notes, "undated", "without a date", undated)
    rows = _in_order(sheet, clock, notes)
    ticks = np.array([clock.ticks[row] for row in rows])
    times, values = [clock.names[row] for row in rows], values[rows]
    step = Counter(np.diff(ticks).round(6).tolist()).most_common(1)[0][0] if len(rows) > 1 else 0
    if step:
        times, values = _evenly_spaced(ticks, step, replace(clock, names=times), values, notes)
    return _filled(times, values, [sheet.names[at] for at in columns], notes), _season(step, clock.unit)


def _in_order(sheet: Sheet, clock: Clock, notes: list[Notice]) -> list[int]:
    dated = [(tick, row) for row, tick in enumerate(clock.ticks) if tick is not None]
    rises = [later > earlier for (earlier, _), (later, _) in pairwise(dated) if later != earlier]
    if not all(rises):
        how = "out of order" if any(rises) else "newest first"
        notes.append(Notice("sorted", f"The rows were {how}. They are now oldest first."))
    kept = dict(sorted(dated))
    repeats = [sheet.body[row] for tick, row in dated if kept[tick] != row]
    if len(repeats) > max(3, len(dated) / 50):
        raise InputError(
            f"The same time comes again and again, as on line {lines_of(repeats)}. If the file holds several "
            "series, keep the rows of one, or give each a column.",
            "file",
        )
    note_rows(notes, "repeated", "whose time comes again further down", repeats)
    return list(kept.values())


def _evenly_spaced(
    ticks: Array, step: float, clock: Clock, values: Array, notes: list[Notice]
) -> tuple[list[str], Array]:
    """A time that is skipped gets an empty row, unless skipping is the rule, as with a market's weekends."""
    jumps = np.diff(ticks) / step
    if np.allclose(jumps, 1, atol=0.05):
        return clock.names, values
    places = np.append(0, jumps.round().cumsum())
    is_regular = np.allclose(jumps, jumps.round().clip(1), atol=0.05) and np.mean(jumps > 1.5) < 0.12
    if not is_regular or places[-1] > 1.3 * len(ticks):
        notes.append(Notice("uneven", "The times are not evenly spaced. Each row counts as one step."))
        return clock.names, values
    spread = np.full((int(places[-1]) + 1, values.shape[1]), np.nan)
    spread[places.astype(int)] = values
    names = dict(zip(places.astype(int).tolist(), clock.names, strict=True))

    def name(tick: float) -> str:
        if clock.unit == "month":
            return f"{int(tick // 12)}-{int(tick % 12) + 1:02}"
        return str(_EPOCH + timedelta(seconds=tick))[: len(clock.names[0])] if clock.unit else f"{tick:.12g}"

    notes.append(Notice("skipped", f"Added {counted(len(spread) - len(values), 'row')} for skipped times."))
    return [names.get(at) or name(ticks[0] + at * step) for at in range(len(spread))], spread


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
    return round((_DAY if step < _DAY else 7 * _DAY if step < 7 * _DAY else _YEAR) / step)
