"""Lines with a separator between their cells."""

import csv
import io
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

from rnn_core import limits
from rnn_core.data.tables.cells import LIKE_A_NUMBER, is_number
from rnn_core.data.tables.rows import Row, Table, usual_width

# The rarer a mark is in prose, the likelier it is the separator if every line has it.
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_A_SERIES = 8  # cells


def find_separator(content: str, candidates: Iterable[str], least_share: float = 0.5) -> str | None:
    """The one that cuts most lines into the same number of cells."""
    sample = "".join(islice(io.StringIO(content[:200_000]), 300))
    merits = {}
    for rank, separator in enumerate(candidates):
        rows = [row for row in _parse(sample, separator) if row.text]
        widths = Counter(_width(row.cells) for row in rows if row.filled > 1)
        if (share := max(widths.values(), default=0) / max(1, len(rows))) >= least_share:
            merits[separator] = share - 0.1 * rank
    return max(merits, key=merits.__getitem__, default=None)


def _width(cells: list[str]) -> int:
    """Long rows of numbers count as equally wide, since each may be a series with a length of its own."""
    if all(map(str.isdigit, cells[:_A_SERIES])):  # as likely a line of tokens, such as a tune's notes
        return len(cells)
    are_numbers = all(is_number(cell) or LIKE_A_NUMBER.fullmatch(cell[:40]) for cell in cells[1:_A_SERIES])
    return min(len(cells), _A_SERIES) if are_numbers else len(cells)


def read_separated(content: str, separator: str) -> Table:
    rows = _parse(content, separator)
    limits.COLUMNS.check(usual_width(rows), "file")
    return Table(rows, f"columns separated by {SEPARATORS[separator]}", separator)


def _parse(content: str, separator: str) -> list[Row]:
    """A quotation mark may wrap a cell, or be part of a sentence and swallow the lines up to the next one."""
    lines = content.split("\n")
    quoted = _rows(lines, separator, len(lines))
    if len(quoted) == len(lines):
        return quoted
    by_line, width = _rows(lines, separator, 1), usual_width(quoted)
    misfits = [sum(len(row.cells) not in (0, width) for row in rows) for rows in (by_line, quoted)]
    # Prose has commas, but no tabs: a quoted stretch with a tab on each line has swallowed whole rows.
    return by_line if misfits[0] < misfits[1] + (separator == "\t") else quoted


def _rows(lines: list[str], separator: str, most_lines: int) -> list[Row]:
    """A row whose quotation marks do not pair up within `most_lines` keeps them as text."""
    rows, at, blanks = [], 0, f"{separator} \t\xa0"
    while at < len(lines):
        row, used = Row(at + 1, lines[at] if lines[at].strip(blanks) else "", separator.strip(" ") or None), 1
        if '"' in row.text and separator != " ":
            later = (f"{lines[each]}\n" for each in range(at, min(len(lines), at + most_lines)))
            records = csv.reader(later, delimiter=separator, skipinitialspace=True, strict=True)
            with suppress(csv.Error):
                row, used = Row.of(at + 1, next(records)), records.line_num
        rows.append(row)
        at += used
    return rows
