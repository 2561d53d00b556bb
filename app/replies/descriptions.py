"""Stored models, as the API and the pages describe them."""

from itertools import groupby
from typing import Any

from rnn_core import InputError, Model
from rnn_core.cells import title_of
from rnn_core.importers.assumptions import assumptions_of
from rnn_core.importers.examples import windows_from
from rnn_core.model import native
from rnn_core.tracing.design import attention_of

from ..http.errors import Refusal
from ..schemas.library import ModelDetails, ModelSummary
from ..storage.models import BUILT_IN, Models

# Of the latest listing, by file and version. A cache of a fixed size would fail on one model more.
_summaries: dict[object, ModelSummary] = {}


def summaries(models: Models) -> list[ModelSummary]:
    """A damaged file is listed with its problem, so that it hides no other and can be deleted."""
    listed, known = [], _summaries.copy()
    _summaries.clear()
    for model_id in models.ids():
        try:
            key = models.path(model_id), models.stamp(model_id)
            listed.append(known.get(key) or ModelSummary(**_summary(models, model_id)))
            _summaries[key] = listed[-1]
        except InputError as error:
            listed.append(
                ModelSummary(id=model_id, name=models.path(model_id).name, built_in=False, problem=str(error))
            )
        except (Refusal, FileNotFoundError):
            continue  # deleted a moment ago
    return listed


def _summary(models: Models, model_id: str) -> dict[str, Any]:
    model, example = models.outline(model_id), models.example(model_id)
    summary = {"bytes": models.path(model_id).stat().st_size, "example": example}
    line, medium = model.card.line, model.interface.medium
    if line and medium and medium.kind == "series":
        summary["latest"] = {"model": example["model"], **windows_from(line, medium, len(line.times))}
    return described(model, model_id) | summary


def described(model: Model, model_id: str) -> dict[str, Any]:
    card, interface = model.card, model.interface
    return {name: value for name, value in vars(card).items() if name in ModelSummary.model_fields} | {
        "id": model_id,
        "built_in": model_id in BUILT_IN,
        "architecture": architecture(model),
        "assumptions": assumptions_of(model) if card.origin else {},
        "missing": card.origin.what_is_missing() if card.origin else "",
        "readout": interface.readout,
        "tokenizer": interface.tokenizer,
        "is_language_model": model.is_language_model,
        "has_attention": attention_of(model.network) != "none",
        "is_stream": interface.is_stream,
        "parameters": model.network.parameters,
        "labels": interface.labels,
        "features": [feature.name for feature in interface.features],
        "medium": interface.medium,
        "captured": card.capture is not None,
    }


def architecture(model: Model) -> str:
    stack = model.network.encoder()
    names = [f"{title_of(each.kind, is_two_way=each.bidirectional)}({each.units})" for each in stack]
    alike = [(name, len(list(group))) for name, group in groupby(names)]
    written = " → ".join(f"{count} × {name}" if count > 1 else name for name, count in alike)
    parts = ["a decoder"] if len(stack) < len({layer for layer, _ in model.network.lanes()}) else []
    if (attention := attention_of(model.network)) != "none":
        parts.append(f"{attention} attention")
    return f"{written} with {' and '.join(parts)}" if parts else written


def details(models: Models, model_id: str) -> ModelDetails:
    model = models.outline(model_id)
    return ModelDetails(
        **_summary(models, model_id),
        weights={name: list(layout.shape) for name, layout in model.network.weight_layouts.items()},
        words=len(model.interface.vocabulary),
        decoder_words=len(model.interface.decoder_vocabulary),
        passages=len(model.card.passages),
        ngrams=native.count_ngrams(models.path(model_id)),
        recipe=model.card.recipe,
    )
