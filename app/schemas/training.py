"""Requests to train and to generate, and what a training run reports."""

from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    RootModel,
    Tag,
    model_validator,
)

from rnn_core import InputError
from rnn_core.analysis.states.forming import Scatter
from rnn_core.cells import CellName
from rnn_core.data.for_models.backtest import Backtest
from rnn_core.data.media.medium import Line, Medium
from rnn_core.data.sets.dataset import LONGEST, TaskName
from rnn_core.data.tasks.builtin import DISTRACTORS
from rnn_core.model.trained import Measure
from rnn_core.tracing.settings import AttentionName, Count, Whole
from rnn_core.training import recipe
from rnn_core.training.measuring import AtLength
from rnn_core.training.trainer import Ending

from ..config import Config
from .request import Name, Strict
from .response import Number, Problem, Reply

Title: TypeAlias = Annotated[str, Field(max_length=100, pattern=r"\S")]


def _without_defaults(schema: dict[str, Any]) -> None:
    for described in schema["properties"].values():
        described.pop("default", None)


class Choices(Strict):
    """Whatever is left out, or is null, takes the data set's own default."""

    model_config = ConfigDict(json_schema_extra=_without_defaults)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        nulls = [name for name in cls.model_fields if name in given and given[name] is None]
        return {name: value for name, value in given.items() if name not in nulls}


class Architecture(Choices, recipe.Architecture):  # type: ignore[misc]  # as in ModelOptions
    """The network to train."""


class Method(Choices, recipe.Method):  # type: ignore[misc]
    """How to train it."""


class TypedCell(Strict):
    equations: str


class Attending(Strict):
    """The model's own cell, with this attention."""

    attention: AttentionName


def _kind_of_racer(given: Any) -> str:
    if isinstance(given, Attending) or (isinstance(given, dict) and "attention" in given):
        return "Attending"
    return "TypedCell" if isinstance(given, dict | TypedCell) else "str"


def _all_different(cells: list[Any]) -> list[Any]:
    if any(cells.count(cell) > 1 for cell in cells):
        raise ValueError("a cell would race against itself, so name each one once")
    return cells


Racer: TypeAlias = Annotated[
    Annotated[CellName, Tag("str")]
    | Annotated[TypedCell, Tag("TypedCell")]
    | Annotated[Attending, Tag("Attending")],
    Discriminator(_kind_of_racer),
]
Racers: TypeAlias = Annotated[list[Racer], Field(min_length=2, max_length=12), AfterValidator(_all_different)]


def _with_an_example(schema: dict[str, Any]) -> None:
    _without_defaults(schema)
    schema["examples"] = [{"dataset": "negation", "model": {"cell": "lstm"}, "max_seconds": 10}]


class TrainRequest(Method):  # type: ignore[misc]
    """What is left out takes the data set's own default, which GET /api/v1/datasets gives as `recipe`."""

    model_config = ConfigDict(json_schema_extra=_with_an_example)

    dataset: Name
    model: Architecture = Architecture()
    race: Racers | None = None
    """Cells, or kinds of attention, in place of the model's own. All train on the same batches."""
    name: Title | None = None
    probe: Annotated[str, Field(max_length=1000)] | None = None
    """A sentence whose states are reported as the model learns."""
    distractors: Annotated[int, Field(ge=4, lt=LONGEST)] = DISTRACTORS
    """For the task `recall`."""

    def choices(self) -> dict[str, Any]:
        chosen = self.model.given()
        if "cell" in chosen and "equations" in chosen:
            raise InputError("equations is a cell of its own. Leave out cell, or else equations.", "cell")
        return chosen | {name: value for name, value in self.given().items() if name in Method.model_fields}


class Job(BaseModel):
    """What a worker is told."""

    asked: TrainRequest
    config: Config
    markers: list[Path]
    """A file for each model, named by its id. The run goes on while they all exist."""

    @property
    def models(self) -> list[str]:
        return [marker.stem for marker in self.markers]

    def remove_markers(self) -> None:
        for marker in self.markers:
            marker.unlink(missing_ok=True)


class Waiting(Reply):
    event: Literal["waiting"]
    place: int
    """In the line. 1 is next."""


class Started(Reply):
    event: Literal["start"]
    model: str
    """The id that the model will have, and that stops the run."""
    title: str
    """Of its cell."""
    data: str
    """The name of the data set."""
    task: TaskName
    recipe: dict[str, Any]
    parameters: int
    examples: int
    held_out: int
    baseline_loss: float
    """Of a model that ignores its input."""
    samples: list[list[str]]
    """A few held-out examples, each with its right answer."""
    medium: Medium | None
    vectors: list[list[list[float]]]
    """The samples themselves, if they are not text."""
    line: Line | None
    """The end of the series, if there is one."""


class Progressed(Reply):
    event: Literal["progress"]
    model: str
    step: int
    epoch: float
    seconds: float
    loss: Number
    gradient_norm: Number
    """Before clipping. Like `loss`, a mean over the last few steps."""
    held_out_loss: Number
    score: Measure
    predictions: list[str]
    probe_tokens: list[str]
    probe_states: list[list[Number]]
    probe_prediction: str
    backtest: Backtest | None
    map: Scatter | None = None
    """Where the top layer's H lies for some held-out examples."""


class Done(Reply):
    event: Literal["done"]
    model: str
    name: str
    score: Measure
    ending: Ending
    message: str
    best_step: int
    """The step whose weights were kept."""
    kept: Progressed
    """The score and the answers at that step."""
    overlap: dict[str, float] = Field(default={})
    """A translator's BLEU and chrF, from 0 to 1."""
    by_length: list[AtLength] = Field(default=[])
    """The share of held-out examples that it gets right, for inputs of each length, if these differ."""


class Judged(Reply):
    """The last line of a race."""

    event: Literal["verdict"]
    winner: str | None
    by: Literal["score", "speed"] | None
    headline: str
    reasons: list[str]
    basis: str


class Failed(Reply):
    event: Literal["error"]
    model: str | None = None
    """The one that failed, if the others of a race did not."""
    status: int
    detail: list[Problem]


class Event(RootModel[Waiting | Started | Progressed | Done | Judged | Failed]):
    """One line of the stream."""


class Report(Reply):
    finished: bool
    events: list[Event]


class Stopped(Reply):
    model: str
    saved: bool
    """Whether the model can be opened yet."""


class GenerateRequest(Strict):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"model": "names", "prompt": "ma", "count": 5}]}
    )

    model: Name
    prompt: Annotated[str, Field(max_length=4000)] = ""
    """How each text begins or, for an encoder-decoder, what it answers."""
    count: Count = 1
    temperature: Annotated[float, Field(ge=0, le=1000)] | None = None
    """0 takes the top guess. By default 0.8, and 0 for an encoder-decoder without top_k or top_p."""
    seed: Whole = 0
    max_steps: Count | None = None
    """The most tokens to write. By default, the longest example's; for running text, 300."""
    top_k: Count | None = None
    """Draw only from so many of the likeliest tokens."""
    top_p: Annotated[float, Field(gt=0, le=1)] | None = None
    """Draw only from the likeliest tokens that together reach this probability."""
    beams: Count | None = None
    """Search this widely for the `count` likeliest texts, and draw nothing."""


class Generated(Reply):
    texts: list[str]
