"""A model's numeric input, as people keep it: a table, a nested list, or .npy."""

import io
import re
from dataclasses import dataclass
from math import prod

import numpy as np
from numpy.lib import format as npy
from pydantic_core import from_json

from rnn_core import limits
from rnn_core.arrays import Array, shape_text
from rnn_core.checks import counted, numbers, some
from rnn_core.data.sets.hints import Hints
from rnn_core.data.sets.series import chosen_columns
from rnn_core.data.sets.widths import check_widths
from rnn_core.data.tables.clocks import quantities, read_clock, time_columns
from rnn_core.data.tables.files import DataFile
from rnn_core.data.tables.measurements import Sheet, read_table, sheet_of
from rnn_core.data.tables.timing import read_line
from rnn_core.errors import InputError, Notice
from rnn_core.importers.assumptions import Scaling

_MOST_ROWS, _LONGEST = 4, 200
_BRACKETS = re.compile(rb"(\xef\xbb\xbf)?\s*(\[\s*[^{\s]|array\(|tensor\()")


@dataclass(frozen=True)
class Numbers:
    inputs: list[list[list[float]]]
    columns: list[str]
    scalings: dict[str, Scaling]  # fitted on the whole file
    notes: list[str]


def read_numbers(data: bytes, features: int, steps: int | None, hints: Hints) -> Numbers:
    """`steps` is the length that the model declares, into which a long table is cut."""
    limits.DATA_BYTES.check(len(data), "file")
    names: list[str] = []
    notes: list[str] = []
    if data.startswith(b"\x93NUMPY"):
        array = _from_npy(data)
    elif is_an_array(data):
        array = _from_brackets(DataFile(data, encoding=hints.encoding).text)
    else:
        array, names = _from_table(
            sheet_of(read_table(DataFile(data, encoding=hints.encoding), may_be_bare=features == 1)),
            features,
            hints,
            notes,
        )

    if features == 1 and array.ndim < 3 and array.shape[-1:] != (1,):
        array = array[..., None]
    if not array.size or array.ndim > 3 or array.shape[-1:] != (features,):
        raise InputError(
            f"These numbers are {shape_text(array.shape)}, but the model reads {features} at each step.",
            "file",
        )
    every = array.reshape(-1, features)
    if array.ndim < 3:
        window = min(steps or _LONGEST, len(every))
        array = every[len(every) % window :].reshape(-1, window, features)
    if len(array) > _MOST_ROWS or array.size < every.size:
        notes.append(
            f"Showing the last {counted(min(len(array), _MOST_ROWS), 'sequence')} of {array.shape[1]} "
            f"steps, from {len(every):,} steps in all."
        )
    return Numbers(array[-_MOST_ROWS:].tolist(), names, fitted_scalings(every), notes)


def fitted_scalings(rows: Array) -> dict[str, Scaling]:
    return {
        "min-max": Scaling(rows.min(axis=0).tolist(), [each or 1 for each in np.ptp(rows, axis=0).tolist()]),
        "z-score": Scaling(rows.mean(axis=0).tolist(), [each or 1 for each in rows.std(axis=0).tolist()]),
    }


def is_an_array(data: bytes) -> bool:
    """And no table."""
    return data.startswith(b"\x93NUMPY") or bool(_BRACKETS.match(data))


def _is_one_series(sheet: Sheet, hints: Hints) -> bool:
    """A sensor's clock starts afresh with each take, and such a table keeps its own order."""
    clock = read_clock(sheet, hints)
    return bool(clock and len(np.unique(clock.ticks)) > 0.98 * len(clock.ticks))


def _finite(value: object) -> Array:
    numbers(value, np.float32, "file")  # which refuses what the model could not hold
    return np.asarray(value, np.float64)


def _from_npy(data: bytes) -> Array:
    file = io.BytesIO(data)
    try:
        header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
        shape, _, dtype = header(file)
        assert dtype.kind in "fiub"
        assert 0 <= prod(shape) * dtype.itemsize <= len(data)
        return _finite(np.load(io.BytesIO(data), allow_pickle=False))
    except InputError:
        raise
    except Exception:  # its header is Python source, and can be wrong in many ways
        raise InputError(
            "This .npy file is cut short, or holds other things than numbers. Save it again.", "file"
        ) from None


def _from_brackets(content: str) -> Array:
    """JSON, or an array as NumPy prints it: with spaces for commas, and “1.” for 1.0."""
    limits.TABLE_CELLS.check(sum(map(content.count, "[, ")), "file")
    inside = content[content.find("[") : content.rfind("]") + 1]
    with_commas = re.sub(r"(?<=[\d.\]])\s+(?=[-\d.\[])", ",", re.sub(r"(?<=\d)\.(?!\d)", ".0", inside))
    try:
        return _finite(from_json(with_commas))
    except InputError:
        raise
    except ValueError:
        raise InputError(
            "These are not lists of numbers in brackets. If they hold “...”, print array.tolist().", "file"
        ) from None


def _from_table(sheet: Sheet, features: int, hints: Hints, notes: list[str]) -> tuple[Array, list[str]]:
    check_widths(notices := list[Notice](), sheet)
    notes += [notice.message for notice in notices]
    chosen = [sheet.column(name, "columns") for name in hints.column_names] or sheet.numeric
    if len(chosen) > features and not hints.column_names:
        chosen = chosen_columns(sheet, hints) if features == 1 else quantities(sheet)
    if len(chosen) != features:
        raise InputError(
            f"The model reads {counted(features, 'number')} at each step. Name as many columns, from: "
            f"{some((sheet.names[at] for at in sheet.numeric), 12)}.",
            "columns",
        )
    if left_out := [name for at, name in enumerate(sheet.names) if at not in chosen]:
        notes.append(f"Columns left out: {some(left_out)}.")
    if {*time_columns(sheet)} - {*chosen} and _is_one_series(sheet, hints):
        line, _ = read_line(sheet, chosen, hints, notices := [])
        notes += [notice.message for notice in notices]
        return np.array(line.columns).T, [sheet.names[at] for at in chosen]
    values = sheet.numbers(chosen, hints.decimal)
    for row, column in np.argwhere(np.isnan(values))[:1]:
        where = f"Line {sheet.body[row].line} has a gap, in {some([sheet.names[chosen[column]]])}."
        raise InputError(f"{where} Fill it in, as in 1234.5.", "file")
    return values, [sheet.names[at] for at in chosen]
