"""A trainer from what a Python program gives: a file or a task's name, and keywords."""

import warnings
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from rnn_core.data.sets.hints import Hints
from rnn_core.data.sets.reading import read_dataset
from rnn_core.data.tasks.builtin import BUILT_IN, DISTRACTORS
from rnn_core.errors import InputError
from rnn_core.training.recipe import Recipe, recipe_for
from rnn_core.training.trainer import Trainer


def trainer_for(data: str | PathLike[str], keywords: dict[str, Any]) -> Trainer:
    known = [*vars(Hints()), *vars(Recipe()), "distractors"]
    for name in sorted(keywords.keys() - known):
        raise InputError(
            f"There is no setting {name}. Did you mean {get_close_matches(name, known, 1, 0)[0]}?", name
        )
    hints, choices = Hints(**_checked(Hints, keywords)), _checked(Recipe, keywords)
    if not isinstance(data, str | PathLike):
        raise InputError("Give the path of a data file, or the name of a built-in task.", "data")
    if isinstance(data, str) and data in BUILT_IN and not Path(data).is_file():
        task = BUILT_IN[data]
        dataset, choices = task.dataset(keywords.get("distractors", DISTRACTORS)), task.recipe | choices
    else:
        dataset, account = read_dataset(Path(data), Path(data).name, hints)
        for note in account.notes:  # what was left out or changed
            warnings.warn(note.message, stacklevel=3)
    return Trainer(dataset, recipe_for(dataset.task, dataset.kind, choices))


def _checked(kind: type, keywords: dict[str, Any]) -> dict[str, Any]:
    own = {name: value for name, value in keywords.items() if name in vars(kind())}
    try:
        checked: Any = TypeAdapter(kind).validate_python(own)
    except ValidationError as error:
        [fault, *_] = error.errors()
        raise InputError(f"{fault['loc'][0]}: {fault['msg']}.", str(fault["loc"][0])) from None
    return {name: getattr(checked, name) for name in own}
