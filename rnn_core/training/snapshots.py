"""What a model in training makes of a few sentences."""

from dataclasses import dataclass
from typing import Any

from rnn_core.datasets.dataset import LONGEST, Dataset, Example
from rnn_core.model import Model
from rnn_core.tracing.run import trace

SAMPLES, _PROBE_STEPS, _PROBE_UNITS = 5, 40, 32


@dataclass(frozen=True)
class Snapshot:
    predictions: list[str]  # for the samples; a generator draws them afresh
    probe_tokens: list[str]
    probe_states: list[list[float]]  # the top layer's H: steps × its first units
    probe_prediction: str


def snapshot(model: Model, dataset: Dataset, samples: list[Example], probe: str | list[str]) -> Snapshot:
    generates = dataset.task == "generate"
    sources: list[Any] = [""] * SAMPLES if generates else [sample.source for sample in samples]
    predictions = [
        # One at a time, since the batch size was fitted to the limits and may be 1.
        trace([source], model=model, temperature=0.7 * generates, seed=seed, **_short(source)).predictions[0]
        for seed, source in enumerate(sources)
    ]
    traced = trace([probe], model=model, **_short(probe), **{"max_steps": 1} if generates else {})
    top = [lane for layer, lane in model.network.lanes() if layer.side == "encoder" and lane == layer.name][
        -1
    ]
    steps = min(_PROBE_STEPS, int(traced.mask.sum()))
    assert traced.tokens is not None
    return Snapshot(
        [dataset.written(prediction) for prediction in predictions],
        traced.tokens[0][:steps],
        traced.values[f"{top}.h"][0, :steps, :_PROBE_UNITS].astype(float).round(3).tolist(),
        dataset.written(traced.predictions[0]),
    )


def _short(source: str | list[str]) -> dict[str, int]:
    return {"max_len": LONGEST} if len(source) > LONGEST else {}
