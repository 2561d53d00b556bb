"""What is drawn is what the API says."""

import numpy as np
import pytest

from tests.browser.lens import assert_printed, example
from tests.support import CELLS, FOUR_SENTENCES


def test_the_first_screen_is_already_filled(lens):
    lens.open()
    assert lens.page.input_value("#sentences").split("\n") == FOUR_SENTENCES
    assert lens.texts('[data-stage="padded"]') == ["123", "500", "234", "670"]
    assert lens.texts(".chip.word.ghost") == ["is"]
    assert lens.words() == ["hello", "my", "name"]
    heatmap = lens.boxes('[data-panel="state"] [data-name="rnn0.h"] .frame')[0]
    assert heatmap["bottom"] <= 900
    assert lens.page.locator("[data-panel]:visible").count() <= 7
    assert lens.page.locator("[data-setting]:visible").count() <= 8


@pytest.mark.parametrize("cell", CELLS)
def test_every_printed_number_and_heatmap_equals_the_api(lens, cell):
    lens.open(example("four-sentences", cell=cell), row=2)
    drawn = lens.assert_drawn_as_in_the_api()
    assert drawn >= {"values.x", "values.rnn0.h", "values.y", "gradients.rnn0.h", "weight_gradients.rnn0.W_h"}

    answer, heatmaps = lens.answer(), lens.heatmaps("state") + lens.heatmaps("gradient")
    assert len(heatmaps) == {"rnn": 2, "gru": 5, "lstm": 8}[cell]
    for name, z in heatmaps:
        kind, _, tensor = name.partition(".")
        np.testing.assert_allclose(z[:, -3:].T, answer[kind][tensor][2], rtol=1e-6, err_msg=name)
    for step, text in enumerate(lens.texts('[data-panel="output"] text[data-name="step_losses"]')):
        assert_printed(text, answer["step_losses"][2][step])
    assert_printed(lens.text('.total [data-name="loss"]').removeprefix("L = "), answer["loss"])


def test_the_block_has_a_cube_for_each_number_and_turns(lens):
    lens.open()
    assert lens.page.locator(".cube:not(.ghost)").count() == 4 * 3 * 2
    assert lens.page.locator(".cube.padded").count() == 3 * 2
    before = lens.boxes(".cube")
    lens.page.hover("#cubes")
    lens.click("#turn-left")
    assert lens.boxes(".cube") != before


def test_the_panels_share_their_columns(lens):
    lens.open()

    def middles(selector):
        return [(box["left"] + box["right"]) / 2 for box in lens.boxes(selector)][-3:]

    words = middles("text.word")
    assert middles('[data-node="lane"] .cell') == pytest.approx(words, abs=1)
    assert middles('[data-panel="state"] [data-name="rnn0.h"] text.number') == pytest.approx(words, abs=1)
    assert middles(".norms .bar") == pytest.approx(words, abs=1)


def test_clicking_a_sentence_selects_it_everywhere(lens):
    lens.open()
    lens.click('.sentence[data-row="3"]')
    assert lens.words() == ["slim", "shady", "pad"]
    of_rows = [number for number in lens.numbers("#score") if not number.kind.startswith("weight")]
    assert {number.index[0] for number in of_rows} == {3}
    assert lens.page.locator('[data-panel="state"] .padded-steps').count() == 1


def test_the_whole_batch_gets_a_heatmap_for_each_sentence(lens):
    lens.open(example("four-sentences"), wholeBatch=True)
    drawn = [z[:, 1:].T for _, z in lens.heatmaps("state")]
    np.testing.assert_allclose(drawn, lens.answer()["values"]["rnn0.h"], rtol=1e-6)


def test_folding_leaves_one_cell(lens):
    lens.open()
    lens.click('[data-view="folded"]')
    assert len(lens.data('[data-node="lane"]', "step")) == 1
    lens.click('[data-view="folded"]')
    assert len(lens.data('[data-node="lane"]', "step")) == 4


def test_the_large_example_states_its_shapes(lens):
    lens.open()
    lens.choose("example", "rnn-256")
    shapes = " ".join(lens.texts("text[data-shape]"))
    for shape in ("X 100×1", "H 256×1", "WhX 256×100", "Wh 256×256", "WhY 100×256", "Y 100×1"):
        assert shape in shapes


def test_vectors_in_context_can_be_edited(lens):
    lens.open()
    lens.choose("example", "context")
    lens.type("-0.5", into='[aria-label="Sentence 1, my, feature 0"]')
    assert lens.request["inputs"][0][1] == [-0.5, 0.33]
    assert "values.x" in lens.assert_drawn_as_in_the_api()


def test_a_long_sentence_scrolls_and_zooms(lens):
    lens.open({"texts": [" ".join(f"w{n}" for n in range(200))], "model": {"units": 256}})
    assert lens.words()[0] == "w0"
    lens.page.eval_on_selector(".scrollbar", "bar => bar.scrollLeft = 1e6")
    lens.drawn()
    assert lens.words()[-1] == "w199"
    lens.click("#zoom-fit")
    [(_, z)] = lens.heatmaps("state")
    assert z.shape == (256, 201)


def test_nothing_sticks_out_on_a_phone(lens):
    lens.page.set_viewport_size({"width": 390, "height": 844})
    lens.open()
    assert lens.page.evaluate("document.documentElement.scrollWidth") == 390
    lens.click('button[data-drawer="controls"]')
    lens.type("on a phone")
    assert lens.words() == ["on", "a", "phone"]


@pytest.mark.thorough
def test_the_api_docs_load_from_this_server_alone(lens):
    lens.page.goto("docs")
    lens.page.wait_for_selector('.opblock-summary-path[data-path="/api/v1/trace"]')
    assert "/healthz" in lens.text("#api")
