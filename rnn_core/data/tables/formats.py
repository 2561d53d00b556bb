"""Tables that come in a format of their own: workbooks, Parquet, ARFF, fastText and JSON."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from typing import Any

from pydantic_core import from_json

from rnn_core import limits
from rnn_core.data.tables.rows import Row, Table
from rnn_core.errors import InputError

_MOST_SHEETS = 8


@contextmanager
def or_damaged(message: str) -> Iterator[None]:
    """Each parser under a library fails in a way of its own."""
    try:
        yield
    except InputError:
        raise
    except Exception:
        raise InputError(message, "file") from None


def read_workbook(data: bytes) -> Table:
    """The longest sheet, since the first is often a note."""
    with or_damaged("This workbook is damaged, or locked with a password. Save it again, or as CSV."):
        sheets = _sheets(data)
        tables = [(title, _as_rows(enumerate(rows, start=1))) for title, rows in sheets[:_MOST_SHEETS]]
        title, longest = max(tables, key=lambda table: sum(bool(row.text) for row in table[1]))
    if not any(row.text for row in longest):
        raise InputError("The workbook is empty. Choose another file.", "file")
    return Table(longest, f"the sheet “{title}”, the longest of {len(sheets)}")


def _sheets(data: bytes) -> list[tuple[str, Iterable[Any]]]:
    if data.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            limits.DATA_BYTES.check(sum(part.file_size for part in archive.infolist()), "file")
    if b"[Content_Types].xml" not in data[:4096] + data[-65536:] or not data.startswith(b"PK"):
        from python_calamine import CalamineWorkbook

        old = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return [(name, old.get_sheet_by_name(name).to_python(False)) for name in old.sheet_names]
    # It streams, where calamine would fill the whole rectangle up to one stray cell.
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
        book: Any = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs write a wrong size
    return [(sheet.title, sheet.iter_rows(values_only=True)) for sheet in book.worksheets]


def read_parquet(data: bytes) -> Table:
    try:
        from pyarrow.parquet import ParquetFile
    except ImportError:
        fix = "Install its reader with: pip install pyarrow. Or save it as CSV."
        raise InputError(f"This is a Parquet file. {fix}", "file") from None
    with or_damaged("This Parquet file is damaged. Save it again, or as CSV."):
        file = ParquetFile(io.BytesIO(data))
        about = file.metadata
        limits.TABLE_CELLS.check(about.num_rows * about.num_columns, "file")
        sizes = (about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        limits.DATA_BYTES.check(sum(sizes), "file")
        return _of_records(list(enumerate(file.read().to_pylist(), start=1)), "Parquet")


def read_arff(content: str) -> Table:
    names, rows = [], []
    for number, line in enumerate(map(str.strip, content.split("\n")), start=1):
        if line.startswith("{") or re.match(r"@attribute .* relational$", line, re.IGNORECASE):
            raise InputError(f"Line {number} is sparse or relational ARFF. Save it as CSV or .ts.", "file")
        if declared := re.match(r"""@attribute\s+('.*?'|".*?"|\S+)""", line, re.IGNORECASE):
            names.append(declared[1].strip("'\""))
        elif line and line[0] not in "@%":
            mark = next((letter for letter in line if letter in "'\""), "'")
            with or_damaged(f"Line {number} cannot be read as ARFF. Mend it there."):
                [cells] = csv.reader([line], quotechar=mark, escapechar="\\", skipinitialspace=True)
            rows.append(Row.of(number, cells))
    return Table(rows, "ARFF", ",", names)


def read_fasttext(content: str) -> Table:
    lines = (line.removeprefix("__label__").split(None, 1) for line in content.split("\n"))
    return Table(_as_rows(enumerate(lines, start=1)), "fastText's format", names=["label", "text"])


def is_json(content: str) -> bool:
    return "".join(content.lstrip()[:200].split()).startswith(('{"', '[{"', '[["', '["'))


def read_json(content: str) -> Table:
    """A record (an object or a list) on each line, or a list of them, perhaps inside an object."""
    limits.TABLE_CELLS.check(sum(map(content.count, ",[{")), "file")
    records = _json_records(content)
    for line, record in records:
        if not isinstance(record, dict | list) or type(record) is not type(records[0][1]):
            raise InputError(f'Entry {line} is not a record like {{"text": …, "label": …}}. Mend it.', "file")
    if not records or isinstance(records[0][1], list):
        return Table(_as_rows(records), "JSON")
    return _of_records(records, "JSON")


def _of_records(records: list[tuple[int, Any]], form: str) -> Table:
    flat = [(line, _flattened(record)) for line, record in records]
    names = list(dict.fromkeys(name for _, record in flat for name in record))
    limits.COLUMNS.check(len(names), "file")
    return Table(
        _as_rows((line, [record.get(name) for name in names]) for line, record in flat), form, names=names
    )


def _json_records(content: str) -> list[tuple[int, Any]]:
    lines = [(number, line) for number, line in enumerate(content.split("\n"), start=1) if line.strip()]
    if len(lines) > 1 and lines[0][1].rstrip().endswith(("}", "]")):
        return [(number, _json(line, f"Line {number}")) for number, line in lines]
    whole = _json(content, "The file")
    parts = whole.values() if isinstance(whole, dict) else [whole]
    lists = [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict | list)]
    if len(lists) > 1:
        raise InputError("The file holds several lists of records. Save one of them alone.", "file")
    return list(enumerate(lists[0] if lists else [whole], start=1))


def _json(piece: str, where: str) -> Any:
    try:
        return from_json(piece)
    except ValueError as error:
        raise InputError(f"{where} is not valid JSON ({error}). Mend it there.", "file") from None


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """{"translation": {"en": …, "fr": …}} has the columns en and fr."""
    inner = {
        name: value for part in record.values() if isinstance(part, dict) for name, value in part.items()
    }
    return inner | {name: value for name, value in record.items() if not isinstance(value, dict)}


def _as_rows(numbered: Iterable[tuple[int, Iterable[Any]]]) -> list[Row]:
    rows, cells = [], 0
    for line, values in numbered:
        texts = [_text(value).replace("\0", "") for value in values]
        limits.TABLE_CELLS.check(cells := cells + len(texts), "file")
        limits.TABLE_ROWS.check(line, "file")
        if any(texts[limits.COLUMNS.most :]):  # a sheet may be formatted far beyond its last value
            limits.COLUMNS.check(len(texts), "file")
        rows.append(Row.of(line, texts[: limits.COLUMNS.most]))
    return rows


def _text(value: Any) -> str:
    if isinstance(value, list):
        return " ".join(map(_text, value))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)
