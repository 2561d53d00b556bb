"""Who won a race, by what, and a likely reason. Every figure that it quotes was measured in that race."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from rnn_core.checks import counted
from rnn_core.training.measuring import Verdict, gain, score_text
from rnn_core.training.symptoms import FULL, Symptoms
from rnn_core.training.trainer import Progress, Trainer, starting_weights

_CLEARLY_SOONER = 1.5  # times as many steps
_FEWEST_TO_TIME = 50  # held-out examples. On fewer, a score jumps about too much to say when it was reached.


@dataclass(frozen=True, eq=False)
class Runner:
    """What was measured of one network in a race."""

    name: str
    parameters: int
    looks: Sequence[Progress]  # after the first step
    verdict: Verdict | None  # on its kept weights, if it has any
    has_overflowed: bool = False
    is_still_improving: bool = False
    is_tested: bool = False  # its score is on a test that the looks never saw
    before: Symptoms = field(default_factory=Symptoms)  # with its starting weights
    after: Symptoms = field(default_factory=Symptoms)  # and with those that were kept

    @classmethod
    def of(cls, name: str, trainer: Trainer) -> "Runner":
        parameters, looks = trainer.network.parameters, trainer.looks[1:]
        if not trainer.has_weights_to_keep:
            return cls(name, parameters, looks, None, has_overflowed=True)
        return cls(
            name,
            parameters,
            looks,
            trainer.final_verdict(),
            has_overflowed=trainer.ending == "overflow",
            is_still_improving=not trainer.settled and trainer.improved_at >= 0.9 * trainer.steps,
            is_tested=bool(trainer.parts.test),
            before=trainer.symptoms_with(starting_weights(trainer.network, trainer.recipe)),
            after=trainer.symptoms_with(trainer.kept.weights),
        )

    @property
    def result(self) -> Verdict:
        assert self.verdict is not None
        return self.verdict

    @property
    def score(self) -> str:
        return score_text(self.result.measure)

    @property
    def training_loss(self) -> float:
        return float(np.mean([look.loss or 0 for look in self.looks[-3:]]))

    def steps_to(self, level: float) -> float:
        """Until its held-out score was first this good."""
        return next((look.step for look in self.looks if gain(look.held_out.measure, level) >= 0), math.inf)


@dataclass(frozen=True)
class Outcome:
    winner: str | None
    by: Literal["score", "speed"] | None
    headline: str
    reasons: list[str]  # one for each runner that was left behind
    basis: str  # what the comparison rests on


def outcome(runners: Sequence[Runner]) -> Outcome:
    finishers = [runner for runner in runners if runner.verdict]
    if not finishers:
        return Outcome(None, None, "No winner: the numbers overflowed in every network.", [], "")
    best = max(finishers, key=lambda runner: runner.result.merit[0] or gain(runner.result.measure, 0))
    measure, basis = best.result.measure, _basis(runners, best)
    if not _beats_the_baseline(best.result):
        headline = (
            f"No winner: the best {measure.name}, {best.score}, is not clearly better than the baseline's "
            f"{score_text(measure, measure.baseline)}."
        )
        return Outcome(None, None, headline, [], basis)

    level = [runner for runner in finishers if runner is best or not _is_ahead(best.result, runner.result)]
    by: Literal["score", "speed"] | None
    if len(level) == 1:
        leaders, by = level, "score"
        others = [f"{runner.score} for {runner.name}" for runner in finishers if runner is not best]
        against = f", against {_listed(others)}" if others else ""
        headline = f"{best.name} wins on {measure.name}: {best.score}{against}."
    else:
        leaders, headline = _by_speed(level)
        by = "speed" if len(leaders) == 1 else None
    leader = best if best in leaders else leaders[0]
    reasons = [_reason(runner, leader) for runner in runners if runner not in leaders]
    return Outcome(leader.name if by else None, by, headline, reasons, basis)


def _beats_the_baseline(verdict: Verdict) -> bool:
    measure = verdict.measure
    if not verdict.merit[0]:  # an error, or a share of 0
        return gain(measure, measure.baseline) > 0.02 * measure.baseline
    # The best of many looks, by the best of several runners, is ahead by more than the usual luck.
    luck = 3 * math.sqrt(measure.baseline * (1 - measure.baseline) / measure.examples)
    return gain(measure, measure.baseline) > luck


def _is_ahead(one: Verdict, other: Verdict) -> bool:
    """By more than two standard errors, compared example by example."""
    gaps = one.marks - other.marks
    return bool(gaps.sum() > 2 * np.sqrt((gaps**2).sum()))


def _by_speed(level: list[Runner]) -> tuple[list[Runner], str]:
    """Among runners whose scores cannot be told apart: those that got there first, and a headline."""
    measure = level[0].result.measure
    lowest = min(level, key=lambda runner: gain(runner.result.measure, 0)).result.measure.value
    mark = lowest - 0.02 * (lowest - measure.baseline)  # the last few examples fall into place by luck
    steps = [runner.steps_to(mark) for runner in level]
    scores = _listed([f"{runner.name} {runner.score}" for runner in level])
    is_tie = len({runner.result.measure.value for runner in level}) == 1
    undecided = f"A tie on {measure.name}: {scores}." if is_tie else f"Too close to call: {scores}."
    if measure.examples < _FEWEST_TO_TIME or level[0].is_tested or math.inf in steps:
        return level, undecided

    timed = sorted(zip(steps, level, strict=True), key=lambda pair: pair[0])
    leaders = [runner for taken, runner in timed if taken < _CLEARLY_SOONER * timed[0][0] + 5]
    times = _listed([f"{taken:,} for {runner.name}" for taken, runner in timed])
    pace = f"Steps to reach {score_text(measure, mark)}: {times}."
    if len(leaders) == 1:
        return leaders, f"{leaders[0].name} wins on speed, since the scores are level: {scores}. {pace}"
    names = _listed([runner.name for runner in leaders])
    return leaders, f"{undecided} {names} also learned at about the same pace. {pace}"


def _reason(runner: Runner, leader: Runner) -> str:
    if runner.has_overflowed:
        return f"{runner.name} dropped out at step {runner.looks[-1].step:,}, when its numbers overflowed."
    if cause := _likely_cause(runner, leader):
        reason = f"Why {runner.name} probably fell behind: {cause}"
    else:
        reason = f"Nothing that was measured says why {runner.name} fell behind."
    if runner.is_still_improving and _is_ahead(leader.result, runner.result):
        return f"{reason} It was still improving, so a longer race may end otherwise."
    return reason


def _likely_cause(runner: Runner, leader: Runner) -> str | None:
    """The first explanation that the measurements bear out."""
    if leader.after.attends and not runner.after.attends and (lengths := runner.result.by_length):
        short, long = lengths[0], _longer_half(runner)
        if long < min(short.right, _longer_half(leader)) - 0.2:
            return (
                f"all that it has read has to fit in one state. It gets {short.right:.0%} of the shortest "
                f"inputs right, but {long:.0%} of those from {lengths[len(lengths) // 2].shortest} "
                f"steps on, against {_longer_half(leader):.0%} for {leader.name}."
            )
    if leader.after.reach > 0.05:  # or the first step may not matter to this task at all
        moments = {"Before": (runner.before, leader.before), "After": (runner.after, leader.after)}
        for when, (its, leaders) in moments.items():
            if its.reach < min(0.01, leaders.reach / 5):
                return (
                    f"its gradient vanished. {when} training, {_share(its.reach)} of it reached an "
                    f"example's first step, against {_share(leaders.reach)} in {leader.name}."
                )
    if _surge(runner) > max(10, 3 * _surge(leader)):
        return (
            f"its training was unsteady. Its gradient surged to {_surge(runner):,.0f} times its usual "
            f"length, against {_surge(leader):,.1f} times in {leader.name}."
        )
    scored_worse = _is_ahead(leader.result, runner.result)
    if scored_worse and runner.training_loss <= leader.training_loss:
        return (
            f"it learned its examples by heart. Its loss on them ended at {runner.training_loss:.2g}, "
            f"against {leader.training_loss:.2g} for {leader.name}."
        )
    if scored_worse and leader.after.carried > runner.after.carried == 0:
        return "it has no memory. No step reads a state from the step before."
    if scored_worse and leader.after.carried > 8 * runner.after.carried:
        return (
            f"it has less room to remember in. It carries {runner.after.carried:,} numbers from step to "
            f"step, against {leader.after.carried:,} in {leader.name}."
        )
    if scored_worse and runner.after.is_linear and not leader.after.is_linear:
        return (
            "its state has no say in its own update. Each step only scales the state and adds to it, by "
            f"amounts that the input sets, while in {leader.name} they depend on the state too."
        )
    ceiling = runner.after.greatest_state
    if scored_worse and runner.after.full_share > 0.15 and leader.after.greatest_state > 3 * ceiling:
        return (
            f"its state ran out of room. It never passed ±{ceiling:.2f}, and {runner.after.full_share:.0%} "
            f"of its values were beyond ±{FULL * ceiling:.2f}, while {leader.name}'s grew to "
            f"{leader.after.greatest_state:.1f}."
        )
    if leader.parameters > 1.5 * runner.parameters:
        sizes = f"{runner.parameters:,} parameters, against {leader.parameters:,} in {leader.name}"
        return f"it has less to learn with, {sizes}."
    return None


def _longer_half(runner: Runner) -> float:
    """The share that it gets right, of the longer inputs."""
    groups = runner.result.by_length[len(runner.result.by_length) // 2 :]
    return float(np.average([each.right for each in groups], weights=[each.examples for each in groups]))


def _surge(runner: Runner) -> float:
    """The greatest length of the gradient, as a multiple of its usual length until then."""
    lengths = [look.gradient_norm for look in runner.looks if look.gradient_norm]
    return max((lengths[at] / float(np.median(lengths[:at])) for at in range(3, len(lengths))), default=1)


def _basis(runners: Sequence[Runner], best: Runner) -> str:
    steps = counted(max(runner.looks[-1].step for runner in runners), "step")
    who = "Each that finished" if any(runner.has_overflowed for runner in runners) else "Each"
    examples = counted(best.result.measure.examples, f"held-out {best.result.measure.of}")
    return (
        f"{who} took {steps} on the same batches, and was scored on the same {examples}. "
        "Another seed may change the order."
    )


def _share(share: float) -> str:
    if share < 1e-6:
        return "less than a millionth"
    return f"{np.format_float_positional(100 * share, 2, fractional=False, trim='-')}%"


def _listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
