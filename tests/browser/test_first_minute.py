"""What a newcomer meets: the first screen, the gallery, a step worked out, and the same on a phone."""

import json
from urllib.parse import quote

import pytest

from tests.browser.lens import example

PHONE = {"width": 390, "height": 844}
CONTROLS = """() => [...document.querySelectorAll("a[href], button, input, select, textarea, summary")]
  .filter((each) => each.checkVisibility({ visibilityProperty: true }))
  .map((each) => each.getBoundingClientRect())
  .filter(({ top, bottom, width }) => bottom > 0 && top < innerHeight && width > 1).length"""
LEAST_TYPE = """() => Math.min(...[...document.querySelectorAll("body *")]
  .filter((each) => [...each.childNodes].some((node) => node instanceof Text && node.data.trim()))
  .filter((each) => each.checkVisibility({ visibilityProperty: true }) && !each.closest(".unseen, title"))
  .map((each) => Number.parseFloat(getComputedStyle(each).fontSize) * each.currentCSSZoom))"""


def test_the_first_screen_is_alive_and_calm(lens):
    lens.visit("")
    assert lens.request["model"] == {"id": "opinion"}
    assert lens.page.evaluate(CONTROLS) <= 25
    for part in (
        "#sentences",
        "#cubes",
        '[data-panel="network"] .plot',
        '[data-panel="state"] [data-name="rnn0.h"]',
    ):
        assert all(box["bottom"] <= 900 for box in lens.boxes(part)), part
    words = lens.request["texts"][0].split()
    answers = lens.answer(lens.request | {"texts": [" ".join(words[: at + 1]) for at in range(len(words))]})
    shares = [f"{100 * max(y):.0f}%" for y in answers["values"]["y"]]
    assert lens.texts(".guess-so-far") == [
        " ".join(each) for each in zip(answers["predictions"], shares, strict=True)
    ]
    assert answers["predictions"][2:4] == ["positive", "negative"]

    assert lens.page.is_hidden("#arithmetic")
    lens.click("#step-on")
    lens.click("#step-on")
    assert lens.text("#arithmetic h3") == "The step at “cast”"
    drawn = lens.assert_drawn_as_in_the_api("#arithmetic")
    assert drawn >= {"values.x", "values.rnn0.z", "values.rnn0.h", "weights.rnn0.W_x"}


def test_the_gallery_and_the_search(lens):
    lens.visit("")
    lens.click("#open-gallery")
    assert lens.texts("#gallery li b")[0] == "Four sentences"
    for address in lens.page.eval_on_selector_all("#gallery img", "(all) => all.map((it) => it.src)"):
        assert lens.page.request.get(address).headers["content-type"] == "image/webp", address
    lens.click('[data-example="rnn-256"]')
    assert lens.page.is_hidden("#gallery")
    assert lens.page.is_visible('[data-setting="model.units"]')
    assert len(lens.texts('[data-node="output"][data-step="0"] .top-guess')) == 6

    lens.set("model.cell", "lstm")
    assert len(lens.texts(".flat-note")) == 3
    lens.click('[data-view="ownRange"]')
    assert lens.texts(".flat-note") == []

    lens.type("vanish", into="#question-search")
    assert "vanishing" in lens.questions()
    assert "code" not in lens.questions()
    lens.type("where the state goes", into="#question-search")
    assert "states" in lens.questions()
    lens.type("pizza", into="#question-search")
    assert "No question" in lens.text("#questions .hint")


def test_on_a_phone_one_types_without_a_drawer(lens):
    lens.page.set_viewport_size(PHONE)
    lens.visit("")
    assert lens.boxes("#sentences")[0]["bottom"] < 300
    lens.type("not bad at all")
    assert lens.boxes("#so-far")[0]["bottom"] < 600
    assert lens.text("#said li").startswith("positive")
    lens.open(hidden="batch,sentences")
    lens.click("#show-hidden")
    assert lens.page.is_visible("#sentences")


def test_a_slide_is_its_subject_in_type_that_the_back_row_can_read(lens):
    request = example("four-sentences")
    views = {"network": {"selected": "values/rnn0.h/0,1,1"}, "gradient": {"panel": "gradient/40"}}
    deck = [{"caption": name, "request": request, "view": view} for name, view in views.items()]
    deck.append({"caption": "batch", "subject": "batch", "request": request, "view": {}})
    fields = {"request": request, "view": views["network"], "slides": {"list": deck, "at": 0}}
    lens.page.set_viewport_size({"width": 1920, "height": 1080})
    lens.visit("#v=1&" + "&".join(f"{name}={quote(json.dumps(value))}" for name, value in fields.items()))
    for slide in deck:
        assert lens.data("main .panel:visible", "panel") == [(slide["caption"],)]
        assert lens.page.evaluate(LEAST_TYPE) >= 20
        assert lens.page.is_hidden(".rail.controls")
        lens.page.dispatch_event("#slide-on", "click")
        lens.drawn()
    lens.click("#end-slides")
    assert lens.page.locator("main .panel:visible").count() == 5
    assert lens.page.evaluate("document.body.currentCSSZoom") == 1


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (["2007", "2008"], ["2008", "2009", "2010"]),
        (["2020-10", "2020-11", "2020-12"], ["2020-12", "2021-01", "2021-02"]),
        (["2020-02-20", "2020-02-27"], ["2020-02-27", "2020-03-05", "2020-03-12"]),
        (
            ["2020-01-01 22:00", "2020-01-01 23:00"],
            ["2020-01-01 23:00", "2020-01-02 00:00", "2020-01-02 01:00"],
        ),
        (
            ["2020-01-02", "2020-01-03", "2020-01-06"],
            ["2020-01-06", "1 after 2020-01-06", "2 after 2020-01-06"],
        ),
    ],
)
def test_a_forecast_is_dated_only_where_the_times_are_evenly_spaced(lens, times, expected):
    lens.page.goto("./models")
    script = "async (times) => (await import('lens/media/times.js')).timesFrom(times, times.length - 1, 3)"
    assert lens.page.evaluate(script, times) == expected


def test_a_forecast_opens_on_what_comes_after_the_data(lens):
    lens.visit("#v=1&model=sunspots")
    last = int(lens.request["texts"][-1][-1])
    assert f"for {last + 1}" in lens.text('[data-panel="output"] .total')


def test_a_table_is_not_taken_for_a_model(lens):
    lens.open()
    lens.page.set_input_files("#model-file", {"name": "a.csv", "mimeType": "text/csv", "buffer": b"a,b"})
    lens.page.locator("#import-problem", has_text="Train page").wait_for()


def test_the_course_has_parts_pictures_and_a_glossary(lens):
    lens.page.goto("./learn")
    assert lens.texts(".library > h2")[0].endswith("The first minute")
    for address in lens.page.eval_on_selector_all(".shot", "(all) => all.map((it) => it.src)"):
        assert lens.page.request.get(address).ok, address
    lens.page.click("text=Glossary")
    assert "learn/batch" in lens.page.get_attribute("#padding a >> nth=1", "href")


def test_train_shows_its_network_before_the_first_press(lens):
    lens.visit("train")
    lens.page.fill('[data-setting="model.units"] input', "5")
    assert lens.text("#invitation h2").startswith("GRU, with 5 units")
    assert lens.page.locator("#invitation .cell").count() == len(lens.texts("#preview td")[0].split())
    assert lens.page.locator("#invitation .axes svg").count() == 3
