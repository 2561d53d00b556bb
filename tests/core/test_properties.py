"""What must hold for any weights and any batch."""

import numpy as np
import pytest

import rnn_core
from tests.support import CELLS, FOUR_SENTENCES, assert_close, exact, random_weights

pytestmark = pytest.mark.parametrize("cell", CELLS)

STACKS = pytest.mark.parametrize(
    "stack", [{}, {"layers": 2, "bidirectional": True}], ids=["single", "two_way"]
)


def random_case(seed, **settings):
    """Rows of different lengths, a target for each token, and a model whose padding row is not zero."""
    random = np.random.default_rng(seed)
    ids = [random.integers(1, 7, length).tolist() for length in random.permutation([1, 2, 4, 5])]
    targets = [random.integers(0, 3, len(row)).tolist() for row in ids]
    model = {"vocab_size": 7, "outputs": 3, "units": 3} | settings
    return ids, targets, model | {"weights": random_weights(exact(ids=ids, **model), random)}


@STACKS
@pytest.mark.parametrize("padding", ["post", "pre"])
@pytest.mark.parametrize("seed", range(3))
def test_masked_padding_changes_nothing(cell, stack, padding, seed):
    ids, targets, model = random_case(seed, cell=cell, **stack)
    tight = exact(ids=ids, targets=targets, **model)
    loose = exact(ids=ids, targets=targets, max_len=9, padding=padding, **model)

    assert loose.loss == pytest.approx(tight.loss)
    assert_close(loose.values["y"][loose.mask], tight.values["y"][tight.mask])
    for kind in ("final", "weight_gradients"):
        for name, array in getattr(tight, kind).items():
            assert_close(getattr(loose, kind)[name], array, name=name)
    assert not loose.gradients["x"][~loose.mask].any()
    assert not loose.step_losses[~loose.mask].any()


def test_unmasked_padding_is_read_and_learned(cell):
    ids, targets, model = random_case(0, cell=cell, mask=False)
    tight = exact(ids=ids, targets=targets, **model)
    loose = exact(ids=ids, targets=targets, max_len=9, padding="pre", **model)

    assert loose.loss != pytest.approx(tight.loss)
    assert loose.weight_gradients["embedding"][0].all()


@STACKS
@pytest.mark.parametrize("seed", range(3))
def test_rows_are_independent_and_their_gradients_add_up(cell, stack, seed):
    ids, targets, model = random_case(seed, cell=cell, **stack)
    batch = exact(ids=ids, targets=targets, **model)
    alone = [exact(ids=[ids[row]], targets=[targets[row]], max_len=5, **model) for row in range(len(ids))]

    for kind in ("values", "gradients"):
        for name, array in batch.tensors(kind).items():
            assert_close(np.concatenate([one.tensors(kind)[name] for one in alone]), array, name=name)
    for name, gradient in batch.weight_gradients.items():
        assert_close(sum(one.weight_gradients[name] for one in alone), gradient, name=name)


@pytest.mark.parametrize("position", range(4))
@pytest.mark.parametrize("new_word", ["other", "two"], ids=["unseen_word", "repeated_word"])
def test_editing_a_word_changes_later_states_and_no_earlier_one(cell, position, new_word):
    """The weights are the seeded ones, although the edit renumbers the vocabulary."""
    words = ["one", "three", "four", "five", "two"]
    edited = [*words[:position], new_word, *words[position + 1 :]]
    before, after = (exact([row], cell=cell, layers=2, bidirectional=True) for row in (words, edited))

    def moved(lane):
        return (abs(before.values[f"{lane}.h"] - after.values[f"{lane}.h"])[0].max(axis=1) > 1e-12).tolist()

    assert moved("rnn0") == [step >= position for step in range(5)]
    assert moved("rnn0_back") == [step <= position for step in range(5)]
    assert all(moved("rnn1"))


def test_a_loss_sends_no_gradient_to_later_steps(cell):
    trace = exact(["a b c d e"], cell=cell, loss_steps=[2])
    assert trace.gradients["x"][0].any(axis=1).tolist() == [True, True, True, False, False]


def test_the_mean_is_the_sum_over_the_real_tokens(cell):
    total, mean = (exact(FOUR_SENTENCES, cell=cell, reduction=reduction) for reduction in ("sum", "mean"))
    assert total.loss == pytest.approx(total.step_losses.sum())
    assert mean.loss == pytest.approx(total.loss / 10)
    assert_close(mean.weight_gradients["rnn0.W_h"], total.weight_gradients["rnn0.W_h"] / 10)


def test_the_same_request_gets_the_same_answer(cell):
    settings = {"cell": cell, "dropout": 0.3, "recurrent_dropout": 0.3}
    first = rnn_core.trace(FOUR_SENTENCES, **settings)
    kept = {name: gradient.copy() for name, gradient in first.gradients.items()}
    other = rnn_core.trace(FOUR_SENTENCES, seed=1, **settings)
    again = rnn_core.trace(FOUR_SENTENCES, **settings)

    assert other.loss != first.loss == again.loss
    for name, gradient in kept.items():
        assert_close(again.gradients[name], gradient, 0, name)
        assert_close(first.gradients[name], gradient, 0, f"{name} was overwritten by a later trace")


def test_float32_is_the_default_and_agrees_with_float64(cell):
    quick, slow = rnn_core.trace(FOUR_SENTENCES, cell=cell), exact(FOUR_SENTENCES, cell=cell)
    for kind in ("values", "gradients", "weights", "weight_gradients"):
        for name, array in quick.tensors(kind).items():
            assert (array.dtype, slow.tensors(kind)[name].dtype) == (np.float32, np.float64), name
            assert_close(array, slow.tensors(kind)[name], 1e-4, name)


@pytest.mark.parametrize(("rows", "units"), [(4, 512), (12, 300), (32, 256)])
def test_a_large_batch_equals_its_rows_one_by_one(cell, rows, units):
    """Large products are laid out otherwise than small ones, and a single row's never is."""
    ids, targets = np.random.default_rng(0).integers(1, 7, (2, rows, 6)).tolist()
    model = {"cell": cell, "units": units, "vocab_size": 7, "outputs": 7}
    whole = exact(ids=ids, targets=targets, **model)
    for row in (0, rows - 1):
        alone = exact(ids=[ids[row]], targets=[targets[row]], **model)
        for kind in ("values", "gradients"):
            for name, array in alone.tensors(kind).items():
                assert_close(whole.tensors(kind)[name][row], array[0], name=name)
