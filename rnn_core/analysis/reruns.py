"""A trace made ready to run again: one row with all that belongs to it, or its edits on other texts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rnn_core.arrays import Layout
from rnn_core.model.trained import Model
from rnn_core.network.feed import Batch, Feed, Hold
from rnn_core.tracing.edits import Edit, region
from rnn_core.tracing.reading import splitter
from rnn_core.tracing.record import Trace

_PASSAGE_STEPS = 60


def uncut(feed: Feed, row: int) -> Feed:
    """For asking what depends on what. A cut that the state crosses hides that from the gradient."""
    one = feed.repeat_row(row, 1)
    return replace(one, cuts=()) if feed.stateful else one


def rearranged(trace: Trace, row: int, steps: Sequence[int | None]) -> Feed:
    """The row's `steps`, with padding for each None. Cuts belong to positions, so they are left out."""
    one = trace.feed.repeat_row(row, 1)
    real = np.array([[step is not None for step in steps]])
    picked = [step or 0 for step in steps]
    model = trace.plan.settings.model
    padding = model.interface.padding_id if model else 0
    batch = Batch(
        real,
        None if one.batch.ids is None else np.where(real, one.batch.ids[:, picked], padding),
        None if one.batch.inputs is None else one.batch.inputs[:, picked] * real[..., None],
    )
    return replace(one, batch=batch, cuts=(), holds=list(_moved_holds(one, steps, trace.plan.layouts)))


def _moved_holds(feed: Feed, steps: Sequence[int | None], layouts: dict[str, Layout]) -> Iterator[Hold]:
    """What is held at every step is held over new padding too. Anything else follows its word."""
    every_step = slice(0, feed.batch.mask.shape[1])
    for hold in feed.holds:
        if "time" not in layouts[hold.name].axes:
            yield hold
            continue
        rows, span, *entries = hold.region
        places = [
            place
            for place, step in enumerate(steps)
            if span == every_step or (step is not None and span.start <= step < span.stop)
        ]
        if places:
            yield replace(hold, region=(rows, slice(places[0], places[-1] + 1), *entries))


def passage_tokens(model: Model) -> list[list[str]]:
    """The start of each text that the model carries."""
    split, interface = splitter(model), model.interface
    return [
        split(passage[:1000], interface.tokenizer, interface.vocabulary)[:_PASSAGE_STEPS]
        for passage in model.card.passages[:1000]
    ]


def lasting_holds(trace: Trace, layouts: dict[str, Layout]) -> list[Hold]:
    """A silenced unit or a held gate is so in any text. A hold at one word belongs to that word."""
    holds = []
    for edit in trace.plan.settings.edits:
        if not isinstance(edit, Edit) or edit.value is None or edit.tensor not in layouts:
            continue
        layout = layouts[edit.tensor]
        spans = zip(layout.axes, edit.index, strict=False)
        if "time" in layout.axes and all(span is None for axis, span in spans if axis in ("batch", "time")):
            holds.append(Hold(edit.tensor, region(edit.index, layout.shape), edit.value))
    return holds
