"""A trained model: its layers and weights, how it reads and answers, and what is known about it."""

import re
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from rnn_core.arrays import Tensors
from rnn_core.data.media.medium import Line, Medium
from rnn_core.data.ngrams import NGrams
from rnn_core.data.padding import End
from rnn_core.data.text import Rules, Spacing, TokenizerName
from rnn_core.errors import Notice
from rnn_core.network.graph import Network

ReadoutName: TypeAlias = Literal["each_step", "final", "last_step", "feedback", "decoder"]
RECEIVED = "received."


@dataclass(frozen=True)
class Feature:
    """One number of an input vector. The network reads (number − mean) / scale."""

    name: str
    mean: float = 0.0
    scale: float = 1.0


@dataclass(frozen=True)
class Interface:
    """What stands between a person's data and the network's ids and vectors."""

    readout: ReadoutName
    tokenizer: TokenizerName = "words"
    padding: End = "post"
    truncating: End = "post"
    max_len: int | None = None
    vocabulary: dict[str, int] = field(default_factory=dict)
    features: list[Feature] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    decoder_vocabulary: dict[str, int] = field(default_factory=dict)
    max_steps: int | None = None  # of a free run
    spacing: Spacing = field(default_factory=Spacing)
    id_offset: int = 0  # added to each id of the vocabulary
    zero_is_padding: bool = True  # if not, id 0 is a token like any other
    padding_id: int = 0  # what pads in the place of id 0
    rules: Rules | None = None
    mask_value: float | None = None  # a step whose features all equal it is padding
    medium: Medium | None = None
    is_stream: bool = False  # it was trained on running text, which has line breaks and no end


@dataclass(frozen=True)
class Measure:
    """A score on examples that were held out, beside what a trivial rule gets on them."""

    name: str
    value: float
    baseline: float
    baseline_rule: str
    examples: int
    of: str = "example"  # what those are. In running text, each token is one.


@dataclass(frozen=True)
class Origin:
    """Where an imported model came from."""

    format: str
    guessed: list[str] = field(default_factory=list)  # the assumptions that the file could not settle
    notes: list[str] = field(default_factory=list)
    stopped_at: str = ""  # the layer before which a partial import ends
    starts_after: str = ""  # the front that a partial import leaves out. `stopped_at` names it too.
    first_state: Literal["", "random", "given"] = ""  # in the file. Here it is then zeros, unless it is set.
    loses_mask: str = ""  # the layer after which the framework no longer knows what is padding
    steps: int | None = None  # the input length that the file declares

    def what_is_missing(self) -> str:
        """Empty for a whole model."""
        parts = []
        if self.starts_after:
            parts.append(
                f"It starts after {_lowered(self.starts_after)}, so it reads the vectors that you give to "
                "its first recurrent layer, and not the model's own input."
            )
        if self.stopped_at not in ("", self.starts_after):
            parts.append(
                f"It stops before {_lowered(self.stopped_at)}, so Y and the gradients are not the whole "
                "model's."
            )
        return " ".join(["Only a part of this model was imported.", *parts]) if parts else ""


def _lowered(phrase: str) -> str:
    """For the middle of a sentence."""
    return re.sub(r"^(An?|The|What|Whatever) ", lambda found: found[0].lower(), phrase).rstrip(",")


@dataclass(frozen=True)
class Capture:
    """Of one use of a layer in somebody's program. Its arrays are the model's `recorded`."""

    words: list[list[str]]  # for each row and step, if they were given
    cuts: list[int]
    notices: list[Notice]
    has_gradients: bool


@dataclass(frozen=True)
class Card:
    name: str
    description: str = ""
    data: str = ""
    credit: str = ""
    weaknesses: str = ""
    score: Measure | None = None
    overlap: dict[str, float] = field(default_factory=dict)  # a translator's BLEU and chrF, from 0 to 1
    recipe: dict[str, bool | int | float | str | None] = field(default_factory=dict)
    texts: list[str] = field(default_factory=list)  # to open the model with
    inputs: list[list[list[float]]] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)  # the right label of each of the inputs
    sounds: list[str] = field(default_factory=list)  # that they were made from, as WAV in base64
    line: Line | None = None  # the end of the series that it was trained on
    passages: list[str] = field(default_factory=list)  # to search for what a unit means, and to map
    sequences: list[list[list[float]]] = field(default_factory=list)  # the same, for a model of vectors
    example_labels: list[list[str]] = field(default_factory=list)  # of each of those: one, or one a token
    origin: Origin | None = None
    capture: Capture | None = None


@dataclass(frozen=True, eq=False)
class Model:
    network: Network
    weights: Tensors = field(repr=False)
    interface: Interface = field(repr=False)
    card: Card = field(repr=False)
    # Of a captured layer: its inputs, mask, first states and dropout masks, and the gradients that came back.
    recorded: Tensors = field(default_factory=dict, repr=False)
    ngrams: NGrams | None = field(default=None, repr=False)  # of a language model's training text

    @property
    def is_language_model(self) -> bool:
        """Whether its outputs are guesses at the next token."""
        return self.network.guesses_next_token and not self.interface.labels

    def received(self) -> Tensors:
        """By the tensor that each gradient came back to."""
        return {
            name.removeprefix(RECEIVED): it for name, it in self.recorded.items() if name.startswith(RECEIVED)
        }
