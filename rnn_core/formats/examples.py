"""Something to open a model with. An imported one brings nothing, so its input is made up."""

import math
from typing import Any

from rnn_core.data.text import UNKNOWN
from rnn_core.layers import Embedding
from rnn_core.model import Model
from rnn_core.tracing.stored import usable_vocabulary

_STEPS, _MOST_NUMBERS = 10, 3000


def example_of(model: Model) -> dict[str, Any]:
    """Keywords for `trace`, which are fields of a request too."""
    card, interface, first = model.card, model.interface, model.network.layers[0]
    if card.origin is None:
        example: dict[str, Any] = {"texts": card.texts} | ({"inputs": card.inputs} if card.inputs else {})
        return example | ({"temperature": 0.8} if interface.readout == "feedback" else {})
    if isinstance(first, Embedding):
        known = usable_vocabulary(model)
        words = [word for word in sorted(known, key=known.__getitem__) if word.isalpha() and word != UNKNOWN]
        words = words[: 2 * _STEPS] or [
            str(number) for number in range(min(1, first.words - 1), min(first.words, 2 * _STEPS))
        ]
        gap = "" if known and interface.tokenizer == "characters" else " "
        return {"texts": [gap.join(part) for part in (words[:_STEPS], words[_STEPS : _STEPS + 6]) if part]}
    # A wave between 0 and 1, in the range that scaled data has.
    steps = max(1, min(card.origin.steps or _STEPS, 200, _MOST_NUMBERS // len(interface.features)))
    wave = [
        [
            each.mean + each.scale * round(0.5 + 0.4 * math.sin(0.5 * step + at), 2)
            for at, each in enumerate(interface.features)
        ]
        for step in range(steps)
    ]
    return {"inputs": [wave]}
