"""PyTorch's files, written without PyTorch."""

import io
import zipfile

import numpy as np

_RANDOM = np.random.default_rng(0)


def _random(*shape):
    return _RANDOM.uniform(-0.8, 0.8, shape)


def linear(inputs, outputs):
    return {"weight": _random(outputs, inputs), "bias": _random(outputs)}


def conv(inputs, outputs):
    return {"weight": _random(outputs, inputs, 3), "bias": _random(outputs)}


def embedding(words, features):
    return {"weight": _random(words, features)}


def batch_norm(width):
    return {name: 1 + _random(width) for name in ("weight", "bias", "running_mean", "running_var")}


def lstm(inputs, units, layers=1):
    return {
        f"weight_{part}_l{depth}": _random(4 * units, width)
        for depth in range(layers)
        for part, width in (("ih", units if depth else inputs), ("hh", units))
    }


def state(**modules):
    return {f"{module}.{name}": array for module, own in modules.items() for name, array in own.items()}


class _Scripted(dict):
    """A TorchScript module, by its attributes."""


def torchscript_file(modules):
    return torch_file(_Scripted({name: _Scripted(own) for name, own in modules.items()}))


def torch_file(saved, storage="Float"):
    """Of dicts, lists, strings, integers and arrays."""
    storages = []

    def pickled(part):
        if isinstance(part, np.ndarray):
            storages.append(array := part.astype("<f4"))
            kept = (
                f"(Vstorage\nctorch\n{storage}Storage\nV{len(storages) - 1}\nVcpu\nI{array.size}\ntQ".encode()
            )
            view = pickled(array.shape) + pickled([stride // 4 for stride in array.strides])
            return b"ctorch._utils\n_rebuild_tensor_v2\n(" + kept + b"I0\n" + view + b"tR"
        if isinstance(part, dict):
            items = b"(" + b"".join(pickled(each) for pair in part.items() for each in pair) + b"d"
            return b"c__torch__\nModule\n)\x81" + items + b"b" if isinstance(part, _Scripted) else items
        if isinstance(part, list | tuple):
            return b"(" + b"".join(map(pickled, part)) + b"l"
        return f"{'V' if isinstance(part, str) else 'I'}{part}\n".encode()

    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("model/data.pkl", pickled(saved) + b".")
        for key, array in enumerate(storages):
            archive.writestr(f"model/data/{key}", array.tobytes())
        if isinstance(saved, _Scripted):
            archive.writestr("model/constants.pkl", b").")
    return file.getvalue()
