"""A trace as JSON."""

import json
from typing import Any
from urllib.parse import quote

import numpy as np
import orjson
from fastapi import Response

from rnn_core import Trace
from rnn_core.data import text
from rnn_core.tracing.reading import Reading

from ..schemas.request import Run
from .selection import Selection

LINK_VERSION = 1
LONGEST_LINK = 8000  # what proxies, mail and chat programs reliably pass on


def json_response(content: Any) -> Response:
    """orjson writes arrays straight from memory, and writes what is not finite as null."""
    body = orjson.dumps(
        content, default=_contiguous, option=orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    )
    return Response(body, media_type="application/json")


def _contiguous(array: Any) -> Any:
    if isinstance(array, np.ndarray) and not array.flags.c_contiguous:
        return np.ascontiguousarray(array)
    raise TypeError(f"cannot write {type(array)} as JSON")


def trace_reply(trace: Trace, selection: Selection) -> dict[str, Any]:
    decoder, settings = trace.decoder, trace.plan.settings
    has_labels = bool(settings.labels) or (
        settings.targets is not None and bool(trace.plan.task.answers.names)
    )
    reply: dict[str, Any] = {
        "tokens": trace.tokens,
        "ids": trace.ids,
        "mask": trace.mask,
        "decoder_tokens": decoder and decoder.tokens(),
        "decoder_ids": decoder and decoder.batch.ids,
        "decoder_mask": decoder and decoder.batch.mask,
        "vocabulary": trace.vocabulary,
        "decoder_vocabulary": decoder and _present(decoder),
        "unknown_words": trace.plan.task.source.unknown_words(),
        "labels": list(trace.plan.task.answers.names.values()) if has_labels else None,
        "objective": trace.objective,
        "targets": trace.targets,
        "loss": trace.loss,
        "step_losses": trace.step_losses,
        "loss_curve": trace.loss_curve,
        "predictions": trace.predictions,
        "parameters": trace.parameters,
        "warnings": trace.warnings,
        "view_url": None,
        "final": trace.final,
        **{kind: {} for kind in ("values", "gradients", "weights", "weight_gradients")},
        "drawing": None,
    }
    for (kind, name), part in selection.items():
        if name in trace.tensors(kind):  # a captured layer may have no gradients
            reply[kind][name] = trace.tensors(kind)[name][part]
    return reply


def _present(decoder: Reading) -> dict[str, int]:
    present = {text.START, text.END}.union(*decoder.tokens() or ())
    return text.entries_for(present, decoder.vocabulary)


def view_url(base_url: str, run: Run) -> str | None:
    request = run.model_dump(include=set(Run.model_fields), exclude_unset=True, exclude_none=True)
    written = json.dumps(request, separators=(",", ":"), ensure_ascii=False)
    url = f"{base_url}#v={LINK_VERSION}&request={quote(written, safe=':,')}"
    return url if len(url) <= LONGEST_LINK else None
