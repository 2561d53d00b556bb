"""What a newly trained model's card says, and the examples that it opens with."""

from dataclasses import replace
from typing import Any

import numpy as np

from rnn_core.datasets.dataset import Dataset, Example
from rnn_core.medium import KEPT_ROWS
from rnn_core.model import Card, Measure

_SHOWN, _PASSAGES = 4, 200
_FEW = "Its score rests on few examples, and they also chose its weights. On new ones it may do far worse."
_NO_BETTER = "It does no better than saying that nothing will change."


def card_for(dataset: Dataset, trained: list[Example], held_out: list[Example], score: Measure) -> Card:
    card = Card(
        dataset.name,
        data=f"{dataset.name}: {len(trained):,} examples to train on",
        credit=dataset.credit,
        weaknesses=_FEW if len(held_out) < 100 else "",
        score=score,
    )
    if dataset.line:
        weaknesses = _NO_BETTER if score.value > 0.98 * score.baseline else ""
        return replace(card, line=dataset.line.tail(KEPT_ROWS), weaknesses=weaknesses)
    if dataset.medium:
        shown = [dataset.examples[at] for at in dataset.sounds] or one_of_each(held_out, _SHOWN)
        return replace(card, **opening(shown), sounds=list(dataset.sounds.values()))
    if dataset.features:
        return card
    joined = "".join if dataset.tokenizer == "characters" else " ".join
    sources = [example.source for example in (held_out + trained[:_PASSAGES])[:_PASSAGES]]
    lines = [(each if isinstance(each, str) else joined(each))[:400] for each in sources]
    is_by_letter = dataset.task == "generate" and dataset.tokenizer == "characters"
    return replace(
        card, texts=[line[: 1 if is_by_letter else None] for line in lines[:_SHOWN]], passages=lines
    )


def one_of_each(examples: list[Example], most: int) -> list[Example]:
    """Of different labels, since a set is often sorted by them."""
    return list({str(example.answer): example for example in reversed(examples)}.values())[::-1][:most]


def vectors_of(examples: list[Example]) -> list[list[list[float]]]:
    return [source.tolist() for source, _ in examples if isinstance(source, np.ndarray)]


def opening(examples: list[Example]) -> dict[str, Any]:
    return {
        "inputs": vectors_of(examples),
        "answers": [str(example.answer) for example in examples],
    }
