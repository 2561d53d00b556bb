"""The Train and Models pages, and trained models in the workbench."""

import re
from random import Random

import pytest

from scripts.live_server import serving
from tests.browser.lens import assert_printed
from tests.support import sample


def noisy_reviews():
    """Some labels are wrong, so that training cannot end by getting every one right."""
    random = Random(0)
    rows = []
    for number in range(400):
        word, label = random.choice([("fine", "<i>up"), ("grim", "down")])
        rows.append(f"{number % 3};{label if number % 7 else 'down'};day {number} was {word}")
    return "\r\n".join(["Diary", "shift;label;text", *rows]).encode()


def test_a_file_is_uploaded_trained_on_stopped_and_opened_in_the_workbench(lens):
    page = lens.page
    lens.visit("train")
    page.set_input_files("#file", {"name": "diary.csv", "mimeType": "text/csv", "buffer": noisy_reviews()})
    lens.drawn()
    assert "400 examples" in lens.text("#preview h2")
    assert lens.texts(".notes li") == ["Left out 1 row above the table: line 1."]
    for column, label in (("shift", "0"), ("label", "<i>up")):
        page.select_option("#read-answer_column", label=column)
        lens.drawn()
        assert label in lens.texts(".label-counts bdi")

    page.click("#recipe summary")
    for field, value in (("#patience", "1000"), ("#max_seconds", "600"), ("#probe", "it was fine")):
        page.fill(field, value)
    page.fill("#validation", "0.2")  # enough to steer by, or it would end on learning its own rows
    page.click("#train")
    page.locator("#probes figcaption", has_text="<i>up").wait_for()
    page.locator("#moment", has_text=re.compile(r"\d{3}")).wait_for()
    page.click("#stop")
    page.get_by_text("Training was stopped.").wait_for()
    learned = [page.inner_html(f"{part} svg") for part in ("#probes", "#maps")]
    assert len(lens.boxes("#maps circle")) == 80
    assert sorted(lens.texts("#maps .swatches bdi"))[0] == "<i>up"
    page.fill("#snapshot", "0")
    page.get_by_text("Before training").wait_for()
    assert page.inner_html("#probes svg") not in learned
    assert page.inner_html("#maps svg") not in learned

    page.click("text=Open in the workbench")
    page.locator("#said li").first.wait_for()
    lens.type("day 3 was grim")
    assert lens.text("#said li").startswith("down")
    assert "values.y" in lens.assert_drawn_as_in_the_api()


def test_three_cells_race_and_their_models_are_renamed_and_deleted(lens):
    page = lens.page
    page.emulate_media(reduced_motion="reduce")
    lens.visit("train")
    page.click('label:has([value="race"])')
    lens.set("max_steps", 100)
    assert "Counting" in lens.text("#preview h2")
    page.click("#train")
    page.locator("#verdict b").wait_for(timeout=90_000)
    lens.drawn()
    assert lens.text("#verdict b").startswith("LSTM wins")
    assert "Each took 100 steps" in lens.text("#verdict")
    results = "#trained-on, #verdict, #runners, #samples"
    board = lens.texts(results)

    # Other data, Back and a reload: the results and their settings are there again.
    lens.click('[data-dataset="recall"]')
    assert page.is_hidden("#board")
    for move in (page.go_back, page.reload):
        move()
        lens.drawn()
        assert (lens.texts(results), page.input_value("#max_steps")) == (board, "100")
        assert page.is_checked('[value="race"]')
        page.locator("#score-chart .main-svg").first.wait_for()
    names = page.eval_on_selector("#score-chart", "({ data }) => data.map(({ name }) => name)")
    assert names[:3] == ["RNN", "GRU", "LSTM"]

    page.set_viewport_size({"width": 390, "height": 844})
    lens.visit(page.url.rpartition("/")[2])
    assert 0 < lens.boxes("#verdict")[0]["top"] < 400

    lens.visit("models")
    [(model,)] = lens.data('#own .card:has-text("Counting, LSTM")', "model")
    card = f'[data-model="{model}"]'
    page.click(f"{card} >> text=Rename")
    page.keyboard.type("<b>mine")
    lens.press("Enter")
    assert lens.text(f"{card} h3") == "<b>mine"
    page.click(f"{card} summary")
    page.locator(card).get_by_text("rnn0.W_h").wait_for()
    page.once("dialog", lambda dialog: dialog.accept())
    lens.click(f"{card} >> text=Delete")
    assert page.locator(card).count() == 0


