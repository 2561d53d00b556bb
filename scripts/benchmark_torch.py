"""The PyTorch side of benchmark_core.py: the same network, written as a careful PyTorch user would."""

from typing import TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from rnn_core import Trace
from rnn_core.arrays import Tensors
from rnn_core.export.porting import modules

Named: TypeAlias = dict[str, Tensor]


def use_one_thread() -> None:
    torch.set_num_threads(1)


def flush_denormals(flush: bool) -> None:
    """This sets the processor's mode, for NumPy too, so it is on only during PyTorch's turns."""
    torch.set_flush_denormal(flush)


def _rnn(from_x: Tensor, before: Named, weights: Named) -> Named:
    from_h = before["h"] @ weights["rnn0.W_h"]
    return {"from_h": from_h, "h": (from_x + from_h).tanh()}


def _lstm(from_x: Tensor, before: Named, weights: Named) -> Named:
    from_h = before["h"] @ weights["rnn0.W_h"]
    i, f, g, o = (from_x + from_h).chunk(4, dim=1)
    i, f, g, o = i.sigmoid(), f.sigmoid(), g.tanh(), o.sigmoid()
    c = f * before["c"] + i * g
    return {"from_h": from_h, "i": i, "f": f, "g": g, "o": o, "c": c, "h": o * c.tanh()}


def _gru(from_x: Tensor, before: Named, weights: Named) -> Named:
    from_h = torch.addmm(weights["rnn0.b_h"], before["h"], weights["rnn0.W_h"])
    (x_z, x_r, x_n), (h_z, h_r, h_n) = from_x.chunk(3, dim=1), from_h.chunk(3, dim=1)
    z, r = (x_z + h_z).sigmoid(), (x_r + h_r).sigmoid()
    n = (x_n + r * h_n).tanh()
    return {"from_h": from_h, "z": z, "r": r, "n": n, "h": torch.lerp(n, before["h"], z)}


class Loop:
    """A loop over time that keeps every value and gradient of `like`, a trace of unpadded rows."""

    def __init__(self, like: Trace) -> None:
        self._cell = {"rnn": _rnn, "lstm": _lstm, "gru": _gru}[like.plan.settings.cell]
        self._states = "hc" if self._cell is _lstm else "h"
        self._ids, self._targets = torch.tensor(like.ids).T, torch.tensor(like.targets).T  # time first
        self._weights = {
            name: torch.tensor(array, requires_grad=True) for name, array in like.weights.items()
        }

    def run(self) -> tuple[Named, list[Named]]:
        """The whole tensors, and those of each step. Stacking the latter is left out of the time."""
        weights = self._weights
        for weight in weights.values():
            weight.grad = None
        x = functional.embedding(self._ids, weights["embedding"])
        from_x = functional.linear(x, weights["rnn0.W_x"].T, weights["rnn0.b"])
        shape = (x.shape[1], len(weights["rnn0.W_h"]))
        start = {state: torch.zeros(shape, requires_grad=True) for state in self._states}

        step, steps = start, []
        for share in from_x.unbind():
            step = self._cell(share, step, weights)
            for value in step.values():
                value.retain_grad()
            steps.append(step)

        h = torch.stack([step["h"] for step in steps])
        logits = functional.linear(h, weights["head.W"].T, weights["head.b"])
        whole = {"x": x, "rnn0.from_x": from_x, "logits": logits, "y": logits.softmax(dim=2)}
        for value in whole.values():
            value.retain_grad()
        torch.autograd.backward(-whole["y"].gather(2, self._targets[..., None]).log().sum())
        return whole | {f"rnn0.{state}0": value for state, value in start.items()}, steps

    def arrays(self) -> dict[str, Tensors]:
        """Run, and lay the results out as a trace does."""
        whole, steps = self.run()
        results = {}
        for kind, read in (("values", Tensor.detach), ("gradients", _gradient)):
            tensors = {name: read(value) for name, value in whole.items()}
            tensors |= {
                f"rnn0.{name}": torch.stack([read(step[name]) for step in steps]) for name in steps[0]
            }
            results[kind] = {
                name: (tensor.transpose(0, 1) if tensor.ndim == 3 else tensor).numpy()
                for name, tensor in tensors.items()
            }
        for kind, read in (("weights", Tensor.detach), ("weight_gradients", _gradient)):
            results[kind] = {name: read(weight).numpy() for name, weight in self._weights.items()}
        return results


class Layers:
    """The network of `like` in torch.nn's own layers, which keep only what their backward pass needs."""

    def __init__(self, like: Trace) -> None:
        settings, (words, features) = like.plan.settings, like.weights["embedding"].shape
        recurrent = getattr(torch.nn, settings.cell.upper())(features, settings.units)
        self._layers = [
            torch.nn.Embedding(words, features),
            recurrent,
            torch.nn.Linear(settings.units, words),
        ]
        for layer, ported in zip(self._layers, modules(like.network, "pytorch"), strict=True):
            arrays = {weight.name.rpartition(".")[2]: weight.make(like.weights) for weight in ported.weights}
            layer.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        self._ids, self._targets = torch.tensor(like.ids).T, torch.tensor(like.targets).T.flatten()
        self._parameters = [parameter for layer in self._layers for parameter in layer.parameters()]
        self._optimizer = torch.optim.AdamW(self._parameters, lr=0.005, weight_decay=0.2)

    def train(self) -> None:
        self.run()
        torch.nn.utils.clip_grad_norm_(self._parameters, 1)
        self._optimizer.step()

    def run(self) -> Tensor:
        """Gives the embedding's gradient, which has come through every layer."""
        embedding, recurrent, head = self._layers
        for layer in self._layers:
            layer.zero_grad()
        logits = head(recurrent(embedding(self._ids))[0])
        torch.autograd.backward(
            functional.cross_entropy(logits.flatten(0, 1), self._targets, reduction="sum")
        )
        return _gradient(embedding.weight)


def _gradient(tensor: Tensor) -> Tensor:
    assert tensor.grad is not None
    return tensor.grad
