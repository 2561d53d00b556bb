"""What goes on inside a network on one batch, as a few figures that can explain how its training went."""

from dataclasses import dataclass
from math import prod

import numpy as np

from rnn_core.arrays import Tensors
from rnn_core.network.feed import Feed
from rnn_core.network.graph import Network
from rnn_core.network.losses import Objective
from rnn_core.tracing.design import attention_of
from rnn_core.tracing.run import differentiate

FULL = 0.9  # of the greatest value that a state takes


@dataclass(frozen=True)
class Symptoms:
    reach: float = 1  # the gradient's length at an example's first step, as a share of its greatest
    greatest_state: float = 1  # in size, among all that the cells carry from step to step
    full_share: float = 0  # of the states' values, those that are nearly as large as that
    carried: int = 1  # how many numbers go from one step to the next
    attends: bool = False  # its answer can look back at every step
    is_linear: bool = False  # no state has a say in how it is updated


@np.errstate(all="ignore")
def symptoms(network: Network, weights: Tensors, feed: Feed, objective: Objective) -> Symptoms:
    _, back = differentiate(network, weights, feed, objective, of_weights=False)
    lengths = np.linalg.norm(back.gradients["x"].astype(float), axis=-1)
    reach = np.median(lengths[:, 0] / np.maximum(lengths.max(axis=1), 1e-300))
    sizes = np.hstack(
        [
            np.abs(back.forward.values[f"{lane}.{state}"][feed.on(layer.side).mask]).ravel()
            for layer, lane in network.lanes()
            for state in layer.cell.states
        ]
    )
    cells = [layer.cell for layer, _ in network.lanes()]
    return Symptoms(
        float(reach),
        float(sizes.max()),
        float(np.mean(sizes > FULL * sizes.max())),
        carried=sum(prod(cell.shapes[state]) for cell in cells for state in cell.remembered),
        attends=attention_of(network) != "none",
        is_linear=len(cells) == 1 and cells[0].is_linear,
    )
