"""Builds the layers that a `Design` stands for."""

from rnn_core import cells
from rnn_core.model.trained import ReadoutName
from rnn_core.network.attention import ATTENTION, Attend, Softmax
from rnn_core.network.branches import Combine
from rnn_core.network.graph import Layer, Network, OutputName
from rnn_core.network.imported_layers import Pool
from rnn_core.network.layers import Dense, Embedding, Input, Readout
from rnn_core.network.recurrent import Recurrent
from rnn_core.tracing.settings import AttentionName, Design


def build_network(
    design: Design,
    first: Input | Embedding,
    outputs: int,
    output: OutputName,
    *,
    decoder_words: int = 0,
    training: bool = False,
) -> Network:
    kind, equations = design.cell, ""
    if design.equations is not None:
        kind, equations = cells.TYPED, design.equations
    elif kind not in cells.CLASSIC:
        equations = cells.CELLS[kind].text

    def stack(start: Input | Embedding, encoder: list[Recurrent]) -> list[Recurrent]:
        layers, width = [], start.features
        for depth in range(design.layers):
            # A decoder takes over both directions' states side by side, so it is as wide as both.
            starts_from = encoder[depth].lanes if encoder else ()
            layer = Recurrent(
                name=f"decoder{depth}" if encoder else f"rnn{depth}",
                kind=kind,
                equations=equations,
                inputs=width,
                units=design.units * (len(starts_from) or 1),
                activation=design.activation,
                bidirectional=design.bidirectional and not encoder,
                mask=design.mask,
                dropout=design.dropout,
                recurrent_dropout=design.recurrent_dropout,
                training=training,
                side=start.side,
                starts_from=starts_from,
            )
            layers.append(layer)
            width = layer.width
        return layers

    encoder = stack(first, [])
    chain: list[Layer] = [first, *encoder]
    if design.readout == "decoder":
        embedding = Embedding(decoder_words or outputs, design.embed_dim, "decoder")
        chain += [embedding, *stack(embedding, encoder)]
    top = chain[-1]
    assert isinstance(top, Recurrent)
    layers = list(Network.chained(chain, output).layers)
    if design.attention != "none" and design.readout == "decoder":
        layers += _attending(top, encoder[-1], design)
    elif design.attention != "none":
        layers += _pooling(top, design)
    elif design.readout in ("final", "last_step"):
        layers.append(Readout(design.readout, top.lanes, source=top.output))
    return Network((*layers, Dense(top.width, outputs, source=layers[-1].output)), output)


def _attending(decoder: Recurrent, encoder: Recurrent, design: Design) -> list[Layer]:
    """Global attention, as in Luong et al. 2015. The additive score is that of Bahdanau et al. 2015."""
    layers: list[Layer] = []
    queries, keys, width = decoder.output, encoder.output, decoder.width
    if design.attention == "additive":
        layers += [_dense("query", queries, width, width), _dense("key", keys, encoder.width, width)]
        queries, keys = "query.out", "key.out"
    is_additive = design.attention == "additive"
    attend = Attend(
        ATTENTION, keys, encoder.output, width, additive=is_additive, mask=design.mask, source=queries
    )
    return [
        *layers,
        attend,
        Combine("both", "join", (attend.output,), source=decoder.output),
        _dense("informed", "both.out", width + encoder.width, width, "tanh"),
    ]


def _pooling(top: Recurrent, design: Design) -> list[Layer]:
    """There is no decoder to ask, so the query is a weight: the one column of the scores' matrix."""
    layers: list[Layer] = []
    if design.attention == "additive":
        layers.append(_dense("key", top.output, top.width, top.width, "tanh"))
    return [
        *layers,
        _dense("score", layers[0].output if layers else top.output, top.width, 1),
        Softmax(ATTENTION, over_steps=True, mask=design.mask, source="score.out"),
        Combine("weighted", "product", (ATTENTION,), source=top.output),
        Pool("sum", source="weighted.out"),
    ]


def _dense(name: str, source: str, inputs: int, outputs: int, activation: str = "linear") -> Dense:
    return Dense(inputs, outputs, name, f"{name}.out", activation, source=source)


def attention_of(network: Network) -> AttentionName:
    """An imported network's attention is its own affair, and counts as none."""
    names = {layer.name for layer in network.layers}
    if ATTENTION not in names:
        return "none"
    return "additive" if "key" in names else "dot"


def design_of(network: Network, readout: ReadoutName) -> Design:
    """The inverse of `build_network`. For an imported network, the nearest thing to one."""
    first = network.layers[0]
    stack = network.encoder()
    assert isinstance(first, Input | Embedding)
    return Design(
        cell=stack[0].kind if stack[0].kind in cells.CELLS else "rnn",
        equations=None if stack[0].kind in cells.CELLS else stack[0].equations,
        units=stack[0].units,
        embed_dim=first.features,
        vocab_size=first.words if isinstance(first, Embedding) else None,
        outputs=network.tensors["logits"].shape[-1],
        layers=len(stack),
        bidirectional=stack[0].bidirectional,
        attention=attention_of(network),
        activation="relu" if stack[0].activation == "relu" and stack[0].kind in cells.CLASSIC else "tanh",
        mask=stack[0].mask,
        readout=readout,
        output=network.output,
    )
