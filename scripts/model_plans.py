"""For each built-in model of text, and the penguins: its data, its recipe, and the words on its card."""

import gzip
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any, TypeAlias

import numpy as np

from rnn_core.data.sets import running
from rnn_core.data.sets.dataset import Dataset, Example, TaskName, Tokens
from rnn_core.data.sets.hints import Hints
from rnn_core.data.sets.reading import read_dataset
from rnn_core.data.tasks import puzzles
from rnn_core.data.tasks.builtin import BUILT_IN
from rnn_core.model.trained import Model
from rnn_core.training.encoding import split
from scripts import opinions

Source: TypeAlias = Callable[[Path], tuple[Dataset, list[Example]]]  # to train and choose on; to test on


@dataclass(frozen=True)
class ModelPlan:
    data: Source
    recipe: dict[str, Any]
    card: dict[str, Any]
    opening: Callable[[list[Example]], dict[str, Any]] = lambda _: {}  # more of the card, given the test
    finish: Callable[[Model], Model] = lambda model: model


def _public(pattern: str, task: TaskName, tokenizer: Tokens | None = None) -> Source:
    def read(folder: Path) -> tuple[Dataset, list[Example]]:
        paths = (folder / pattern.format(part) for part in ("train", "test"))
        hints = Hints(task, tokenizer=tokenizer)
        train, test = (read_dataset(path.read_bytes(), path.name, hints)[0] for path in paths)
        return train, test.examples

    return read


def held_back(make: Callable[[], Dataset], share: float = 0.1) -> Source:
    def divide(_: Path) -> tuple[Dataset, list[Example]]:
        dataset = make()
        train, test = split(dataset, share, seed=1)
        return replace(dataset, examples=train), test

    return divide


def _penguins() -> Dataset:
    names = ["Beak Length (mm)", "Beak Depth (mm)", "Flipper Length (mm)", "Body Mass (g)"]
    birds = json.loads(gzip.decompress((Path(__file__).parent / "data" / "penguins.json.gz").read_bytes()))
    examples = [
        Example(np.array([[bird[name] for name in names]]), bird["Species"])
        for bird in birds
        if bird[names[0]]
    ]
    features = [name.lower() for name in names]
    return Dataset(
        "Penguins",
        "classify",
        examples,
        features=features,
        credit="Palmer penguins, by Gorman, Horst and Hill. CC0.",
    )


def _from_the_last_tenth() -> list[str]:
    plays = running.joined(BUILT_IN["shakespeare"].dataset().examples)
    return [plays[at : at + 400] for at in range(int(0.9 * len(plays)), len(plays) - 5000, 2500)]


_OPINIONS = puzzles.generated(puzzles.negation, 200)


_OWN_OPINIONS = opinions.generated(200, [], seed=1)


def _with_word_order(folder: Path) -> tuple[Dataset, list[Example]]:
    reviews, test = _public("sentiment/{}.tsv", "classify")(folder)
    return replace(reviews, examples=reviews.examples + opinions.generated(16_000, reviews.examples)), test


def _from_grammar(*slots: str) -> list[str]:
    """Passages of our own for the search by unit, since the public sentences may not ship."""
    random = Random(0)
    lines = (" ".join(filter(None, (random.choice(slot.split("|")) for slot in slots))) for _ in range(200))
    return list(dict.fromkeys(lines))


_TRANSLATION = {
    "data": "18,000 pairs of short sentences.",
    "credit": "The contributors to tatoeba.org. CC BY 2.0.",
    "passages": _from_grammar(
        "I|You|We|They|I don't|We never|You don't",
        "like|want|need|have|see|love|know|hate",
        "it.|them.|this book.|my car.|your dog.|the house.|him.|coffee.|that song.",
    ),
}

