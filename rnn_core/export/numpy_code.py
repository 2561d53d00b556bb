"""The model in plain NumPy, with its loop over time written out."""

from collections.abc import Iterator

from rnn_core.arrays import Side, Tensors
from rnn_core.export.subject import Subject

IMPORTS = "import numpy as np"

_STEPS = {
    "rnn": """def step(x, h, W_x, W_h, b):
    return [{act}(x @ W_x + b + h @ W_h)]""",
    "lstm": """def step(x, h, c, W_x, W_h, b):
    i, f, g, o = np.split(x @ W_x + b + h @ W_h, 4, axis=1)
    c = sigmoid(f) * c + sigmoid(i) * {act}(g)
    return [sigmoid(o) * {act}(c), c]""",
    "gru": """def step(x, h, W_x, W_h, b, b_h):
    x_z, x_r, x_n = np.split(x @ W_x + b, 3, axis=1)
    h_z, h_r, h_n = np.split(h @ W_h + b_h, 3, axis=1)
    z, r = sigmoid(x_z + h_z), sigmoid(x_r + h_r)
    return [z * h + (1 - z) * {act}(x_n + r * h_n)]""",
}
_FUNCTIONS = {
    "sigmoid": "def sigmoid(x):\n    return (1 + np.tanh(x / 2)) / 2  # 1 / (1 + e^-x), without overflow",
    "relu": "def relu(x):\n    return np.maximum(x, 0)",
    "softmax": "def softmax(x):\n    e = np.exp(x - x.max(axis=-1, keepdims=True))\n"
    "    return e / e.sum(axis=-1, keepdims=True)",
}


def weights(subject: Subject) -> dict[str, Tensors]:
    grouped: dict[str, Tensors] = {}
    for name, weight in subject.trace.weights.items():
        layer, _, own = name.partition(".")
        grouped.setdefault(layer, {})[own or "table"] = weight
    return grouped


def model(subject: Subject) -> str:
    step = _STEPS[subject.first.kind].format(act="relu" if subject.first.activation == "relu" else "np.tanh")
    parts = [step, "\n".join(_loop(subject)), "\n    ".join(_predict(subject))]
    helpers = [code for name, code in _FUNCTIONS.items() if any(f"{name}(" in part for part in parts)]
    return "\n\n\n".join(helpers + parts)


def _loop(subject: Subject) -> Iterator[str]:
    two_way = subject.first.bidirectional
    yield f"def run(x, mask, w, state=None{', backward=False' * two_way}):"
    yield f'    zeros = [np.zeros((len(x), len(w["W_h"])), x.dtype)] * {len(subject.states)}'
    yield "    state, outputs = state or zeros, []"
    yield f"    for t in range(x.shape[1]){'[:: -1 if backward else 1]' * two_way}:"
    if subject.restarts:
        yield f"        if t{' + backward' * two_way} in {subject.restarts}:  # a new chunk, and not stateful"
        yield "            state = zeros"
    if subject.first.mask:
        yield "        stepped = step(x[:, t], *state, **w)"
        yield "        state = [np.where(mask[:, t, None], new, old) for new, old in zip(stepped, state)]"
    else:
        yield "        state = step(x[:, t], *state, **w)"
    yield "        outputs.append(state[0])"
    yield f"    return np.stack(outputs{'[:: -1 if backward else 1]' * two_way}, axis=1), state"


def _predict(subject: Subject) -> Iterator[str]:
    yield f"def predict({subject.signature}):"
    yield from _stack(subject, "encoder")
    if subject.readout == "decoder":
        yield from _stack(subject, "decoder")
    elif subject.readout == "last_step":
        yield "x = x[:, -1]"
    elif subject.readout == "final":
        yield f"x = {_joined([f'{lane}[0]' for lane in subject.stack('encoder')[-1].lanes])}"
    logits, output = 'x @ weights["head"]["W"] + weights["head"]["b"]', subject.trace.network.output
    yield f"return {logits}" if output == "linear" else f"return {output}({logits})"


def _stack(subject: Subject, side: Side) -> Iterator[str]:
    prefix = "decoder_" * (side == "decoder")
    yield (
        f'x = weights["{prefix}embedding"]["table"][{prefix}ids]' if subject.embedding(side) else "x = inputs"
    )
    for depth, layer in enumerate(subject.stack(side)):
        for way, lane in enumerate(layer.lanes):
            start = ""
            if layer.starts_from:
                start = ", " + (
                    f"[np.concatenate(pair, axis=-1) for pair in zip({', '.join(layer.starts_from)})]"
                    if len(layer.starts_from) > 1
                    else layer.starts_from[0]
                )
            elif "h0" in subject.arguments:
                at = depth * len(layer.lanes) + way
                start = f", [{', '.join(f'{state}0[:, {at}]' for state in subject.states)}]"
            out = ("onward", "back")[way] if layer.bidirectional else "x"
            yield f'{out}, {lane} = run(x, {prefix}mask, weights["{lane}"]{start}{", backward=True" * way})'
        if layer.bidirectional:
            yield f"x = {_joined(['onward', 'back'])}{' * mask[..., None]' * layer.mask}"


def _joined(parts: list[str]) -> str:
    return parts[0] if len(parts) == 1 else f"np.concatenate([{', '.join(parts)}], axis=-1)"
