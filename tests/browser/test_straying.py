"""A learner who leaves a lesson's path: what the page then says, and what it keeps."""

import pytest

from tests.browser.lesson_screen import assert_true_of_the_screen, listening
from tests.browser.test_lessons import set_option
from tests.lesson_oracle import LESSONS


def begin(lens, name, step, guess=1):
    lens.visit(f"learn/{name}#step={step}")
    lens.click(f"#predict button >> nth={guess - 1}")


def set_options(lens, **options):
    for name, value in options.items():
        set_option(lens, name, value)
    lens.drawn()


def has_true_result(lens, asked, name, step):
    shown = lens.page.request.get(f"api/v1/lessons/{name}").json()["steps"][step - 1]
    return assert_true_of_the_screen(lens, asked, shown, LESSONS[name]["steps"][step - 1])


def test_a_conclusion_and_a_verdict_are_shown_only_while_they_hold(lens):
    begin(lens, "vanishing", 1, guess=2)
    set_options(lens, scale=3)
    assert lens.text("#astray b") == "Not there yet."
    set_options(lens, steps=100)
    assert lens.page.is_hidden("#result")
    assert lens.texts("#astray li") == ["“Scale of Wh” is 3, not 1."]
    set_options(lens, bias=5, scale=1)
    assert lens.page.is_hidden("#result")
    assert lens.texts("#astray li") == ["“Forget and update bias” is 5, not 1."]
    lens.click("#do-it")
    assert "All of them fade" in lens.text("#reveal")
    set_options(lens, activation="relu")
    assert (lens.text("#reveal"), lens.text("#verdict")) == ("", "")
    assert lens.texts("#astray li") == ["“Activation” is “ReLU”, not “tanh”."]
    assert lens.page.is_visible("#next-step")


def test_figures_follow_the_options_and_the_selected_sentence(lens):
    with listening(lens) as asked:
        for name, step, options in [("bptt", 2, {"unit": 2}), ("units", 3, {"features": 50})]:
            begin(lens, name, step)
            lens.click("#do-it")
            usual = lens.text("#reveal")
            set_options(lens, **options)
            assert has_true_result(lens, asked, name, step)
            assert lens.text("#reveal") != usual

        begin(lens, "shapes", 1)
        lens.click("#do-it")
        lens.click("#said li >> nth=1")
        assert has_true_result(lens, asked, "shapes", 1)
        assert lens.texts("#reveal data") == ["4", "positive"]

        begin(lens, "encoder-decoder", 2)
        lens.set("teacher_forcing", False)
        assert has_true_result(lens, asked, "encoder-decoder", 2)
        lens.type("We lost the dog and the boat.")  # whose translation is not the one given
        assert not has_true_result(lens, asked, "encoder-decoder", 2)


def test_the_word_and_the_cut_that_a_result_names_are_drawn(lens):
    begin(lens, "sharing", 2)
    lens.click("#do-it")
    assert lens.words()[-1] == lens.texts("#reveal data")[0] == "for"
    begin(lens, "chunks", 1)
    lens.click("#do-it")
    assert lens.page.locator('[data-panel="network"] .cut').count() == 1

    lens.click("#step-on")
    outline = lens.page.eval_on_selector(".bus.lit", "(bus) => getComputedStyle(bus).outlineStyle")
    assert outline == "none"


def test_reload_and_back_keep_the_work_and_start_over_drops_it(lens):
    page = lens.page
    begin(lens, "padding", 1, guess=3)
    lens.set("batch.max_len", 3)
    result = lens.text("#result")
    lens.click("#next-step")
    lens.click("#predict button >> nth=0")
    lens.set("batch.padding", "pre")
    page.reload()
    lens.drawn()
    assert (lens.text("#steps [aria-current]"), lens.request["batch"]["padding"]) == ("2", "pre")
    assert "0.8257" in lens.text("#reveal")

    page.go_back()
    page.locator("#reveal", has_text="0.3196").wait_for()
    assert (lens.text("#result"), lens.text("#predict [aria-pressed=true]")) == (result, "Zero")

    lens.click("#restart")
    assert "batch" not in lens.request
    assert not page.locator("#result:visible, #onward:visible, #predict :is(:disabled, .right)").count()
    assert not page.locator("#predict [aria-pressed=true]").count()


def test_a_figure_of_the_opening_is_crossed_out_once_the_run_has_changed_it(lens):
    begin(lens, "what-h-remembers", 2)
    assert lens.page.is_hidden("#outdated")
    lens.type("(x)")
    assert lens.texts("#say .outdated") == ["((()x)"]
    assert lens.page.is_visible("#outdated")


@pytest.mark.thorough
def test_a_dropped_connection_is_reported_and_tried_again(lens):
    page = lens.page
    page.route("**/api/v1/lessons/**", lambda route: route.abort())
    page.goto("learn/padding")
    page.locator("#lesson-problem", has_text="does not answer").wait_for()
    page.unroute_all()
    page.locator("#predict button").first.click()
    lens.drawn()
    assert page.is_hidden("#lesson-problem")

    page.route("**/api/v1/lessons/**", lambda route: route.abort())
    page.click("#do-it")
    page.locator("#lesson-problem", has_text="does not answer").wait_for()
    assert page.is_hidden("#result")
    page.unroute_all()
    page.locator("#reveal data").wait_for()
    assert page.is_hidden("#lesson-problem")
    lens.problems[:] = [problem for problem in lens.problems if "ERR_FAILED" not in problem]
