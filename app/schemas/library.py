"""How models and data sets are described."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, Json

from rnn_core.data.media.medium import LARGEST_SIZE, Change, Kind, Line, Medium, ScalingName
from rnn_core.data.sets.dataset import TaskName, Tokens
from rnn_core.data.sets.hints import Candidate, Hints, ReadAs
from rnn_core.data.tables.cells import Decimal
from rnn_core.data.tables.files import Encoding
from rnn_core.importers.assumptions import Assumptions
from rnn_core.model.trained import Measure, Model, Origin, ReadoutName
from rnn_core.tracing.settings import Count

from .request import Assumed, Name, StoredModel, Strict
from .response import Notice, Reply
from .training import Title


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
    medium: Medium | None = None
    """What those vectors stand for."""
    description: str = ""
    data: str = ""
    credit: str = ""
    weaknesses: str = ""
    score: Measure | None = None
    overlap: dict[str, float] = Field(default={})
    """A translator's BLEU and chrF, from 0 to 1."""
    is_language_model: bool = False
    """Whether its outputs are guesses at the next token, so that it can score a text, and write."""
    is_stream: bool = False
    """Whether it was trained on running text. A text for it may hold line breaks."""
    has_attention: bool = False
    example: dict[str, Any] = Field(default={})
    """A trace request to try it with."""
    latest: dict[str, Any] | None = None
    """Of a forecaster: a trace request whose last row is the last window of its series."""
    origin: Origin | None = None
    """Of an imported model."""
    captured: bool = False
    """Whether it is one run of a layer, which `rnn_core.capture` recorded. A request then gives no input."""
    missing: str = ""
    """Of a partial import: what was left out, in a sentence or two."""
    assumptions: dict[str, Any] = Field(default={})
    """Of an imported model: those that apply to it, as they stand."""


class ModelDetails(ModelSummary):
    weights: dict[str, list[int]]
    """Every tensor in the file, and its shape."""
    words: int
    decoder_words: int
    passages: int
    """How many of the data set's texts the file holds, for the search by unit."""
    ngrams: int
    """How many different n-grams of its training text the file counts."""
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
    scaler: bytes | None = None
    """scikit-learn's, pickled or by joblib."""
    data: bytes | None = None
    """The .onnx.data file that holds an ONNX graph's weights."""
    equations: Annotated[str, Field(max_length=20_000)] | None = None
    """Of a hand-written cell in a state dict, with a line that says which tensor each weight is."""
    assumptions: Json[Assumed] | None = None


class TableUpload(FileUpload):
    encoding: Encoding | None = None
    """By default UTF-8, or UTF-16 with its mark, or else Windows-1252."""
    columns: Annotated[str, Field(max_length=2000)] | None = None
    """The columns of numbers to read: names, or numbers from 1, with commas between them."""
    day_first: bool | None = None
    """Whether 01/02/2020 is in February."""
    decimal: Decimal | None = None

    def hints(self) -> Hints:
        return Hints(**self.model_dump(include=set(vars(Hints()))))


class FileForModel(TableUpload):
    model: Annotated[Json[StoredModel] | Name, Field(union_mode="left_to_right")]
    """An id, or JSON with `id` and `assumptions`."""

    def opened(self, open_model: Callable[[str], Model]) -> Model:
        return (StoredModel(id=self.model) if isinstance(self.model, str) else self.model).opened(open_model)


class InputUpload(FileForModel):
    steps: Count | None = None
    """How many frames are stacked in one picture; or the length of an imported model's sequences."""


class DatasetUpload(TableUpload):
    """Whatever is left out is guessed."""

    kind: ReadAs | None = None
    """What the file holds. `rows` is a labelled series in each row."""
    task: TaskName | None = None
    header: bool | None = None
    """Whether the table's first row names its columns."""
    source_column: Name | None = None
    """A name, or a number counted from 1."""
    answer_column: Name | None = None
    tokenizer: Tokens | None = None
    window: Count | None = None
    """The rows of a series or a recording in one sequence."""
    horizon: Count | None = None
    """How many later values are forecast."""
    change: Change | None = None
    scaling: ScalingName | None = None
    size: Annotated[int, Field(ge=2, le=LARGEST_SIZE)] | None = None
    """Pixels along the side of a picture or a frame."""
    isolate: bool | None = None
    """Keep only a picture's ink, or what moves in a clip."""
    store: bool = True
    """False only shows how the file is read."""


class DatasetSummary(Reply):
    id: str | None
    name: str
    task: TaskName
    tokenizer: Tokens
    kind: Kind | None
    built_in: bool = False
    description: str = ""
    credit: str = ""
    recipe: dict[str, Any]
    """The defaults for training on it."""
    problem: str | None = None
    """Why it cannot be opened."""


class DatasetDetails(DatasetSummary):
    examples: int
    preview: list[list[str]]
    """The first examples, each as its text and its answer."""
    labels: dict[str, int]
    """How often each occurs."""
    medium: Medium | None
    features: list[str]
    vectors: list[list[list[float]]]
    """The examples of `preview` themselves, if they are not text."""
    line: Line | None
    """The end of the series, if there is one."""


class UploadedDataset(DatasetDetails):
    form: str
    """What kind of file it was read as."""
    notes: list[Notice]
    """Every row that was left out or changed, and why."""
    columns: list[str]
    header: bool
    source_column: int | None
    answer_column: int | None
    numeric_columns: list[int]
    chosen_columns: list[int]
    read_as: ReadAs
    """The `kind` that gives this reading."""
    encoding: Encoding | None
    candidates: list[Candidate]
    """The readings that the table has evidence for, if none was asked for. The first was taken."""


class DatasetList(Reply):
    datasets: list[DatasetSummary]
