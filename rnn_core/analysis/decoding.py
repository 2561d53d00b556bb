"""Two ways to turn guesses into a text, with every choice on record: drawing, and beam search."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from rnn_core.analysis.surprise import require_language_model
from rnn_core.arrays import Array, Tensors
from rnn_core.checks import within
from rnn_core.data import text
from rnn_core.errors import InputError
from rnn_core.network import beams
from rnn_core.network.beams import Branch
from rnn_core.network.feed import Batch, Feed
from rnn_core.network.generation import Sampling, run_free
from rnn_core.network.losses import outputs
from rnn_core.tracing.edits import Descend, Edit
from rnn_core.tracing.generated import last_read
from rnn_core.tracing.plan import Plan, make_plan
from rnn_core.tracing.predictions import as_text, as_written
from rnn_core.tracing.run import prepared

_CANDIDATES = 8


class Writer:
    """One row of a run, made ready to go on from its text. It keeps that run's weights and edits."""

    def __init__(self, asked: Plan, row: int, steps: int) -> None:
        settings = asked.settings
        if settings.readout != "decoder":
            require_language_model(asked)
            settings = replace(settings, readout="feedback", padding="post")
        within(row, len(asked.task.source.lengths), "row")
        weights = asked.network.weight_layouts
        in_the_pass = [
            edit
            for edit in settings.edits
            if not (isinstance(edit, Descend) or (isinstance(edit, Edit) and edit.tensor in weights))
        ]
        free = replace(settings, teacher_forcing=False, max_steps=steps, edits=in_the_pass, loss_steps=None)
        self.plan, self.row, self._asked = make_plan(free), row, asked

    def ready(self, begun: Sequence[int] = ()) -> tuple[Feed, Tensors, Sampling]:
        """With the outputs in `begun` taken as said."""
        free = self.plan.task.free
        assert free
        assert free.prompt.ids is not None
        _, weights, _ = prepared(self._asked)
        feed, _, _ = prepared(replace(self.plan, weights=weights))
        ids = np.array([[*free.prompt.ids[self.row, free.prompt.mask[self.row]], *begun]])
        feed = feed.repeat_row(self.row, 1).answering(Batch(np.ones(ids.shape, bool), ids))
        return feed, weights, replace(free.sampling, most=free.sampling.most[:1] - len(begun))

    @property
    def start(self) -> str:
        """What the writing follows, as it was read. A decoder's follows nothing."""
        free, tokens = self.plan.task.free, self.plan.task.source.tokens()
        if self.plan.task.decoder or not (free and tokens):
            return ""
        read = tokens[self.row][: int(free.prompt.mask[self.row].sum())]
        return self.plan.spacing.join([it for it in read if it != text.START], self.plan.settings.tokenizer)

    def name(self, output: int) -> str:
        return self.plan.task.answers.names.get(output, f"#{output}")


@dataclass(frozen=True)
class Candidate:
    id: int
    token: str
    probability: float  # as the network gives it
    chance: float  # of being drawn, after the temperature, top-k and top-p


@dataclass(frozen=True)
class Choice:
    id: int
    written: str  # with any space before it
    candidates: list[Candidate]  # the likeliest, and the one that was chosen
    possible: int  # how many outputs could have been drawn


@dataclass(frozen=True)
class Writing:
    start: str
    choices: list[Choice]
    has_ended: bool  # the last choice is the token for the end
    outputs: int


@np.errstate(all="ignore")
def write(
    writer: Writer, begun: Sequence[int], temperature: float, top_k: int | None, top_p: float, seed: int
) -> Writing:
    plan = writer.plan
    assert plan.task.free
    end = plan.task.free.sampling.end_id
    if not all(0 <= output < plan.task.answers.outputs for output in begun) or end in begun[:-1]:
        raise InputError("These are not outputs with which this model can begin. Start afresh.", "begun")
    # The last is not read unless something is to follow it.
    begun = begun[: plan.settings.max_steps]
    is_over = bool(begun) and (begun[-1] == end or len(begun) == plan.settings.max_steps)
    feed, weights, sampling = writer.ready(begun[:-1] if is_over else begun)
    sampling = replace(sampling, temperature=temperature, top_k=top_k, top_p=top_p, seed=seed)
    given, said = feed.answered.mask.shape[1], list(begun)
    first = given - 1 - (len(begun) - is_over)
    if not is_over:
        read, chosen = run_free(plan.network, weights, feed, sampling)
        feed, said = feed.answering(read), [*begun, *chosen[0, given - 1 :].tolist()]

    logits = plan.network.forward(feed, weights).values["logits"][0, first:]
    _require_finite(logits)
    written = as_written(plan, said, last_read(plan, writer.row))
    choices = [
        _choice(writer, output, piece, outputs(each.astype(float), "softmax"), sampling.chances(each))
        for output, piece, each in zip(said, written, logits, strict=True)
    ]
    return Writing(writer.start, choices, said[-1] == end, logits.shape[1])


def _choice(writer: Writer, output: int, written: str, y: Array, chances: Array) -> Choice:
    likeliest = np.argsort(-y, kind="stable")[:_CANDIDATES].tolist()
    candidates = [
        Candidate(each, writer.name(each), float(y[each]), float(chances[each]))
        for each in dict.fromkeys([*likeliest, output])
    ]
    return Choice(output, written, candidates, int(np.count_nonzero(chances)))


def _require_finite(numbers: Array) -> None:
    if not np.isfinite(numbers).all():
        raise InputError("The outputs have overflowed or are undefined, so nothing can be chosen.", "edits")


@dataclass(frozen=True)
class Twig:
    """A beginning, as the search held it at one step."""

    token: str
    parent: int | None  # its place among those of the step before
    score: float  # the log of the probability of the whole beginning
    is_kept: bool
    is_best: bool  # it leads to the best answer
    is_carried: bool  # it had ended before this step


@dataclass(frozen=True)
class Found:
    text: str
    tokens: list[str]
    scores: list[float]  # after each token
    probability: float
    has_ended: bool


@dataclass(frozen=True)
class Tree:
    start: str
    steps: list[list[Twig]]  # the kept ones, and then the best of the pruned
    candidates: list[int]  # how many were compared at each step
    answers: list[Found]  # the likeliest first
    greedy: Found


@np.errstate(all="ignore")
def beam_tree(writer: Writer, width: int) -> Tree:
    plan, (feed, weights, sampling) = writer.plan, writer.ready()
    rounds, greedy = (beams.search(plan.network, weights, feed, sampling, each) for each in (width, 1))
    best = set(rounds[-1].kept[0].path())

    def found(last: Branch) -> Found:
        ids, scores = [each.token for each in last.path()], [each.score for each in last.path()]
        written = as_text(plan, ids, last_read(plan, writer.row))
        return Found(written, list(map(writer.name, ids)), scores, math.exp(last.score), last.has_ended)

    steps = []
    before: list[Branch] = []
    for each in rounds:
        twigs = []
        for branch in [*each.kept, *each.pruned]:
            is_carried = branch in before
            origin = branch if is_carried else branch.parent
            parent = before.index(origin) if origin in before else None
            name, is_kept = writer.name(branch.token), branch in each.kept
            twigs.append(Twig(name, parent, branch.score, is_kept, branch in best, is_carried))
        steps.append(twigs)
        before = each.kept
    answers = [found(last) for last in rounds[-1].kept]
    return Tree(writer.start, steps, [each.candidates for each in rounds], answers, found(greedy[-1].kept[0]))
