"""A vocabulary as a table: on each line a word and a number, in either order."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from rnn_core.checks import some
from rnn_core.data.tables.separated import SEPARATORS
from rnn_core.errors import InputError

_WHOLE = re.compile(r"\d{1,9}(\.0*)?([eE]\+?0*\d)?")  # as a spreadsheet may write it
_MOST_COLUMNS, _SAMPLE = 8, 1000


@dataclass(frozen=True)
class WordTable:
    numbers: dict[str, int]  # ids, or counts
    notes: list[str]


def whole_number(value: object) -> int | None:
    written = str(value).strip() if isinstance(value, str | float) else ""
    return int(float(written)) if _WHOLE.fullmatch(written) else None


def are_ids(numbers: list[int], rows: int) -> bool:
    """Counts repeat, or have wide gaps and fall."""
    is_full = max(numbers) <= len(numbers) + 10
    fits = max(numbers) < rows and numbers != sorted(numbers, reverse=True)
    return len(set(numbers)) == len(numbers) and (is_full or fits)


def read_word_table(lines: list[str], rows: int) -> WordTable | None:
    """None if most lines are no word with a number."""
    for separator in SEPARATORS:
        filled = {at: line for at, line in enumerate(lines, start=1) if line.strip(f" {separator}")}
        sample = [_cells(line, separator) for line in list(filled.values())[:_SAMPLE]]
        if columns := _columns(sample, rows):
            return _read(filled, separator, *columns)
    return None


def _cells(line: str, separator: str) -> list[str]:
    if separator == " " or (
        re.fullmatch(rf".*{re.escape(separator) * 2}\d+", line) and line.count(separator) == 2
    ):
        return line.rstrip().rsplit(separator, 1)  # the word holds the separator
    try:
        return next(csv.reader([line], delimiter=separator, strict=True))
    except csv.Error:  # the word is a quotation mark
        return line.split(separator)


def _columns(sample: list[list[str]], rows: int) -> tuple[int, int] | None:
    """That of the words, and that of the numbers."""
    numbers: dict[int, list[int]] = {}
    words: dict[int, set[str]] = {}
    for cells in (cells for cells in sample if len(cells) > 1):
        for at, cell in enumerate(cells[:_MOST_COLUMNS]):
            if (number := whole_number(cell)) is not None:
                numbers.setdefault(at, []).append(number)
            elif cell:
                words.setdefault(at, set()).add(cell)
    numeric = [at for at in numbers if len(numbers[at]) >= max(2, len(sample) / 2)]
    wordy = Counter({at: len(words[at]) for at in words if at not in numeric})
    if not numeric or not wordy:
        return None
    # Of two that could be the ids, the first only numbers the lines.
    return wordy.most_common(1)[0][0], max(numeric, key=lambda at: (are_ids(numbers[at], rows), at))


def _read(lines: dict[int, str], separator: str, word_at: int, number_at: int) -> WordTable:
    found = {}
    for at, line in lines.items():
        cells = [*_cells(line, separator), *[""] * _MOST_COLUMNS]
        if (number := whole_number(cells[number_at])) is not None:
            found[at] = (cells[word_at].strip() or cells[word_at], number)
    others, first, last = [at for at in lines if at not in found], min(found), max(found)
    for at in (at for at in others if first < at < last):
        raise InputError(f"Line {at}, {some([lines[at]])}, is not a word and its id. Mend it.", "vocabulary")
    notes = [f"Left out of the vocabulary: {some(lines[at] for at in others)}."] * bool(others)
    return WordTable({word: number for word, number in found.values() if word}, notes)
