"""Everything about a trace that is known before its weights exist, checked against the limits."""

from dataclasses import dataclass
from math import prod

import numpy as np

from rnn_core import limits
from rnn_core.arrays import Layout, Tensors, shape_text
from rnn_core.checks import known, numbers
from rnn_core.data.text import Spacing
from rnn_core.errors import InputError, Notice
from rnn_core.network.attention import Attend
from rnn_core.network.feed import Hold
from rnn_core.network.graph import Network
from rnn_core.network.layers import Dense, Embedding, Input
from rnn_core.network.sliding import Convolve
from rnn_core.tracing.design import build_network
from rnn_core.tracing.edits import Descend, Edit, region
from rnn_core.tracing.settings import Settings
from rnn_core.tracing.swaps import swapped
from rnn_core.tracing.task import Task, read_task

# What one step of a lane costs in Python, however small it is, counted as multiplications of equal time.
_STEP_OVERHEAD = 400_000
_USUAL_FACTORS = 28  # in the equations of a cell that costs that much
# Likewise for each number kept: it is written, squashed and differentiated at memory speed.
_NUMBER_OVERHEAD = 50
# And for each hold, at each step of a free run.
_HOLD_OVERHEAD = 20_000


@dataclass(frozen=True)
class Plan:
    settings: Settings
    task: Task
    network: Network
    layouts: dict[str, Layout]  # for a free run, the most that it can come to
    weights: Tensors  # those that were given, or trained
    initial_state: Tensors
    holds: list[Hold]
    cuts: list[int]
    work: int  # in multiplications

    @property
    def notices(self) -> list[Notice]:
        notices = list(self.task.source.notices)
        origin = self.settings.model.card.origin if self.settings.model else None
        if origin and origin.stopped_at:
            notices.insert(0, Notice("partial_model", origin.what_is_missing()))
        if capture := self.settings.model.card.capture if self.settings.model else None:
            notices += capture.notices
            if self.settings.edits and capture.has_gradients:
                message = "The gradient from the rest of your model is still the one from before the edits."
                notices.append(Notice("capture", message))
        for layer, _ in list(self.network.lanes())[:1]:
            if layer.training and layer.recurrent_dropout and "keep_h" not in layer.cell.given:
                message = "Recurrent dropout does nothing here: in this cell, h_prev meets no weight matrix."
                notices.append(Notice("nothing_to_drop", message))
        guesses_next_word = self.settings.targets is None and self.task.answers.targets is not None
        if self.settings.bidirectional and self.settings.readout == "each_step" and guesses_next_word:
            message = "The backward direction has already read the word that each step is asked to predict."
            notices.append(Notice("sees_the_answer", f"{message} Give labels to make this a fair task."))
        return notices

    @property
    def is_language_model(self) -> bool:
        """Whether its outputs are guesses at the next token of its own input."""
        return self.network.guesses_next_token and self.settings.targets is None and not self.settings.labels

    @property
    def spacing(self) -> Spacing:
        return self.settings.model.interface.spacing if self.settings.model else Spacing()

    def work_for(self, rows: int, dtype: str | None = None) -> int:
        """Of one more pass, over a batch of another size."""
        steps = [self.layouts[name].shape[1] for name in ("x", "decoder_x") if name in self.layouts]
        layouts = self.network.value_layouts(rows, *steps)
        return check_size(self.network, layouts, dtype or self.settings.dtype)


def make_plan(settings: Settings) -> Plan:
    settings.check()
    task = swapped(read_task(settings), settings)
    network, layouts = outline(settings, task)
    steps = [layout.shape[1] for layout in layouts.values() if "time" in layout.axes]
    work = check_size(network, layouts, settings.dtype)
    holds = _holds(settings, network, layouts)
    # Each edit copies its tensor: a weight once, and a held value in every pass.
    work += sum(layouts[hold.name].size for hold in holds) * _NUMBER_OVERHEAD
    work += len(holds) * max(steps) * _HOLD_OVERHEAD if task.free else 0
    work *= _passes(settings, task)
    for edit in settings.edits:
        if isinstance(edit, Edit) and edit.tensor in network.weight_layouts:
            work += network.weight_layouts[edit.tensor].size * _NUMBER_OVERHEAD
    limits.WORK.check(work, "edits" if settings.edits else "max_steps")

    states = {
        f"{lane}.{state}": layouts[f"{lane}.{state}0"]
        for layer, lane in network.lanes()
        for state in layer.cell.states
        if not (layer.starts_from or any(layer.first_states))
    }
    return Plan(
        settings,
        task,
        network,
        layouts,
        weights=_trained(settings) | _given("weights", "weight", network.weight_layouts, settings),
        initial_state=_captured(states, settings) | _given("initial_state", "state", states, settings),
        holds=holds,
        cuts=_cuts(settings, max(steps)),
        work=work,
    )


