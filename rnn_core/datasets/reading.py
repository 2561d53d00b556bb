"""A person's file as a data set, with an account of how it was read and of everything left out."""

from dataclasses import replace
from pathlib import PurePosixPath

from rnn_core import limits
from rnn_core.datasets import pictures, sensors, series
from rnn_core.datasets.dataset import Dataset
from rnn_core.datasets.hints import Account, Hints, note_rows
from rnn_core.datasets.labels import with_tidy_labels
from rnn_core.datasets.sheets import Sheet, read_table, sheet_of
from rnn_core.datasets.texts import read_texts
from rnn_core.datasets.timing import time_columns
from rnn_core.errors import InputError, Notice
from rnn_core.media.medium import Kind

_OF_TEXTS = "text|sentence|words?|tokens?|review|tweet|message|comment|source"


def read_dataset(data: bytes, filename: str, hints: Hints) -> tuple[Dataset, Account]:
    limits.DATA_BYTES.check(len(data), "file")
    path = PurePosixPath(filename.replace("\\", "/"))
    name, notes = path.stem[:60] or "Pasted text", list[Notice]()
    if data.startswith(b"PK") and data[2:4] in (b"\3\4", b"\5\6") and b"[Content_Types].xml" not in data:
        from rnn_core.datasets.folders import read_folders  # late: its decoders are slow to import

        return _tidied(read_folders(name, data, hints, notes), notes), Account("folders of files", notes)
    if hints.kind in ("audio", "video"):
        raise InputError("Sounds and clips come as a zip, with a folder for each label.", "kind")

    kind = "series" if hints.task == "forecast" else hints.kind
    if kind == "text" or (kind is None and hints.task):
        return read_texts(name, data, path.suffix.lower(), hints)
    if kind:
        return _read_measurements(name, sheet_of(read_table(data, hints.encoding)), kind, hints)
    if guessed := _guess(data, hints):
        return _read_measurements(name, *guessed, hints)
    return read_texts(name, data, path.suffix.lower(), hints)


def _guess(data: bytes, hints: Hints) -> tuple[Sheet, Kind] | None:
    """A table of numbers, in which any words are only labels. None for text."""
    try:
        sheet = sheet_of(read_table(data, hints.encoding))
    except InputError:
        return None
    rows = sheet.body[:: len(sheet.body) // 1000 + 1]
    variety = [len({row.at(at) for row in rows}) for at in range(len(sheet.names))]
    clock = time_columns(sheet)
    has_prose = bool(sheet.named(_OF_TEXTS)) or any(
        content == "text" and count > min(50, len(rows) / 4) and at not in clock
        for at, (content, count) in enumerate(zip(sheet.contents, variety, strict=True))
    )
    if pictures.has_pixels(sheet):
        return sheet, "images"
    measured = [at for at in sensors.channels(sheet, hints) if variety[at] > min(10, len(rows) / 2)]
    label = sensors.label_column(sheet, hints)
    is_labelled = label is not None and (label in sheet.named(sensors.LABELS) or not clock)
    # Strings of digits with a label each are texts.
    is_plain = len(measured) == 1 and all(row.at(measured[0]).isdigit() for row in rows)
    if has_prose or not measured or (is_labelled and is_plain and not clock):
        return None
    return sheet, "sensors" if is_labelled else "series"


def _read_measurements(name: str, sheet: Sheet, kind: Kind, hints: Hints) -> tuple[Dataset, Account]:
    notes: list[Notice] = []
    note_rows(notes, "title", "around the table", sheet.around)
    columns: list[int] = []
    label = None
    if kind == "images":
        dataset, label = pictures.read_pixels(name, sheet, hints, notes)
    elif kind == "sensors":
        columns, label = sensors.channels(sheet, hints), sensors.label_column(sheet, hints)
        dataset = sensors.read_sensors(name, sheet, columns, hints, notes)
    else:
        columns = series.chosen_columns(sheet, hints)
        dataset = series.read_series(name, sheet, columns, hints, notes)
    account = Account(
        sheet.table.form,
        notes,
        sheet.names,
        sheet.has_header,
        answer_column=None if label is None else label + 1,
        numeric_columns=[at + 1 for at in sheet.numeric if columns and at not in time_columns(sheet)[:1]][
            :40
        ],
        chosen_columns=[at + 1 for at in columns],
    )
    return dataset if kind == "series" else _tidied(dataset, notes), account


def _tidied(dataset: Dataset, notes: list[Notice]) -> Dataset:
    return replace(dataset, examples=with_tidy_labels(dataset.examples, dataset.task, notes))
