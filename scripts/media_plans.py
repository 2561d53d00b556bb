"""The built-in models that read something other than text."""

import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rnn_core.arrays import Array
from rnn_core.data.media import audio
from rnn_core.data.sets.dataset import Dataset, Example
from rnn_core.data.tasks import motion
from rnn_core.data.tasks.builtin import BUILT_IN, FILES
from rnn_core.training.cards import carried, one_of_each, opening
from rnn_core.training.encoding import split
from scripts import augmenting
from scripts.model_plans import ModelPlan

_EXAMPLE_CLIPS = ("7/f2.mp3", "3/m1.mp3", "9/m3.mp3")  # their three voices are not trained on


def _divided(name: str, share: float) -> tuple[Dataset, list[Example], list[Array]]:
    dataset = BUILT_IN[name].dataset()
    train, test = split(dataset, share, seed=1)
    kept = set(map(id, train))
    groups = [
        group for group, each in zip(dataset.groups, dataset.examples, strict=False) if id(each) in kept
    ]
    return replace(dataset, examples=train, groups=groups), test, [np.asarray(each.source) for each in train]


def _activity(_: Path) -> tuple[Dataset, list[Example]]:
    dataset, test, windows = _divided("activity", 0.25)
    return augmenting.with_copies(dataset, windows, augmenting.worn_otherwise, 12), test


def _digits(_: Path) -> tuple[Dataset, list[Example]]:
    dataset, test, pictures = _divided("digits", 0.2)
    assert dataset.medium
    return augmenting.with_copies(dataset, pictures, augmenting.redrawn(dataset.medium), 20), test


def _motion(_: Path) -> tuple[Dataset, list[Example]]:
    dataset = replace(motion.dataset(8000), credit=BUILT_IN["motion"].credit)
    clips = [np.asarray(each.source) for each in dataset.examples]
    return augmenting.with_copies(dataset, clips, augmenting.glimpsed, 1), motion.dataset(1000, 1).examples


def _clips(path: Path) -> dict[str, Array]:
    with zipfile.ZipFile(path) as archive:
        return {name: audio.decode(archive.read(name)) for name in archive.namelist() if "." in name}


def _heard(clips: dict[str, Array]) -> list[Example]:
    return [Example(audio.log_mel(wave), name[0]) for name, wave in clips.items()]


def _spoken(folder: Path) -> tuple[Dataset, list[Example]]:
    voices = {name[2:] for name in _EXAMPLE_CLIPS}
    clips = {
        name: wave for name, wave in _clips(FILES / "spoken_digits.zip").items() if name[2:] not in voices
    }
    clips |= _clips(folder / "audio" / "train.zip")
    dataset = replace(BUILT_IN["spoken_digits"].dataset(), examples=_heard(clips), sounds={})
    test = _heard(_clips(folder / "audio" / "test.zip"))
    return augmenting.with_copies(dataset, list(clips.values()), augmenting.said_otherwise, 8), test


def _own_clips(_: list[Example]) -> dict[str, Any]:
    """The recordings that it was trained on may not ship."""
    every = _clips(FILES / "spoken_digits.zip")
    clips = {name: every[name] for name in _EXAMPLE_CLIPS}
    sounds = list(map(audio.playable, clips.values()))
    return opening(_heard(clips)) | carried(_heard(every)) | {"sounds": sounds}


def _unseen(test: list[Example]) -> dict[str, Any]:
    return opening(one_of_each(test, 4))


def _plainest(test: list[Example]) -> dict[str, Any]:
    """Clips of like length in which much is seen to move."""
    alike = [each for each in test if len(each.source) == 10]
    return _unseen(sorted(alike, key=lambda each: -np.abs(np.diff(each.source, axis=0)).sum()))


def _series(name: str, weaknesses: str, data: str) -> ModelPlan:
    task = BUILT_IN[name]
    card = {"name": task.name, "description": task.description, "data": data, "weaknesses": weaknesses}
    return ModelPlan(lambda _: (task.dataset(), []), {"units": 32, "validation": 0.15} | task.recipe, card)


PLANS = {
    "sunspots": _series(
        "sunspots",
        "It is late for the highest peaks. It knows only sunspots: for another series, train a model of "
        "its own.",
        "309 years, from 1700. The last fifth was kept for the test.",
    ),
    "stocks": _series(
        "stocks",
        "Its line hugs the price because it nearly repeats last week's. Do not trade on it.",
        "105 weeks. The last fifth was kept for the test.",
    ),
    "activity": ModelPlan(
        _activity,
        {"units": 64, "layers": 2, "dropout": 0.1, "validation": 0.15, "batch_size": 64, "patience": 6},
        {
            "name": "Activity",
            "description": BUILT_IN["activity"].description,
            "data": "Six people, and two others for the test. ax to az are in g, and wx to wz in radians a "
            "second, ten times a second. PEN is the pendulum, ABD abduction, FEL forward elevation, IR and "
            "ER "
            "internal and external rotation, TRAP trapezius extension, and ROW the upright row.",
            "weaknesses": "People move differently, and it has met few. Raising the arm forward and sideways "
            "look alike to it.",
        },
        _unseen,
    ),
    "digits": ModelPlan(
        _digits,
        {"units": 96, "dropout": 0.0, "recurrent_dropout": 0.1, "batch_size": 64, "patience": 6},
        {
            "name": "Digits",
            "description": BUILT_IN["digits"].description,
            "data": "1,438 digits, and slanted or unfinished copies of them. A pixel runs from 0 to 16.",
            "weaknesses": "Whatever it is shown, it names one digit. A style that its writers did not use is "
            "often misread.",
        },
        _unseen,
    ),
    "spoken_digits": ModelPlan(
        _spoken,
        {"units": 96, "dropout": 0.1, "batch_size": 64, "patience": 6},
        {
            "name": "Spoken digits",
            "description": "Which digit, from zero to nine, is said in English? The example clips are "
            "synthesized by RNN Lens with eSpeak NG.",
            "data": "960 recordings of six men, and 120 synthesized clips. The test is of the same six men.",
            "credit": "The contributors to the Free Spoken Digit Dataset. CC BY-SA 4.0.",
            "weaknesses": "A new voice is often misheard, and yours is new to it.",
        },
        _own_clips,
    ),
    "motion": ModelPlan(
        _motion,
        {"units": 32, "batch_size": 64, "patience": 8},
        {
            "name": "Motion",
            "description": "Which way does the shape move? No single frame tells. Reverse the clip, and the "
            "answer flips.",
            "data": "8,000 clips of one shape on a straight path.",
            "weaknesses": "It needs a still camera and one thing that moves, and it knows four directions.",
        },
        _plainest,
    ),
}
