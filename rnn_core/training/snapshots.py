"""What a model in training makes of a few examples."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rnn_core.data.for_models.backtest import Backtest, backtest
from rnn_core.data.sets.dataset import LONGEST, Dataset, Example, Part
from rnn_core.model.trained import Model
from rnn_core.tracing.record import Trace
from rnn_core.tracing.run import trace

SAMPLES, _PROBE_STEPS, _PROBE_UNITS = 5, 40, 32
_RUNNING_SAMPLE = 200  # tokens
CHARTED_ROWS = 400  # of a series


@dataclass(frozen=True)
class Snapshot:
    predictions: list[str]  # for the samples; a generator draws them afresh
    probe_tokens: list[str]
    probe_states: list[list[float]]  # the top layer's H: steps × its first units
    probe_prediction: str
    backtest: Backtest | None  # over the last rows of a series


def snapshot(model: Model, dataset: Dataset, samples: list[Example], probe: Part) -> Snapshot:
    generates = dataset.task == "generate"
    sources: list[Any] = [""] * SAMPLES if generates else [sample.source for sample in samples]
    writing: dict[str, Any] = {"temperature": 0.7} if generates else {}
    if dataset.task == "stream":
        generates, sources, writing = True, [""], {"temperature": 0.7, "max_steps": _RUNNING_SAMPLE}

    def said(traced: Trace) -> str:
        [answer] = traced.predictions
        return dataset.written(np.array(answer) if dataset.line else answer)

    predictions = [
        # One at a time, since the batch size was fitted to the limits and may be 1.
        said(_traced(model, source, seed=seed, **writing))
        for seed, source in enumerate(sources)
    ]
    traced = _traced(model, probe, **{"max_steps": 1} if generates else {})
    lanes = [lane for layer, lane in model.network.lanes() if layer.side == "encoder" and lane == layer.name]
    steps = min(_PROBE_STEPS, int(traced.mask.sum()))
    assert traced.tokens is not None
    return Snapshot(
        predictions,
        traced.tokens[0][:steps],
        traced.values[f"{lanes[-1]}.h"][0, :steps, :_PROBE_UNITS].astype(float).round(3).tolist(),
        said(traced),
        backtest(model, dataset.line.tail(CHARTED_ROWS)) if dataset.line else None,
    )


def _traced(model: Model, source: Any, **settings: Any) -> Trace:
    if isinstance(source, np.ndarray):
        return trace(inputs=[source], model=model)
    return trace([source], model=model, **settings, **{"max_len": LONGEST} if len(source) > LONGEST else {})
