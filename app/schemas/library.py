"""How models and data sets are described."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field, Json

from app.schemas.request import Assumed, Name, Strict
from app.schemas.response import Notice, Reply
from app.schemas.training import Title
from rnn_core.datasets.dataset import TaskName, Tokens
from rnn_core.datasets.tables import Encoding
from rnn_core.formats.assumptions import Assumptions
from rnn_core.model import Measure, Origin, ReadoutName


class ModelSummary(Reply):
    id: str
    name: str
    built_in: bool
    problem: str | None = None
    """Why the file cannot be opened. The fields below are then empty."""
    bytes: int = 0
    architecture: str = ""
    readout: ReadoutName | None = None
    tokenizer: str = ""
    parameters: int = 0
    labels: list[str] = Field(default=[])
    features: list[str] = Field(default=[])
    """The names of an input vector's numbers, if the model reads vectors."""
    description: str = ""
    data: str = ""
    credit: str = ""
    weaknesses: str = ""
    score: Measure | None = None
    example: dict[str, Any] = Field(default={})
    """A trace request to try it with."""
    origin: Origin | None = None
    """Of an imported model."""
    assumptions: dict[str, Any] = Field(default={})
    """Of an imported model: those that apply to it, as they stand."""


class ModelDetails(ModelSummary):
    weights: dict[str, list[int]]
    """Every tensor in the file, and its shape."""
    words: int
    decoder_words: int
    passages: int
    """How many of the data set's texts the file holds, for the search by unit."""
    recipe: dict[str, Any]


class ModelList(Reply):
    models: list[ModelSummary]


class ModelChange(Strict):
    name: Title | None = None
    assumptions: Assumed = Assumptions()


class FileUpload(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    file: bytes


class ModelUpload(FileUpload):
    vocabulary: bytes | None = None
    architecture: bytes | None = None
    """From Keras's to_json(), for a file of weights alone."""
    assumptions: Json[Assumed] | None = None


class DatasetUpload(BaseModel):
    """Whatever is left out is guessed."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    file: bytes
    task: TaskName | None = None
    encoding: Encoding = "utf-8"
    header: bool | None = None
    """Whether the table's first row names its columns."""
    source_column: Name | None = None
    """A name, or a number counted from 1."""
    answer_column: Name | None = None
    tokenizer: Tokens | None = None
    store: bool = True
    """False only shows how the file is read."""


class DatasetSummary(Reply):
    id: str | None
    name: str
    task: TaskName
    tokenizer: Tokens
    built_in: bool = False
    description: str = ""
    credit: str = ""
    recipe: dict[str, Any]
    """The defaults for training on it."""


class DatasetDetails(DatasetSummary):
    examples: int
    preview: list[list[str]]
    """The first examples, each as its text and its answer."""
    labels: dict[str, int]
    """How often each occurs."""


class UploadedDataset(DatasetDetails):
    form: str
    """What kind of file it was read as."""
    notes: list[Notice]
    """Every row that was left out or changed, and why."""
    columns: list[str]
    header: bool
    source_column: int | None
    answer_column: int | None


class DatasetList(Reply):
    datasets: list[DatasetSummary]
