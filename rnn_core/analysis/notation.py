"""What each tensor is called on the page, and what it is for."""

from typing import NamedTuple

from rnn_core.network import Network


class Notation(NamedTuple):
    symbol: str
    title: str
    meaning: str
    first_step: int = 0  # the subscript at position 0: the first word X0 makes H1 and gives Y0


_NOTATIONS = {
    "x": Notation("X", "input", "one number of the vector that the network reads at this step"),
    "h0": Notation("H0", "first hidden state", "the memory before any word has been read"),
    "c0": Notation("C0", "first cell state", "the long-term memory before any word has been read"),
    "from_x": Notation("part1", "input's part", "what this step's input contributes: WhX·X + Bx", 1),
    "from_h": Notation("part2", "memory's part", "what the previous state contributes: Wh·H", 1),
    "i": Notation("i", "input gate", "how much of the candidate is written into the cell state", 1),
    "f": Notation("f", "forget gate", "how much of the old cell state is kept", 1),
    "g": Notation("g", "candidate", "what this step offers to write into the cell state", 1),
    "o": Notation("o", "output gate", "how much of the cell state shows in the hidden state", 1),
    "z": Notation("z", "update gate", "how much of the old state is kept", 1),
    "r": Notation("r", "reset gate", "how much of the old state the candidate may use", 1),
    "n": Notation("n", "candidate", "what this step offers as the new state", 1),
    "c": Notation("C", "cell state", "the long-term memory, changed only by forgetting and adding", 1),
    "h": Notation("H", "hidden state", "the memory after this step, which the next step reads", 1),
    "dropped_x": Notation("X′", "input after dropout", "the input with its dropped entries at zero"),
    "dropped_h": Notation("H′", "state after dropout", "the previous state with its dropped entries at zero"),
    "keep_x": Notation("keep", "dropout mask", "0 where the input is dropped"),
    "keep_h": Notation("keep", "recurrent dropout mask", "0 where the previous state is dropped"),
    "output": Notation("out", "both directions", "the two directions' hidden states, side by side", 1),
    "readout": Notation("read", "readout", "the one vector that stands for the whole row"),
    "logits": Notation("logit", "score", "the raw score of one output: WhY·H + By"),
    "y": Notation("Y", "output", "what the network answers"),
    "target": Notation("target", "target", "the right answer"),
    "step_losses": Notation("L", "loss", "how wrong the answer at this position is", 1),
    "loss": Notation(
        "L", "total loss", "how wrong the whole batch is, the number that training makes smaller"
    ),
    "embedding": Notation("E", "embedding", "a learned number in the vector of one word"),
    "W_x": Notation(
        "WhX", "input weights", "a learned weight from the input to the state, used at every step"
    ),
    "W_h": Notation(
        "Wh", "recurrent weights", "a learned weight from the old state to the new, used at every step"
    ),
    "b": Notation("Bx", "bias", "a learned shift of one unit's threshold"),
    "b_h": Notation("Bh", "recurrent bias", "a learned shift of what the previous state contributes"),
    "head.W": Notation("WhY", "output weights", "a learned weight from the state to one output"),
    "head.b": Notation("By", "output bias", "a learned head start for one output"),
}
_UNSCORED = {
    "step_losses": Notation("L", "own score", "the answer's own score, as there is no target", 1),
    "loss": Notation(
        "L", "total score", "what is differentiated in place of a loss, as there are no targets"
    ),
}


def notation(name: str, *, scored: bool = True) -> Notation:
    if not scored and name in _UNSCORED:
        return _UNSCORED[name]
    return _NOTATIONS.get(name) or _NOTATIONS[name.rpartition(".")[2].removeprefix("decoder_")]


def lane_titles(network: Network) -> dict[str, str]:
    """Says only what tells the lanes apart: nothing at all if there is just one."""
    lanes = list(network.lanes())
    has_decoder = any(layer.side == "decoder" for layer, _ in lanes)
    titles = {}
    for layer, lane in lanes:
        stack = list(dict.fromkeys(other.name for other, _ in lanes if other.side == layer.side))
        parts = [
            layer.side if has_decoder else "",
            f"layer {stack.index(layer.name) + 1}" if len(stack) > 1 else "",
            ("backward" if layer.reads_backward(lane) else "forward") if layer.bidirectional else "",
        ]
        titles[lane] = " ".join(filter(None, parts))
    return titles
