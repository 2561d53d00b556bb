"""Everything that can be asked of a trace. docs/api.md describes each setting."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from numbers import Integral, Real
from typing import Annotated, Any, Literal, TypeAlias, get_args, get_origin, get_type_hints

from numpy.typing import ArrayLike
from pydantic import Field

from rnn_core import limits
from rnn_core.cells import CLASSIC, CellName
from rnn_core.data.padding import End
from rnn_core.data.text import TokenizerName
from rnn_core.errors import InputError
from rnn_core.model.trained import Model, ReadoutName
from rnn_core.network.graph import OutputName
from rnn_core.tracing.edits import Descend, Edit, Swap

Texts: TypeAlias = Sequence[str | Sequence[str]]
# The API's requests and the command line's flags are made from these annotations.
Whole: TypeAlias = Annotated[int, Field(ge=0, le=2**53)]
Count: TypeAlias = Annotated[int, Field(ge=1, le=2**53)]
Share: TypeAlias = Annotated[float, Field(ge=0, lt=1)]
AttentionName: TypeAlias = Literal["none", "dot", "additive"]


def about(description: str) -> Any:
    return Field(description=description)


@dataclass(frozen=True)
class Stack:
    """The recurrent layers, as a trace and training both ask for them."""

    cell: CellName = "rnn"
    equations: Annotated[str | None, about("A cell as text, in place of `cell`. See docs/cells.md.")] = None
    units: Count = 4
    embed_dim: Count = 2
    layers: Count = 1
    bidirectional: bool = False
    attention: Annotated[
        AttentionName, about("Lets a decoder, or the one answer for a row, look back at every step.")
    ] = "none"
    dropout: Annotated[Share, about("The share of each layer's input that is dropped in training.")] = 0.0
    recurrent_dropout: Annotated[Share, about("The same for the old state, on its way into a matrix.")] = 0.0


@dataclass(frozen=True)
class Design(Stack):
    """Shorthand for a network's layers."""

    vocab_size: Annotated[Count | None, about("Embedding rows, with padding's. By default, enough.")] = None
    outputs: Annotated[Count | None, about("By default, what the data needs.")] = None
    activation: Annotated[Literal["tanh", "relu"], about("Replaces every tanh of a classic cell.")] = "tanh"
    mask: Annotated[bool, about("Whether a padded step hands the state on unchanged.")] = True
    pad_embedding: Annotated[Literal["zeros", "random"], about("How embedding row 0 starts.")] = "zeros"
    readout: ReadoutName = "each_step"
    output: Annotated[OutputName | None, about("By default softmax, or linear for `inputs`.")] = None
    seed: Whole = 0

    def check_wiring(self) -> None:
        """Refuse what makes no sense at any size."""
        for name, choices in _choices().items():
            if hasattr(self, name) and getattr(self, name) not in choices:
                raise InputError(f"{name} must be one of: {', '.join(filter(None, choices))}.", name)
        for name, least in _WHOLE_NUMBERS.items():
            value = getattr(self, name, None)
            is_automatic = value is None and getattr(Settings, name) is None
            if (
                hasattr(self, name)
                and not is_automatic
                and not (isinstance(value, Integral) and int(value) >= least)
            ):
                raise InputError(f"{name} must be a whole number, {least} or more.", name)
        for name in ("dropout", "recurrent_dropout"):
            if not (isinstance(getattr(self, name), Real) and 0 <= getattr(self, name) < 1):
                raise InputError(f"{name} is the share that is dropped: at least 0, and below 1.", name)
        for name in ("bidirectional", "mask", "stateful", "training"):
            if getattr(self, name, True) not in (True, False):
                raise InputError(f"{name} must be True or False.", name)
        limits.LAYERS.check(self.layers, "layers")
        if self.equations is not None and not isinstance(self.equations, str):
            raise InputError("equations must be one text, with an equation on each line.", "equations")
        if self.equations is not None and self.cell != "rnn":
            raise InputError("equations is a cell of its own. Leave out cell, or else equations.", "cell")
        if self.activation != "tanh" and (self.equations is not None or self.cell not in CLASSIC):
            raise InputError(
                "activation is a setting of the RNN, the LSTM and the GRU. In another cell, write the "
                "function in its equations, and leave activation at tanh.",
                "activation",
            )
        if self.readout == "feedback" and self.bidirectional:
            raise InputError(
                "A network that feeds its outputs back cannot also read backward: the later words do not "
                "exist yet. Turn bidirectional off.",
                "bidirectional",
            )
        if self.attention != "none" and self.readout in ("each_step", "feedback"):
            raise InputError(
                "Attention looks back over a finished input, so it needs a decoder, or one answer for each "
                "row. Set attention to none, or choose such a wiring.",
                "attention",
            )
        if self.readout == "decoder" and self.output not in (None, "softmax"):
            raise InputError("A decoder chooses among words, so its output must be softmax.", "output")


