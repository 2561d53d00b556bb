"""The built-in models that solve a puzzle, whose examples are generated."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from rnn_core.data.sets.dataset import Dataset, Example
from rnn_core.data.tasks import puzzles
from rnn_core.data.tasks.builtin import BUILT_IN
from rnn_core.model.trained import Model
from scripts.model_plans import ModelPlan, held_back


def _parity(_: Path) -> tuple[Dataset, list[Example]]:
    return BUILT_IN["parity"].dataset(), puzzles.generated(lambda random: puzzles.parity(random, 60), 200, 1)


def _reverse(_: Path) -> tuple[Dataset, list[Example]]:
    test = puzzles.generated(lambda random: puzzles.reverse(random, 15), 1000, 1)
    return BUILT_IN["reverse"].dataset(), test


def _with_silence_at_zero(model: Model) -> Model:
    """The same network, with the dot's vector moved into the bias. An input of zeros is then a dot."""
    weights = dict(model.weights)
    silence = weights["embedding"][model.interface.vocabulary["."]]
    weights["rnn0.b"] = weights["rnn0.b"] + silence @ weights["rnn0.W_x"]
    weights["embedding"] = weights["embedding"] - silence
    return replace(model, weights=weights)


_COUNTING = {
    "texts": ["aaaaaabbbbbbbbaa", "bbbaaaaabb", "abababba"],
    "weaknesses": "It was trained on runs of up to 11 letters. Type much longer ones, and see when it "
    "loses count.",
}
_PARITY = {
    "data": "6,000 strings of 20 bits. The score is on strings of 60.",
    "texts": ["01101001110100010110", "1111", "10000000"],
}
_KEY_VALUE = {
    "data": "18,000 lists of twelve pairs, from the letters a to p and the numbers 1 to 16.",
    "texts": ["g 4 c 11 m 7 a 15 p 2 e 9 k 13 b 6 n 1 h 16 d 8 j 3 m"],
}
_REVERSE = {
    "data": "19,400 strings of 3 to 20 digits. The score is on new strings of 15.",
    "texts": ["31415926", "271828182845904"],
}
_TINY: dict[str, Any] = {"embed_dim": 2, "learning_rate": 0.02}

PLANS = {
    "reverse": ModelPlan(
        _reverse,
        BUILT_IN["reverse"].recipe,
        _REVERSE
        | {
            "name": "Reverse",
            "description": "Encoder-decoder with attention: it says 3 to 20 digits backward. Watch where it "
            "looks.",
            "weaknesses": "It knows only digits, and has never seen more than 20.",
        },
    ),
    "reverse_no_attention": ModelPlan(
        _reverse,
        BUILT_IN["reverse"].recipe | {"attention": "none", "max_steps": 10_000},
        _REVERSE
        | {
            "name": "Reverse, no attention",
            "description": "The same task, for a decoder that gets only the encoder's last state.",
            "weaknesses": "The longer the string, the more often it is wrong. It ships to show that.",
        },
    ),
    "counter": ModelPlan(
        held_back(BUILT_IN["counting"].dataset),
        _TINY | {"cell": "lstm", "units": 2, "gate_bias": 5},
        _COUNTING
        | {
            "name": "Counter",
            "description": "Which has come more often, a or b? Watch C keep the count, far outside −1 to 1.",
            "data": "6,000 strings of a and b.",
        },
    ),
    "counter_gru": ModelPlan(
        held_back(BUILT_IN["counting"].dataset),
        _TINY | {"cell": "gru", "units": 2, "gate_bias": 2},
        _COUNTING
        | {
            "name": "GRU counter",
            "description": "The same count, by a GRU, which has to squeeze it between −1 and 1.",
            "data": "6,000 strings of a and b.",
        },
    ),
    "brackets": ModelPlan(
        held_back(BUILT_IN["brackets"].dataset),
        _TINY | {"cell": "lstm", "units": 4, "gate_bias": 3},
        {
            "name": "Brackets",
            "description": "Are the brackets balanced? Look for a unit that follows the depth.",
            "data": "6,000 strings of up to nine pairs, with x between them.",
            "weaknesses": "It knows only (, ) and x, and has rarely seen a depth past six.",
            "texts": ["((x(()))())(x)", "(()))((x)", "((()x)"],
        },
    ),
    "recall": ModelPlan(
        held_back(BUILT_IN["recall"].dataset),
        _TINY | {"cell": "gru", "units": 6, "embed_dim": 4, "gate_bias": 2},
        {
            "name": "Recall",
            "description": "Which letter came before the digits? Watch the update gate z hold the state "
            "still.",
            "data": "6,000 strings of a letter from a to h and ten digits.",
            "weaknesses": "It has only ever seen ten digits. With many more, the letter may fade.",
            "texts": ["c3141592653", "g2718281828", "a1618033988"],
        },
    ),
    "flip_flop": ModelPlan(
        held_back(BUILT_IN["flip_flop"].dataset),
        BUILT_IN["flip_flop"].recipe | {"max_steps": 1500},
        {
            "name": "Flip-flop",
            "description": "Three switches: A turns the first on, and a turns it off. Each of their eight "
            "settings is a place where the state rests.",
            "data": "3,000 strings of 40 pulses and dots. All three switches start off.",
            "weaknesses": "It knows only A, B, C, their small letters, and the dot.",
            "texts": ["A...B...C...a...b...", "C.....A.....c..."],
        },
        finish=_with_silence_at_zero,
    ),
    "parity": ModelPlan(
        _parity,
        BUILT_IN["parity"].recipe,
        _PARITY
        | {
            "name": "Parity",
            "description": "Are the ones so far even or odd in number? Watch each 1 flip the GRU's state.",
            "weaknesses": "It knows only 0 and 1.",
        },
    ),
    "parity_min_gru": ModelPlan(
        _parity,
        BUILT_IN["parity"].recipe | {"cell": "min_gru"},
        _PARITY
        | {
            "name": "minGRU parity",
            "description": "The same task, for a cell whose gate never reads its state.",
            "weaknesses": "It cannot do it, and ships to show that. After a few bits it only guesses.",
        },
    ),
    "key_value": ModelPlan(
        held_back(BUILT_IN["key_value"].dataset),
        BUILT_IN["key_value"].recipe,
        _KEY_VALUE
        | {
            "name": "Key-value",
            "description": "Which number did the last letter have? Watch the matrix S take in each pair.",
            "weaknesses": "It has never seen a letter with two numbers, nor been asked for a missing one.",
        },
    ),
    "key_value_lstm": ModelPlan(
        held_back(BUILT_IN["key_value"].dataset),
        BUILT_IN["key_value"].recipe | {"cell": "lstm"},
        _KEY_VALUE
        | {
            "name": "LSTM key-value",
            "description": "The same task, for an LSTM, which has only vectors to keep the pairs in.",
            "weaknesses": "It is mostly wrong, and ships to show that.",
        },
    ),
}
