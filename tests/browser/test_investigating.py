"""The questions under Investigate."""

import re

import pytest

from tests.browser.lens import assert_printed, example
from tests.support import sample

PANEL = '[data-panel="investigate"]'


@pytest.mark.parametrize(
    "name", sample(["four-sentences", "one-to-many", "many-to-one", "encoder-decoder"], 1)
)
def test_every_question_on_offer_is_answered(lens, name):
    lens.open(example(name, cell="lstm", layers=2))
    offered = lens.questions()
    assert len(offered) >= 9
    for tool in offered:
        lens.ask(tool)
        assert lens.texts(f"{PANEL} .problem") == [], tool
        assert lens.text(".tool-body").strip(), tool
    lens.click("#close-tool")
    assert lens.page.is_hidden(PANEL)


def test_only_unmasked_padding_behind_moves_an_untrained_state(lens):
    lens.open(example("four-sentences"), tool="padding")
    distances = [variant["distance"] for variant in lens.answer(route="padding")["variants"]]
    assert_printed(lens.text('[data-variant="post false"] .distance'), max(distances))
    assert lens.text('[data-variant="post true"] .distance') == "the same"


def test_the_code_on_show_is_the_program_of_the_api(lens):
    lens.open({"texts": ["<b> & </pre>"]}, tool="code", options={"framework": "pytorch"})
    program = lens.answer(lens.request | {"framework": "pytorch"}, "code")["code"]
    assert lens.text("pre.program").splitlines()[0] == program.splitlines()[0]
    assert "torch.nn" in program or "import nn" in program


def test_a_cut_is_made_dragged_and_taken_away(lens):
    lens.open({"texts": ["a b c d e"]}, tool="bptt")
    lens.page.locator(".cut-rail").scroll_into_view_if_needed()
    gaps = [(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2) for box in lens.boxes("[data-cut]")]
    mouse = lens.page.mouse
    mouse.click(*gaps[0])
    lens.drawn()
    assert lens.request["loss"]["cuts"] == [1]
    mouse.down()
    mouse.move(*gaps[2], steps=4)
    mouse.up()
    lens.drawn()
    assert lens.request["loss"]["cuts"] == [3]
    assert "gradients.rnn0.h" in lens.assert_drawn_as_in_the_api()
    mouse.click(*gaps[2])
    lens.drawn()
    assert "loss" not in lens.request


def test_steps_of_descent_lower_the_loss(lens):
    lens.open(example("four-sentences"), tool="descent")
    start = lens.answer()
    lens.click("text=Take one step")
    stepped = lens.answer()
    assert stepped["loss"] < start["loss"]
    assert_printed(lens.text(".tool-body .loss"), stepped["loss"])
    lens.page.click("text=Keep stepping")
    lens.page.locator(".tool-body").get_by_text(re.compile(r"After ([5-9]|\d\d+) steps")).wait_for()
    lens.click(f'{PANEL} button:text-is("Stop")')
    assert lens.answer()["loss"] < stepped["loss"]
    lens.click("text=Back to the start")
    assert lens.answer()["weights"] == start["weights"]


def test_a_free_run_reports_its_own_loss_and_undo_takes_back_one_step(lens):
    lens.open(example("one-to-many") | {"edits": [{"steps": 2, "learning_rate": 0.05}]}, tool="descent")
    lens.click("#undo")
    assert lens.request["edits"][0]["steps"] == 1
    assert_printed(lens.text(".tool-body .loss"), lens.answer()["loss"])