PLANS = {
    "opinion": ModelPlan(
        _with_word_order,
        {"units": 6, "embed_dim": 4, "max_words": 5000, "dropout": 0.1, "weight_decay": 0.3}
        | {"learning_rate": 0.01, "batch_size": 64, "max_steps": 4500, "cooldown": 0.6}
        | {"keep": "last", "patience": 99},
        {
            "name": "Opinion",
            "description": "Is it praise or blame? Watch its guess swing at “not” and “but”.",
            "data": "12,000 short English reviews, and 16,000 generated sentences with negation and "
            "contrast.",
            "credit": "Ganapathibhotla and Liu 2008; Kotzias et al. 2015. CC BY 4.0.",
            "weaknesses": "It has no answer but positive or negative, so it judges even a neutral sentence. "
            "It misses irony, and knows only 5,000 words.",
            "texts": ["great cast but not a good film", "not bad at all", "slow start but I loved it"],
            "passages": [source for source, _ in _OWN_OPINIONS],
            "example_labels": [[label] for _, label in _OWN_OPINIONS],
        },
    ),
    "sentiment": ModelPlan(
        _public("sentiment/{}.tsv", "classify"),
        {
            "cell": "lstm",
            "units": 32,
            "embed_dim": 64,
            "bidirectional": True,
            "dropout": 0.6,
            "learning_rate": 0.002,
        },
        {
            "name": "Sentiment",
            "description": "Many to one: is a review positive or negative?",
            "data": "12,000 short English reviews of products, films and restaurants.",
            "credit": "Ganapathibhotla and Liu 2008; Kotzias et al. 2015. CC BY 4.0.",
            "weaknesses": "Most of its reviews are lists of pros and cons of gadgets. It misses irony, and "
            "often negation.",
            "texts": [
                "the soup was cold and bland",
                "a wonderful little film",
                "not worth the money",
                "great sound but poor battery life",
            ],
            "passages": [source for source, _ in _OPINIONS],
            "example_labels": [[label] for _, label in _OPINIONS],
        },
    ),
    "entities": ModelPlan(
        _public("tagging/{}.conll", "tag"),
        {"units": 64, "bidirectional": True, "dropout": 0.3, "batch_size": 16},
        {
            "name": "Entities",
            "description": "Aligned: a label for each word. It finds places, times and conditions in "
            "questions about the weather.",
            "data": "2,000 English questions about the weather.",
            "credit": "Snips, by Coucke et al. 2018. CC0.",
            "weaknesses": "It knows only weather questions: no people, no companies. An unknown word tends "
            "to become a city.",
            "texts": [
                "will it snow in Norway next week",
                "is it cold in Zzyzx right now",
                "what is the forecast here at noon",
            ],
            "example_labels": [],
            "passages": _from_grammar(
                "will it be|is it going to be|tell me if it will be|is it",
                "sunny|cold|windy|foggy|hot|stormy|freezing|cloudy",
                "in France|in Ohio|here|near Lake Park|in New Mexico|in Kenya|at my current location|in "
                "Springfield",
                "tomorrow|at 5 pm|next week|in two hours|on march 3|now|",
            ),
        },
    ),
    "translator": ModelPlan(
        _public("translation/{}.tsv", "translate", "subwords"),
        {
            "units": 128,
            "embed_dim": 128,
            "bidirectional": True,
            "attention": "dot",
            "dropout": 0.3,
            "output_dropout": 0.4,
            "smoothing": 0.1,
            "weight_decay": 0.1,
            "batch_size": 64,
            "learning_rate": 0.003,
            "max_words": 2000,
            "validation": 0.03,
            "patience": 90,
            "max_steps": 7500,
            "cooldown": 0.7,
        },
        _TRANSLATION
        | {
            "name": "Translator",
            "description": "Encoder-decoder with attention: short English sentences into French, in "
            "sub-words. Watch where it looks.",
            "weaknesses": "It has seen only short, everyday sentences. It drops or misspells a word that it "
            "has seldom met, and it knows no capitals.",
            "texts": ["I like your red car.", "She is reading a book.", "We lost the keys."],
        },
    ),
    "shakespeare": ModelPlan(
        lambda _: (BUILT_IN["shakespeare"].dataset(), []),
        {
            "cell": "lstm",
            "units": 256,
            "embed_dim": 64,
            "chunk": 64,
            "learning_rate": 0.004,
            "weight_decay": 0.2,
            "output_dropout": 0.1,
            "gate_bias": 0,
            "validation": 0.002,
            "keep": "last",
            "patience": 30,
            "max_steps": 7000,
            "cooldown": 0.7,
        },
        {
            "name": "Shakespeare",
            "description": "A language model: after each character of a play, it guesses the next. Let it "
            "read, and let it write.",
            "data": "A million characters of plays. The score is on their last tenth, which it never saw.",
            "weaknesses": "It has the spelling and the look of a play, but no plot, and little grammar. It "
            "knows no digits and no accents.",
            "passages": _from_the_last_tenth(),
            "texts": [
                "ROMEO:\nThe night is long, and I will wait for thee.\n\nJULIET:\nThen wait, my lord, and "
                "let the "
            ],
        },
    ),
    "translate": ModelPlan(
        _public("translation/{}.tsv", "translate"),
        {
            "units": 128,
            "embed_dim": 128,
            "bidirectional": True,
            "dropout": 0.35,
            "recurrent_dropout": 0.25,
            "batch_size": 64,
            "learning_rate": 0.003,
            "max_words": 4500,
            "validation": 0.05,
            "patience": 9,
        },
        _TRANSLATION
        | {
            "name": "Translate",
            "description": "Encoder-decoder: short English sentences into French.",
            "weaknesses": "Most new sentences come out wrong, though often nearly right. It has no "
            "attention, so past five words it loses the thread.",
            "texts": ["Where is my car?", "They are my friends.", "I love this song.", "We lost the keys."],
        },
    ),
    "dates": ModelPlan(
        held_back(BUILT_IN["dates"].dataset),
        {},
        {
            "name": "Dates",
            "description": "Encoder-decoder: an English date into a French one. Four facts cross in one "
            "state.",
            "data": "4,500 dates from 1950 to 2049.",
            "weaknesses": "It reads one layout of date only, and a year outside its range is an unknown "
            "word.",
            "texts": ["Monday, July 21, 1969", "Saturday, January 1, 2000"],
        },
    ),
    "names": ModelPlan(
        held_back(BUILT_IN["names"].dataset),
        {
            "cell": "lstm",
            "units": 128,
            "embed_dim": 24,
            "dropout": 0.15,
            "recurrent_dropout": 0.25,
            "patience": 9,
        },
        {
            "name": "Names",
            "description": "One to many: give it a letter or two, and it invents a first name.",
            "data": "6,817 first names, mostly English.",
            "weaknesses": "Many of its inventions are real names from its list. It knows no capitals and "
            "no accents.",
            "texts": ["ma", "j", "el", "ro"],
        },
    ),
    "penguins": ModelPlan(
        held_back(_penguins, 0.2),
        {"cell": "rnn", "units": 4, "learning_rate": 0.02, "validation": 0.2},
        {
            "name": "Penguins",
            "description": "One to one: four measurements give a species. One step from H₀ = 0 is only a "
            "Dense layer.",
            "data": "342 penguins of the Palmer Archipelago.",
            "weaknesses": "Whatever it is given, it names one of three species. Wh was never trained, "
            "since there is no second step.",
            "texts": ["small", "beaky", "large"],
            "inputs": [[[38, 18.5, 188, 3600]], [[50, 18.8, 197, 3800]], [[47, 14.8, 218, 5100]]],
        },
    ),
}
