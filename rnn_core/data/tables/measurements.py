"""A table of measurements: where its body begins, and its columns as numbers."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import zip_longest

import numpy as np

from rnn_core import limits
from rnn_core.arrays import Array
from rnn_core.checks import some
from rnn_core.data.tables.cells import (
    LARGEST,
    LIKE_A_NUMBER,
    MISSING,
    Content,
    Decimal,
    content_of,
    is_number,
    number,
)
from rnn_core.data.tables.files import DataFile
from rnn_core.data.tables.rows import Row, Table, usual_width
from rnn_core.data.tables.separated import SEPARATORS, find_separator
from rnn_core.errors import InputError

_SAMPLE, _BLOCK = 60, 2000  # rows
_SUMMARY = re.compile("(grand )?total|sum|average|mean", re.IGNORECASE)


@dataclass(frozen=True)
class Sheet:
    table: Table
    names: list[str]
    contents: list[Content]  # what each column mostly holds
    body: list[Row]
    around: list[Row]  # titles, footnotes and repeated headers
    has_header: bool
    usual_width: int  # the header's, or else that of most rows

    def cells(self, column: int) -> list[str]:
        return [row.at(column) for row in self.body]

    @cached_property
    def numeric(self) -> list[int]:
        return [at for at, content in enumerate(self.contents) if content == "number"]

    @cached_property
    def unreadable(self) -> list[int]:
        """The columns that look like numbers, and are not."""
        clocks = self.named("time|hour|(uhr)?zeit")  # such as 18.00.00
        worded = [at for at, content in enumerate(self.contents) if content == "text" and at not in clocks]
        return [
            at
            for at in worded
            if np.mean([bool(LIKE_A_NUMBER.fullmatch(it)) for it in self.sample[at]]) > 0.8
        ]

    @cached_property
    def sample(self) -> list[tuple[str, ...]]:
        """By column, up to a thousand rows from all over."""
        stride = len(self.body) // 500 + 1  # in pairs, or a stride could keep time with the hours
        rows = self.body[::stride] + (self.body[1::stride] if stride > 1 else [])
        return _columns(rows, len(self.names))

    def variety(self, column: int) -> int:
        return len({*self.sample[column]})

    def first_numbers(self, column: int) -> list[float]:
        cells = (row.at(column) for row in self.body[:50])
        return [number(cell, "point") or number(cell, "comma") or 0 for cell in cells]

    def named(self, pattern: str) -> list[int]:
        return [
            at for at, name in enumerate(self.names) if re.fullmatch(pattern, name.strip("<>"), re.IGNORECASE)
        ]

    def column(self, name: str, setting: str) -> int:
        """By its name, or its number from 1."""
        places = {str(at + 1): at for at in range(len(self.names))}
        places = {each.casefold(): at for at, each in enumerate(self.names)} | places
        if (found := places.get(name.strip().casefold())) is None:
            raise InputError(
                f"There is no column {some([name])}. Choose from: {some(self.names, 12)}.", setting
            )
        return found

    def numbers(self, columns: list[int], decimal: Decimal | None) -> Array:
        """Rows × columns, with NaN in the gaps."""
        mark = decimal or self._decimal(columns)
        read = cache(lambda cell: np.nan if cell.casefold() in MISSING else number(cell, mark))
        values = np.empty((len(self.body), len(columns)))
        for start in range(0, len(self.body), _BLOCK):
            rows = self.body[start : start + _BLOCK]
            if (plain := _plain_numbers(rows, columns, mark)) is not None:
                values[start : start + _BLOCK] = plain
                continue
            cells = _columns(rows, len(self.names))
            for place, column in enumerate(columns):
                if None in (found := list(map(read, cells[column]))):
                    row = rows[found.index(None)]
                    raise InputError(
                        f"{self.table.row_is_a} {row.line} has {some([row.at(column)])} in "
                        f"{some([self.names[column]])}, which is no number with a decimal {mark}. Mend it, "
                        "or leave the cell empty.",
                        "file",
                    )
                values[start : start + _BLOCK, place] = found
        return values

    def _decimal(self, columns: list[int]) -> Decimal:
        """1,234.5 and 12,5 each allow one reading. 1,234 allows both."""
        votes, doubted, has_hundreds = Counter[Decimal](), [], False
        sample = _columns(self.body[:: len(self.body) * len(self.numeric) // 20_000 + 1], len(self.names))
        for cell, column in ((each, at) for at in self.numeric for each in sample[at]):
            point, comma = number(cell, "point"), number(cell, "comma")
            if (point is None) != (comma is None):
                votes["comma" if point is None else "point"] += 1
            elif point != comma and column in columns:
                doubted.append(cell)
            elif point and column in columns:
                has_hundreds |= 100 <= point < 1000
        # Semicolons or dates with dots hint at decimal commas, and so does 901 beside 1.011.
        separator, has_dots = (
            self.table.separator,
            any(re.match(r"\d+\.\d+\.\d", cell) for cell in self.body[0].cells),
        )
        is_hinted = separator == ";" or (separator and (has_dots or has_hundreds))
        if doubted and not votes and (is_hinted or (separator != "," and "," in doubted[0])):
            message = (
                f"In numbers such as {some(doubted[:1])}, the mark may be for decimals or for thousands."
            )
            raise InputError(f"{message} Say which is the decimal mark.", "decimal")
        return "comma" if votes["comma"] > votes["point"] else "point"


def _columns(rows: list[Row], width: int) -> list[tuple[str, ...]]:
    columns = list(zip_longest(*(row.cells for row in rows), fillvalue=""))
    return columns + [("",) * len(rows)] * (width - len(columns))


def _plain_numbers(rows: list[Row], columns: list[int], decimal: Decimal) -> Array | None:
    """NumPy's parser is fifty times as fast as ours, and takes numbers as programs write them."""
    texts, separator = [row.text for row in rows], rows[0].separator
    are_whole = not any(mark in text for text in texts for mark in ".eEnN")
    if all(texts) and (are_whole or decimal == "point") and all(row.separator == separator for row in rows):
        with suppress(ValueError):
            kind = np.int64 if are_whole else float
            values = np.loadtxt(texts, kind, comments=None, delimiter=separator, usecols=columns, ndmin=2)
            return None if (np.abs(values) >= LARGEST).any() else values
    return None


