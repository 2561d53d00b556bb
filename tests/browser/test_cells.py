"""Cells as text: the editor, the drawings that follow from it, and training."""

import numpy as np
import pytest

from rnn_core.cells import CELLS, CLASSIC
from tests.random_cells import random_cell

TEXTS = ["the food was not bad", "so slow"]
GRU = [
    "z = sigmoid(x @ Wz + h_prev @ Uz + bz)  # update gate: <b>kept</b>",
    "r = sigmoid(x @ Wr + h_prev @ Ur + br)",
    "n = tanh(x @ Wn + r * (h_prev @ Un) + bn)",
    "h = z * h_prev + (1 - z) * n",
]


def heatmap_names(lens):
    return [name.rpartition(".")[2] for name, _ in lens.heatmaps("state")]


def reopen(lens):
    link = lens.page.evaluate("async () => (await import('lens/link.js')).currentLink()")
    lens.visit(link[link.index("#") :])


def test_a_gru_is_typed_line_by_line_trained_and_reopened_from_its_link(lens):
    page = lens.page
    lens.open({"texts": TEXTS})
    lens.click("#edit-equations")
    assert "h = tanh(from_x + from_h)" in page.input_value("#equations")
    lens.type("h = tanh(x @ W)", into="#equations")
    for done, line in enumerate(GRU[:3], start=1):
        page.keyboard.press("Control+End")
        page.keyboard.press("Home")
        page.keyboard.insert_text(f"{line}\n")
        lens.drawn()
        assert heatmap_names(lens) == ["h", *"zrn"[:done]]

    # Half-way through the last line there is a mistake, and the picture stays.
    page.keyboard.press("Shift+End")
    page.keyboard.insert_text("h = z * h_prev + (1 - z")
    lens.drawn()
    assert lens.text("#mistake").startswith("Line 4, column")
    assert page.locator(".listing > div").nth(3).locator("mark").count() == 1
    assert heatmap_names(lens) == ["h", "z", "r", "n"]
    lens.excuse_refusals()
    page.keyboard.insert_text(") * n")
    lens.drawn()
    text = "\n".join(GRU)
    assert (lens.request["model"]["equations"], lens.text("#mistake")) == (text, "")
    assert "Uz 4×4" in lens.text("#inferred")
    assert {"values.rnn0.z", "values.rnn0.n", "values.rnn0.h"} <= lens.assert_drawn_as_in_the_api("#cell")

    # It is a GRU: the built-in one, given the same weights, has the same states.
    typed = lens.answer()
    blocks = {"W_x": "Wz Wr Wn", "W_h": "Uz Ur Un", "b": "bz br bn"}
    weights = {
        f"rnn0.{name}": np.hstack([typed["weights"][f"rnn0.{part}"] for part in parts.split()]).tolist()
        for name, parts in blocks.items()
    }
    built_in = lens.answer({"texts": TEXTS, "model": {"cell": "gru"}, "weights": weights})
    np.testing.assert_allclose(typed["values"]["rnn0.h"], built_in["values"]["rnn0.h"], atol=1e-6)

    reopen(lens)
    assert page.input_value("#equations") == text

    page.emulate_media(reduced_motion="reduce")
    page.click("#train-cell")
    page.click("#train")
    assert page.input_value("#typed-equations") == text
    page.click("text=Open in the workbench")
    page.locator("#said li").first.wait_for()
    lens.type(TEXTS[0])
    reopen(lens)
    assert lens.text("#said li").startswith("positive")
    lens.click("#show-settings")
    lens.click("#edit-equations")
    assert (page.input_value("#equations"), page.is_editable("#equations")) == (text, False)


def test_a_typed_cell_is_still_on_offer_after_another_was_chosen(lens):
    lens.open({"texts": TEXTS, "model": {"equations": "h = relu(x @ W + h_prev)"}})
    lens.set("model.cell", "lstm")
    assert lens.request["model"] == {"cell": "lstm"}
    lens.set("model.cell", "typed/0")
    assert lens.request["model"] == {"equations": "h = relu(x @ W + h_prev)"}


def test_a_matrix_state_is_drawn_at_the_cursor(lens):
    lens.open({"texts": TEXTS, "model": {"cell": "linear_attention"}}, cursor=1, panel="state")
    within = '[data-panel="state"] .matrices'
    for step in (1, 2):
        assert {number.index[:2] for number in lens.numbers(within)} == {(0, step)}
        assert lens.assert_drawn_as_in_the_api(within) == {"values.rnn0.S"}
        lens.press("ArrowRight")


def overlap(one, other):
    across = min(one["right"], other["right"]) - max(one["left"], other["left"])
    return across > 1 and min(one["bottom"], other["bottom"]) - max(one["top"], other["top"]) > 1


@pytest.mark.parametrize(
    "models",
    [
        [{"cell": name} for name in CELLS if name not in CLASSIC],
        [{"equations": random_cell(seed), "bidirectional": seed == 2} for seed in range(4)],
    ],
    ids=["shipped", "random"],
)
def test_a_cell_is_laid_out_with_its_real_numbers_and_nothing_over_anything_else(lens, models):
    lens.open({"texts": TEXTS}, cell="rnn0/1")
    change = "async (request) => (await import('lens/store.js')).store.load(request, { cell: 'rnn0/1' })"
    for model in models:
        lens.page.evaluate(change, {"texts": TEXTS, "model": model})
        lens.drawn()
        assert "values.rnn0.h" in lens.assert_drawn_as_in_the_api("#cell")
        boxes = lens.boxes("#cell g[data-kind][data-name]")
        assert not any(overlap(one, other) for at, one in enumerate(boxes) for other in boxes[:at]), model
