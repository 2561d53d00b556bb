"""Data sets that were uploaded, kept as they were read."""

from hashlib import sha256
from pathlib import Path

from rnn_core.data.sets.dataset import Dataset
from rnn_core.data.tasks.builtin import BUILT_IN, DISTRACTORS

from ..config import Config
from ..http.errors import Refusal
from . import dataset_files
from .dataset_files import Heading
from .folder import DATASETS, Folder


class Datasets:
    def __init__(self, config: Config) -> None:
        self._own = Folder(config.folder / DATASETS, ".jsonl", config.max_stored)

    def headings(self) -> dict[str, tuple[Heading, bool]]:
        """A damaged file is listed too, so that it can be deleted."""
        paths = {dataset_id: self._own.find(dataset_id) for dataset_id in self._own.ids()}
        return {dataset_id: dataset_files.heading_of(path) for dataset_id, path in paths.items() if path}

    def path(self, dataset_id: str) -> Path:
        if path := self._own.find(dataset_id):
            return path
        message = f"No such data set is stored. Upload its file, or choose one of: {', '.join(BUILT_IN)}."
        raise Refusal(404, message, "not_found", "dataset")

    def open(self, dataset_id: str, distractors: int = DISTRACTORS) -> Dataset:
        if dataset_id in BUILT_IN:
            return BUILT_IN[dataset_id].dataset(distractors)
        return dataset_files.read(self.path(dataset_id))

    def save(self, content: bytes) -> str:
        """The id comes from the content, so the same upload twice is stored once."""
        self._own.write(dataset_id := sha256(content).hexdigest()[:12], content)
        return dataset_id

    def delete(self, dataset_id: str) -> None:
        if dataset_id in BUILT_IN:
            raise Refusal(403, "A built-in task cannot be deleted.", "built_in", "dataset")
        self.path(dataset_id)
        self._own.delete(dataset_id)
