"""What torch.save writes, as a zip or in the older way: a pickle, and the storages it points into."""

import io
import mmap
import struct
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from rnn_core import limits
from rnn_core.arrays import Array, Tensors
from rnn_core.errors import InputError
from rnn_core.formats.pickles import Call, read_pickle

OLD_MAGIC = 0x1950A86A20F9469CFC6C
_TENSORS = ("torch._utils._rebuild_tensor", "torch._utils._rebuild_tensor_v2")
_PARAMETERS = (
    "torch._utils._rebuild_parameter",
    "torch._utils._rebuild_parameter_with_state",
    "torch.nn.parameter.Parameter",
)
_STORAGES = {
    "Float": "f4",
    "Double": "f8",
    "Half": "f2",
    "BFloat16": "u2",
    "Long": "i8",
    "Int": "i4",
    "Short": "i2",
    "Byte": "u1",
    "Char": "i1",
    "Bool": "?",
}
_DTYPES = {f"torch.{place}{kind}Storage": code for kind, code in _STORAGES.items() for place in ("", "cuda.")}
_MOST_MODULES = 10_000


@dataclass
class Saved:
    """A state dict, and whatever else the file held."""

    tensors: Tensors
    is_in_order: bool = True  # that in which the modules were defined
    modules: dict[str, Call | None] = field(
        default_factory=dict
    )  # by name; their objects, if they were saved
    around: Any = None  # the checkpoint


def from_zip(archive: zipfile.ZipFile, pickle_name: str) -> Saved:
    root, names = pickle_name.removesuffix("data.pkl"), archive.namelist()
    if f"{root}constants.pkl" in names:
        raise InputError(
            "This is a TorchScript program. Save torch.save(model.state_dict(), path) instead.", "file"
        )
    order = ">" if f"{root}byteorder" in names and archive.read(f"{root}byteorder") == b"big" else "<"
    saved = read_pickle(io.BytesIO(archive.read(pickle_name)))
    return _state(
        saved, cache(lambda key, code: np.frombuffer(archive.read(f"{root}data/{key}"), order + code))
    )


def from_old_format(path: Path) -> Saved:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        _, _, _, saved, keys = (read_pickle(content) for _ in range(5))
        codes = {
            call.arguments[2]: _dtype(call)
            for call in _calls(saved)
            if call.name == "persistent" and call.arguments[0] == "storage"
        }
        storages = {}
        for key in keys:
            [count] = struct.unpack("<Q", content.read(8))
            storages[key] = np.frombuffer(
                content.read(count * np.dtype(codes[key]).itemsize), f"<{codes[key]}", count
            )
    return _state(saved, lambda key, _: storages[key])


def _calls(saved: Any) -> Iterator[Call]:
    waiting, seen = [saved], set()
    while waiting:
        if id(part := waiting.pop()) not in seen and isinstance(part, Call | dict | list):
            seen.add(id(part))
            if isinstance(part, Call):
                yield part
                waiting += [part.arguments, part.state, part.items]
            else:
                waiting += part.values() if isinstance(part, dict) else part


def _dtype(storage: Call) -> str:
    if (name := storage.arguments[1].name) not in _DTYPES:
        raise InputError(
            f"The weights are kept as {name[:60]}. Save the model as float32, without quantization.", "file"
        )
    return _DTYPES[name]


def _state(saved: Any, storage: Callable[[Any, str], Array]) -> Saved:
    """A checkpoint may keep the state dict, or the module, under any key."""
    candidates = [saved]
    for candidate in candidates:
        entries, modules = _flattened(candidate)
        if any(str(name).rpartition(".")[2].startswith("weight_hh") for name in entries):
            limits.PARAMETERS.check(sum(prod(call.arguments[2]) for call in entries.values()), "file")
            return Saved(
                {str(name): _tensor(call, storage) for name, call in entries.items()}, True, modules, saved
            )
        if isinstance(candidate, dict | list) and len(candidates) < 1000:
            parts = candidate.values() if isinstance(candidate, dict) else candidate
            candidates += [part for part in parts if isinstance(part, dict | list | Call)][:100]
    return Saved({})


def _flattened(part: Any) -> tuple[dict[str, Call], dict[str, Call | None]]:
    modules: dict[str, Call | None] = {}
    entries: dict[str, Any] = {}
    if isinstance(part, dict):
        entries, extra = part, getattr(part, "state", None)
        modules = dict.fromkeys(map(str, extra.get("_metadata", ()))) if isinstance(extra, dict) else {}
    waiting = [("", part)]
    while waiting and len(modules) < _MOST_MODULES:
        prefix, module = waiting.pop()
        if (
            isinstance(module, Call)
            and isinstance(module.state, dict)
            and "_modules" in module.state
            and len(prefix) < 500
        ):
            modules[prefix.rstrip(".")] = module
            for group in ("_parameters", "_buffers"):
                entries |= {f"{prefix}{name}": value for name, value in module.state.get(group, {}).items()}
            waiting += [
                (f"{prefix}{name}.", child) for name, child in reversed(module.state["_modules"].items())
            ]
    bare = {
        name: value.arguments[0] if isinstance(value, Call) and value.name in _PARAMETERS else value
        for name, value in entries.items()
    }
    return {
        name: value for name, value in bare.items() if isinstance(value, Call) and value.name in _TENSORS
    }, modules


def _tensor(call: Call, storage: Callable[[Any, str], Array]) -> Array:
    """A tensor is a view: cuDNN keeps all of a layer's weights in one storage."""
    kept, offset, shape, strides, *_ = call.arguments
    code = _dtype(kept)
    numbers = storage(kept.arguments[2], code)
    if len(kept.arguments) > 5 and kept.arguments[5]:  # the oldest files have views of storages too
        offset += kept.arguments[5][1]
    if min([offset, *shape, *strides]) < 0:
        raise ValueError("a tensor lies outside its storage")
    size = numbers.itemsize  # NumPy checks that the view stays inside the buffer
    view: Array = np.ndarray(
        shape, numbers.dtype, numbers, offset * size, [stride * size for stride in strides]
    )
    return from_bfloat16(view) if code == "u2" else view


def from_bfloat16(bits: Array) -> Array:
    """It is the upper half of a float32."""
    return (bits.astype(np.uint32) << 16).view(np.float32)
