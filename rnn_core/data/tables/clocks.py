"""Which columns of a table tell the time, and what they say of each row."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np

from rnn_core.arrays import Array
from rnn_core.data.sets.hints import Hints
from rnn_core.data.tables.dates import DAY, is_date, read_dates
from rnn_core.data.tables.measurements import Sheet

TIMES = r"(year|yr|jahr|day|week|month|quarter|hour|period|step|t|index|seconds?|ms|unix|epoch)\b.*"
TIMES += r"|(.*[ _])?(date|datum|time|timestamp|datetime)([ _].*)?"
_SHORTEST_SERIES = 10  # rows, on average


@dataclass(frozen=True)
class Clock:
    ticks: Array  # each row's place in time; NaN if it has none
    unit: Literal["month", "second", "row", ""] = ""  # the last is the file's own

    def names(self) -> list[str]:
        if self.unit in ("row", ""):
            return [f"{'#' * (self.unit == 'row')}{tick:.12g}" for tick in self.ticks.tolist()]
        if self.unit == "month":
            return [f"{int(tick // 12)}-{int(tick % 12) + 1:02}" for tick in self.ticks.tolist()]
        has_hours = np.ptp(self.ticks % DAY) > 0
        exactness = "us" if (self.ticks % 1).any() else "s" if (self.ticks % 60).any() else "m"
        names = (self.ticks * 1e6).round().astype("M8[us]").astype(f"M8[{exactness if has_hours else 'D'}]")
        are_of_one_day = has_hours and 0 <= self.ticks.min() <= self.ticks.max() < DAY
        return [
            name[11:] if are_of_one_day else name.replace("T", " ") for name in names.astype(str).tolist()
        ]


def time_columns(sheet: Sheet) -> list[int]:
    """A date or its parts, perhaps with the hour; or a count of time. Empty, if there are only values."""
    dates = [at for at, content in enumerate(sheet.contents) if content == "date"]
    dates += [at for at in _beside_others(sheet)[:3] if all(is_date(row.at(at)) for row in sheet.body[:50])]
    year, month, day, quarter = (
        sheet.named(part)[:1] for part in ("year|yr", "month|mo", "day", "quarter|qtr")
    )
    clocks = sheet.named("time|hour|(uhr)?zeit")[:1]
    days = [at for at in dates if at not in clocks]
    found = (
        [max(days, key=sheet.variety)] if days else year + (month + day if month else quarter) if year else []
    )
    if len(found) > 1 or days:
        return found + [at for at in clocks if sheet.variety(at) > 1 and len(found) != 2]
    named = [at for at in sheet.named(TIMES) if at in _beside_others(sheet) and _is_steady(sheet, at)]
    return (dates + named + [at for at in _beside_others(sheet)[:3] if _is_a_count(sheet, at)])[:1]


def quantities(sheet: Sheet) -> list[int]:
    """The columns of numbers that measure something, and neither tell the time nor number the rows."""
    others = time_columns(sheet) + sheet.named(rf"(.*[ _])?id|no|unnamed.*|{TIMES}")
    others += [at for at in _beside_others(sheet)[:3] if _is_a_count(sheet, at)]
    return [at for at in sheet.numeric if at not in others]


def _beside_others(sheet: Sheet) -> list[int]:
    """A lone column of numbers is the series itself, however evenly it rises."""
    return sheet.numeric if len(sheet.numeric) > 1 else []


def _is_steady(sheet: Sheet, column: int) -> bool:
    steps = np.diff(sheet.first_numbers(column))
    return len(steps) > 1 and bool(max(np.mean(steps > 0), np.mean(steps < 0)) > 0.95)


def _is_a_count(sheet: Sheet, column: int) -> bool:
    """It rises or falls by equal steps, before some column that does not."""
    steps = np.diff(sheet.first_numbers(column))
    is_even = _is_steady(sheet, column) and np.mean(np.isclose(steps, np.median(steps), rtol=0.1)) > 0.8
    # Beside dates, even as a spreadsheet's day numbers, only the row's own number is no quantity.
    has_dates = "date" in sheet.contents or any(at < column for at in sheet.named("date|datum|datetime"))
    is_a_quantity = has_dates and abs(float(np.median(steps))) != 1
    return bool(is_even) and column != sheet.numeric[-1] and not is_a_quantity


def read_clock(sheet: Sheet, hints: Hints) -> Clock | None:
    if not (columns := time_columns(sheet)):
        return None
    if (seconds := _dates(sheet, columns, hints)) is not None:
        return _of_dates(seconds)
    ticks = sheet.numbers(columns[:1], hints.decimal)[:, 0]
    known = ticks[~np.isnan(ticks)]
    for parts in (1, 1000):  # seconds or milliseconds since 1970
        if ((known / parts > 5e8) & (known / parts < 4e9)).all():
            return _of_dates(ticks / parts)
    return Clock(ticks)


def _dates(sheet: Sheet, columns: list[int], hints: Hints) -> Array | None:
    hours = columns[1:][-1:] if columns[-1] in sheet.named("time|hour|(uhr)?zeit") else []
    mark = "-q" if columns[-1] in sheet.named("quarter|qtr") and columns[-1] in sheet.numeric else "-"
    cells = list(map(mark.join, zip(*(sheet.cells(at) for at in columns if at not in hours), strict=True)))
    if hours and re.search(r":|\.\d\d\.", sheet.body[0].at(hours[0])):
        clocks = (cell if ":" in cell else cell.replace(".", ":") for cell in sheet.cells(hours[0]))
        cells, hours = list(map(" ".join, zip(cells, clocks, strict=True))), []
    if sum(map(is_date, cells[:20])) <= len(cells[:20]) / 2:
        return None
    seconds = read_dates(cells, hints.day_first)
    if not hours:
        return seconds
    # Whole hours, or a clock without its colons: 93000 is half past nine.
    counts = np.nan_to_num(sheet.numbers(hours, "point")[:, 0]).clip(0, 240_000)
    counts = counts * (10_000 if counts.max() <= 24 else 100 if counts.max() <= 2400 else 1)
    return np.asarray(seconds + counts // 10_000 * 3600 + counts // 100 % 100 * 60 + counts % 100)


def _of_dates(seconds: Array) -> Clock:
    """Dates that all fall on one day of the month, or on its last, count in months."""
    is_known = ~np.isnan(seconds)
    days = (seconds[is_known] // DAY).astype("M8[D]")
    months = days.astype("M8[M]")
    are_alike = len(np.unique(days - months)) == 1 or ((days + 1).astype("M8[M]") > months).all()
    if not are_alike or len(np.unique(seconds[is_known] % DAY)) > 1:
        return Clock(seconds, "second")
    ticks = np.full(len(seconds), np.nan)
    ticks[is_known] = months.astype(int) + 1970 * 12
    return Clock(ticks, "month")


def written_times(sheet: Sheet) -> list[tuple[str, ...]]:
    return list(zip(*map(sheet.cells, time_columns(sheet)), strict=True))


def series_ids(sheet: Sheet, times: Sequence[object]) -> list[int]:
    """Where each time comes again and again: one column or two, in which it then differs."""
    if len({*times}) >= 0.9 * len(times):
        return []
    others = {*time_columns(sheet)}
    few = [at for at in range(min(12, len(sheet.names))) if at not in others and sheet.variety(at) > 1][:5]
    cells = {at: sheet.cells(at) for at in few}
    for columns in [*combinations(few, 1), *combinations(few, 2)]:
        ids = list(zip(*(cells[at] for at in columns), strict=True))
        if len({*ids}) <= len(ids) / _SHORTEST_SERIES and len({*zip(ids, times, strict=True)}) > 0.98 * len(
            ids
        ):
            return list(columns)
    return []
