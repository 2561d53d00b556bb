"""Which of a trace's states a framework's recurrent layer hands back."""

from dataclasses import dataclass

from rnn_core.checks import within
from rnn_core.recurrent import Recurrent
from rnn_core.tracing.record import Trace


@dataclass(frozen=True)
class Part:
    """One row of `values[name]`, at these steps."""

    name: str
    steps: tuple[int, int]


@dataclass(frozen=True)
class Returned:
    name: str
    shape: tuple[int, ...]
    meaning: str
    parts: list[Part]


@dataclass(frozen=True)
class Returns:
    keras: list[Returned]
    pytorch: list[Returned]
    notes: list[str]


def returns(trace: Trace, row: int, *, return_sequences: bool, return_state: bool) -> Returns:
    """For Keras, the encoder's top layer. For PyTorch, the whole stack, which has no such switches."""
    rows, steps = trace.mask.shape
    within(row, rows, "row")
    stack = list(dict.fromkeys(layer for layer, _ in trace.network.lanes() if layer.side == "encoder"))
    top, states = stack[-1], stack[-1].cell.states
    real = trace.mask[row].nonzero()[0].tolist() if top.mask else []
    first, last = (real[0], real[-1]) if real else (0, steps - 1)

    def ends(layer: Recurrent, state: str) -> list[Part]:
        pairs = zip(layer.lanes, (last, first), strict=False)
        return [Part(f"{lane}.{state}", (step, step + 1)) for lane, step in pairs]

    def sequence(start: int, stop: int) -> Returned:
        parts = [Part(f"{lane}.h", (start, stop)) for lane in top.lanes]
        return Returned("output", (rows, steps, top.units * len(top.lanes)), "H at every step", parts)

    if return_sequences:
        keras = [sequence(first, last + 1) if top.bidirectional else sequence(0, steps)]
    else:
        keras = [Returned("output", (rows, top.units * len(top.lanes)), "the final H", ends(top, "h"))]
    for way, prefix in enumerate(["forward_", "backward_"] if top.bidirectional else ["state_"]):
        for state in states if return_state else ():
            meaning = f"the final {state.upper()}"
            keras.append(Returned(prefix + state, (rows, top.units), meaning, [ends(top, state)[way]]))

    # Unlike layers are modules of their own in PyTorch, each with its own h_n.
    if any(
        (layer.kind, layer.units, layer.bidirectional) != (top.kind, top.units, top.bidirectional)
        for layer in stack
    ):
        stack = [top]
    pytorch = [sequence(first, last + 1)] + [
        Returned(
            f"{state}_n",
            (len(stack) * len(top.lanes), rows, top.units),
            f"the final {state.upper()} of each layer and direction",
            [part for layer in stack for part in ends(layer, state)],
        )
        for state in states
    ]
    notes = {
        "No weights come back, only states.": True,
        "Without return_sequences, the output and the final H are the same numbers.": not return_sequences,
        "The backward direction ends at the first word, so the final states are not output[:, -1].": (
            top.bidirectional
        ),
        "In Keras the switches belong to the top layer. Those below it must return sequences.": len(stack)
        > 1,
        "At masked steps, PyTorch and Keras's Bidirectional give zeros; a plain Keras layer repeats the "
        "output before.": 0 < len(real) < steps,
    }
    return Returns(keras, pytorch, [note for note, applies in notes.items() if applies])
