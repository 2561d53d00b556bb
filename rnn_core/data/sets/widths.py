"""Rows that have more cells than they should. A separator inside a number moves all the later cells."""

import re
from statistics import mode

from rnn_core.checks import some
from rnn_core.data.sets.hints import lines_of
from rnn_core.data.tables.cells import content_of
from rnn_core.data.tables.measurements import Sheet
from rnn_core.data.tables.rows import Row
from rnn_core.errors import InputError, Notice

_THOUSANDS = re.compile(r"\D{0,3}\d{1,3}[, ]\d{3}(\.\d+)?")
_ENOUGH_TO_TELL = 200  # rows


def check_widths(notes: list[Notice], sheet: Sheet) -> None:
    if sheet.table.separator in (",", " "):
        _refuse_split_numbers(sheet)
    note_overlong(notes, sheet.body, sheet.usual_width)


def note_overlong(notes: list[Notice], rows: list[Row], width: int) -> None:
    if overlong := [row for row in rows if row.width > width]:
        message = f"There are more than {width} cells on line {lines_of(overlong)}."
        notes.append(Notice("overlong", f"{message} Check that the numbers stand in the right columns."))


def _refuse_split_numbers(sheet: Sheet) -> None:
    """Only if that explains every row that is too wide, since 5,120 may well be two numbers."""
    counts = [row.text.count(row.separator) + 1 if row.separator else row.width for row in sheet.body]
    named = sheet.usual_width if sheet.has_header else 0
    # Lines may end with a separator, which makes them wider than the header.
    for proper in sorted({named, max(named, min(counts or [0])), max(named, mode(counts or [0]))}):
        wide = [row for row, count in zip(sheet.body, counts, strict=True) if count > proper]
        found = [_split_number(sheet, row, proper) for row in wide[:_ENOUGH_TO_TELL]]
        if proper and found and all(found):
            raise InputError(
                f"Line {wide[0].line} has a cell too many, and {some(found[:1])} seems to be one number. "
                "Save the numbers without a thousands separator, or separate the columns with tabs.",
                "file",
            )


def _split_number(sheet: Sheet, row: Row, proper: int) -> str:
    """Two cells that read as one number, if the row's last cell would then fit the last column."""
    cells, last = row.cells, sheet.contents[:proper][-1:]
    if content_of(cells[-1]) not in ("nothing", *last):
        return ""
    pairs = (sheet.table.separator.join(cells[at : at + 2]) for at in range(1, len(cells) - 1))
    return next(filter(_THOUSANDS.fullmatch, pairs), "")
