"""The map of the states, its fixed points, and probes."""

from collections import Counter

import numpy as np
import pytest

import rnn_core
from rnn_core import InputError, cells
from rnn_core.analysis.states.population import by_likeness
from rnn_core.analysis.states.view import Look, View
from tests.support import FOUR_SENTENCES, assert_close, exact, random_weights


def on(model, *texts, **settings):
    return rnn_core.trace(list(texts), model=rnn_core.load(model), **settings)


def test_two_units_that_each_hold_a_bit_have_nine_fixed_points():
    found = rnn_core.fixed_points(exact(["a"], units=2, equations="h = tanh(2 * h_prev)"))
    assert Counter(point.kind for point in found.points) == {"stable": 4, "saddle": 4, "source": 1}
    assert found.slow == found.left_out == []
    for point in found.points:
        state = np.array(point.state)
        assert_close(np.tanh(2 * state), state, 1e-7)
        slopes = np.sort(2 * (1 - state**2))[::-1]
        assert_close(np.array(point.eigenvalues)[:, 0], slopes, 1e-6)
        assert_close(point.times, 1 / np.abs(np.log(slopes)), 1e-6)


def test_the_flip_flop_is_a_cube():
    run = on("flip_flop", "A.b.")
    points = rnn_core.fixed_points(run).points
    assert Counter(point.unstable for point in points) == {0: 8, 1: 12, 2: 6, 3: 1}
    corners = np.array([point.state for point in points[:8]])
    answers = (corners @ run.weights["head.W"] + run.weights["head.b"]).argmax(axis=1)
    assert sorted(answers) == list(range(8))


@pytest.mark.parametrize("cell", cells.CELLS)
def test_a_step_is_the_runs_own_and_its_jacobian_agrees_with_finite_differences(cell):
    settings = {"texts": ["a b c"], "cell": cell, "units": 3}
    run = exact(**settings, weights=random_weights(exact(**settings), np.random.default_rng(0)))
    view = View(run, Look(among="batch", word="c"))
    step, (_, before, after) = view.step, view.cloud.visits.whole
    assert_close(step(before[None])[0], after, 1e-10)
    nudges = 1e-6 * np.eye(step.entries)
    assert_close(
        step.jacobians(before[None])[0], (step(before + nudges) - step(before - nudges)).T / 2e-6, 1e-6
    )


def test_a_search_that_is_too_large_says_so():
    found = rnn_core.fixed_points(rnn_core.trace(["a b"], cell="lstm", units=600), among="batch")
    assert (found.points, found.starts) == ([], 0)
    assert "too large to search" in found.left_out[0]


def test_the_axes_stay_put_and_the_path_is_the_projected_state():
    one, other = (on("sentiment", text) for text in ("not great", "not great but the music was lovely"))
    first, second = rnn_core.state_map(one), rnn_core.state_map(other)
    assert (first.cloud.x, first.across) == (second.cloud.x, second.across)
    assert_close([stop.at for stop in first.path], [stop.at for stop in second.path[:3]], 1e-6)
    assert first.across.share == pytest.approx(0.83, abs=0.01)
    units = rnn_core.state_map(one, "rnn0_back.c", axes="units", units=(5, 2))
    assert [stop.token for stop in units.path] == ["", "great", "not"]
    assert_close([stop.at for stop in units.path[1:]], one.values["rnn0_back.c"][0, ::-1][:, [5, 2]])


def test_regions_are_drawn_only_where_they_are_the_heads_answers():
    run = exact(FOUR_SENTENCES, units=2, readout="final", outputs=4, seed=3)
    regions = rnn_core.state_map(run).regions
    assert len(regions) > 1
    for region in regions:
        logits = np.mean(region.corners, axis=0) @ run.weights["head.W"] + run.weights["head.b"]
        assert region.answer == f"#{logits.argmax()}"
    assert rnn_core.state_map(exact(FOUR_SENTENCES, units=5, readout="final", outputs=4)).regions == []


def test_the_flow_is_exact_only_where_the_plane_is_the_whole_state():
    run = exact(["a b"], units=2)
    flow, weights = rnn_core.state_map(run, word="b").flow, run.weights
    sums = run.values["x"][0, 1] @ weights["rnn0.W_x"] + flow.starts @ weights["rnn0.W_h"] + weights["rnn0.b"]
    assert flow.is_exact
    assert_close(flow.ends, np.tanh(sums), 1e-9)
    assert not rnn_core.state_map(exact(["a b"], units=2, cell="lstm"), flow=True).flow.is_exact


def test_units_that_move_alike_stand_together():
    random = np.random.default_rng(0)
    groups = random.permutation(np.arange(12) % 3)
    order = by_likeness(random.normal(size=(200, 3))[:, groups] + 0.2 * random.normal(size=(200, 12)))
    assert sorted(order) == list(range(12))
    assert np.count_nonzero(np.diff(groups[order])) == 2


def test_a_gates_shares_are_counted_over_real_steps():
    run = on("brackets", "((x))", "()")
    forget = next(gate for gate in rnn_core.population(run, among="batch").gates if gate.name == "rnn0.f")
    assert_close(forget.open, (run.values["rnn0.f"][run.mask] > 0.9).mean(axis=0))


def test_a_probe_reads_the_depth_and_not_its_shuffled_control():
    probe = rnn_core.probe(on("brackets", "()"), {"(": 1, ")": -1}, "rnn0.c")
    assert probe.score > 0.95
    assert abs(probe.control) < 0.05


def test_a_probe_cannot_learn_its_rows_by_heart():
    random = np.random.default_rng(0)
    texts = [" ".join(map(str, row)) for row in random.integers(0, 99, (30, 4))] * 2
    labels = list(random.choice(["yes", "no"], 30)) * 2
    probe = rnn_core.probe(rnn_core.trace(texts, units=64), labels)
    assert probe.rows == 30
    assert probe.score < 0.8


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ([1, 2, 3], "4 rows"),
        ([[1], 2, 3, 4], "4 steps, but 1 value"),
        ("label", "no labels"),
        ([1] * 4, "same"),
    ],
)
def test_a_target_that_does_not_fit_is_refused(target, cause):
    with pytest.raises(InputError, match=cause):
        rnn_core.probe(rnn_core.trace(FOUR_SENTENCES), target)


def test_the_figures_hold_the_answers_and_no_markup():
    run = rnn_core.trace(["<b>a b", "c", "d", "e"], cell="gru", units=2, tokenizer="characters")
    drawn, points = rnn_core.state_map(run, flow=True, among="batch"), rnn_core.fixed_points(run)
    figure = drawn.figure("token", points)
    [path] = [each for each in figure.data if each.name == "path"]
    assert list(path.x) == [stop.at[0] for stop in drawn.path]
    assert "&lt;" in path.text
    assert list(points.figure().data[-1].x) == [real for real, _ in points.points[0].eigenvalues]
    population = rnn_core.population(run)
    assert population.gates[0].shut in [list(each.x) for each in population.figure().data]
    probe = rnn_core.probe(run, "step")
    assert probe.read in [list(each.y) for each in probe.figure().data]
