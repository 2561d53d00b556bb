"""The last few results that depend on weights, but not on what is typed."""

from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from hashlib import blake2b
from typing import Any, TypeVar

import numpy as np

from rnn_core.arrays import Array

Result = TypeVar("Result")


def remembered(key: Hashable, make: Callable[[], Result]) -> Result:
    slot = _slot(key)
    if not slot:
        slot.append(make())
    result: Result = slot[0]
    return result


@lru_cache(maxsize=48)
def _slot(_: Hashable) -> list[Any]:
    return []


def fingerprint(arrays: Iterable[Array]) -> bytes:
    digest = blake2b()
    for array in arrays:
        digest.update(repr(array.shape).encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.digest()