@dataclass(frozen=True)
class Settings(Design):
    model: Model | None = None  # see `settings_for`
    texts: Texts | None = None
    ids: Sequence[Sequence[int]] | None = None
    inputs: Sequence[Any] | None = None
    max_len: int | None = None
    padding: End = "post"
    truncating: End = "post"
    tokenizer: TokenizerName = "words"
    vocabulary: Mapping[str, int] | None = None

    targets: Sequence[Any] | None = None
    labels: Sequence[str] | None = None
    target_texts: Texts | None = None
    decoder_ids: Sequence[Sequence[int]] | None = None
    teacher_forcing: bool | None = None
    temperature: float = 0.0
    top_k: int | None = None
    top_p: float = 1.0
    max_steps: int | None = None

    reduction: Literal["sum", "mean"] = "sum"
    loss_steps: Sequence[int] | None = None
    chunk: int | None = None
    cuts: Sequence[int] = ()
    stateful: bool = True

    weights: Mapping[str, ArrayLike] = field(default_factory=dict)
    initial_state: Mapping[str, ArrayLike] = field(default_factory=dict)
    training: bool = True
    edits: Sequence[Edit | Descend | Swap] = ()
    dtype: Literal["float32", "float64"] = "float32"

    @property
    def generates(self) -> bool:
        return self.readout in ("feedback", "decoder")

    @property
    def runs_free(self) -> bool:
        if self.teacher_forcing is not None:
            return not self.teacher_forcing
        has_teacher = self.target_texts is not None or self.decoder_ids is not None
        return self.readout == "feedback" or (self.readout == "decoder" and not has_teacher)

    @property
    def output_function(self) -> OutputName:
        return self.output or (
            "linear" if self.inputs is not None and self.readout != "decoder" else "softmax"
        )

    def check(self) -> None:
        self.check_wiring()
        limits.UNITS.check(
            self.units * (2 if self.readout == "decoder" and self.bidirectional else 1), "units"
        )
        limits.FEATURES.check(self.embed_dim, "embed_dim")
        limits.STEPS.check(self.max_len or 0, "max_len")
        limits.STEPS.check(self.max_steps or 0, "max_steps")
        limits.EDITS.check(len(self.edits), "edits")
        for wrong, name, reason in self._conflicts():
            if wrong:
                raise InputError(reason, name)

    def _conflicts(self) -> list[tuple[bool, str, str]]:
        texts, ids, inputs = (part is not None for part in (self.texts, self.ids, self.inputs))
        targets, target_texts = self.targets is not None, self.target_texts is not None
        decoder_ids, feedback = self.decoder_ids is not None, self.readout == "feedback"
        has_decoder = self.model.network.has_decoder if self.model else self.readout == "decoder"
        only_generating = "applies only to a network that generates. Set readout to feedback or decoder."
        return [
            (
                not (texts or ids or inputs),
                "texts",
                "There is nothing to read. Give a sentence, or ids or vectors.",
            ),
            (ids and (texts or inputs), "ids", "Give ids alone, or leave them out and give texts or inputs."),
            (target_texts and not self.generates, "target_texts", f"target_texts {only_generating}"),
            (
                self.teacher_forcing is not None and not self.generates,
                "teacher_forcing",
                f"teacher_forcing {only_generating}",
            ),
            (self.max_steps is not None and not self.generates, "max_steps", f"max_steps {only_generating}"),
            (
                not self.temperature >= 0,
                "temperature",
                "temperature must be 0 (always the top guess) or more.",
            ),
            (
                self.temperature > 0 and not self.runs_free,
                "temperature",
                "temperature acts only where outputs are fed back. Set readout to feedback or decoder, "
                "without teacher forcing.",
            ),
            (
                self.temperature > 0 and self.output_function != "softmax",
                "temperature",
                "temperature acts on a choice among words; vectors are fed back as they are. Set it to 0.",
            ),
            (not 0 < self.top_p <= 1, "top_p", "top_p is a share of the probability: above 0, and up to 1."),
            (
                (self.top_k is not None or self.top_p < 1) and not self.runs_free,
                "top_p" if self.top_k is None else "top_k",
                "top_k and top_p narrow the choice of what is fed back. Let the network run free.",
            ),
            (decoder_ids and not has_decoder, "decoder_ids", "decoder_ids needs readout: decoder."),
            (
                target_texts and (targets or decoder_ids),
                "target_texts",
                "target_texts already gives the inputs and the targets. Leave out targets and decoder_ids.",
            ),
            (
                targets and self.generates and not decoder_ids,
                "targets",
                "Say what should be generated with target_texts, or give decoder_ids along with targets.",
            ),
            (
                bool(self.teacher_forcing) and not (target_texts or decoder_ids),
                "teacher_forcing",
                "Teacher forcing feeds in the right answer. Give the texts to write, or turn it off.",
            ),
            (
                feedback and self.padding == "pre",
                "padding",
                "Rows that are generated all begin at step 0, so their padding is at the end. Use post.",
            ),
            (
                feedback and texts and inputs,
                "inputs",
                "A word that is fed back needs an embedding to look up. Give texts or inputs, not both.",
            ),
            (feedback and target_texts and not texts, "target_texts", "Give the start words as texts too."),
            (
                feedback and (self.output_function == "softmax") == inputs,
                "output",
                "What is fed back must be a possible input: use softmax for words, and linear or sigmoid "
                "for vectors.",
            ),
            (
                self.tokenizer == "subwords" and texts and self.vocabulary is None,
                "tokenizer",
                "Sub-words are learned in training. Choose words or characters, or give a vocabulary.",
            ),
            (
                not self.stateful and not (self.chunk or self.cuts),
                "stateful",
                "stateful says what happens between chunks. Give a chunk length too.",
            ),
        ]


_WHOLE_NUMBERS = {"seed": 0} | dict.fromkeys(
    ["units", "embed_dim", "vocab_size", "outputs", "layers", "max_len", "max_steps", "chunk", "top_k"], 1
)


@cache
def _choices() -> dict[str, tuple[str | None, ...]]:
    hints = get_type_hints(Settings)
    literals = {name: get_args(hint) for name, hint in hints.items() if get_origin(hint) is Literal}
    return literals | {"output": (*get_args(OutputName), None)}
