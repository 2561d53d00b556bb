"""Random entries of random models: the operands shown give the number back, and gradients are real slopes."""

import math

import numpy as np
import pytest

import rnn_core
from rnn_core import Edit, InputError
from rnn_core.explain.addresses import Address
from rnn_core.explain.explanation import explain
from rnn_core.explain.graph import Graph
from rnn_core.explain.nudging import check_gradient
from tests.imported import CASES, WHOLE, model_of
from tests.support import CELLS, FOUR_SENTENCES, exact, random_weights, sample

# Written out again, so that the test does not lean on the table that it checks.
FUNCTIONS = {
    "linear": lambda x: x,
    "bracket": lambda x: x,
    "tanh": math.tanh,
    "relu": lambda x: max(x, 0),
    "sigmoid": lambda x: 1 / (1 + math.exp(-x)),
    "one_minus": lambda x: 1 - x,
    "exp": math.exp,
    "log": math.log,
    "log_one_minus": lambda x: math.log(1 - x),
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1 / x,
    "reciprocal_one_minus": lambda x: 1 / (1 - x),
    "tanh_slope": lambda y: 1 - y * y,
    "sigmoid_slope": lambda y: y * (1 - y),
    "relu_slope": lambda y: y > 0,
    "tanh_slope_at": lambda x: 1 - math.tanh(x) ** 2,
    "relu_slope_at": lambda x: x > 0,
    "negative_exp": lambda x: math.exp(-x),
    "negative_part": lambda x: min(x, 0),
    "rsqrt": lambda x: x**-0.5,
    "silu": lambda x: x / (1 + math.exp(-x)),
    "gelu": lambda x: x * (1 + math.erf(x / math.sqrt(2))) / 2,
}
IDS = [[1, 2, 3, 1], [0, 4, 0, 0], [2, 0, 4, 0]]
SAYING = {"texts": ["a b c", "d", "b a"], "target_texts": ["b d", "c a b", "a"]}
SERIES = {"inputs": [[[0.1, 0.5], [0.4, -1], [0.9, 0.2]], [[0.5, 0.3]]]}
WIRINGS = {
    "aligned": {"ids": IDS},
    "one_to_one": {"ids": [[1], [2]], "readout": "final", "targets": [0, 1]},
    "final": {"ids": IDS, "readout": "final", "targets": [2, 0, 1]},
    "last_step": {"ids": IDS, "readout": "last_step", "output": "sigmoid", "targets": [0, 1, 0.3]},
    "unscored": {"ids": IDS, "readout": "final"},
    "series": SERIES | {"targets": [[0.3, 0.2, None], [1.5]]},
    "unscored_series": SERIES | {"outputs": 2},
    "feedback": SAYING | {"readout": "feedback"},
    "feedback_forced": SAYING | {"readout": "feedback", "teacher_forcing": True},
    "decoder": SAYING | {"readout": "decoder"},
    "attention": SAYING | {"readout": "decoder", "attention": "additive"},
    "pooling": {"ids": IDS, "readout": "final", "targets": [2, 0, 1], "attention": "dot"},
    "decoder_free": SAYING | {"readout": "decoder", "teacher_forcing": False},
}


def random_trace(cell, wiring, random):
    def either(*choices):
        return choices[random.integers(len(choices))]

    settings = WIRINGS[wiring] | {
        "cell": cell,
        "units": either(1, 3),
        "layers": either(1, 2),
        "bidirectional": not wiring.startswith("feedback") and either(False, True),
        "mask": either(True, True, False),
        "activation": either("tanh", "tanh", "relu"),
        "dropout": either(0, 0.3),
        "recurrent_dropout": either(0, 0.3),
        "reduction": either("sum", "mean"),
        "initial_state": either({}, {"rnn0.h": 0.3}),
        **either({}, {}, {"chunk": 2}, {"cuts": [1], "stateful": False}),
    }
    seeded = exact(**settings)
    held = either(*(name for name in seeded.values if name != "y"))
    edits = either([], [Edit(held, [0, 0], 0.4)])
    return exact(**settings, weights=random_weights(seeded, random), edits=edits)


def applied(name, x):
    if name in FUNCTIONS:
        return FUNCTIONS[name](x)
    if name.endswith("_slope_at"):
        function = FUNCTIONS[name.removesuffix("_slope_at")]
        return (function(x + 1e-6) - function(x - 1e-6)) / 2e-6
    return {"exp_slope": x, "rsqrt_slope": -(x**3) / 2, "log_slope": math.exp(-x)}[name]


def recomputed(explanation, tensors):
    def read(entry):
        assert entry.value == tensors[entry.kind][entry.name][entry.index]
        return entry.value

    def factor(of):
        return applied(of.through, read(of.entry) - (read(of.minus) if of.minus else 0))

    total = sum(
        group.rest + sum(each.coefficient * math.prod(map(factor, each.factors)) for each in group.products)
        for group in explanation.groups
    )
    if explanation.function == "softmax":
        return factor(explanation.numerator) / total
    return FUNCTIONS[explanation.function](total)


@pytest.mark.parametrize("seed", sample(range(2), 1))
@pytest.mark.parametrize(("cell", "wiring"), sample([(cell, each) for cell in CELLS for each in WIRINGS], 9))
def test_every_tensor_explains_itself(cell, wiring, seed):
    random = np.random.default_rng([seed, *f"{cell} {wiring}".encode()])
    assert_explains_itself(random_trace(cell, wiring, random), random)