@pytest.mark.thorough
def test_a_small_file_is_trained_on_once_and_only_after_it_is_read(lens):
    page, held, runs = lens.page, [], []
    page.emulate_media(reduced_motion="reduce")
    lens.visit("train")
    page.route("**/api/v1/train*", lambda route: (runs.append(route.request.url), route.continue_()))
    page.route("**/api/v1/datasets", lambda route: held.append(route), times=1)
    rows = [
        f"{word} {thing},{label}"
        for word, label in (("fine", "up"), ("grim", "down"))
        for thing in "abcdefghij"
    ]
    file = {"name": "few.csv", "mimeType": "text/csv", "buffer": "\n".join(["text,label", *rows]).encode()}
    with page.expect_request("**/api/v1/datasets"):
        page.set_input_files("#file", file)
    page.press("#probe", "Enter")
    assert (page.is_disabled("#train"), runs) == (True, [])
    held[0].continue_()
    lens.drawn()

    page.click("#train")
    page.locator("#stop").wait_for()
    page.dispatch_event("#stop", "click", {"detail": 2})  # the second half of a double click
    page.get_by_text("Open in the workbench").wait_for()
    lens.drawn()
    assert len(runs) == 1
    assert lens.text("#trained-on").startswith("few")
    assert "It has learned what it can" in lens.text("#runners")
    assert lens.text("#moment") == "As saved"

    def assert_doubted(within):
        assert lens.text(f"{within} .score .few") == "on only 2 held-out examples."
        assert page.locator(f"{within} .score.good").count() == 0

    assert_doubted("#runners")
    page.click("text=Open in the workbench")
    page.locator("#said li").first.wait_for()
    assert_doubted("#model-card")
    page.go_back()
    page.get_by_text("Open in the workbench").wait_for()
    lens.visit("models")
    assert_doubted('#own .card:has-text("few, GRU")')


@pytest.mark.thorough
def test_in_a_classroom_a_run_outlasts_a_reload_and_is_listed_for_whoever_trained_it(browser):
    with serving("--classroom") as port, browser.new_context(reduced_motion="reduce") as context:
        page = context.new_page()
        page.goto(f"http://127.0.0.1:{port}/train#names")
        page.click("#train")
        page.wait_for_url(re.compile("run="))
        page.reload()
        page.get_by_text("Open in the workbench").wait_for()
        assert page.text_content("#earlier a") == "Names, GRU(128)"
        page.click("nav >> text=Models")
        assert page.text_content("#trained h3") == "Names, GRU(128)"


@pytest.mark.thorough
def test_each_built_in_model_is_one_click_away_with_its_card(lens):
    lens.open()
    models = [model for model in lens.page.request.get("api/v1/models").json()["models"] if model["built_in"]]
    for model in sample(models, 5):
        lens.choose("model", model["id"])
        assert lens.page.is_hidden("#error")
        assert all(model[part] in lens.text("#model-card") for part in ("data", "credit", "weaknesses"))
        assert len(lens.texts("#said li")) == len(model["example"].get("texts") or model["example"]["inputs"])
        assert lens.page.is_hidden('[data-setting="model.units"]')


def test_unknown_words_are_marked_and_a_span_finds_passages(lens):
    lens.open({"model": "sentiment", "texts": ["qqq was awful"]}, tool="units", options={"unit": 3})
    assert lens.texts("text.unknown") == ["qqq"]
    states = lens.answer()["values"]["rnn0.h"][0]
    for button, state in zip(lens.page.locator(".painted button").all(), states, strict=True):
        assert_printed(button.get_attribute("title"), state[3])
    lens.click('.painted button:text-is("awful")')
    assert lens.texts(".found .chosen")[0] in (
        "awful",
        "terrible",
        "bad",
        "poor",
        "disappointing",
        "boring",
        "slow",
    )


def test_a_wrong_column_can_be_put_right_after_a_refusal(lens):
    lens.visit("train")
    lens.type("text,category,y\ngood day,all,up\nbad day,all,down\nfine day,all,up", into="#pasted")
    assert "same label" in lens.text("#preview .problem")
    lens.page.select_option("#read-answer_column", label="y")
    lens.drawn()
    assert lens.texts(".label-counts bdi") == ["up", "down"]
    lens.excuse_refusals()
