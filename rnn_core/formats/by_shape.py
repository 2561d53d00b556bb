"""Chains the layers of a file that holds only weights. What shapes cannot tell is marked as a guess."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from rnn_core.errors import InputError
from rnn_core.formats.chain import Chain, Unsupported
from rnn_core.layers import Embedding

_MOST_ORDERS = 2000


@dataclass(frozen=True, eq=False)
class Piece:
    name: str
    kind: Literal["embedding", "recurrent", "normalize", "dense", "unknown"]
    inputs: int = 0
    outputs: int = 0
    add: Callable[[Chain], None] = lambda _: None


def chain_by_shape(chain: Chain, pieces: list[Piece]) -> None:
    """`pieces` are in the likeliest order. ReLU is assumed between Dense layers."""
    if not any(piece.kind == "recurrent" for piece in pieces):
        raise InputError(
            "The file holds no weights of an RNN, LSTM or GRU, so there is nothing to show.", "file"
        )
    usable = [piece for piece in pieces[:60] if piece.kind != "unknown"]
    orders = [
        order
        for order in islice(_orders([], usable), _MOST_ORDERS)
        if any(piece.kind == "recurrent" for piece in order)
    ]
    order = max(orders, key=len, default=[])
    left_out = [piece for piece in pieces if piece not in order]
    top = max((at for at, piece in enumerate(order) if piece.kind == "recurrent"), default=0)
    if any(piece.kind == "unknown" for piece in left_out):
        order = order[: top + 1]  # it may well stand between the states and the head

    chain.guessed += ["readout", "mask", "activation", "hidden_activation", "before_head", "output"]
    with chain.as_far_as_possible():
        table = next((piece for piece in left_out if piece.kind == "embedding"), None)
        if not order or (table and order[0].kind != "embedding"):
            raise Unsupported(
                f"A layer between the embedding and the rest ({', '.join(piece.name for piece in left_out)})"
            )
        for at, piece in enumerate(order):
            piece.add(chain)
            if at == top and _has_one_answer(chain, order[top + 1 :]):
                chain.readout("final")
            if piece.kind == "dense" and at > top and any(later.kind == "dense" for later in order[at + 1 :]):
                chain.activation("relu")
        if left_out:
            raise Unsupported(", ".join(piece.name for piece in left_out))


def _has_one_answer(chain: Chain, after: list[Piece]) -> bool:
    if not after or after[0].inputs != chain.width:
        return False
    first = chain.layers[0]
    predicts_words = isinstance(first, Embedding) and after[-1].outputs == first.words
    return not (predicts_words and "PyTorch" in chain.form)


def _orders(begun: list[Piece], rest: list[Piece]) -> Iterator[list[Piece]]:
    """Every way to go on so that the widths agree, the longest first."""
    width = begun[-1].outputs if begun else 0
    for piece in rest:
        # Fewer than four steps side by side are more likely several kinds of pooling, which we cannot tell.
        is_flattened = (
            begun
            and begun[-1].kind == "recurrent"
            and piece.kind == "dense"
            and piece.inputs % width == 0
            and piece.inputs > 3 * width
        )
        if not begun or (piece.kind != "embedding" and (piece.inputs == width or is_flattened)):
            yield from _orders([*begun, piece], [other for other in rest if other is not piece])
    yield begun
