"""A model's forecast at every point of a series, beside the forecast that nothing changes."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rnn_core.data.media.medium import Line
from rnn_core.data.media.series import PERSISTENCE, changes, forecasts, rmse
from rnn_core.errors import TooLargeError
from rnn_core.model.trained import Measure, Model
from rnn_core.network import losses
from rnn_core.network.feed import Batch, Feed
from rnn_core.tracing.plan import check_size
from rnn_core.tracing.reading import scaled


@dataclass(frozen=True)
class Backtest:
    first: int  # the row of the first forecast
    next_values: list[float]  # each from the window before it. The last lies beyond the series.
    score: Measure | None  # over the whole horizon, on the rows that training did not use


@np.errstate(all="ignore")
def backtest(model: Model, line: Line) -> Backtest:
    interface, medium, values = model.interface, model.interface.medium, np.array(line.columns).T
    assert medium
    every = np.moveaxis(sliding_window_view(values, min(medium.window, len(values)), axis=0), 2, 1)
    windows = every[-_fitting(model, *every.shape[:2]) :]
    first, last = len(values) + 1 - len(windows), windows[:, -1, medium.column]
    batch = Batch(np.ones(windows.shape[:2], bool), inputs=changes(windows, medium.change).astype(np.float32))
    logits = model.network.forward(Feed(scaled(batch, interface.features)), model.weights).values["logits"]
    said = forecasts(last, losses.outputs(logits, model.network.output), interface)

    measured = np.append(values[:, medium.column], np.full(medium.horizon, np.nan))
    measured[: line.unseen_from] = measured[line.unscored(medium.window)] = np.nan
    right = sliding_window_view(measured, medium.horizon)[first:]
    score = None
    if (known := ~np.isnan(right).any(axis=1)).any():
        error, baseline = (rmse(each[known], right[known]) for each in (said, last[:, None]))
        score = Measure("RMSE", error, baseline, PERSISTENCE, int(known.sum()))
    return Backtest(first, said[:, 0].tolist(), score)


def _fitting(model: Model, rows: int, steps: int) -> int:
    """How many windows one pass can take."""
    while rows > 1:
        try:
            check_size(model.network, model.network.value_layouts(rows, steps), "float32")
        except TooLargeError:
            rows //= 2
        else:
            break
    return rows
