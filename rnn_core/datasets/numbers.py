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
from rnn_core.datasets import tables
from rnn_core.errors import InputError
from rnn_core.formats.assumptions import Scaling
from rnn_core.tracing.checks import counted, numbers, some

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_MISSING = {"", "na", "n/a", "nan", "null", "none", "?", "-"}
_MOST_ROWS, _LONGEST = 4, 200


@dataclass(frozen=True)
class Numbers:
    inputs: list[list[list[float]]]
    columns: list[str]
    scalings: dict[str, Scaling]  # fitted on the whole file
    notes: list[str]


def read_numbers(data: bytes, features: int, steps: int | None, columns: list[str]) -> Numbers:
    """`steps` is the length that the model declares, into which a long table is cut."""
    limits.DATA_BYTES.check(len(data), "file")
    names: list[str] = []
    notes: list[str] = []
    if data.startswith(b"\x93NUMPY"):
        array = _from_npy(data)
    elif tables.is_workbook(data):
        array, names = _from_table(tables.read_workbook(data), features, columns, notes)
    elif (content := tables.decode(data, "utf-8").strip()).startswith(("[", "array(", "tensor(")):
        array = _from_brackets(content)
    else:
        separator = tables.find_separator(content, tables.SEPARATORS)
        array, names = _from_table(
            tables.read_separated(content, separator or "\t"), features, columns, notes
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
    scalings = {
        "min-max": Scaling(
            every.min(axis=0).tolist(), [each or 1 for each in np.ptp(every, axis=0).tolist()]
        ),
        "z-score": Scaling(every.mean(axis=0).tolist(), [each or 1 for each in every.std(axis=0).tolist()]),
    }
    return Numbers(array[-_MOST_ROWS:].tolist(), names, scalings, notes)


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


def _from_table(
    table: tables.Table, features: int, wanted: list[str], notes: list[str]
) -> tuple[Array, list[str]]:
    def number(cell: str) -> float | None:
        # A comma inside a cell is a decimal mark, but 1,234 could be thousands, and is refused.
        cell = (
            cell.replace(",", ".")
            if re.fullmatch(r"-?\d+,\d+", cell) and not re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell)
            else cell
        )
        return float(cell) if len(cell) < 40 and _NUMBER.fullmatch(cell) else None

    rows = [row for row in table.rows if row.cells]
    width = tables.usual_width(rows) or 1
    start = next(
        (
            at
            for at, row in enumerate(rows)
            if len(row.cells) >= width and any(number(cell) is not None for cell in row.cells)
        ),
        None,
    )
    if start is None:
        raise InputError(
            "No numbers were found. Give a row for each step, and a column for each feature.", "file"
        )
    heading, body = rows[start - 1] if start else tables.Row(0, []), rows[start:]
    if len(body) == 1 and features == 1 and not wanted:  # a series typed on one line
        body, width = [tables.Row(body[0].line, [cell]) for cell in body[0].cells if cell], 1
    names = [heading.at(at) or f"column {at + 1}" for at in range(width)]
    numeric = [
        at
        for at in range(width)
        if sum(number(row.at(at)) is not None for row in body[:200]) > len(body[:200]) / 2
    ]

    by_name = {name.casefold(): at for at, name in enumerate(names)} | {
        str(at + 1): at for at in range(width)
    }
    chosen = [by_name.get(name.strip().casefold(), -1) for name in wanted] or numeric
    if len(chosen) != features or -1 in chosen:
        listed = some((names[at] for at in numeric), 12)
        raise InputError(
            f"The model reads {counted(features, 'number')} at each step. Name as many columns, from: "
            f"{listed}.",
            "columns",
        )
    if left_out := [name for at, name in enumerate(names) if at not in chosen]:
        notes.append(f"Columns left out: {some(left_out)}.")
    values = [[number(row.at(at)) for at in chosen] for row in body]
    for row, found in zip(body, values, strict=True):
        if None in found:
            cell = row.at(chosen[found.index(None)])
            fault = "a gap" if cell.casefold() in _MISSING else f"{some([cell])}, which is no plain number"
            raise InputError(
                f"Line {row.line} has {fault}, in {some([names[chosen[found.index(None)]]])}. Fill it in, "
                "as in 1234.5.",
                "file",
            )
    return _finite(values), [names[at] for at in chosen]
