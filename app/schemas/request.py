"""The trace request. Pydantic checks the types here; the core checks whether they make sense together."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    TypeAdapter,
    model_validator,
)
from pydantic_core import PydanticKnownError

from rnn_core import Descend, Edit, Swap, limits
from rnn_core.data.padding import End
from rnn_core.data.text import TokenizerName, lines
from rnn_core.importers.assumptions import Assumptions, assume
from rnn_core.model.trained import Model
from rnn_core.tracing.settings import Count, Design, Settings, Whole
from rnn_core.tracing.stored import settings_for

Name: TypeAlias = Annotated[str, Field(max_length=200)]
Pair: TypeAlias = Annotated[list[Whole], Field(min_length=2, max_length=2)]
Span: TypeAlias = Whole | Pair | None

# These lists stop at their first fault, or a million wrong entries would make a million errors.
Vector: TypeAlias = Annotated[list[float], Field(fail_fast=True)]
Matrix: TypeAlias = Annotated[list[Vector], Field(fail_fast=True)]
Wholes: TypeAlias = Annotated[list[Whole], Field(fail_fast=True)]
Words: TypeAlias = Annotated[list[str], Field(fail_fast=True)]
IdRows: TypeAlias = Annotated[list[Wholes], Field(fail_fast=True)]
Texts: TypeAlias = Annotated[list[str | Words], Field(fail_fast=True)]
Target: TypeAlias = Whole | float | str | Vector | None
Targets: TypeAlias = Annotated[
    list[Target | Annotated[list[Target], Field(fail_fast=True)]], Field(fail_fast=True)
]


# Pydantic reports every wrong entry of an object, and counts entries only afterwards. On a large body that
# takes many seconds, so these three look first.


def _few_names(given: Any) -> Any:
    if isinstance(given, dict) and len(given) > _MOST_NAMES:
        sizes = {"field_type": "An object here", "max_length": _MOST_NAMES, "actual_length": len(given)}
        raise PydanticKnownError("too_long", sizes)
    return given


def _few_edits(given: Any) -> Any:
    if isinstance(given, list):
        limits.EDITS.check(len(given), "edits")
    return given


def _first_wrong_id(given: Any) -> Any:
    for word, number in given.items() if isinstance(given, dict) else ():
        if type(number) is not int or not 0 <= number <= 2**53:
            return {word: number}
    return given


_MOST_NAMES = 256  # the deepest model has about a hundred weights
_FEW_NAMES = BeforeValidator(_few_names)


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, use_attribute_docstrings=True)

    _few_fields = model_validator(mode="before")(_few_names)

    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self if name in self.model_fields_set and value is not None}


class BatchOptions(Strict):
    max_len: Count | None = None
    """Steps in the batch. By default, the longest row."""
    padding: End = "post"
    truncating: End = "post"
    tokenizer: TokenizerName = "words"


class ModelOptions(Strict, Design):  # type: ignore[misc]  # mypy wants both frozen, or neither
    """A model with seeded weights."""


def _assumptions(given: Any) -> Any:
    """Pydantic's strict mode would want an instance of the core's dataclass, and not its fields."""
    if isinstance(given, dict) and given.keys() - vars(Assumptions()).keys():
        raise ValueError(f"the assumptions are: {', '.join(vars(Assumptions()))}")
    return _ASSUMPTIONS.validate_python(given)


_ASSUMPTIONS = TypeAdapter(Assumptions)
Assumed: TypeAlias = Annotated[Assumptions, BeforeValidator(_assumptions)]


class StoredModel(Strict):
    id: Name
    """From GET /api/v1/models."""
    seed: Whole = 0
    """For the draws of a free run with a temperature."""
    assumptions: Assumed = Assumptions()
    """For an imported model: what its file does not say."""

    def opened(self, open_model: Callable[[str], Model]) -> Model:
        return assume(open_model(self.id), self.assumptions)


def _kind_of_model(given: Any) -> str:
    if isinstance(given, str):
        return "str"
    is_stored = isinstance(given, StoredModel) or (isinstance(given, dict) and "id" in given)
    return "StoredModel" if is_stored else "ModelOptions"


AnyModel: TypeAlias = Annotated[
    Annotated[ModelOptions, Tag("ModelOptions")]
    | Annotated[StoredModel, Tag("StoredModel")]
    | Annotated[Name, Tag("str")],
    Discriminator(_kind_of_model),
]


class LossOptions(Strict):
    reduction: Literal["sum", "mean"] = "sum"
    steps: Wholes | None = None
    """Count only the losses at these positions."""
    chunk: Count | None = None
    """Truncated BPTT: no gradient passes between position k·chunk and the one before."""
    cuts: Wholes = []
    """Further positions with such a cut before them."""


class Change(Strict):
    """Set part of a weight, or hold part of any other tensor at a value during the pass."""

    tensor: Name
    index: Annotated[list[Span], Field(max_length=4)] = []
    """For each axis a position, [start, stop], or null for all of it."""
    value: float | None = None
    scale: float | None = None
    """For a weight: multiply by this, in place of `value`."""


class Descent(Strict):
    """Steps of gradient descent on this batch."""

    steps: Count
    learning_rate: Annotated[float, Field(gt=0)] = 0.1
    clip: Annotated[float, Field(gt=0)] | None = None
    """Shorten the gradient to this length if it is longer."""


class Replacement(Strict):
    """Read another word at one position. The weights and the targets stay."""

    swap: Pair
    """[row, step]"""
    word: str


_EDITS: dict[type, type] = {Change: Edit, Descent: Descend, Replacement: Swap}


class Run(Strict):
    """What to compute."""

    texts: Texts | None = None
    """Sentences, each a string or a list of tokens."""
    ids: IdRows | None = None
    """Or rows of token ids. Zeros are padding."""
    inputs: Annotated[list[Matrix], Field(fail_fast=True)] | None = None
    """Or sequences of feature vectors. `texts` may come with them, to give the words and the mask."""
    batch: BatchOptions = BatchOptions()
    vocabulary: Annotated[dict[str, Whole], BeforeValidator(_first_wrong_id)] | None = None
    """Word → id, to pin the ids."""
    model: AnyModel = ModelOptions()
    """Sizes for a model with seeded weights, or the id of a stored one."""
    weights: Annotated[dict[Name, Vector | Matrix], _FEW_NAMES] = {}
    """Name → array. Replaces those weights for this request."""
    initial_state: Annotated[
        dict[Name, Matrix | Annotated[list[Matrix], Field(fail_fast=True)] | float], _FEW_NAMES
    ] = {}
    """Such as {"rnn0.h": B×H}, or one number for all of it. Zeros otherwise."""
    stateful: bool = True
    """False: the state restarts from zero at each cut of `loss.chunk` and `loss.cuts`."""
    targets: Targets | None = None
    """Class ids, label names or vectors: one for each row, or a list for each row. Null is not scored."""
    labels: Words | None = None
    """The outputs' names in order. By default, as first seen in `targets`."""
    target_texts: Texts | None = None
    """What a `decoder` or `feedback` network should say, for each row."""
    decoder_ids: IdRows | None = None
    """Or the decoder's inputs under teacher forcing, 0 for padding."""
    teacher_forcing: bool | None = None
    """By default true for a decoder that is told the answer, and false otherwise."""
    temperature: Annotated[float, Field(ge=0)] = 0
    """When running free: 0 takes the top guess, and more draws from softmax(logits / temperature)."""
    top_k: Count | None = None
    """When drawing: only from so many of the likeliest tokens."""
    top_p: Annotated[float, Field(gt=0, le=1)] = 1
    """When drawing: only from the likeliest tokens that together reach this probability."""
    max_steps: Count | None = None
    """When running free: the most outputs. By default the targets' length, or 20."""
    loss: LossOptions = LossOptions()
    training: bool = True
    """False is inference: dropout does nothing."""
    edits: Annotated[
        list[Change | Descent | Replacement], Field(fail_fast=True), BeforeValidator(_few_edits)
    ] = []
    """What-if changes, applied in order."""
    dtype: Literal["float32", "float64"] = "float32"

    def settings(self, open_model: Callable[[str], Model]) -> Settings:
        """Only what was given is passed on, since a stored model has defaults of its own."""
        fields = {name: value for name, value in self.given().items() if name in Run.model_fields}
        stored = StoredModel(id=self.model) if isinstance(self.model, str) else self.model
        if isinstance(stored, StoredModel):
            fields["model"] = ModelOptions(seed=stored.seed)
        for section in fields.keys() & _SECTIONS:
            fields |= fields.pop(section).given()
        fields["loss_steps"] = fields.pop("steps", None)
        fields["edits"] = [_EDITS[type(edit)](**dict(edit)) for edit in self.edits]
        return (
            settings_for(stored.opened(open_model), **fields)
            if isinstance(stored, StoredModel)
            else Settings(**fields)
        )


