"""A stored set of measurements comes back with the very numbers that went in."""

import numpy as np
import pytest

from app.storage import dataset_files
from rnn_core.data.sets.hints import Hints
from rnn_core.data.sets.reading import read_dataset


@pytest.mark.parametrize("scale", [1, 0.1, -1, 300], ids=["pixels", "fractions", "negative", "past a byte"])
def test_series_of_unequal_lengths_are_stored_exactly(scale, tmp_path):
    rows = [["ab"[row % 2], *(scale * (row + 2 * at) for at in range(20 - row % 3))] for row in range(30)]
    table = "\n".join(",".join(map(str, row)) for row in rows)
    dataset, _ = read_dataset(table.encode(), "rows.csv", Hints(kind="rows"))
    (path := tmp_path / "stored").write_bytes(dataset_files.to_bytes(dataset))

    assert dataset_files.heading_of(path)[0].version == 2
    stored = dataset_files.read(path).examples
    assert [[label, *np.ravel(steps)] for steps, label in stored] == rows
