"""What a newly trained model's card says, and the examples that it opens with."""

from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import Any

import numpy as np

from rnn_core.data.media.medium import KEPT_ROWS
from rnn_core.data.sets import running
from rnn_core.data.sets.dataset import LONGEST, Dataset, Example, Part
from rnn_core.model.trained import Card, Measure
from rnn_core.training.measuring import FEW_EXAMPLES, gain, score_text

_SHOWN, _PASSAGES = 4, 200
_CARRIED_NUMBERS = 20_000
_PASSAGE = 400  # characters of running text


def card_for(
    dataset: Dataset,
    trained: list[Example],
    held_out: list[Example],
    score: Measure,
    own_score: Measure | None,
    held_out_chose: bool,
) -> Card:
    """`own_score` is on the examples that were trained on. Only a small data set has one."""
    card = Card(
        dataset.name,
        data=f"{dataset.name}: {len(trained):,} examples to train on",
        credit=dataset.credit,
        weaknesses=" ".join(_doubts(score, own_score, held_out_chose)),
        score=score,
    )
    if dataset.line:
        return replace(card, line=dataset.line.tail(KEPT_ROWS))
    if dataset.medium:
        shown = [dataset.examples[at] for at in dataset.sounds] or one_of_each(held_out, _SHOWN)
        return replace(card, **opening(shown), **carried(held_out), sounds=list(dataset.sounds.values()))
    if dataset.task == "stream":
        size = len(running.joined(trained))
        whole = running.joined(held_out)
        passages = [whole[at : at + _PASSAGE] for at in range(0, len(whole), _PASSAGE)]
        opening_lines = running.joined(held_out[1:5] or held_out).strip()[:120] or whole[:120]
        data = f"{dataset.name}: {size:,} characters to train on"
        return replace(card, data=data, texts=[opening_lines], passages=passages)
    if dataset.features:
        return replace(card, **carried(held_out))
    joined = "".join if dataset.tokenizer == "characters" else " ".join
    # From so few examples it has learned little but themselves, so it opens on those.
    examples = held_out + trained[:_PASSAGES]
    if own_score:
        varied = one_of_each(trained, _SHOWN)
        examples = varied + [example for example in trained + held_out if example not in varied]
    answers = {
        (source if isinstance(source, str) else joined(source))[:400]: answer
        for source, answer in examples[:_PASSAGES]
    }
    is_by_letter = dataset.task == "generate" and dataset.tokenizer == "characters"
    return replace(
        card,
        texts=[line[: 1 if is_by_letter else None] for line in list(answers)[:_SHOWN]],
        passages=list(answers),
        example_labels=list(map(_labels, answers.values())) if dataset.task in ("classify", "tag") else [],
    )


def _labels(answer: Part | None) -> list[str]:
    return answer[:LONGEST] if isinstance(answer, list) else [str(answer)]


def carried(examples: list[Example]) -> dict[str, Any]:
    """Sequences of vectors for the map of the states, drawn at random since a set is often sorted."""
    kept, room = [], _CARRIED_NUMBERS
    for source, answer in Random(0).sample(examples, min(len(examples), _PASSAGES)):
        if isinstance(source, np.ndarray) and (room := room - source.size) >= 0:
            kept.append(([[float(f"{it:.4g}") for it in step] for step in source.tolist()], _labels(answer)))
    return {"sequences": [each for each, _ in kept], "example_labels": [labels for _, labels in kept]}


def _doubts(score: Measure, own_score: Measure | None, held_out_chose: bool) -> Iterator[str]:
    if score.examples < FEW_EXAMPLES:
        chose = ", and they also chose its weights" if held_out_chose else ""
        yield f"Its score rests on too few examples to trust, only {score.examples}{chose}."
    if own_score:
        yield (
            f"On the {own_score.examples} that it was trained on, it scores {score_text(own_score)}, "
            "which says nothing about new ones. Add more examples."
        )
    if score.name == "RMSE" and score.value > 0.98 * score.baseline:
        yield "It does no better than saying that nothing will change."
    elif score.name != "RMSE" and gain(score, score.baseline) <= 0:
        yield "On what is held out, it does no better than the baseline."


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
