"""A model over labelled texts: how often it is right, its worst rows, and correct ones beside them."""

from dataclasses import dataclass

import numpy as np

from rnn_core import limits
from rnn_core.checks import some
from rnn_core.data.sets.dataset import Dataset
from rnn_core.data.sets.hints import Account, Hints
from rnn_core.data.sets.reading import read_dataset
from rnn_core.data.tables.files import Encoding
from rnn_core.errors import InputError, TooLargeError
from rnn_core.model.trained import Model
from rnn_core.network import losses
from rnn_core.network.feed import Feed
from rnn_core.tracing.plan import Plan, make_plan
from rnn_core.tracing.stored import settings_for

_SHOWN, _MOST_ROWS = 4, 2000


@dataclass(frozen=True)
class Judged:
    text: str
    label: str  # as the model calls it
    guess: str
    probability: float  # that the model gave the right label


@dataclass(frozen=True)
class Evaluation:
    rows: int  # that were scored
    accuracy: float
    baseline: float  # of always the commonest label
    worst: list[Judged]
    correct: list[Judged]
    notes: list[str]


def read_labelled(
    model: Model, data: bytes, filename: str, encoding: Encoding | None
) -> tuple[Dataset, Account]:
    """Without a header the longer column is taken for the texts, unless it holds the model's labels."""
    dataset, account = read_dataset(data, filename, Hints("classify", encoding))
    labels = {label.casefold() for label in settings_for(model, texts=[]).labels or ()}
    if not all(str(source).casefold() in labels for source, _ in dataset.examples):
        return dataset, account
    source, answer = str(account.answer_column), str(account.source_column)
    return read_dataset(
        data, filename, Hints("classify", encoding, source_column=source, answer_column=answer)
    )


@np.errstate(all="ignore")
def evaluate(model: Model, dataset: Dataset) -> Evaluation:
    settings = settings_for(model, texts=[])
    labels, output = list(settings.labels or ()), model.network.output
    if not labels or settings.readout not in ("final", "last_step"):
        raise InputError(
            "This needs a model that gives each text one label. Set its output to softmax or sigmoid, and "
            "its readout to one answer.",
            "model",
        )
    names, notes = _matched(sorted({str(label) for _, label in dataset.examples}), labels)

    judged, work, refusals = [], 0, []
    stride = len(dataset.examples) // _MOST_ROWS + 1  # from all over, since a file may be sorted by label
    for text, label in dataset.examples[::stride]:
        try:
            # One at a time, so that without a mask no row is changed by the padding that another needs.
            plan = make_plan(settings_for(model, texts=[text]))
        except InputError as refusal:
            refusals.append(refusal)
            continue
        if (work := work + _forward_work(plan)) > limits.WORK.most:
            break
        y = losses.outputs(
            plan.network.forward(Feed(plan.task.source.batch), plan.weights).values["logits"], output
        )[0]
        y = np.array([1 - y[0], y[0]]) if len(y) == 1 and len(labels) == 2 else y
        right = names[str(label)]
        judged.append(Judged(str(text), right, labels[int(y.argmax())], float(y[labels.index(right)])))
    if not judged:
        raise (
            refusals[0]
            if refusals
            else TooLargeError("The model is too large for this. Try one text.", "file")
        )
    if len(judged) < len(dataset.examples):
        notes.append(
            f"{len(judged):,} of {len(dataset.examples):,} rows were scored: {len(refusals):,} could not be "
            "read, and the rest are past the limits."
        )

    judged.sort(key=lambda each: each.probability)
    wrong, correct = (
        [each for each in judged if (each.guess == each.label) == is_right] for is_right in (False, True)
    )
    commonest = max(sum(each.label == label for each in judged) for label in set(names.values()))
    # A correct row of each label that was missed, to compare with.
    beside = {each.label: each for each in correct if each.label in {miss.label for miss in wrong[:_SHOWN]}}
    return Evaluation(
        len(judged),
        len(correct) / len(judged),
        commonest / len(judged),
        wrong[:_SHOWN],
        list(beside.values()) or correct[-2:],
        notes,
    )


def _forward_work(plan: Plan) -> int:
    """A plan's work is for both ways, and counts the gradient of the whole embedding."""
    table = plan.weights["embedding"].size if "embedding" in plan.weights else 0
    return max(plan.work - 50 * table, 0) // 3


def _matched(theirs: list[str], ours: list[str]) -> tuple[dict[str, str], list[str]]:
    folded = {label.casefold(): label for label in ours}
    if all(label.casefold() in folded for label in theirs):
        return {label: folded[label.casefold()] for label in theirs}, []
    if len(theirs) != len(ours):
        raise InputError(
            f"The file's labels ({some(theirs)}) are not the model's ({some(ours)}). Set labels among its "
            "assumptions.",
            "file",
        )
    pairs = dict(zip(theirs, ours, strict=True))
    return pairs, [
        f"The labels were matched in alphabetical order: {some(f'{a} → {b}' for a, b in pairs.items())}."
    ]
