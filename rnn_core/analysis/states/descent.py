"""Damped Newton steps that lower the speed |step(s) − s|, from many starts at once.

Unlike running the network, they also come to the points that push states away.
"""

import numpy as np

from rnn_core.analysis.states.step import Step
from rnn_core.arrays import Array, length

MOST_ROUNDS = 40  # for one start
_STILL = 1e-9  # the speed of a fixed point


class Descent:
    def __init__(self, step: Step, rounds: int, slow_speed: float) -> None:
        self._step, self._slow_speed = step, slow_speed
        self.rounds = rounds  # that are left, over all starts
        self.fixed: list[Array] = []
        self.slow: list[Array] = []  # each start's first point below `slow_speed`
        self.unfinished = 0

    def follow(self, points: Array) -> None:
        moves = self._step(points) - points
        damping, was_slow = np.full(len(points), 0.03), np.zeros(len(points), bool)
        for turn in range(MOST_ROUNDS + 1):
            speeds = length(moves)
            is_slow = speeds < self._slow_speed
            self.fixed += list(points[speeds < _STILL])
            self.slow += list(points[is_slow & ~was_slow & (speeds >= _STILL)])
            # One that has been refused many times over lies in a hollow of the speed, and will not reach 0.
            going = (speeds >= _STILL) & (speeds < 1e30) & (damping < 1e3)
            points, moves, speeds, damping = points[going], moves[going], speeds[going], damping[going]
            was_slow = (was_slow | is_slow)[going]
            if not 0 < len(points) <= self.rounds or turn == MOST_ROUNDS:
                break
            self.rounds -= len(points)

            tried = points + self._newton_steps(points, moves, damping)
            new_moves = self._step(tried) - tried
            is_better = length(new_moves) < speeds
            points[is_better], moves[is_better] = tried[is_better], new_moves[is_better]
            damping = np.maximum(damping * np.where(is_better, 0.2, 6), 1e-14)
            is_stuck = is_better & (length(new_moves) > 0.995 * speeds) & (damping < 1e-4)
            damping[is_stuck] = np.inf
        self.unfinished += len(points)

    def _newton_steps(self, points: Array, moves: Array, damping: Array) -> Array:
        """Levenberg and Marquardt's: more damping gives a shorter step, which goes more straight downhill."""
        steps, identity = np.empty_like(points), np.eye(self._step.entries)
        most = max(1, 200_000 // identity.size)
        for at in range(0, len(points), most):
            part = slice(at, at + most)
            slopes = np.nan_to_num(self._step.jacobians(points[part]) - identity).clip(-1e6, 1e6)
            turned = slopes.swapaxes(1, 2)
            square = turned @ slopes
            least = 1e-14 * square.max(axis=(1, 2))  # less would be lost in rounding
            square += np.maximum(damping[part], least)[:, None, None] * identity
            steps[part] = -np.linalg.solve(square, turned @ moves[part, :, None])[..., 0]
        return steps
