"""Tables in which time runs along the rows, as statistics offices print them, set upright."""

import re
from calendar import month_abbr
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from rnn_core import limits
from rnn_core.checks import some
from rnn_core.data.tables.cells import content_of
from rnn_core.data.tables.clocks import TIMES
from rnn_core.data.tables.dates import is_date, month_of
from rnn_core.data.tables.rows import Row, Table
from rnn_core.errors import InputError, TooLargeError

# Also Y1961, 1961 [YR1961] and a provisional 2019*.
_YEAR = re.compile(r"(?:F?Y ?)?((?:1[6-9]|2[01])\d\d)(?:\.0|\W*[pe]?\W*| \[YR\d+\])")
_QUARTER = re.compile(r"q(?:tr|uarter)? ?(\d)", re.IGNORECASE)
_OF_YEARS = re.compile(r"|.*(year|yr|jahr|jaar|år|ann[éeo]|a[ñn]o|fy).*", re.IGNORECASE)
_MOST_TITLE_ROWS, _FEWEST_TIMES, _MOST_OTHER_COLUMNS = 30, 10, 12


@dataclass(frozen=True)
class _Wide:
    above: list[Row]
    header: Row
    body: list[Row]
    times: dict[int, int]  # for each column that the header names by a time, its year, month or place

    @property
    def others(self) -> list[int]:
        return [at for at in range(len(self.header.cells)) if at not in self.times][:_MOST_OTHER_COLUMNS]

    def cells(self, column: int) -> list[str]:
        return [row.at(column) for row in self.body[:200]]

    def share(self, column: int, test: Callable[[str], object]) -> float:
        return sum(map(bool, map(test, cells := self.cells(column)))) / len(cells)

    def check_one_column_a_time(self) -> None:
        """A second header, such as min and max under each month, divides what would be read as one."""
        below = list(filter(_is_text, map(self.body[0].at, self.times)))
        is_divided = len({*self.body[0].cells[min(self.times) : max(self.times)]} - {""}) > 1
        if len({*self.times.values()}) < len(self.times) or (is_divided and len(below) > len(self.times) / 2):
            raise InputError(
                f"Time runs from left to right on line {self.header.line}, but each time has several "
                "columns. Keep one column for each, under one row of names.",
                "file",
            )


def upright(table: Table, wanted: Sequence[str] = ()) -> Table:
    """With a row for each time. Any other table is given back as it is, as is one with a `wanted` column."""
    return _year_by_year(_turned(table), {name.strip().casefold() for name in wanted})


def _turned(table: Table) -> Table:
    """A column for each year or date, and a row for each quantity, become the other way round."""
    if not (wide := _split(table, _years_or_dates)):
        return table
    header, series = wide.header, [row for row in wide.body if any(map(row.at, wide.times))]
    months = _months_down(wide, series)
    if not months and (not series or len(wide.times) < _FEWEST_TIMES or _has_rows_of_its_own(wide)):
        return table
    wide.check_one_column_a_time()
    if len(series) >= limits.COLUMNS.most:
        message = f"Time runs from left to right here, and each of {len(series):,} rows is a series."
        raise TooLargeError(f"{message} Keep fewer than {limits.COLUMNS.most:,}.", "file")

    are_years = bool(_year(header.at(min(wide.times))))
    return replace(
        table,
        rows=[
            Row.of(at + 1, [str(year) if are_years else header.at(at), *(row.at(at) for row in series)])
            for at, year in wide.times.items()
        ],
        names=["Year" if are_years else "Date", *(months or _names_of(series, wide.others))],
        layout="Time runs from left to right, so each row was read as a series.",
        row_is_a="Column",
        left_out=[*wide.above, *(row for row in wide.body if not any(map(row.at, wide.times)))],
    )


def _months_down(wide: _Wide, series: list[Row]) -> list[str]:
    """The rows' names, if they are the months or quarters of each column's year."""
    for at in wide.others if len(series) < 30 else ():
        names = [row.at(at) for row in series]
        if wide.header.at(at).casefold() == "month" and names == [str(month) for month in range(1, 13)]:
            return list(month_abbr)[1:]
        if _months_or_quarters(names):
            return names
    return []


def _has_rows_of_its_own(wide: _Wide) -> bool:
    """Dates down the side, or labels. The header then names contracts, hours of the day or wavelengths."""
    if not wide.others:
        return False
    side = wide.others[0]
    corner = wide.header.at(side).casefold()
    # Over a few names, “Year” tells what the header holds, as in any table that was transposed.
    holds_names = len(wide.body) < len(wide.times) and wide.share(side, _is_text) > 0.5
    is_a_clock = bool(re.fullmatch(TIMES, corner)) and not holds_names
    return is_a_clock or corner == "label" or wide.share(side, is_date) > 0.5


