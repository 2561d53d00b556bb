"""Tables in which time runs along the rows, as statistics offices print them, set upright."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from rnn_core import limits
from rnn_core.datasets.dates import is_date, month_of
from rnn_core.datasets.tables import Row, Table
from rnn_core.errors import TooLargeError

_YEAR = re.compile(r"((?:1[6-9]|2[01])\d\d)(?:\.0)?")
_QUARTER = re.compile(r"q(?:tr)? ?([1-4])", re.IGNORECASE)
_MOST_TITLE_ROWS, _FEWEST_TIMES, _MOST_OTHER_COLUMNS = 30, 10, 12


class _Parts(NamedTuple):
    above: list[Row]
    header: Row
    body: list[Row]
    times: list[int]  # the columns that the header names by a time


def upright(table: Table) -> Table:
    """With a row for each time. Any other table is given back as it is."""
    return _year_by_year(_turned(table))


def _turned(table: Table) -> Table:
    """A column for each year or date, and a row for each quantity, become the other way round."""
    if not (parts := _split(table, _years_or_dates)):
        return table
    above, header, body, times = parts
    series = [row for row in body if any(map(row.at, times))]
    if not series:
        return table
    if len(series) >= limits.COLUMNS.most:
        message = f"Time runs from left to right here, and each of {len(series):,} rows is a series."
        raise TooLargeError(f"{message} Keep fewer than {limits.COLUMNS.most:,}.", "file")
    others = sorted({*range(len(header.cells))} - {*times})
    names = [next(filter(None, map(row.at, others)), f"line {row.line}") for row in series]
    return replace(
        table,
        rows=[Row(at + 1, [header.at(at), *(row.at(at) for row in series)]) for at in times],
        names=["Year" if _YEAR.fullmatch(header.at(times[0])) else "Date", *names],
        layout="Time runs from left to right, so each row was read as a series.",
        row_is_a="Column",
        left_out=[*above, *(row for row in body if not any(map(row.at, times)))],
    )


def _year_by_year(table: Table) -> Table:
    """A row for each year, and a column for each month or quarter, become one series."""
    if not (parts := _split(table, _months_or_quarters)):
        return table
    above, header, body, times = parts
    others = [at for at in range(len(header.cells)) if at not in times][:_MOST_OTHER_COLUMNS]
    column = max(others, key=lambda at: sum(bool(_year(row.at(at))) for row in body[:200]), default=None)
    years = [] if column is None else [(row, _year(row.at(column))) for row in body]
    if len({year for _, year in years if year}) <= len(body) / 2:  # a survey has Q1 to Q4 and a year too
        return table
    limits.SERIES_ROWS.check(len(years) * len(times), "file")

    months = [_first_month(header.at(at)) for at in times]
    # A financial year, such as April to March, runs on into the next.
    is_financial = sum(late < early for early, late in pairwise(months)) == 1 and months[-1] < months[0]
    rows = [
        Row(row.line, [f"{year + (is_financial and month < months[0])}-{month:02}", row.at(at)])
        for row, year in years
        if year
        for at, month in sorted(zip(times, months, strict=True), key=lambda pair: is_financial or pair[1])
    ]
    return replace(
        table,
        rows=rows,
        names=["Date", "value"],
        layout="The columns of each year were joined into one series. Totals and the like are not read.",
        left_out=[*table.left_out, *above, *(row for row, year in years if not year)],
    )


def _split(table: Table, times_in: Callable[[list[str]], list[int]]) -> _Parts | None:
    """At the first row that names such times."""
    rows = [row for row in (Row(0, table.names or []), *table.rows) if row.cells]
    for at, row in enumerate(rows[: 1 if table.names else _MOST_TITLE_ROWS]):
        if times := times_in(row.cells):
            return _Parts(rows[:at], row, rows[at + 1 :], times)
    return None


def _years_or_dates(cells: list[str]) -> list[int]:
    """Years have to follow each other, or they might be measurements."""
    if len(cells) < _FEWEST_TIMES:
        return []
    years = {year: at for at, cell in enumerate(cells) if (year := _year(cell))}
    if len(years) >= _FEWEST_TIMES and max(years) - min(years) < 1.2 * len(years):
        times = sorted(years.values())
    elif any(map(is_date, cells[: _MOST_OTHER_COLUMNS + 1])):
        times = sorted({cell: at for at, cell in enumerate(cells) if is_date(cell)}.values())
    else:
        return []
    others = sum(map(bool, cells)) - len(times)
    return times if len(times) >= _FEWEST_TIMES and others <= min(_MOST_OTHER_COLUMNS, len(times) / 2) else []


def _months_or_quarters(cells: list[str]) -> list[int]:
    """Of “Mar” and “Margin”, the shorter is the month."""
    named = sorted(enumerate(cells[: 12 + _MOST_OTHER_COLUMNS]), key=lambda pair: -len(pair[1]))
    months = {month: at for at, cell in named if cell.rstrip(".").isalpha() and (month := month_of(cell))}
    quarters = {found[1]: at for at, cell in named if (found := _QUARTER.fullmatch(cell))}
    return sorted(months.values() if len(months) > 6 else quarters.values() if len(quarters) == 4 else [])


def _year(cell: str) -> int | None:
    return int(found[1]) if (found := _YEAR.fullmatch(cell)) else None


def _first_month(name: str) -> int:
    return 3 * int(found[1]) - 2 if (found := _QUARTER.fullmatch(name)) else month_of(name)
