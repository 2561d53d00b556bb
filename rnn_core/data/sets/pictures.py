"""A table with a picture in each row: its pixels, and its label."""

from itertools import compress
from math import isqrt

import numpy as np

from rnn_core import limits
from rnn_core.data.media.medium import LARGEST_SIZE, Medium
from rnn_core.data.sets.dataset import Dataset, Example
from rnn_core.data.sets.hints import Hints, note_rows
from rnn_core.data.sets.sensors import label_column
from rnn_core.data.tables.cells import MISSING, number
from rnn_core.data.tables.measurements import Sheet
from rnn_core.errors import InputError, Notice

_SMALLEST = 6


def has_pixels(sheet: Sheet) -> bool:
    side = isqrt(len(sheet.names) - 1)
    if len(sheet.named(r"pixel_?\d+")) >= _SMALLEST**2:
        return True
    if (
        "date" in sheet.contents
        or side < _SMALLEST
        or not side**2 == len(sheet.names) - 1 <= len(sheet.numeric)
    ):
        return False
    # Pixels are whole numbers, or shares of 1.
    some = np.array([number(cell, "point") or 0 for column in sheet.sample[1:-1] for cell in column[:5]])
    return bool(some.min() >= 0 and (some.max() <= 1 or not (some % 1).any()))


def read_pixels(name: str, sheet: Sheet, hints: Hints, notes: list[Notice]) -> tuple[Dataset, int]:
    """With the label's column."""
    last, side = len(sheet.names) - 1, isqrt(len(sheet.names) - 1)
    if side**2 != last or not 2 <= side <= LARGEST_SIZE:
        raise InputError(
            f"A row needs a label and the pixels of a square of up to {LARGEST_SIZE}×{LARGEST_SIZE}, but has "
            f"{last + 1} cells. For picture files, give a zip with a folder for each label.",
            "file",
        )
    label = label_column(sheet, hints)
    if label is None:  # a corner is nearly always 0, and a label is not
        label = min((0, last), key=lambda at: sheet.sample[at].count("0"))
    limits.SET_NUMBERS.check(len(sheet.body) * last, "file")
    pixels = sheet.numbers([at for at in range(last + 1) if at != label], hints.decimal).reshape(
        -1, side, side
    )
    labels = sheet.cells(label)
    whole = np.array([cell.casefold() not in MISSING for cell in labels])
    whole &= ~np.isnan(pixels).any(axis=(1, 2))
    note_rows(notes, "incomplete", "with an empty cell", [sheet.body[at] for at in np.flatnonzero(~whole)])
    pixels = pixels if whole.all() else pixels[whole]
    if not whole.any() or pixels.min() < 0:
        raise InputError("Each row needs its label and all its pixels, from 0 for black upward.", "file")
    if pixels.max() <= 1:  # pictures are read in whole numbers
        pixels *= 255
    examples = [Example(*pair) for pair in zip(pixels, compress(labels, whole), strict=True)]
    is_ink = bool(np.mean(pixels[:, :, [0, -1]] == 0) > 0.8) if hints.isolate is None else hints.isolate
    margin = min(int(np.median(side - pixels.any(axis=2).sum(axis=1))) // 2, side // 4)
    medium = Medium("images", size=side, brightest=max(1, float(pixels.max())), isolate=is_ink, margin=margin)
    return Dataset(name, "classify", examples, features=medium.own_features(), medium=medium), label
