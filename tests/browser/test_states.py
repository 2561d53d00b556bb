"""The map of the states."""

import numpy as np

from tests.browser.lens import assert_printed

STOPS = ".state-map .path circle"


def centres(lens, selector):
    return np.array(
        [[box["x"] + box["width"] / 2, box["y"] + box["height"] / 2] for box in lens.boxes(selector)]
    )


def assert_the_path_is_the_apis(lens, **fields):
    answer = lens.answer(lens.request | fields, "state-map")
    (left, right, bottom, top), [frame] = answer["frame"], lens.boxes(".state-map .frame")
    shares = (np.array([stop["at"] for stop in answer["path"]]) - [left, top]) / [right - left, bottom - top]
    expected = shares * [frame["width"], frame["height"]] + [frame["x"], frame["y"]]
    np.testing.assert_allclose(centres(lens, STOPS), expected, atol=1)
    return answer


def test_the_path_is_the_apis_and_follows_typing_the_cursor_and_clicks(lens):
    page = lens.page
    lens.open({"model": {"id": "sentiment"}, "texts": ["not great"]}, tool="states")
    lens.type("the food was not great")
    answer = assert_the_path_is_the_apis(lens)
    assert "In 5 steps it goes from" in page.get_attribute(".state-map svg", "aria-label")
    word, across, _ = lens.texts(".as-table tr:last-child td")
    assert word == "great"
    assert_printed(across, answer["path"][-1]["at"][0])

    page.mouse.click(*centres(lens, STOPS)[4])
    lens.drawn()
    assert lens.data(f"{STOPS}.now", "step") == [("3",)]
    assert lens.data(f"{STOPS}.ahead", "step") == [("4",)]
    assert "at “not”" in lens.text('[data-panel="inspector"]')

    cloud, [frame] = answer["cloud"], lens.boxes(".state-map .frame")
    (left, right, bottom, top), far = answer["frame"], np.argmax(cloud["x"])
    page.mouse.click(
        frame["x"] + frame["width"] * (cloud["x"][far] - left) / (right - left),
        frame["y"] + frame["height"] * (top - cloud["y"][far]) / (top - bottom),
    )
    lens.drawn()
    assert lens.request["texts"] == ["the food was not great", cloud["texts"][cloud["rows"][far]]]
    assert lens.data(f"{STOPS}.now", "step") == [(str(cloud["places"][far]),)]


def test_with_two_units_the_first_state_is_dragged_into_a_corner(lens):
    page = lens.page
    request = {"texts": ["a b c d e f"], "model": {"units": 2, "equations": "h = tanh(2 * h_prev)"}}
    lens.open(request, tool="states", options={"show": "fixed"})
    assert lens.texts(".point-counts span") == ["4 stable points", "4 saddles", "1 source"]
    assert "This is exact." in lens.text(".states")
    page.hover(".handle")
    [(x, y)] = centres(lens, ".handle")
    page.mouse.down()
    page.mouse.move(x - 40, y - 40, steps=3)
    page.mouse.up()
    lens.drawn()
    page.focus(".handle")
    lens.press("ArrowUp")
    path = assert_the_path_is_the_apis(lens)["path"]
    np.testing.assert_allclose(path[0]["at"], [-0.23, 0.33], atol=0.02)
    np.testing.assert_allclose(path[-1]["at"], [-0.9575, 0.9575], atol=0.01)


def test_units_are_ordered_by_likeness_and_probed(lens):
    lens.open({"texts": ["a b c", "b", "c a", "d d"], "model": {"units": 10, "cell": "gru"}}, tool="states")
    lens.click(".alike")
    order = lens.answer(route="population")["order"]
    assert order != sorted(order)
    states = np.array(lens.answer()["values"]["rnn0.h"])[0].T
    np.testing.assert_allclose(lens.heatmaps("state")[0][1][:, 1:], states[order], atol=1e-6)
    lens.assert_drawn_as_in_the_api('[data-panel="state"]')

    lens.click('[data-option="show"] label:has([value="units"])')
    lens.page.select_option('[data-option="target"] select', "own")
    lens.type("1, 2, 3\n1\n4, 2\n0, 5", '[data-option="own"] textarea')
    probe = lens.answer(lens.request | {"target": [[1, 2, 3], 1, [4, 2], [0, 5]]}, "probe")
    assert_printed(lens.texts(".probe dd b")[0], probe["score"])
    lens.type("1, 2", '[data-option="own"] textarea')
    assert "4 rows" in lens.text(".tool-body .problem")
    assert len(lens.texts(".gate-use figure")) == 2
    lens.excuse_refusals()
