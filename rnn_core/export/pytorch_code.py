"""The model as a PyTorch module."""

from collections.abc import Iterator

import numpy as np

from rnn_core.arrays import Side, Tensors
from rnn_core.errors import InputError
from rnn_core.export.porting import modules
from rnn_core.export.subject import Subject

IMPORTS = "import numpy as np\nimport torch\nfrom torch import nn"

_PACKED = '''def run(rnn, x, mask, state=None):
    """Packing is PyTorch's mask: each row stops at its own length."""
    packed = nn.utils.rnn.pack_padded_sequence(x, mask.sum(1), batch_first=True, enforce_sorted=False)
    output, state = rnn(packed, state)
    return nn.utils.rnn.pad_packed_sequence(output, batch_first=True, total_length=x.shape[1])[0], state


'''
_REORDERED = '''def run(rnn, x, mask, state=None):
    """Packing is PyTorch's mask. It needs the padding at the end, so the steps move there and back."""
    rows, order = torch.arange(len(x))[:, None], (~mask).int().argsort(dim=1, stable=True)
    x = x[rows, order]
    packed = nn.utils.rnn.pack_padded_sequence(x, mask.sum(1), batch_first=True, enforce_sorted=False)
    output, state = rnn(packed, state)
    output, _ = nn.utils.rnn.pad_packed_sequence(output, batch_first=True, total_length=x.shape[1])
    return output[rows, order.argsort(dim=1)], state


'''


def weights(subject: Subject) -> dict[str, Tensors]:
    return {
        module.name: {weight.name: weight.make(subject.trace.weights) for weight in module.weights}
        for module in modules(subject.trace.network, "pytorch")
    }


def model(subject: Subject) -> str:
    first = subject.first
    if first.activation == "relu" and first.kind != "rnn":
        raise InputError(
            f"PyTorch's {first.kind.upper()} has no ReLU. Use tanh, or take the NumPy or Keras program.",
            "activation",
        )
    if first.dropout or first.recurrent_dropout:
        subject.notes.append("PyTorch's own dropout acts only between layers, so it is left out here.")
    masks = [mask for name, mask in subject.arguments.items() if name.endswith("mask") and first.mask]
    if not all(mask.any(axis=1).all() for mask in masks):
        raise InputError("PyTorch cannot pack a row that is all padding. Remove that row.", "ids")
    is_packed = not all(mask.all() for mask in masks)
    is_post = all((np.diff(mask.astype(int)) <= 0).all() for mask in masks)

    made, forward = (
        "\n        ".join(lines) for lines in (_modules(subject), _forward(subject, is_packed=is_packed))
    )
    return f"""{(_PACKED if is_post else _REORDERED) * is_packed}class Model(nn.Module):
    def __init__(self):
        super().__init__()
        {made}

    def forward(self, {subject.signature}):
        {forward}


model = Model().eval()
for name, arrays in weights.items():
    getattr(model, name).load_state_dict({{key: torch.tensor(array) for key, array in arrays.items()}})


@torch.no_grad()
def predict(*arrays):
    return model(*map(torch.tensor, arrays)).numpy()"""


def _modules(subject: Subject) -> Iterator[str]:
    sides: dict[Side, str] = {"encoder": "rnn", "decoder": "decoder"}
    for side, name in sides.items():
        if embedding := subject.embedding(side):
            yield f"self.{embedding.name} = nn.Embedding({embedding.words}, {embedding.features})"
        if stack := subject.stack(side):
            layer = stack[0]
            options = (
                f", num_layers={len(stack)}" * (len(stack) > 1)
                + ', nonlinearity="relu"' * (layer.activation == "relu")
                + ", bidirectional=True" * layer.bidirectional
            )
            sizes = f"{layer.inputs}, {layer.units}"
            yield f"self.{name} = nn.{layer.kind.upper()}({sizes}{options}, batch_first=True)"
    yield f"self.head = nn.Linear({subject.head.inputs}, {subject.head.outputs})"


def _forward(subject: Subject, *, is_packed: bool) -> Iterator[str]:
    def together(pattern: str) -> str:
        parts = [pattern.format(state) for state in subject.states]
        return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"

    def call(module: str, x: str, mask: str, start: str) -> str:
        return f"run(self.{module}, {x}, {mask}{start})" if is_packed else f"self.{module}({x}{start})"

    two_way = subject.first.bidirectional
    x = "self.embedding(ids)" if subject.embedding("encoder") else "inputs"
    start = ", " + together("{}0.transpose(0, 1)") if "h0" in subject.arguments else ""
    yield f"output, {together('{}_n')} = {call('rnn', x, 'mask', start)}"

    read = "output"
    if subject.readout == "decoder":
        for state in subject.states if two_way else ():
            yield f"{state}_n = torch.cat([{state}_n[0::2], {state}_n[1::2]], dim=-1)  # both directions"
        start = f", {together('{}_n')}"
        yield f"output, _ = {call('decoder', 'self.decoder_embedding(decoder_ids)', 'decoder_mask', start)}"
    elif subject.readout == "final":
        read = "torch.cat([h_n[-2], h_n[-1]], dim=-1)" if two_way else "h_n[-1]"
    elif subject.readout == "last_step":
        # Packed, `output` is zero at padding, where one direction alone would have carried its state.
        read = "h_n[-1]" if is_packed and not two_way else "output[:, -1]"
    ending = {"softmax": ".softmax(dim=-1)", "sigmoid": ".sigmoid()", "linear": ""}
    yield f"return self.head({read}){ending[subject.trace.network.output]}"
