"""Settings for a trace of a trained model, which brings most of them itself."""

from dataclasses import fields
from typing import Any

from rnn_core.data.text import words_by_id
from rnn_core.errors import InputError
from rnn_core.model.trained import Model
from rnn_core.network.layers import Embedding
from rnn_core.tracing.design import design_of
from rnn_core.tracing.settings import Design, Settings

_FIXED = ({field.name for field in fields(Design)} - {"seed"}) | {"vocabulary", "labels"}
_OF_WRITING = ("max_steps", "temperature", "top_k", "top_p", "target_texts", "teacher_forcing")
_OF_A_CAPTURE = {"edits", "dtype", "chunk", "cuts", "stateful", "seed"}


def settings_for(model: Model, **given: Any) -> Settings:
    """`given` may override how the batch is made, but not what the weights were trained for."""
    interface = model.interface
    for name in sorted(given.keys() & _FIXED):
        raise InputError(f"A stored model brings its own {name}. Leave it out.", name)
    if model.card.capture:
        return _of_a_capture(model, given)
    if interface.features and given.get("inputs") is None:
        names = ", ".join(feature.name for feature in interface.features[:8])
        raise InputError(f"This model reads numbers ({names}), not words. Give them as inputs.", "inputs")
    if not interface.features and given.get("inputs") is not None:
        raise InputError("This model looks words up in its embedding. Give texts or ids.", "inputs")
    design = design_of(model.network, interface.readout)
    vocabulary = usable_vocabulary(model)
    own: dict[str, Any] = vars(design) | {
        "tokenizer": interface.tokenizer,
        "padding": interface.padding,
        "truncating": interface.truncating,
        "max_len": interface.max_len,
        "vocabulary": vocabulary or None,
        "labels": interface.labels or _usual_labels(model, design, vocabulary),
        "max_steps": interface.max_steps,
    }
    if model.is_language_model and any(given.get(name) is not None for name in _OF_WRITING):
        own |= {"readout": "feedback", "padding": "post"}  # it scores a text, unless it is asked to write
    return Settings(**own | given, model=model)


def _of_a_capture(model: Model, given: dict[str, Any]) -> Settings:
    """It is one run, and the gradient that came back belongs to that run's input."""
    assert model.card.capture
    for name in sorted(name for name in given.keys() - _OF_A_CAPTURE if given[name] is not None):
        raise InputError(f"A captured layer brings its own input and gradient. Leave {name} out.", name)
    own: dict[str, Any] = vars(design_of(model.network, model.interface.readout)) | given
    own |= {"inputs": model.recorded["inputs"], "cuts": [*model.card.capture.cuts, *given.get("cuts", ())]}
    return Settings(**own, model=model)


def usable_vocabulary(model: Model) -> dict[str, int]:
    """A Keras Tokenizer lists every word that it met, though only the first few have a row."""
    interface, first = model.interface, model.network.layers[0]
    if model.card.origin is None or not isinstance(first, Embedding):
        return interface.vocabulary
    shifted = ((word, number + interface.id_offset) for word, number in interface.vocabulary.items())
    usable = {word: number for word, number in shifted if 0 <= number < first.words}
    if interface.vocabulary and not usable:
        raise InputError(
            "With this id_offset no word has a row in the embedding. Set it to 0.", "assumptions"
        )
    return usable


def _usual_labels(model: Model, design: Design, vocabulary: dict[str, int]) -> list[str] | None:
    """An imported model's outputs go by their words if they are as many, and else by their numbers."""
    outputs = design.outputs or 1
    if model.card.origin is None or (
        design.output != "softmax" and (design.output, outputs) != ("sigmoid", 1)
    ):
        return None
    names = words_by_id(vocabulary) if outputs == design.vocab_size else {}
    if outputs == design.vocab_size and design.readout == "each_step":
        return None  # it predicts the next word, and is scored on that
    prefix = "#" * bool(names)
    return [
        names.get(number, f"{prefix}{number}")
        for number in range(max(outputs, 2 * (design.output == "sigmoid")))
    ]
