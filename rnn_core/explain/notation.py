"""What each tensor is called on the page, and what it is for."""

import re
from typing import NamedTuple

from rnn_core.cells import CLASSIC
from rnn_core.engine.expressions import refs_in
from rnn_core.engine.products import PART_MARK
from rnn_core.engine.spelling import spelt
from rnn_core.network.graph import Network
from rnn_core.network.recurrent import Recurrent


class Notation(NamedTuple):
    symbol: str
    title: str
    meaning: str
    first_step: int = 0  # the subscript at position 0: the first word X0 makes H1 and gives Y0


_NOTATIONS = {
    "x": Notation("X", "input", "one number of the vector that the network reads at this step"),
    "dropped_x": Notation("X′", "input after dropout", "the input times its dropout mask"),
    "dropped_h": Notation("H′", "state after dropout", "the previous state times its dropout mask"),
    "keep_x": Notation("keep", "dropout mask", "0 where the input is dropped, and above 1 where it is kept"),
    "keep_h": Notation(
        "keep", "recurrent dropout mask", "0 where the state is dropped, and above 1 where it is kept"
    ),
    "kept": Notation("keep", "dropout mask", "0 where a number is dropped, and above 1 where it is kept", 1),
    "restart": Notation("restart", "restarted state", "the 0 that a state starts again from, after a cut"),
    "output": Notation("out", "both directions", "the two directions' hidden states, side by side", 1),
    "readout": Notation("read", "readout", "the one vector that stands for the whole row"),
    "logits": Notation("logit", "score", "the raw score of one output, made with WhY and By"),
    "y": Notation("Y", "output", "what the network answers"),
    "target": Notation("target", "target", "the right answer"),
    "step_losses": Notation("L", "loss", "how wrong the answer at this position is", 1),
    "loss": Notation(
        "L", "total loss", "how wrong the whole batch is, the number that training makes smaller"
    ),
    "embedding": Notation("E", "embedding", "a trainable number in the vector of one word"),
    "out": Notation("A", "output", "what this layer hands on to the next", 1),
    "mean": Notation("μ", "mean", "the mean of the vector that is being normalized", 1),
    "centred": Notation("d", "centred value", "the value less the vector's mean", 1),
    "shrink": Notation(
        "s", "shrinking factor", "1 over the root of the variance, which brings the spread to 1", 1
    ),
    "share": Notation("share", "share in the pool", "how much of this step's value the pooled one takes", 1),
    "sum": Notation("sum", "sum", "what the activation is applied to", 1),
    "window": Notation("win", "window", "one number of the steps that this window covers", 1),
    "pairs": Notation("pair", "query and key", "the tanh of this step's query plus another step's key", 1),
    "scores": Notation("score", "attention score", "how well this step's query fits another step's key", 1),
    "allowed": Notation("allowed", "mask", "1 if the softmax counts this score, and else 0", 1),
    "log_of_total": Notation("logΣ", "log of the total", "the log of the sum of exp(score)", 1),
    "shares": Notation("α", "attention", "how much this step takes of another step's value", 1),
    "attention": Notation("α", "attention", "how much of the state at one input step goes into the blend", 1),
    "attention.out": Notation(
        "ctx", "context", "the encoder's states, each times its attention, added up", 1
    ),
    "query.out": Notation("q", "query", "what the decoder is looking for", 1),
    "key.out": Notation("k", "key", "what this step of the input has to offer", 1),
    "score.out": Notation("score", "attention score", "how much this step deserves to be looked at", 1),
    "weighted.out": Notation("αH", "weighted state", "this step's state, times its attention", 1),
    "both.out": Notation("both", "state and context", "the decoder's state and its context, side by side", 1),
    "informed.out": Notation("H̃", "informed state", "the decoder's state, after it has looked back", 1),
    "v": Notation("v", "score weights", "a trainable weight from one unit of a pair to its score"),
    "leak": Notation("a", "leak", "the trainable factor for what is below 0"),
    "value": Notation("K", "constant", "a number that is the same for every row"),
    "conv.W": Notation(
        "W", "filters", "a trainable weight from one number of the window, used at every step"
    ),
    "conv.b": Notation("B", "bias", "a trainable shift of one filter's threshold"),
    "W": Notation("W", "Dense weights", "a trainable weight from one number of the layer below"),
    "b": Notation("B", "Dense bias", "a trainable shift of one unit's threshold"),
    "scale": Notation("γ", "scale", "the factor by which normalization multiplies this number"),
    "shift": Notation("β", "shift", "what normalization adds to this number"),
    "head.W": Notation("WhY", "output weights", "a trainable weight from the layer below to one output"),
    "head.b": Notation("By", "output bias", "a trainable head start for one output"),
}
# The classic cells have the page's symbols. Any other goes by the names in its text.
_CLASSIC_SYMBOLS = {"from_x": "part1", "from_h": "part2", "c": "C", "reset": "rH"}
_CLASSIC_WEIGHTS = {
    "W_x": Notation(
        "WhX", "input weights", "a trainable weight from the input to the state, used at every step"
    ),
    "W_h": Notation(
        "Wh", "recurrent weights", "a trainable weight from the old state to the new, used at every step"
    ),
    "b": Notation("Bx", "bias", "a trainable shift of one unit's threshold"),
    "b_h": Notation("Bh", "recurrent bias", "a trainable shift of what the previous state contributes"),
}
_LONGEST_TITLE = 32
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_UNSCORED = {
    "step_losses": Notation("L", "own score", "the answer's own score, as there is no target", 1),
    "loss": Notation(
        "L", "total score", "what is differentiated in place of a loss, as there are no targets"
    ),
}
_RECEIVED = Notation("G", "gradient from outside", "what the rest of your model sent back to this number", 1)


