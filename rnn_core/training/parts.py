"""A data set in its parts: what is trained on, what the weights are chosen by, and what gives the score."""

from functools import cached_property

import numpy as np

from rnn_core.data.ngrams import NGrams
from rnn_core.data.sets.dataset import Dataset, Example
from rnn_core.data.sets.series import windows
from rnn_core.model.trained import ReadoutName
from rnn_core.training import streams
from rnn_core.training.encoding import Encoded, fit_interface, split
from rnn_core.training.measuring import ForecastJudge, Judge, StreamJudge
from rnn_core.training.recipe import Recipe
from rnn_core.training.streams import Stream

AnyJudge = Judge | StreamJudge | ForecastJudge

# Below both, luck decides which step does best on what is held out. A long text holds many answers.
_EXAMPLES_TO_CHOOSE, _ANSWERS_TO_CHOOSE = 50, 1000


class Parts:
    def __init__(self, dataset: Dataset, recipe: Recipe, readout: ReadoutName) -> None:
        self._dataset, self._recipe = dataset, recipe
        self.examples, self.held_out = split(dataset, recipe.validation, recipe.seed)
        self.interface = interface = fit_interface(dataset, self.examples, readout, recipe.max_words)
        self.outputs = len(interface.labels) or len(interface.decoder_vocabulary or interface.vocabulary) + 1
        if dataset.line and dataset.medium:
            self.outputs = dataset.medium.horizon

    @cached_property
    def training(self) -> Encoded | Stream:
        if self.interface.is_stream:
            return Stream.of(self.examples, self.interface, self._recipe.chunk)
        return Encoded.of(self.examples, self.interface)

    @cached_property
    def judge(self) -> AnyJudge:
        return self.judge_of(self.held_out)

    @cached_property
    def own_judge(self) -> AnyJudge | None:
        """Where too few examples are held out to steer by, the run follows those that it trains on."""
        if not isinstance(self.judge, Judge):
            return None
        answers = sum(target.size for target in self.judge.held_out.targets)
        is_too_few = len(self.held_out) < _EXAMPLES_TO_CHOOSE and answers < _ANSWERS_TO_CHOOSE
        return self.judge_of(self.examples) if is_too_few else None

    @cached_property
    def test(self) -> list[Example]:
        """The end of a series or of a running text. It chooses nothing, and only gives the score."""
        line, medium = self._dataset.line, self._dataset.medium
        if line and medium:
            return windows(line, medium, line.unseen_from)
        if self.interface.is_stream:
            return streams.divided(self._dataset.examples, self._recipe.validation)[2]
        return []

    def judge_of(self, examples: list[Example]) -> AnyJudge:
        if isinstance(self.training, Stream):
            stream = Stream.of(examples, self.interface, self._recipe.chunk)
            return StreamJudge(self.training, stream, self.outputs)
        if self._dataset.line:
            return ForecastJudge(self.training, examples)
        return Judge(self.training, Encoded.of(examples, self.interface), self.outputs)

    def ngrams(self) -> NGrams | None:
        if self._dataset.task not in ("generate", "stream"):
            return None
        pairs = zip(self.training.sources, self.training.targets, strict=True)
        return NGrams.of([np.append(source[:1], targets) for source, targets in pairs], self.outputs)
