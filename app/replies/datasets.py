"""Data sets, as the API describes them. A large one is read and described in a process of its own."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rnn_core.data.media.medium import KEPT_ROWS
from rnn_core.data.sets.dataset import Dataset
from rnn_core.data.sets.hints import Hints
from rnn_core.data.sets.reading import read_dataset
from rnn_core.data.tasks.builtin import BUILT_IN, BuiltIn
from rnn_core.training.cards import one_of_each, vectors_of
from rnn_core.training.recipe import recipe_for

from ..storage import dataset_files
from ..storage.dataset_files import Heading

_PREVIEW = 8


def summary(dataset_id: str | None, of: Dataset | Heading | BuiltIn) -> dict[str, Any]:
    known = {"id": dataset_id, "name": of.name, "task": of.task, "tokenizer": of.tokenizer, "kind": of.kind}
    if built_in := BUILT_IN.get(dataset_id or ""):
        known |= {"description": built_in.description, "credit": built_in.credit}
    recipe = recipe_for(of.task, of.kind, built_in.recipe if built_in else {})
    return {**known, "built_in": built_in is not None, "recipe": vars(recipe)}


def details(dataset_id: str | None, dataset: Dataset) -> dict[str, Any]:
    labels = Counter[str]()
    if dataset.task in ("classify", "tag"):
        for _, answer in dataset.examples:
            labels.update(answer if isinstance(answer, list) else [str(answer)])
    shown = (
        one_of_each(dataset.examples, _PREVIEW) if labels and dataset.medium else dataset.examples[:_PREVIEW]
    )
    return summary(dataset_id, dataset) | {
        "examples": len(dataset.examples),
        "preview": [[dataset.written(part)[:1000] for part in example] for example in shown],
        "labels": dict(labels.most_common()),
        "medium": dataset.medium,
        "features": dataset.features,
        "vectors": vectors_of(shown),
        "line": dataset.line and dataset.line.tail(KEPT_ROWS),
    }


def of_an_upload(path: Path, filename: str, hints: Hints, is_kept: bool) -> tuple[dict[str, Any], bytes]:
    """With the content of the file that would store it."""
    dataset, account = read_dataset(path, filename, hints)
    return details(None, dataset) | asdict(account), dataset_files.to_bytes(dataset) if is_kept else b""


def of_a_stored_one(dataset_id: str, path: Path) -> dict[str, Any]:
    return details(dataset_id, dataset_files.read(path))