def read_table(file: DataFile, *, may_be_bare: bool) -> Table:
    """A bare series is one column, perhaps with commas in its numbers, or one line."""
    if file.own_table:
        return file.own_table
    separator = find_separator(file.text, SEPARATORS) or "\t"
    if may_be_bare and separator == "," and _is_one_column(file.text):
        return replace(file.separated_by("\t"), form="one column, with commas inside its numbers")
    table = file.separated_by(separator)
    rows = [row for row in table.rows if row.text]
    if may_be_bare and len(rows) == 1:
        return replace(table, rows=[Row(at, cell) for at, cell in enumerate(filter(None, rows[0].cells), 1)])
    return table


def _is_one_column(content: str) -> bool:
    """Unless what stands before the commas counts the rows."""
    first, *rest = content[:100_000].strip().split("\n", 200)[:200]
    lines = [line.strip() for line in rest if line.strip()]
    if not lines or not all(map(is_number, lines)) or ("," in first and not is_number(first.strip())):
        return False
    return {*np.diff([number(line.partition(",")[0], "point") or 0 for line in lines])} not in ({1}, {-1})


def sheet_of(table: Table) -> Sheet:
    rows = [row for row in table.rows if row.text]
    if not table.names and (
        empty := min((row.cells.index(next(filter(None, row.cells))) for row in rows[:200]), default=0)
    ):
        rows = [Row.of(row.line, row.cells[empty:]) for row in rows]
    sample = rows[len(rows) // 5 :][:: len(rows) // _SAMPLE + 1]
    width = max((len(row.cells) for row in sample), default=0)
    found = [Counter(map(cache(content_of), cells)) for cells in _columns(sample, width)]
    contents = [max(each, key=lambda content: each[content] * (content != "nothing")) for each in found]
    if contents[-1:] == ["nothing"] and not table.names:  # some programs end each line with a separator
        width = min(width, max(row.width for row in rows))
        del contents[width:]
    measured = [at for at, content in enumerate(contents) if content in ("number", "date")][:8]
    is_like_one = "date" in contents and any(LIKE_A_NUMBER.fullmatch(cell) for cell in sample[0].cells)
    if "number" not in contents and not is_like_one:
        raise InputError(
            "No numbers were found. Give a row for each step, and a column for each quantity.", "file"
        )

    def is_data(row: Row) -> bool:
        held = [content_of(row.at(at)) for at in measured]
        has_fractions = held.count("number") > 2 and "." in row.at(measured[-1])  # which no header has
        if _SUMMARY.fullmatch(row.at(0)) or ("text" in held[:1] and not has_fractions):
            return False
        return "number" in held or ("date" in held and len(row.cells) == width)

    def merit(row: Row) -> tuple[int, bool]:
        names = {cell for cell in row.cells if cell.casefold() not in MISSING}
        return min(width, len(names)), not row.at(0)[:1].isdigit()

    start = next((at for at, row in enumerate(rows) if is_data(row)), 0)
    stop = next((at + 1 for at in reversed(range(len(rows))) if is_data(rows[at])), len(rows))
    # The fullest row above the body names the columns. Of equals, the nearest that repeats no name.
    above = [row for row in reversed(rows[:start]) if row.filled > width / 2 or row.filled == width - 1 > 0]
    heading = max(above, key=merit, default=None)
    given = table.names or (heading.cells if heading else [])
    repeated = {row for row in rows[start:stop] if given and row.at(0) == given[0] and row.cells == given}
    body = [row for row in rows[start:stop] if row not in repeated] if repeated else rows[start:stop]
    if width == 1 and body and body[-1].line - body[0].line < 1.2 * len(body):  # an empty line is then a gap
        filled = {row.line: row for row in body}
        body = [filled.get(line, Row(line)) for line in range(body[0].line, body[-1].line + 1)]
    around = table.left_out + [row for row in rows[:start] if row is not heading] + rows[stop:]

    if given[:1] == ["#"] and len(given) > usual_width(body):  # the header is written as a comment
        given = given[1:]
    usual = Row.of(0, given).width if given else usual_width(body) or 1
    # The sample may have missed the longest run of numbers.
    longer = (row.width for row in body if row.width > width and is_number(row.at(row.width - 1)))
    widest = max(longer, default=width)
    limits.COLUMNS.check(widest, "file")
    contents += ["nothing"] * (widest - width)
    names = [(given[at][:60] if at < len(given) else "") or f"column {at + 1}" for at in range(widest)]
    return Sheet(table, names, contents, body, around + sorted(repeated), bool(given), usual)
