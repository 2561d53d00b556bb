"""The trace: every value of one forward pass, beside its gradient."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from os import PathLike
from typing import IO, Any, Literal, TypeAlias, get_args

import numpy as np

from rnn_core.arrays import Array, Layout, Side, Tensors, is_finite, shape_text
from rnn_core.checks import counted
from rnn_core.data import text
from rnn_core.engine.products import is_part
from rnn_core.errors import Notice
from rnn_core.network import losses
from rnn_core.network.feed import Feed
from rnn_core.network.graph import Network
from rnn_core.network.passes import Backward
from rnn_core.tracing.plan import Plan
from rnn_core.tracing.predictions import predict
from rnn_core.tracing.reading import Reading

Kind: TypeAlias = Literal["values", "gradients", "weights", "weight_gradients"]


@dataclass(frozen=True, repr=False, eq=False)
class Trace:
    """Tensors are NumPy arrays, batch first and in sentence order, under the names in docs/api.md."""

    plan: Plan
    backward: Backward
    scoring: losses.Objective
    score: losses.Score
    chosen: Array | None  # what a free run picked at each step
    loss_curve: list[float]  # the loss before each step of descent

    @cached_property
    def values(self) -> Tensors:
        values = self.backward.forward.values | {"y": self.score.y}
        return {name: values[name] for name in self.plan.layouts if not is_part(name)}

    @cached_property
    def gradients(self) -> Tensors:
        """The total derivative of the loss with respect to each of `values`."""
        return {} if self.objective == "none" else self.sent_back("gradients")

    @property
    def weights(self) -> Tensors:
        return self.backward.forward.weights

    @cached_property
    def weight_gradients(self) -> Tensors:
        return {} if self.objective == "none" else self.sent_back("weight_gradients")

    def sent_back(self, kind: Literal["gradients", "weight_gradients"]) -> Tensors:
        """Unlike those two, with zeros for a captured layer that got no gradient."""
        assert self.backward.weight_gradients is not None
        if kind == "weight_gradients":
            return {name: self.backward.weight_gradients[name] for name in self.weights}
        with np.errstate(all="ignore"):
            gradients = self.backward.gradients | {"y": losses.output_gradient(self.score.y, self.scoring)}
        return {name: gradients[name] for name in self.values}

    @cached_property
    def final(self) -> Tensors:
        return self.network.final_states(self.backward.forward)

    @property
    def objective(self) -> losses.ObjectiveName:
        return self.scoring.name

    @property
    def targets(self) -> Array | None:
        return self.scoring.targets

    @property
    def loss(self) -> float | None:
        return None if self.targets is None else self.score.loss

    @property
    def step_losses(self) -> Array | None:
        return None if self.targets is None else self.score.step_losses

    @cached_property
    def predictions(self) -> list[Any]:
        real = self.feed.answered.mask
        return predict(self.plan, self.score.y, real, self.chosen)

    @property
    def tokens(self) -> list[list[str]] | None:
        return self.source.tokens()

    @property
    def ids(self) -> Array | None:
        return self.feed.batch.ids

    @property
    def mask(self) -> Array:
        return self.feed.batch.mask

    @cached_property
    def vocabulary(self) -> Mapping[str, int]:
        """Word → id, for the words of this batch."""
        whole = self.plan.task.source
        present = {word for row in [*(whole.rows or ()), *(self.tokens or ())] for word in row}
        return text.entries_for(present, whole.vocabulary)

    @property
    def parameters(self) -> int:
        return self.network.parameters

    @cached_property
    def warnings(self) -> list[Notice]:
        return [*self.plan.notices, *self._unscored_targets(), *self._overflow()]

    @property
    def network(self) -> Network:
        return self.plan.network

    @property
    def feed(self) -> Feed:
        return self.backward.forward.feed

    @cached_property
    def source(self) -> Reading:
        task = self.plan.task
        return (
            replace(task.source, batch=self.feed.batch, rows=None)
            if task.free and not task.decoder
            else task.source
        )

    @cached_property
    def decoder(self) -> Reading | None:
        task = self.plan.task
        if task.free and task.decoder:
            return replace(task.decoder, batch=self.feed.on("decoder"), rows=None)
        return task.decoder

    def step_names(self, side: Side) -> list[list[str]] | None:
        """For each row and step of a time axis, its word. A window goes by its first word and its last."""
        if side not in self._step_names:
            self._step_names[side] = self._named_steps(side)
        return self._step_names[side]

    @cached_property
    def _step_names(self) -> dict[Side, list[list[str]] | None]:
        return {"encoder": self.tokens, "decoder": self.decoder.tokens() if self.decoder else None}

    def _named_steps(self, side: Side) -> list[list[str]] | None:
        root = self.network.sides_under(side)[-1]
        words = self._step_names.get(root)
        if words is None:
            return None
        spans = self.network.spans(side, len(words[0])).tolist()
        return [[row[a] if a == b else f"{row[a]} … {row[b]}" for a, b in spans] for row in words]

    @cached_property
    def layouts(self) -> dict[str, Layout]:
        """The shape and axes of every value and weight."""
        layouts = self.plan.layouts
        values = {name: replace(layouts[name], shape=value.shape) for name, value in self.values.items()}
        return values | self.network.weight_layouts

    def tensors(self, kind: Kind) -> Tensors:
        tensors: Tensors = getattr(self, kind)
        return tensors

    def save(self, file: "str | PathLike[str] | IO[bytes]") -> None:
        """Every tensor, as .npz, under names such as `values.rnn0.h`. `rnn-lens` opens a captured one."""
        from rnn_core.model import native  # late: it is built on this module

        small = {"mask": self.mask, "ids": self.ids, "targets": self.targets, "step_losses": self.step_losses}
        arrays: dict[str, Any] = {name: array for name, array in small.items() if array is not None}
        for kind in get_args(Kind):
            arrays |= {f"{kind}.{name}": array for name, array in self.tensors(kind).items()}
        if (model := self.plan.settings.model) and model.card.capture:
            arrays[native.IN_A_SAVED_TRACE] = np.frombuffer(native.to_bytes(model), np.uint8)
        np.savez(file, **arrays)

    def figure(
        self, name: str = "rnn0.h", row: int = 0, kind: Literal["values", "gradients"] = "values"
    ) -> Any:
        """A Plotly heatmap of one row of a tensor over time. A notebook shows it as it is."""
        from rnn_core.tracing.figures import heatmap  # late: Plotly is slow to import

        return heatmap(self, name, row, kind)

    def _ipython_display_(self) -> None:
        """The workbench belongs to the server's package, which the core needs for nothing else."""
        import_module("rnn_lens.app.notebook").show(self)

    def __repr__(self) -> str:
        shapes = ", ".join(f"{name} {shape_text(value.shape)}" for name, value in self.values.items())
        held = "values and gradients" if self.objective != "none" else "values"
        return f"Trace(loss={self.loss}, {held}: {shapes})"

    def _unscored_targets(self) -> list[Notice]:
        """A free run that ends early has no output to hold against the rest of its targets."""
        task = self.plan.task
        if not task.free or self.targets is None:
            return []
        wanted = task.answers.counted
        steps_run = self.feed.on("decoder").mask.sum(axis=1, keepdims=True)
        missed = wanted & (np.arange(wanted.shape[1]) >= steps_run)
        if not missed.any():
            return []
        message = (
            f"The network stopped writing early, so the loss leaves out {missed.sum()} of the "
            f"{counted(int(wanted.sum()), 'target')}. Teacher forcing scores them all."
        )
        return [Notice("unscored_targets", message)]

    def _overflow(self) -> list[Notice]:
        model = self.plan.settings.model
        checked = model.weights if model and not model.recorded else {}  # when its file was read
        named = [(name, weight) for name, weight in self.weights.items() if weight is not checked.get(name)]
        named += [*self.values.items(), ("the loss", np.array(self.score.loss))]
        named += [
            (f"the gradient of {name}", array)
            for name, array in (self.backward.gradients | self.weight_gradients).items()
            if not is_part(name)
        ]
        for name, array in named:
            if not is_finite(array) and not self._is_finite_where_it_counts(name, array):
                message = (
                    f"Numbers grew past what {self.plan.settings.dtype} can hold, in {name} and "
                    "whatever depends on it. Use smaller weights or inputs, tanh for relu, or fewer steps."
                )
                if any(layer.cell.has_poles for layer, _ in self.network.lanes()):
                    message = (
                        f"{name} is infinite or undefined, and so is whatever depends on it. The cell may "
                        "divide by 0, or take the log or the root of 0 or less. Add a small number there."
                    )
                return [Notice("overflow", message)]
        return []

    def _is_finite_where_it_counts(self, name: str, array: Array) -> bool:
        """What a masked step computes on its way to the states is thrown away."""
        for layer, lane in self.network.lanes():
            if (
                layer.mask
                and name.startswith(f"{lane}.")
                and self.layouts[name].axes[:2] == ("batch", "time")
            ):
                return bool(np.isfinite(array[self.feed.on(layer.side).mask]).all())
        return False
