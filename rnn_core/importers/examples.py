"""Something to open a model with. An imported one brings nothing, so its input is made up."""

import math
from typing import Any

from rnn_core.data.media.medium import Line, Medium
from rnn_core.data.text import UNKNOWN
from rnn_core.model.trained import Model
from rnn_core.network.layers import Embedding
from rnn_core.tracing.stored import usable_vocabulary

_STEPS, _MOST_NUMBERS, _WINDOWS = 10, 3000, 4


def example_of(model: Model) -> dict[str, Any]:
    """Keywords for `trace`, which are fields of a request too."""
    card, interface, first = model.card, model.interface, model.network.layers[0]
    if card.capture:
        return {}
    if card.line and interface.medium:
        return windows_from(card.line, interface.medium, card.line.unseen_from)
    if interface.medium and card.origin is None:
        return {"inputs": card.inputs, "targets": card.answers}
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
        texts = [gap.join(part) for part in (words[:_STEPS], words[_STEPS : _STEPS + 6]) if part]
        return {"texts": texts} | _second_input(model)
    # A wave between 0 and 1, in the range that scaled data has.
    steps = max(
        1,
        min(interface.max_len or card.origin.steps or _STEPS, 200, _MOST_NUMBERS // len(interface.features)),
    )
    wave = [
        [
            each.mean + each.scale * round(0.5 + 0.4 * math.sin(0.5 * step + at), 2)
            for at, each in enumerate(interface.features)
        ]
        for step in range(steps)
    ]
    return {"inputs": [wave]} | _second_input(model)


def _second_input(model: Model) -> dict[str, Any]:
    if not model.network.has_decoder:
        return {}
    words, _ = model.network.weight_layouts["decoder_embedding"].shape
    return {"decoder_ids": [[number % words for number in range(1, 5)]]}


def windows_from(line: Line, medium: Medium, row: int) -> dict[str, Any]:
    """A few windows, each a stride later. The first ends just before `row`, if there is room."""
    count, stride = len(line.times), 1 if medium.kind == "series" else medium.window
    first = max(min(medium.window, count), min(row, count - (_WINDOWS - 1) * stride))
    ends = range(first, count + 1, stride)[:_WINDOWS]
    spans = [slice(max(0, end - medium.window), end) for end in ends]
    rows = [list(row) for row in zip(*line.columns, strict=True)]
    batch: dict[str, Any] = {
        "texts": [line.times[span] for span in spans],
        "inputs": [rows[span] for span in spans],
    }
    targets = [
        [rows[at][medium.column] for at in later]
        if later.stop <= count and not {*later} & {*line.unscored(medium.window)}
        else None
        for later in (range(end, end + medium.horizon) for end in ends)
    ]
    is_scored = medium.kind == "series" and not medium.gives_row and any(targets)
    return batch | ({"targets": targets} if is_scored else {})