def notation(network: Network, name: str, *, scored: bool = True) -> Notation:
    if not scored and name in _UNSCORED:
        return _UNSCORED[name]
    owner, _, own = name.rpartition(".")
    if re.fullmatch(r"received(_[hc])?", own) and name not in network.tensors | network.weight_layouts:
        return _RECEIVED
    for recurrent, lane in network.lanes():
        if lane == owner and own not in ("output", "dropped_x", "dropped_h", *recurrent.cell.given):
            return _in_cell(recurrent, own)
    if name in _NOTATIONS:
        return _NOTATIONS[name]
    own, head = re.sub(r"_\d+$", "", own), re.search(r"_(\d+)$", own)
    found = _NOTATIONS.get(f"{owner.rstrip('0123456789')}.{own}") or _NOTATIONS[own.removeprefix("decoder_")]
    if head:
        found = found._replace(symbol=f"{found.symbol}⁽{head[1].translate(_RAISED)}⁾")
    if owner not in ("", "head", "logits") and not owner.startswith(("rnn", "decoder")):
        layer = next(layer for layer in network.layers if layer.name == owner)
        meaning = f"what this layer ({layer.title}) hands on" if own == "out" else found.meaning
        return found._replace(
            title=f"{'share' if own == 'shares' else found.title} of {owner}", meaning=meaning
        )
    return found


def _in_cell(layer: Recurrent, name: str) -> Notation:
    cell, is_classic = layer.cell, layer.kind in CLASSIC
    if name in cell.parts:
        whole, _, number = name.partition(PART_MARK)
        about = _in_cell(layer, whole)
        symbol, title = f"{about.symbol}⁽{number.translate(_RAISED)}⁾", f"part {number} of the {about.title}"
        return Notation(symbol, title, f"{spelt(cell.parts[name])}, on the way to {whole}", 1)
    if name in cell.shapes:
        # Its comment reads "title: meaning", or is the meaning alone.
        equation = next(each for each in cell.equations if each.out.name == name)
        title, _, meaning = equation.comment.partition(": ")
        if not (meaning and 0 < len(title) <= _LONGEST_TITLE):
            title = "hidden state" if name == "h" else f"{'state' if name in cell.states else 'value'} {name}"
            meaning = equation.comment or spelt(equation.expression)
        symbol = _CLASSIC_SYMBOLS.get(name, name) if is_classic else name
        return Notation(
            "H" if name == "h" and "H" not in cell.shapes else symbol, title, meaning.rstrip("."), 1
        )
    if name.endswith("0") and name[:-1] in cell.states:
        about = _in_cell(layer, name[:-1])
        return Notation(f"{about.symbol}0", f"first {about.title}", "the memory that this layer starts from")
    if is_classic:
        return _CLASSIC_WEIGHTS[name]
    users = [
        each.out.name for each in cell.equations if any(ref.name == name for ref in refs_in(each.expression))
    ]
    meaning = f"a trainable weight, used at every step to make {' and '.join(dict.fromkeys(users))}"
    return Notation(name, f"weights {name}", meaning)


def lane_titles(network: Network) -> dict[str, str]:
    """Says only what tells the lanes apart: nothing at all if there is just one."""
    lanes = list(network.lanes())
    encoder = network.encoder()
    titles = {}
    for layer, lane in lanes:
        stack = list(
            dict.fromkeys(other.name for other, _ in lanes if (other in encoder) == (layer in encoder))
        )
        has_a_way = layer.bidirectional or layer.backward
        parts = [
            ""
            if all(other in encoder for other, _ in lanes)
            else "encoder"
            if layer in encoder
            else "decoder",
            f"layer {stack.index(layer.name) + 1}" if len(stack) > 1 else "",
            ("backward" if layer.reads_backward(lane) else "forward") if has_a_way else "",
        ]
        titles[lane] = " ".join(filter(None, parts))
    return titles
