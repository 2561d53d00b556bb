"""Checks that several settings share."""

from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from rnn_core.arrays import Array
from rnn_core.data.padding import Padding
from rnn_core.errors import InputError

_ENTRIES = {
    "targets": ("label or target", "labels or targets"),
    "target": ("target", "targets"),
    "target_texts": ("text to write", "texts to write"),
}


def numbers(value: Any, dtype: DTypeLike, *where: str | int) -> Array:
    """A rectangular array of finite numbers."""
    try:
        with np.errstate(over="ignore"):
            array = np.asarray(value, dtype)
    except (ValueError, TypeError, OverflowError):
        raise InputError("Expected numbers, in lists that all have the same length.", *where) from None
    if not np.isfinite(array).all():
        at = np.argwhere(~np.isfinite(array))[0].tolist()
        place = "".join(f"[{part}]" for part in (*where[1:], *at))
        message = f"{where[0]}{place} is missing, NaN or too large for {array.dtype}. Give a finite number."
        raise InputError(message, *where, *at)
    return array


def known(name: str, names: Collection[str], what: str, *where: str | int) -> None:
    if name not in names:
        offered = list(names) if len(names) <= 16 else get_close_matches(name[:80], names, 8, cutoff=0)
        raise InputError(f"This model has no {what} of that name. It has: {', '.join(offered)}.", *where)


def within(position: int, size: int, name: str) -> None:
    if not 0 <= position < size:
        raise InputError(
            f"There is no {name} {position}: they run from 0 to {size - 1}. Choose among those.", name
        )


def one_for_each_row(given: Sequence[Any], rows: int, name: str) -> None:
    if len(given) != rows:
        one, many = _ENTRIES.get(name, ("row", f"rows of {name}"))
        have = f"there is 1 {one}" if len(given) == 1 else f"there are {len(given):,} {many}"
        raise InputError(f"The batch has {counted(rows, 'row')}, but {have}. Give one for each row.", name)


def are_padded(rows: Sequence[Any], lengths: Sequence[int], padding: Padding, name: str) -> bool:
    """Whether `rows` give one entry for each position of the padded batch, or else one for each token."""
    one_for_each_row(rows, len(lengths), name)
    sizes = [len(row) if isinstance(row, list | tuple | np.ndarray) else None for row in rows]
    if all(size == padding.steps for size in sizes):
        return True
    for row, (size, length) in enumerate(zip(sizes, lengths, strict=True)):
        if size not in (length, min(length, padding.steps)):
            raise InputError(
                f"Row {row + 1} has {counted(length, 'token')}, padded to {counted(padding.steps, 'step')}. "
                "Give it a list with one entry for each token, or give every row one for each step.",
                name,
                row,
            )
    return False


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(words: Iterable[str], most: int = 5) -> str:
    distinct = list(dict.fromkeys(words))
    return ", ".join(f"“{word[:30]}”" for word in distinct[:most]) + (", …" if len(distinct) > most else "")
