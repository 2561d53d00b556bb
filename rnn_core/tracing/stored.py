"""Settings for a trace of a trained model, which brings most of them itself."""

from dataclasses import fields
from typing import Any

from rnn_core.errors import InputError
from rnn_core.model import Model
from rnn_core.tracing.design import design_of
from rnn_core.tracing.settings import Design, Settings

_FIXED = ({field.name for field in fields(Design)} - {"seed"}) | {"vocabulary", "labels"}


def settings_for(model: Model, **given: Any) -> Settings:
    """`given` may override how the batch is made, but not what the weights were trained for."""
    interface = model.interface
    for name in sorted(given.keys() & _FIXED):
        raise InputError(f"A stored model brings its own {name}. Leave it out.", name)
    if interface.features and given.get("inputs") is None:
        names = ", ".join(feature.name for feature in interface.features[:8])
        raise InputError(f"This model reads numbers ({names}), not words. Give them as inputs.", "inputs")
    if not interface.features and given.get("inputs") is not None:
        raise InputError("This model looks words up in its embedding. Give texts or ids.", "inputs")
    own: dict[str, Any] = vars(design_of(model.network, interface.readout)) | {
        "tokenizer": interface.tokenizer,
        "padding": interface.padding,
        "truncating": interface.truncating,
        "max_len": interface.max_len,
        "vocabulary": interface.vocabulary or None,
        "labels": interface.labels or None,
        "max_steps": interface.max_steps,
    }
    return Settings(**own | given, model=model)
