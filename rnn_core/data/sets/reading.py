"""A person's file as a data set, with an account of how it was read and of everything left out."""

import io
from dataclasses import replace
from pathlib import Path, PurePosixPath

from rnn_core import limits
from rnn_core.data.sets import pictures, sensors, series, series_in_rows
from rnn_core.data.sets.dataset import Dataset
from rnn_core.data.sets.guessing import candidates
from rnn_core.data.sets.hints import Account, Hints, ReadAs, note_layout
from rnn_core.data.sets.labels import with_tidy_labels
from rnn_core.data.sets.texts import read_texts
from rnn_core.data.sets.widths import check_widths, note_overlong
from rnn_core.data.tables.clocks import time_columns
from rnn_core.data.tables.files import DataFile, listed
from rnn_core.data.tables.measurements import Sheet, read_table, sheet_of
from rnn_core.data.tables.wide import upright
from rnn_core.errors import InputError, Notice


def read_dataset(source: bytes | Path, filename: str, hints: Hints) -> tuple[Dataset, Account]:
    """Given its path, a zip of pictures is read a file at a time."""
    size = len(source) if isinstance(source, bytes) else source.stat().st_size
    with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as opened:
        if parts := listed(opened):
            from rnn_core.data.sets import folders  # late: its decoders are slow to import

            if folders.are_media(parts):
                limits.ARCHIVE_BYTES.check(size, "file")
                name, notes = PurePosixPath(filename.replace("\\", "/")).stem[:60], list[Notice]()
                dataset = _tidied(folders.read_folders(name, opened, parts, hints, notes), notes)
                return dataset, Account("folders of files", notes, read_as=dataset.kind or "images")
        limits.DATA_BYTES.check(size, "file")
        opened.seek(0)
        file = DataFile(opened.read(), filename, hints.encoding)
    if hints.kind in ("audio", "video"):
        raise InputError("Sounds and clips come as a zip, with a folder for each label.", "kind")
    dataset, account = _read_file(file.path.stem[:60] or "Pasted text", file, hints)
    if file.encoding == "windows-1252" and not hints.encoding:
        message = "It is not UTF-8, so it is read as Windows-1252. If letters look wrong, save it as UTF-8."
        file.notes.append(Notice("encoding", message))
    return dataset, replace(account, notes=file.notes + account.notes, encoding=file.encoding)


def _read_file(name: str, file: DataFile, hints: Hints) -> tuple[Dataset, Account]:
    kind = "series" if hints.task == "forecast" else hints.kind or ("text" if hints.task else None)
    if kind == "text":
        return read_texts(name, file, hints)
    if not file.own_table and series_in_rows.is_ts(file.text):
        dataset = series_in_rows.read_ts(name, file.text, hints, notes := list[Notice]())
        return _tidied(dataset, notes), Account("the .ts format", notes, read_as="rows")
    if kind:
        table = read_table(file, may_be_bare=kind == "series")
        table = upright(table, hints.column_names) if kind == "series" else table
        return _read_measurements(name, sheet_of(table), kind, hints)

    table = upright(read_table(file, may_be_bare=True), hints.column_names)
    try:
        sheet = sheet_of(table)
    except InputError:  # it has no numbers
        return read_texts(name, file, hints)
    found = candidates(sheet, hints)
    is_text = not found or found[0].kind == "text"
    dataset, account = (
        read_texts(name, file, hints) if is_text else _read_measurements(name, sheet, found[0].kind, hints)
    )
    return dataset, replace(account, candidates=found)


def _read_measurements(name: str, sheet: Sheet, kind: ReadAs, hints: Hints) -> tuple[Dataset, Account]:
    notes: list[Notice] = []
    note_layout(notes, sheet)
    if kind == "rows":  # those may differ in length
        note_overlong(notes, sheet.body, len(sheet.names))
    else:
        check_widths(notes, sheet)
    columns: list[int] = []
    label = None
    if kind == "images":
        dataset, label = pictures.read_pixels(name, sheet, hints, notes)
    elif kind == "rows":
        label = series_in_rows.label_column(sheet, hints)
        dataset = series_in_rows.read_rows(name, sheet, label, hints, notes)
    elif kind == "sensors":
        columns, label = sensors.channels(sheet, hints), sensors.label_column(sheet, hints)
        dataset = sensors.read_sensors(name, sheet, columns, hints, notes)
    else:
        columns = series.chosen_columns(sheet, hints)
        dataset = series.read_series(name, sheet, columns, hints, notes)
    clock = time_columns(sheet)[:1]
    account = Account(
        sheet.table.form,
        notes,
        sheet.names,
        sheet.has_header,
        answer_column=None if label is None else label + 1,
        numeric_columns=[at + 1 for at in sheet.numeric if columns and at not in clock][:40],
        chosen_columns=[at + 1 for at in columns],
        read_as=kind,
    )
    return dataset if kind == "series" else _tidied(dataset, notes), account


def _tidied(dataset: Dataset, notes: list[Notice]) -> Dataset:
    return replace(dataset, examples=with_tidy_labels(dataset.examples, dataset.task, notes))
