"""The choices that training takes. docs/training.md describes each."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import Field

from rnn_core import limits
from rnn_core.cells import TYPED, CellName
from rnn_core.data.media.medium import Kind
from rnn_core.data.sets.dataset import TaskName
from rnn_core.errors import InputError
from rnn_core.model.trained import ReadoutName
from rnn_core.tracing.settings import Count, Design, Share, Stack, Whole, about

_READOUTS: dict[TaskName, ReadoutName] = {
    "classify": "final",
    "tag": "each_step",
    "generate": "feedback",
    "stream": "each_step",
    "translate": "decoder",
    "forecast": "final",
}
_USUAL: dict[TaskName, dict[str, Any]] = {
    "classify": {"units": 32, "dropout": 0.3},
    "tag": {"bidirectional": True, "dropout": 0.3},
    "generate": {"units": 128, "embed_dim": 24},
    "stream": {
        "cell": "lstm",
        "units": 256,
        "embed_dim": 64,
        "chunk": 64,
        "weight_decay": 0.2,
        "patience": 3,
    },
    "translate": {},
    "forecast": {"units": 32, "validation": 0.15, "patience": 2},
}
_USUAL_FOR_VECTORS: dict[str, Any] = {"units": 64, "dropout": 0.1, "validation": 0.2}


@dataclass(frozen=True)
class Architecture(Stack):
    gate_bias: Annotated[
        Annotated[float, Field(ge=-20, le=20)] | None,
        about("Where the bias starts of a gate that keeps the past, such as the LSTM's forget gate."),
    ] = None


@dataclass(frozen=True)
class Method:
    optimizer: Literal["adam", "sgd"] = "adam"
    learning_rate: Annotated[float, Field(gt=0, le=1000)] = 0.005
    batch_size: Annotated[int, Field(ge=1, le=1024)] = 32
    clip: Annotated[float, Field(ge=0), about("The greatest length of the gradient. 0 is off.")] = 1.0
    chunk: Annotated[Count | None, about("Truncated BPTT: the gradient stops every so many steps.")] = None
    output_dropout: Annotated[Share, about("The share of what the output layer reads that is dropped.")] = 0.0
    smoothing: Annotated[Share, about("The share of each target that is spread over all outputs.")] = 0.0
    weight_decay: Annotated[
        Annotated[float, Field(ge=0, le=10)], about("Each step shrinks the matrices by this times the rate.")
    ] = 0.0
    max_words: Annotated[
        int, Field(ge=1, le=100_000), about("Rarer words are read as [UNK], or in sub-words.")
    ] = 8000
    validation: Annotated[float, Field(gt=0, le=0.5), about("The share that is held out.")] = 0.1
    patience: Annotated[Count, about("Stop after this many epochs without a better score.")] = 4
    keep: Annotated[
        Literal["auto", "best", "last"],
        about("Which weights are saved. auto keeps the best, or the last if too few are held out to tell."),
    ] = "auto"
    max_seconds: Annotated[float, Field(gt=0, le=3600)] = 60.0
    max_steps: Count | None = None
    cooldown: Annotated[Share, about("The last share of max_steps, in which the rate falls to 0.")] = 0.0
    seed: Whole = 0


@dataclass(frozen=True)
class Recipe(Method, Architecture):
    cell: CellName = "gru"  # it does not count if there are equations
    units: int = 64
    embed_dim: int = 32

    @property
    def kind(self) -> str:
        return self.cell if self.equations is None else TYPED

    def described(self) -> dict[str, Any]:
        return vars(self) | {"cell": self.kind}

    def design(self, task: TaskName) -> Design:
        if task in ("generate", "stream") and self.bidirectional:
            message = "A generator cannot read backward: its later words do not exist yet."
            raise InputError(f"{message} Let it read in one direction.", "bidirectional")
        if self.cooldown and self.max_steps is None:
            raise InputError("cooldown is a share of max_steps. Give that too.", "cooldown")
        limits.UNITS.check(self.units * (2 if task == "translate" and self.bidirectional else 1), "units")
        limits.FEATURES.check(self.embed_dim, "embed_dim")
        shared = {name: value for name, value in vars(self).items() if hasattr(Design, name)}
        if self.equations is not None:
            del shared["cell"]
        design = Design(**shared, readout=_READOUTS[task])
        design.check_wiring()
        return design


def recipe_for(task: TaskName, kind: Kind | None, choices: dict[str, Any]) -> Recipe:
    """What is not chosen is as usual for such data."""
    usual = _USUAL[task] | (_USUAL_FOR_VECTORS if kind and task == "classify" else {})
    return Recipe(**usual | choices)