_SECTIONS: dict[str, type[Strict]] = {"batch": BatchOptions, "model": ModelOptions, "loss": LossOptions}


def request_for(settings: Settings, model_id: str) -> dict[str, Any]:
    """The inverse of `Run.settings`, with only what differs from the usual."""
    model = settings.model
    if model and model.card.capture:
        usual = settings_for(model)
    else:  # a stored model has usual settings of its own
        usual = replace(settings_for(model, inputs=settings.inputs), inputs=None) if model else Settings()
    request: dict[str, Any] = {"model": {"id": model_id} if model else {}}
    for name, value in vars(settings).items():
        if name not in ("model", "edits") and _plain(value) != _plain(getattr(usual, name)):
            *section, field = location((name,))
            (request.setdefault(str(section[0]), {}) if section else request)[str(field)] = _plain(value)
    if isinstance(settings.texts, str):
        request["texts"] = lines(settings.texts)
    edits = [
        {name: _plain(it) for name, it in vars(edit).items() if it is not None} for edit in settings.edits
    ]
    return request | ({"edits": edits} if edits else {})


def _plain(value: Any) -> Any:
    """As JSON has it."""
    if isinstance(value, Mapping):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple | range):
        return list(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") else value


def location(where: tuple[str | int, ...]) -> list[str | int]:
    """The place in the request of one of the core's settings."""
    if not where:
        return []
    if where[0] == "assumptions":
        return ["model", *where]
    name = "steps" if where[0] == "loss_steps" else where[0]
    return [
        *(section for section, options in _SECTIONS.items() if name in options.model_fields),
        name,
        *where[1:],
    ]


class DrawingOptions(Strict):
    row: Whole = 0
    """The row that is kept when not all of them fit."""
    wanted: Annotated[dict[Name, Whole | None], Field(max_length=4000)] | None = None
    """The tensors on screen, as KIND/NAME, each with its one row or null. By default, all are sent."""
    steps: Annotated[dict[Name, Pair], Field(max_length=4000)] = Field(default={})
    """Where one row is wanted, the start and the stop of its steps on screen. By default, all are sent."""
    only: bool = False
    """Send nothing but those, since the page has the rest."""
    known: Annotated[dict[Name, Name], Field(max_length=4000)] = Field(default={})
    """The `key` of each weight that the page has kept."""


_FOUR_SENTENCES = ["hello my name is", "what", "my name is", "slim shady"]


class TraceRequest(Run):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {
                    "texts": [*_FOUR_SENTENCES],
                    "batch": {"max_len": 3},
                    "model": {"cell": "rnn", "units": 4, "embed_dim": 2},
                },
                {
                    "inputs": [[[0.1], [0.4], [0.9]], [[0.5]]],
                    "targets": [[1.6], [0.7]],
                    "model": {"cell": "lstm", "readout": "final"},
                    "include": ["values.*.h", "weight_gradients.*"],
                },
            ]
        }
    )

    include: Annotated[list[Name], Field(max_length=64)] | None = None
    """Globs that choose tensors, such as "values.*.h". By default all; [] leaves only the small fields."""
    slices: Annotated[
        dict[Name, Annotated[list[Span], Field(max_length=4)]], Field(max_length=64), _FEW_NAMES
    ] = {}
    """Name or glob → for each axis [start, stop], a position, or null for all of it."""
    drawing: DrawingOptions | None = None
    """Adds `drawing`, the form that the page reads, and sends the tensors only there."""
