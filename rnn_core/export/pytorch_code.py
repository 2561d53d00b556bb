"""The model as a PyTorch module around nn.RNN, nn.GRU or nn.LSTM."""

from collections.abc import Iterator

from rnn_core.analysis.calls import ends_in_its_padding, no_layer
from rnn_core.arrays import Array, Side, Tensors
from rnn_core.cells import CLASSIC
from rnn_core.export.porting import is_classic_stack, ported_weights
from rnn_core.export.spelling import block
from rnn_core.export.subject import Subject

IMPORTS = "import numpy as np\nimport torch\nfrom torch import nn"

_PACKED = '''def run(rnn, x, mask, state=None):
    """Packing is PyTorch's mask: each row stops at its own length."""
    packed = nn.utils.rnn.pack_padded_sequence(x, mask.sum(1), batch_first=True, enforce_sorted=False)
    output, state = rnn(packed, state)
    return nn.utils.rnn.pad_packed_sequence(output, batch_first=True, total_length=x.shape[1])[0], state'''
_REORDERED = '''def run(rnn, x, mask, state=None):
    """Packing is PyTorch's mask. It needs the padding at the end, so the steps move there and back."""
    rows, order = torch.arange(len(x))[:, None], (~mask).int().argsort(dim=1, stable=True)
    x = x[rows, order]
    packed = nn.utils.rnn.pack_padded_sequence(x, mask.sum(1), batch_first=True, enforce_sorted=False)
    output, state = rnn(packed, state)
    output, _ = nn.utils.rnn.pad_packed_sequence(output, batch_first=True, total_length=x.shape[1])
    return output[rows, order.argsort(dim=1)], state'''
_LOADING = """model = Model().eval()
for name, arrays in weights.items():
    getattr(model, name).load_state_dict({key: torch.tensor(array) for key, array in arrays.items()})"""
PREDICT = """@torch.no_grad()
def predict(*arrays):
    return model(*map(torch.tensor, arrays)).numpy()"""
ENDINGS = {"softmax": ".softmax(dim=-1)", "sigmoid": ".sigmoid()", "linear": ""}


def obstacle(subject: Subject) -> str:
    """Why PyTorch's own layers cannot run this. Empty if they can."""
    first = subject.first
    if first.kind not in CLASSIC:
        return no_layer("PyTorch", first)
    if not is_classic_stack(subject.trace.network):
        return "This model is more than one stack of PyTorch's own layers under a Linear."
    if first.activation == "relu" and first.kind != "rnn":
        return f"PyTorch's {first.kind.upper()} has no ReLU."
    if subject.restarts:
        return "PyTorch's layers cannot forget their state in the middle of a call."
    if not all(mask.any(axis=1).all() for mask in _masks(subject)):
        return "PyTorch cannot pack a row that is all padding."
    return ""


def weights(subject: Subject) -> dict[str, Tensors]:
    return ported_weights(subject.trace, "pytorch")


def model(subject: Subject) -> str:
    if subject.first.dropout or subject.first.recurrent_dropout:
        subject.notes.append("PyTorch's own dropout acts only between layers, so it is left out here.")
    masks = _masks(subject)
    is_packed = not all(mask.all() for mask in masks)
    whole = block(
        "class Model(nn.Module):",
        block("def __init__(self):", "super().__init__()", *_modules(subject), ""),
        block(f"def forward(self, {subject.signature}):", *_forward(subject, is_packed=is_packed)),
    )
    parts = [whole, _LOADING, PREDICT]
    if is_packed:
        parts.insert(0, _PACKED if all(map(ends_in_its_padding, masks)) else _REORDERED)
    return "\n\n\n".join(parts)


def _masks(subject: Subject) -> list[Array]:
    return [mask for name, mask in subject.arguments.items() if name.endswith("mask") and subject.first.mask]


def _modules(subject: Subject) -> Iterator[str]:
    sides: dict[Side, str] = {"encoder": "rnn", "decoder": "decoder"}
    for side, name in sides.items():
        if embedding := subject.embedding(side):
            yield f"self.{embedding.name} = nn.Embedding({embedding.words}, {embedding.features})"
        if stack := subject.stack(side):
            layer = stack[0]
            options = [f"{layer.inputs}, {layer.units}"]
            if len(stack) > 1:
                options.append(f"num_layers={len(stack)}")
            if layer.activation == "relu":
                options.append('nonlinearity="relu"')
            if layer.bidirectional:
                options.append("bidirectional=True")
            yield f"self.{name} = nn.{layer.kind.upper()}({', '.join(options)}, batch_first=True)"
    for name, dense in subject.denses.items():
        yield f"self.{name} = nn.Linear({dense.inputs}, {dense.outputs})"
    if "query" in subject.denses:
        yield f'self.attention = nn.ParameterDict({{"v": torch.ones({subject.denses["query"].outputs})}})'


def _forward(subject: Subject, *, is_packed: bool) -> Iterator[str]:
    def together(pattern: str) -> str:
        parts = [pattern.format(state) for state in subject.states]
        return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"

    def call(module: str, x: str, mask: str, start: str) -> str:
        return f"run(self.{module}, {x}, {mask}{start})" if is_packed else f"self.{module}({x}{start})"

    two_way = subject.first.bidirectional
    x = "self.embedding(ids)" if subject.embedding("encoder") else "inputs"
    start = ""
    if subject.has_first_states:
        lanes = [lane for layer in subject.stack("encoder") for lane in layer.lanes]
        start = ", " + together(f"torch.stack([{', '.join(lane + '_{0}0' for lane in lanes)}])")
    yield f"output, {together('{}_n')} = {call('rnn', x, 'mask', start)}"

    read = "output"
    if subject.readout == "decoder":
        for state in subject.states if two_way else ():
            yield f"{state}_n = torch.cat([{state}_n[0::2], {state}_n[1::2]], dim=-1)  # both directions"
        start = f", {together('{}_n')}"
        if subject.attention != "none":
            yield "encoded = output"
        yield f"output, _ = {call('decoder', 'self.decoder_embedding(decoder_ids)', 'decoder_mask', start)}"
        if subject.attention != "none":
            yield from _attending(subject)
    elif subject.attention != "none":
        yield from _pooling(subject)
        read = "(attention * output).sum(dim=1)"
    elif subject.readout == "final":
        read = "torch.cat([h_n[-2], h_n[-1]], dim=-1)" if two_way else "h_n[-1]"
    elif subject.readout == "last_step":
        # Packed, `output` is zero at padding, where one direction alone would have carried its state.
        read = "h_n[-1]" if is_packed and not two_way else "output[:, -1]"
    yield f"return self.head({read}){ENDINGS[subject.trace.network.output]}"


def _attending(subject: Subject) -> Iterator[str]:
    if subject.attention == "dot":
        yield "scores = output @ encoded.transpose(1, 2)"
    else:
        yield "pairs = self.query(output)[:, :, None] + self.key(encoded)[:, None]"
        yield 'scores = pairs.tanh() @ self.attention["v"]'
    if subject.first.mask:
        yield "scores = scores.masked_fill(~mask[:, None], -torch.inf)"
    yield "context = scores.softmax(dim=-1) @ encoded"
    yield "output = self.informed(torch.cat([output, context], dim=-1)).tanh()"


def _pooling(subject: Subject) -> Iterator[str]:
    yield f"scores = self.score({'output' if subject.attention == 'dot' else 'self.key(output).tanh()'})"
    if subject.first.mask:
        yield "scores = scores.masked_fill(~mask[..., None], -torch.inf)"
    yield "attention = scores.softmax(dim=1)"
