"""Scoring a text, writing one, searching for one, and attending."""

import math
import re

import pytest

from tests.browser.lens import assert_printed

PIECES = ".passage [data-at]"


def test_a_text_is_scored_and_then_written_on(lens):
    page = lens.page
    lens.visit("#v=1&model=shakespeare")
    lens.type("<b>O\n\nKING:\nThe ")
    assert lens.request["texts"] == ["<b>O\n\nKING:\nThe "]
    assert "".join(lens.texts(PIECES)) == "<b>O↵↵KING:↵The "
    losses = lens.answer(lens.request | {"include": []})["step_losses"][0][:-1]
    assert_printed(lens.texts(".rivals .share")[0], sum(losses) / len(losses) / math.log(2))
    assert lens.texts(".rivals tr th:first-child")[1:3] == ["This network", "5-gram"]
    page.locator(PIECES).nth(8).hover()
    assert_printed(lens.text("#tip b").split()[1], losses[7] / math.log(2))

    lens.click(".jobs button >> text=position in the line")
    job = lens.answer(route="jobs")["jobs"][0]
    lens.click(f"{PIECES} >> nth=8")
    assert f"selected%22:%22values%2F{job['name']}%2F0,8,{job['unit']}" in page.evaluate(
        "async () => (await import('lens/link.js')).currentLink()"
    )

    page.click('[data-tool="writing"]')
    page.locator(".written").first.wait_for()
    assert page.evaluate("document.getAnimations().length") > 20  # token by token
    page.emulate_media(reduced_motion="reduce")
    order = {"model": "shakespeare", "prompt": lens.request["texts"][0], "max_steps": 200}
    [text] = lens.answer(order, "generate")["texts"]
    assert lens.text(".painted").replace("↵", "") == text

    page.locator('[data-option="topK"] input').fill("1")
    lens.drawn()
    assert lens.texts(".candidates td:last-child .share")[2:] == ["cut"] * 7
    first = lens.texts(".written")
    lens.click(".written >> nth=3")
    other = page.locator('.candidates [aria-pressed="false"]').last
    wanted = other.text_content().replace("␣", " ")
    other.click()
    lens.drawn()
    assert lens.texts(".written")[:4] == [*first[:3], wanted]
    second = lens.texts(".written")
    page.reload()
    lens.drawn()
    assert lens.texts(".written") == second
    lens.type("O")
    assert "stay as you chose" not in lens.text(".tool-body")


def test_a_beam_search_is_drawn_with_what_it_pruned(lens):
    lens.open({"model": {"id": "names"}, "texts": ["w"]}, tool="beams")
    tree = lens.answer(route="beams")
    best = tree["answers"][0]
    assert lens.texts(".twig.best:not(.carried) .token") == best["tokens"]
    for printed, score in zip(lens.texts(".twig.greedy .tiny"), tree["greedy"]["scores"], strict=True):
        assert_printed(printed, score)
    assert lens.page.locator(".twig.pruned").count() == 3 * len(tree["steps"])
    assert "times as likely as the greedy one" in lens.text(".conclusion")
    lens.page.locator('[data-option="width"] input').fill("0")
    lens.drawn()
    assert lens.text(".conclusion") == "Here the search ends on the greedy answer."


def test_attention_is_switched_on_drawn_followed_and_opened(lens):
    request = {"texts": ["a b c"], "target_texts": ["x y"], "model": {"readout": "decoder"}}
    lens.open(request, tool="attention")
    assert lens.page.is_hidden('[data-panel="investigate"]')
    lens.set("model.attention", "additive")
    assert lens.assert_drawn_as_in_the_api(".alignment") == {"values.attention"}
    assert "values.informed.out" in lens.assert_drawn_as_in_the_api()

    lens.click(".alignment [data-moment] >> nth=1")
    shares = lens.answer()["values"]["attention"][0][1]
    lines = lens.page.locator('[data-row="attention.out"][data-step="1"] .attending')
    widths = lines.evaluate_all("(all) => all.map((line) => parseFloat(line.style.strokeWidth))")
    assert widths == pytest.approx([0.75 + 7 * share for share in shares], abs=1e-4)
    lens.page.locator(".alignment text.number").nth(4).click(force=True)
    lens.drawn()
    assert "α₂[1]" in lens.text(".explanation")

    lens.click('[data-shape="aligned"]')
    assert "attention" not in lens.request.get("model", {})
    lens.click('[data-shape="many-to-one"]')
    assert len(lens.numbers(".alignment")) == 3


@pytest.mark.thorough
def test_attention_races_against_none_and_running_text_is_previewed(lens):
    page = lens.page
    page.emulate_media(reduced_motion="reduce")
    lens.visit("train#reverse&model.cell=race&max_steps=4&model.units=4")
    page.click("#train")
    page.locator("#length-chart .trace").nth(2).wait_for(timeout=30_000)
    titles = [re.split(r"\d", text)[0] for text in lens.texts(".runner h3")]
    assert titles == ["GRU alone", "GRU with dot attention", "GRU with additive attention"]
    lens.type("A:\nOne line of words.\nAnd one more here.\n\n" * 9, into="#pasted")
    assert lens.text("#preview .running").startswith("A:\nOne line")
    page.select_option("#read-task", "generate")
    lens.drawn()
    assert "read as lines of text" in lens.text("#preview h2")
