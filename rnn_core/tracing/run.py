"""Carries out a plan: the weights, any free run, then one pass forward and one back."""

from dataclasses import fields, replace
from difflib import get_close_matches
from typing import Any

import numpy as np

from rnn_core.arrays import Array, Tensors
from rnn_core.errors import InputError
from rnn_core.model.trained import Model
from rnn_core.network import losses, optimizers, seeding
from rnn_core.network.feed import Feed
from rnn_core.network.generation import run_free
from rnn_core.network.graph import Network
from rnn_core.network.layers import Embedding
from rnn_core.network.passes import Backward
from rnn_core.tracing.answers import Answers
from rnn_core.tracing.edits import Descend, Edit, region
from rnn_core.tracing.plan import Plan, make_plan
from rnn_core.tracing.record import Trace
from rnn_core.tracing.settings import Settings, Texts
from rnn_core.tracing.stored import settings_for

_SETTINGS = {field.name for field in fields(Settings)}


def trace(texts: Texts | None = None, **settings: Any) -> Trace:
    """Run one forward and one backward pass, and keep every number.

    Give `texts` (sentences), `ids=` or `inputs=`. The other settings are the fields of the HTTP request,
    without their sections: `cell="lstm"`, `units=8`, `max_len=3`, `dtype="float64"` and so on.
    `model=` takes a trained model, from `load`.
    Raises `InputError`, which names the cause and the fix.
    """
    for name in settings.keys() - _SETTINGS:
        nearest = get_close_matches(name, _SETTINGS, 1, cutoff=0)[0]
        raise InputError(f"There is no setting called {name}. Did you mean {nearest}?", name)
    if isinstance(settings.get("dtype"), type | np.dtype):
        settings["dtype"] = np.dtype(settings["dtype"]).name
    if (model := settings.pop("model", None)) is None:
        return run_plan(make_plan(Settings(texts=texts, **settings)))
    if not isinstance(model, Model):
        raise InputError("model must be a Model. Open a file with rnn_core.load(path).", "model")
    return run_plan(make_plan(settings_for(model, texts=texts, **settings)))


@np.errstate(all="ignore")  # overflow is something to see, so it is reported in the trace and not raised
def run_plan(plan: Plan, *, sends_back: bool = True) -> Trace:
    """Without `sends_back` it is three times as quick, and the trace has values but no gradients."""
    task, network = plan.task, plan.network
    answers, chosen = task.answers, None
    feed, weights, loss_curve = prepared(plan)

    if task.free:
        batch, chosen = run_free(network, weights, feed.answering(task.free.prompt), task.free.sampling)
        feed = feed.answering(batch)
        answers = _over(answers, batch.mask)

    objective = _objective(plan, answers)
    if sends_back:
        score, back = differentiate(network, weights, feed, objective)
    else:
        back = Backward(network.forward(feed, weights), {}, None)
        score = losses.score(back.forward.values, objective)
    return Trace(plan, back, objective, score, chosen, loss_curve)


def prepared(plan: Plan) -> tuple[Feed, Tensors, list[float]]:
    """What a pass reads, the weights after the edits, and the loss before each step of descent."""
    settings, task = plan.settings, plan.task
    feed = Feed(
        task.source.batch,
        task.decoder.batch if task.decoder else None,
        plan.initial_state,
        seeding.dropout_masks(plan.network, len(task.source.lengths), settings.seed, settings.dtype),
        plan.cuts,
        settings.stateful,
        plan.holds,
    )
    return feed, *_edited(_starting_weights(plan), plan, feed)


def differentiate(
    network: Network, weights: Tensors, feed: Feed, objective: losses.Objective, *, of_weights: bool = True
) -> tuple[losses.Score, Backward]:
    run = network.forward(feed, weights)
    score = losses.score(run.values, objective)
    return score, network.backward(run, score.start, of_weights=of_weights)


def _starting_weights(plan: Plan) -> Tensors:
    settings, weights = plan.settings, {}
    for layer in plan.network.layers:
        for weight in layer.weights():
            if weight.name in plan.weights:
                weights[weight.name] = plan.weights[weight.name]
            elif isinstance(layer, Embedding):
                reading = (
                    plan.task.decoder if plan.task.decoder and layer.side == "decoder" else plan.task.source
                )
                zero_padding = settings.pad_embedding == "zeros"
                weights[weight.name] = seeding.starting_embedding(
                    layer, reading.vocabulary, settings.seed, settings.dtype, zero_padding=zero_padding
                )
            else:
                weights[weight.name] = seeding.starting_weight(weight, settings.seed, settings.dtype)
    return weights


def _edited(weights: Tensors, plan: Plan, feed: Feed) -> tuple[Tensors, list[float]]:
    """The weights after each edit in turn, and the loss before each step of descent."""
    loss_curve = []
    for edit in plan.settings.edits:
        if isinstance(edit, Descend):
            objective = _objective(plan, plan.task.answers)
            for _ in range(edit.steps):
                score, back = differentiate(plan.network, weights, feed, objective)
                assert back.weight_gradients is not None
                weights = optimizers.descend(weights, back.weight_gradients, edit.learning_rate, edit.clip)
                loss_curve.append(score.loss)
                del score, back  # or two whole passes would be in memory at once
        elif isinstance(edit, Edit) and edit.tensor in weights:
            weight = weights[edit.tensor] = weights[edit.tensor].copy()
            where = region(edit.index, weight.shape)
            weight[where] = edit.value if edit.scale is None else weight[where] * edit.scale
    return weights, loss_curve


def _objective(plan: Plan, answers: Answers) -> losses.Objective:
    if (model := plan.settings.model) and model.card.capture:
        return _as_captured(model.received(), answers.counted)
    counted, steps = answers.counted, plan.settings.loss_steps
    if steps is not None:
        if counted.ndim == 1:
            raise InputError(
                "This readout has one loss for each row, so there are no steps to choose.", "loss_steps"
            )
        last = plan.layouts["logits"].shape[1] - 1
        if not all(0 <= step <= last for step in steps):
            raise InputError(
                f"The steps of this batch run from 0 to {last}. Choose among those.", "loss_steps"
            )
        counted = counted & np.isin(np.arange(counted.shape[1]), steps)
    scale = 1 / max(1, int(counted.sum())) if plan.settings.reduction == "mean" else 1.0
    return losses.Objective(plan.network.output, answers.targets, counted, scale)


def _as_captured(received: Tensors, real: Array) -> losses.Objective:
    """A framework may also send a gradient to a padded step."""
    for gradient in received.values():
        real = real | (gradient != 0).any(axis=tuple(range(real.ndim, gradient.ndim)))
    return losses.Objective("linear", None, real, received=received)


def _over(answers: Answers, real: Array) -> Answers:
    """The answers over a free run, which may end before or after them."""
    if answers.targets is None:
        return replace(answers, counted=real)
    steps = real.shape[1]
    targets, counted = (
        np.pad(array, ((0, 0), (0, steps)))[:, :steps] for array in (answers.targets, answers.counted)
    )
    return replace(answers, targets=targets, counted=counted & real)
