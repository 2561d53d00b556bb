"""The cursor, the keys, and the address bar."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.lens import example

LIT = '[data-node="lane"].now'


def test_steps_light_up_forward_and_then_backward(lens):
    lens.open()
    lit = []
    for _ in range(6):
        lens.press("ArrowRight")
        lit.append((lens.data(LIT, "step")[-1][0], lens.text("#narration b")))
    assert lit == [(step, "Forward:") for step in "012"] + [(step, "Gradient:") for step in "210"]
    assert "gradients.x" in lens.assert_drawn_as_in_the_api('[data-panel="network"]')
    lens.click("#step-back")
    assert lens.data(LIT, "step") == [("1",)]


def test_steps_not_yet_reached_are_dim(lens):
    lens.open(example("four-sentences"), cursor=0)
    assert lens.data('[data-node="lane"].ahead', "step") == [("1",), ("2",)]


def test_space_plays_and_pauses(lens):
    lens.open({"texts": ["on and " * 40]})  # so long that it is still playing, on however slow a machine
    lens.page.keyboard.press("Space")
    expect(lens.page.locator("#scrubber")).to_have_value(re.compile(r"^[1-9]\d?$"))
    lens.press("Space")
    assert lens.page.get_attribute("#play", "aria-label") == "Play"


def test_scrubbing_asks_the_server_nothing(lens):
    lens.open()
    lens.page.route("**/api/**", lambda route: route.abort())
    lens.page.fill("#scrubber", "2")
    lens.drawn()
    assert "“name”" in lens.text("#narration")


def test_reload_and_back_restore_the_picture(lens):
    lens.open()
    lens.type("one two")
    lens.page.wait_for_url("**one%20two**")
    lens.set("model.cell", "gru")
    lens.press("Escape")
    lens.click("#step-on")
    lens.page.wait_for_url("**gru**cursor**")
    lens.page.reload()
    lens.drawn()
    assert (lens.request["model"], lens.page.input_value("#scrubber")) == ({"cell": "gru"}, "0")
    while "gru" in lens.page.url:
        lens.page.go_back()
    lens.drawn()
    assert lens.request == {"texts": ["one two"]}


def test_the_link_in_a_reply_opens_the_same_run(lens, address):
    lens.open()
    request = {"texts": ["100% a&b #c"], "model": {"units": 3}}
    lens.visit(lens.answer(request)["view_url"].removeprefix(address))
    assert lens.request == request


def test_a_damaged_link_says_so(lens):
    lens.visit("#v=1&request={%22texts")
    assert "damaged" in lens.text("#toast")
    assert lens.request["model"] == {"id": "opinion"}


def test_the_theme_is_remembered(lens):
    lens.open()
    lens.click("#theme")
    lens.page.reload()
    assert lens.page.get_attribute("html", "data-theme") == "dark"


def test_a_sentence_after_a_long_padding_opens_on_its_words(lens):
    lens.open({"texts": ["a fine film"], "batch": {"max_len": 200, "padding": "pre"}})
    assert {("197",), ("199",)} <= set(lens.data('[data-node="lane"]', "step"))


def test_a_link_to_a_missing_model_says_so(lens):
    lens.page.goto("./#v=1&model=deadbeef0000")
    expect(lens.page.get_by_text("There is no model with this id")).to_be_visible()
    lens.problems[:] = [problem for problem in lens.problems if "404" not in problem]


@pytest.mark.parametrize("is_behind_a_proxy", [False, True])
@pytest.mark.thorough
def test_typing_outlasts_a_server_that_goes_away(lens, is_behind_a_proxy):
    lens.open()
    lens.page.route(
        "**/api/**", lambda route: route.fulfill(status=502) if is_behind_a_proxy else route.abort()
    )
    lens.type("still here")
    assert "does not answer" in lens.text("#error")
    lens.page.unroute("**/api/**")
    expect(lens.page.locator("#error")).to_be_hidden(timeout=15_000)
    assert (lens.page.input_value("#sentences"), lens.request["texts"]) == ("still here", ["still here"])
    lens.problems[:] = [problem for problem in lens.problems if "Failed to load" not in problem]