def _names_of(series: list[Row], columns: list[int]) -> list[str]:
    """From the first column of words that tells the rows apart best."""
    names = max(
        ([row.at(at) for row in series] for at in columns),
        key=lambda cells: len({*filter(_is_text, cells)}),
        default=[""] * len(series),
    )
    return [name or f"line {row.line}" for name, row in zip(names, series, strict=True)]


def _year_by_year(table: Table, wanted: set[str]) -> Table:
    """A row for each year, and a column for each month or quarter, become one series."""
    if not (wide := _split(table, _months_or_quarters)):
        return table
    header, months = wide.header, list(wide.times.values())
    # A total may look like a year, and a robot's joints are called Q1 to Q4 too.
    candidates = [
        at
        for at in wide.others
        if _OF_YEARS.fullmatch(header.at(at)) or (len(months) > 4 and at < min(wide.times))
    ]
    column = next((at for at in candidates if wide.share(at, _first_year) > 0.5), None)
    if column is None or wanted & {name.casefold() for name in header.cells}:
        return table
    years = [(row, _first_year(row.at(column))) for row in wide.body]
    if len({year for _, year in years}) <= len(years) / 2:  # a survey has Q1 to Q4 and a year too
        return table
    wide.check_one_column_a_time()
    limits.TABLE_ROWS.check(len(years) * len(months), "file")

    # A financial year, such as April to March, runs on into the next.
    is_financial = sum(late < early for early, late in pairwise(months)) == 1 and months[-1] < months[0]
    rows = [
        # Stars mark a value as missing or provisional.
        Row.of(row.line, [f"{year + (is_financial and month < months[0])}-{month:02}", row.at(at).strip("*")])
        for row, year in years
        if year
        for at, month in sorted(wide.times.items(), key=lambda pair: is_financial or pair[1])
    ]
    layout = "The columns of each year were joined into one series."
    if unread := [header.at(at) for at in wide.others if at != column and header.at(at)]:
        layout += f" Not read: {some(unread, 8)}."
    return replace(
        table,
        rows=rows,
        names=["Date", "value"],
        layout=layout,
        left_out=[*table.left_out, *wide.above, *(row for row, year in years if not year)],
    )


def _split(table: Table, times_in: Callable[[list[str]], dict[int, int]]) -> _Wide | None:
    """At the first row that names such times."""
    rows = [row for row in (Row.of(0, table.names or []), *table.rows) if row.text]
    for at, row in enumerate(rows[:-1][: 1 if table.names else _MOST_TITLE_ROWS]):
        if times := times_in(row.cells):
            return _Wide(rows[:at], row, rows[at + 1 :], times)
    return None


def _years_or_dates(cells: list[str]) -> dict[int, int]:
    """Years have to follow each other, or they might be measurements."""
    times = {at: year for at, cell in enumerate(cells) if (year := _year(cell))}
    years = list(dict.fromkeys(times.values()))
    follow = len(years) > 2 and sorted(years) in (years, years[::-1])
    if not (follow and max(years) - min(years) < 1.2 * len(years)):
        if len(cells) < _FEWEST_TIMES or not any(map(is_date, cells[: _MOST_OTHER_COLUMNS + 1])):
            return {}
        places = {cell: at for at, cell in enumerate(cells)}
        times = {at: places[cell] for at, cell in enumerate(cells) if is_date(cell)}
    others = sum(map(bool, cells)) - len(times)
    return times if others <= min(_MOST_OTHER_COLUMNS, len(times) / 2) else {}


def _months_or_quarters(cells: list[str]) -> dict[int, int]:
    """A quarter stands for its first month."""
    cells = cells[: 24 + _MOST_OTHER_COLUMNS]
    words = {at: cell for at, cell in enumerate(cells) if cell.rstrip(".").isalpha()}
    # Of “Mar” and “Margin”, the shorter is the month.
    names = {month_of(cell): cell for cell in sorted(words.values(), key=len, reverse=True)}
    months = {at: month for at, cell in words.items() if (month := month_of(cell)) and names[month] == cell}
    # In another language, the months that we know place the rest.
    if len(months) > 5 and {1, 2} & {*names} and 12 in names:
        first, *others = {at - month for at, month in months.items()}
        if not others and all(first + month in words for month in range(1, 13)):
            return {first + month: month for month in range(1, 13)}
    if len({*months.values()}) > 6:
        return months
    quarters = {
        at: 3 * int(found[1]) - 2 for at, cell in enumerate(cells) if (found := _QUARTER.fullmatch(cell))
    }
    return quarters if sorted(quarters.values()) == [1, 4, 7, 10] else {}


def _is_text(cell: str) -> bool:
    return content_of(cell) == "text"


def _year(cell: str) -> int | None:
    return int(found[1]) if (found := _YEAR.fullmatch(cell[:20])) else None


def _first_year(cell: str) -> int | None:
    """Also of a span, such as 2019/20, and as a spreadsheet writes any number: 2,019."""
    return _year(re.sub(r"[-–/]\d+$|(?<=^\d)[,.\s]", "", cell[:20]))
