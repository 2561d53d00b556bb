"""A person's file, prepared for one model as that model's training data was."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rnn_core import limits
from rnn_core.arrays import Array
from rnn_core.checks import counted, some
from rnn_core.data.for_models.backtest import Backtest, backtest
from rnn_core.data.for_models.numbers import fitted_scalings, is_an_array, read_numbers
from rnn_core.data.media.medium import KEPT_ROWS, Line
from rnn_core.data.sets import sensors, series
from rnn_core.data.sets.hints import Hints, note_layout, note_rows
from rnn_core.data.sets.widths import check_widths
from rnn_core.data.tables.files import DataFile
from rnn_core.data.tables.measurements import Sheet, read_table, sheet_of
from rnn_core.data.tables.timing import carried_forward, read_line
from rnn_core.data.tables.wide import upright
from rnn_core.errors import InputError, Notice
from rnn_core.importers.assumptions import Scaling
from rnn_core.importers.examples import example_of, windows_from
from rnn_core.model.trained import Model


@dataclass(frozen=True)
class Material:
    """The first three are fields of a trace request. The rest is for showing where they came from."""

    inputs: list[list[list[float]]]
    texts: list[list[str]] | None = None
    targets: list[Any] | None = None
    notes: list[str] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    scalings: dict[str, Scaling] = field(default_factory=dict)  # fitted on the whole file
    sounds: list[str] = field(default_factory=list)  # by row, as WAV in base64
    line: Line | None = None
    backtest: Backtest | None = None


def own_material(model: Model) -> Material:
    """What the model carries in its file."""
    card = model.card
    if not model.interface.medium:
        raise InputError(
            "Only a model of series, sensors, pictures, sound or video carries its input.", "model"
        )
    tested = backtest(model, card.line) if card.line else None
    return Material(**example_of(model), sounds=card.sounds, line=card.line, backtest=tested)


def read_material(model: Model, data: bytes, hints: Hints, steps: int | None = None) -> Material:
    """`steps` is how many frames are stacked in one picture, or how long a plain model's sequences are."""
    limits.DATA_BYTES.check(len(data), "file")
    interface, medium = model.interface, model.interface.medium
    if not interface.features:
        raise InputError("This model reads words or ids, not vectors. Type them as sentences.", "model")
    if medium is None or (model.card.origin and is_an_array(data)):
        steps = steps or interface.max_len or (model.card.origin and model.card.origin.steps) or None
        return Material(**vars(read_numbers(data, len(interface.features), steps, hints)))
    if medium.kind in ("series", "sensors"):
        file = DataFile(data, encoding=hints.encoding)
        table = read_table(file, may_be_bare=len(interface.features) == 1)
        if medium.kind == "series":
            table = upright(table, hints.column_names or [feature.name for feature in interface.features])
        return _from_table(model, sheet_of(table), hints, file.notes)

    from rnn_core.data.media import (
        audio,
        images,
        video,  # late: their decoders are slow to import
    )

    if medium.kind == "audio":
        wave = audio.decode(data)
        notes = [f"Of this sound, {audio.HEARD}."] * audio.is_cut(data)
        return Material([audio.log_mel(wave).tolist()], notes=notes, sounds=[audio.playable(wave)])
    if medium.kind == "images":
        rows = images.rows(images.decode(data), medium).tolist()
        return Material([rows], notes=["Colour is dropped."] * images.has_colour(data))
    return Material([video.vectors(video.decode(data, steps), medium).tolist()])


def _from_table(model: Model, sheet: Sheet, hints: Hints, notes: list[Notice]) -> Material:
    medium = model.interface.medium
    assert medium
    columns = _columns_for(model, sheet, hints)
    note_layout(notes, sheet)
    check_widths(notes, sheet)
    whole = (
        read_line(sheet, columns, hints, notes)[0]
        if medium.kind == "series"
        else _recording(sheet, columns, hints, notes)
    )
    line, names = whole.tail(KEPT_ROWS), [sheet.names[at] for at in columns]
    said = [
        f"Read {counted(len(whole.times), 'row')} of {some(names, 8)}.",
        *(note.message for note in notes),
    ]
    if len(line.times) < len(whole.times):
        said.append(f"The last {KEPT_ROWS:,} are shown.")
    if len(line.times) < medium.window:
        said.append(f"The model was trained on windows of {medium.window}, which is more.")
    if origin := model.card.origin:
        said += [f"It forecasts {some([names[medium.column]])}."] * (len(names) > 1)
        if not (origin.steps or model.interface.max_len):
            said.append(
                f"Windows of {medium.window} steps are a guess. Set max_len to the length used in training."
            )
        said.append("The error is over all rows, some of which the model may have been trained on.")
    if medium.kind == "sensors":
        batch = windows_from(line, medium, 0)
        return Material(**batch, notes=said, columns=names, line=line)
    batch = windows_from(line, medium, len(line.times))
    scalings = fitted_scalings(np.array(whole.columns).T)
    tested = backtest(model, line)
    return Material(**batch, notes=said, columns=names, scalings=scalings, line=line, backtest=tested)


def _columns_for(model: Model, sheet: Sheet, hints: Hints) -> list[int]:
    """Those that the person names; or else those with the model's own names; or else the likely ones."""
    wanted, present = (
        [each.name for each in model.interface.features],
        [each.casefold() for each in sheet.names],
    )
    if not hints.column_names and all(name.casefold() in present for name in wanted):
        return [present.index(name.casefold()) for name in wanted]
    columns = (series.chosen_columns if len(wanted) == 1 else sensors.channels)(sheet, hints)
    if len(columns) != len(wanted):
        raise InputError(
            f"The model reads {counted(len(wanted), 'number')} at each step ({some(wanted, 8)}). Name as "
            f"many columns, from: {some((sheet.names[at] for at in sheet.numeric), 12)}.",
            "columns",
        )
    return columns


def _recording(sheet: Sheet, columns: list[int], hints: Hints, notes: list[Notice]) -> Line:
    """In the file's own order, since the clock of a sensor starts afresh with each take."""
    measured = sheet.numbers(columns, hints.decimal)
    values: Array = carried_forward(measured)
    if not (kept := np.flatnonzero(~np.isnan(values).any(axis=1))).size:
        raise InputError("No row has a number in each of those columns. Choose others.", "columns")
    if gaps := int(np.isnan(measured[kept]).sum()):
        notes.append(Notice("gaps", f"Filled {counted(gaps, 'gap')} with the value before."))
    note_rows(notes, "incomplete", "before every channel has a value", sheet.body[: kept[0]])
    return Line([f"#{row + 1}" for row in kept.tolist()], values[kept].T.tolist())