def outline(settings: Settings, task: Task) -> tuple[Network, dict[str, Layout]]:
    """The layers, and the shape of every value."""
    limits.WORDS.check(task.answers.outputs, "outputs")
    batch = task.source.batch
    network = (
        settings.model.network
        if settings.model
        else build_network(
            settings,
            Embedding(task.words, settings.embed_dim)
            if batch.inputs is None
            else Input(batch.inputs.shape[2]),
            task.answers.outputs,
            settings.output_function,
            decoder_words=max(task.decoder.words, task.answers.outputs) if task.decoder else 0,
            training=settings.training,
        )
    )
    steps = [reading.padding.steps for reading in (task.source, task.decoder) if reading]
    if task.free:
        steps[-1] = max(steps[-1], task.free.most_steps)
    return network, network.value_layouts(len(batch.mask), *steps)


def check_size(network: Network, layouts: dict[str, Layout], dtype: str) -> int:
    """Refuse a pass that is too large, or give the work in it."""
    kept = sum(layout.size for layout in layouts.values())
    limits.PARAMETERS.check(network.parameters, "units")
    limits.WEIGHT_BYTES.check(network.parameters * np.dtype(dtype).itemsize, "dtype")
    for layer, lane in network.lanes():
        # The way back keeps a slope for each factor. A few are part of any value's price.
        for each in layer.cell.sums:
            kept += max(0, len(each.refs) - 4) * layouts[f"{lane}.{each.out.name}"].size
    limits.KEPT_BYTES.check(kept * np.dtype(dtype).itemsize)
    work = kept * _NUMBER_OVERHEAD + network.parameters * _NUMBER_OVERHEAD
    for other in network.layers:
        if isinstance(other, Dense):
            work += layouts[other.output].size * other.inputs
        elif isinstance(other, Convolve):
            work += layouts[other.output].size * other.inputs * other.windows.size
        elif isinstance(other, Attend):
            work += layouts[other.alignments[0]].size * (other.width + layouts[other.output].shape[-1])
    for layer, lane in network.lanes():
        rows, steps, _ = layouts[f"{lane}.h"].shape
        factors = [ref for each in layer.cell.sums for ref in each.refs]
        work += rows * steps * sum(prod(ref.shape) for ref in factors if len(ref.shape) == 2)
        work += (steps + 10) * _STEP_OVERHEAD * max(1, len(factors) // _USUAL_FACTORS)
    limits.WORK.check(work)
    return work


def _passes(settings: Settings, task: Task) -> int:
    descents = [edit for edit in settings.edits if isinstance(edit, Descend)]
    if descents and task.answers.targets is None:
        raise InputError("There is no loss to descend. Give labels, or the texts to write.", "edits")
    if any(descent.steps < 1 for descent in descents):
        raise InputError("Take at least one step.", "edits")
    steps = sum(descent.steps for descent in descents)
    limits.DESCENT_STEPS.check(steps, "edits")
    return 1 + steps + (3 if task.free else 0)


def _trained(settings: Settings) -> Tensors:
    weights = settings.model.weights if settings.model else {}
    return {name: weight.astype(settings.dtype, copy=False) for name, weight in weights.items()}


def _captured(states: dict[str, Layout], settings: Settings) -> Tensors:
    recorded = settings.model.recorded if settings.model else {}
    return {
        state: recorded[f"{state}0"].astype(settings.dtype) for state in states if f"{state}0" in recorded
    }


def _given(setting: str, what: str, layouts: dict[str, Layout], settings: Settings) -> Tensors:
    arrays = {}
    for name, value in getattr(settings, setting).items():
        known(name, layouts, what, setting)
        arrays[name] = numbers(value, settings.dtype, setting, name)
        if what == "state" and arrays[name].ndim == 0:  # one number stands for every row and unit
            arrays[name] = np.full(layouts[name].shape, arrays[name])
        if arrays[name].shape != layouts[name].shape:
            raise InputError(
                f"{name} must be {shape_text(layouts[name].shape)} ({' × '.join(layouts[name].axes)}) in "
                f"this model, but is {shape_text(arrays[name].shape)}. Change it, or the model's sizes.",
                setting,
                name,
            )
    return arrays


def _holds(settings: Settings, network: Network, layouts: dict[str, Layout]) -> list[Hold]:
    editable = network.weight_layouts | {name: layout for name, layout in layouts.items() if name != "y"}
    holds = []
    for number, edit in enumerate(settings.edits):
        if isinstance(edit, Edit):
            known(edit.tensor, editable, "tensor that can be edited", "edits", number, "tensor")
            where = region(edit.index, editable[edit.tensor].shape, "edits", number, "index")
            is_weight = edit.tensor in network.weight_layouts
            if (edit.value is None) == (edit.scale is None) or (edit.value is None and not is_weight):
                raise InputError("Give a value or, for a weight, a scale instead.", "edits", number)
            if not is_weight and edit.value is not None:
                holds.append(Hold(edit.tensor, where, edit.value))
    return holds


def _cuts(settings: Settings, steps: int) -> list[int]:
    regular = range(settings.chunk, steps, settings.chunk) if settings.chunk else ()
    return sorted({*regular, *(cut for cut in settings.cuts if 0 < cut < steps)})