@pytest.mark.parametrize("name", WHOLE)
def test_every_tensor_of_an_imported_graph_explains_itself(name):
    assert_explains_itself(exact(model=model_of(name), **CASES[name].given), np.random.default_rng(0))


def assert_explains_itself(trace, random):
    tensors = Graph(trace).tensors
    for kind, arrays in tensors.items():
        for name, array in arrays.items():
            if array.dtype.kind != "f":
                continue
            # Many entries are rightly 0, and would prove little, so most picks avoid them.
            candidates = np.argwhere(array) if array.any() and random.random() < 0.7 else None
            picked = random.integers(array.shape) if candidates is None else random.choice(candidates)
            address = Address(kind, name, tuple(picked.tolist()))
            explanation = explain(trace, address, top=[2, 1000][random.integers(2)])

            assert explanation.sentence.endswith(".")
            if explanation.origin == "computed":
                assert recomputed(explanation, tensors) == pytest.approx(array[address.index], 1e-8, 1e-11), (
                    address
                )
            elif explanation.origin == "held":
                assert explanation.entry.value == 0.4
            else:
                assert kind in ("weights", "given") or name in (
                    "x",
                    *(name for name in arrays if name[-1] == "0"),
                )
            if address.is_gradient:
                assert_is_the_slope(trace, address, explanation.entry.value)


def assert_is_the_slope(trace, address, gradient):
    if address.name in ("y", "step_losses", "loss") and trace.objective == "received":
        return  # the rest of the way to the loss was the framework's
    if address.name in ("y", "step_losses", "loss"):
        nudged = [loss_from(trace, address, by) for by in (1e-7, -1e-7)]
        assert gradient == pytest.approx((nudged[0] - nudged[1]) / 2e-7, 1e-4, 1e-6), address
        return
    check = check_gradient(trace, address, 1e-6)
    if not check.agrees:
        # A truncated gradient is not the slope, and ReLU has none at 0. tests/core/test_wirings.py has cuts.
        assert check.note.startswith(("The nudge crosses the cuts", "The loss has a corner")), address
        assert trace.feed.cuts or trace.plan.settings.activation == "relu" or trace.plan.settings.model, (
            address
        )


def loss_from(trace, address, by):
    """The last three tensors cannot be held, so the rest of the way to the loss is done here."""

    def nudged(name, array):
        array = np.array(array)
        if name == address.name:
            array[address.index] += by
        return array

    y, wanted = nudged("y", trace.values["y"]), trace.targets
    steps = {
        "cross_entropy": lambda: -np.log(np.take_along_axis(y, wanted[..., None], -1)),
        "binary_cross_entropy": lambda: -(wanted * np.log(y) + (1 - wanted) * np.log(1 - y)),
        "squared_error": lambda: (y - wanted) ** 2,
        "top_logit": lambda: trace.values["logits"].max(axis=-1, keepdims=True),
        "sum_of_outputs": lambda: y,
    }[trace.objective]().sum(axis=-1)
    return nudged("loss", nudged("step_losses", steps)[trace.scoring.counted].sum() * trace.scoring.scale)


def test_a_state_in_symbols_numbers_and_words():
    weights = {"rnn0.W_x": [[1]], "rnn0.W_h": [[-0.5]], "rnn0.b": [0.1]}
    trace = exact(inputs=[[[1], [0]]], units=1, weights=weights)
    explanation = explain(trace, Address("values", "rnn0.h", (0, 1, 0)))
    assert explanation.symbols == "H₂[0] = tanh(part1₂[0] + part2₂[0])"
    assert explanation.numbers == "= tanh(0.1 − 0.4002) = −0.2915"
    assert explanation.sentence.startswith("The hidden state at step 1: the memory after this step")
    assert explanation.twin.label == "∂L/∂H₂[0]"


def test_a_long_dot_product_lists_its_largest_terms():
    trace = exact(FOUR_SENTENCES, units=256)
    explanation = explain(trace, Address("values", "rnn0.from_h", (0, 2, 7)))
    [group] = explanation.groups
    products = np.abs(trace.values["rnn0.h"][0, 1] * trace.weights["rnn0.W_h"][:, 7])
    assert [abs(product.value) for product in group.products] == sorted(products, reverse=True)[:6]
    assert group.rest_count == 250
    assert explanation.symbols == "part2₃[7] = Σₖ H₂[k] · Wh[7,k]"


def test_a_softmax_of_huge_logits_is_still_recomputed():
    trace = exact(["a b"], weights={"head.b": [900, 901, -2000]})
    explanation = explain(trace, Address("values", "y", (0, 0, 0)))
    assert recomputed(explanation, Graph(trace).tensors) == pytest.approx(trace.values["y"][0, 0, 0], 1e-9)


def test_padding_says_why_it_is_copied_and_gets_no_gradient():
    trace = rnn_core.trace(FOUR_SENTENCES)
    assert "handed on unchanged" in explain(trace, Address("values", "rnn0.h", (1, 2, 0))).sentence
    assert "This step is padding" in explain(trace, Address("gradients", "logits", (1, 2, 0))).sentence


def test_a_wrong_address_is_named():
    trace = rnn_core.trace(FOUR_SENTENCES)
    with pytest.raises(InputError, match=r"rnn0\.h is 4×4×4"):
        explain(trace, Address("values", "rnn0.h", (0, 4, 0)))
    with pytest.raises(InputError, match="It has: x, "):
        explain(trace, Address("values", "rnn0.c", (0, 0, 0)))
