"""The learner makes a step's experiment, and then works each control that can be seen.

Every figure then equals the drawn one, or no result is shown. This takes a seeded sample of the steps and of
their controls; RNN_LENS_THOROUGH=1 takes every one, and -s prints the counts.
"""

from collections import Counter
from random import Random

import pytest

from tests.browser.lesson_screen import assert_true_of_the_screen, listening
from tests.lesson_oracle import LESSONS
from tests.support import IS_THOROUGH, sample

STEPS = [(name, number) for name, lesson in LESSONS.items() for number in range(len(lesson["steps"]))]
WALKED = sample(STEPS, 2)
CONTROLS_A_STEP = 3

CONTROLS = """#in-lesson :is(
  input:not([type=radio], [type=file]), .segments label:not(:has(:checked)), select, textarea, button,
  .sentence
):not(:disabled, .rail > .prose *, #play):visible"""
# These would go on by themselves.
ENDLESS = ("Keep stepping", "Play")


def work(control):
    kind = control.evaluate("(each) => (each.matches('input') ? each.type : each.localName)")
    if kind == "range":
        is_at_the_end = control.evaluate("(each) => each.value === each.max")
        control.press("ArrowLeft" if is_at_the_end else "ArrowRight")
    elif kind == "number":
        value = float(control.input_value() or 1)
        control.fill(f"{value + 1 if value >= 1 or value == 0 else value / 2:g}")
    elif kind == "select":
        control.select_option(index=control.evaluate("(each) => (each.selectedIndex + 1) % each.length"))
    elif kind == "textarea":
        text = control.input_value()
        control.fill(f"{text}\n{text.splitlines()[0][:-2]}" if text else "")
    elif kind == "text":
        control.fill("1")
    else:
        control.click()


@pytest.mark.parametrize(("name", "number"), WALKED)
def test_every_figure_is_the_drawn_one_or_no_result_is_shown(lens, name, number):
    page, counts = lens.page, Counter()
    step = page.request.get(f"api/v1/lessons/{name}").json()["steps"][number]
    written = LESSONS[name]["steps"][number]

    def check():
        lens.drawn()
        counts["results" if assert_true_of_the_screen(lens, asked, step, written) else "withheld"] += 1

    def experiment():
        page.dispatch_event("#do-it", "click")
        lens.drawn()
        assert page.is_visible("#result")

    with listening(lens) as asked:
        lens.visit(f"learn/{name}#step={number + 1}")
        if "predict" in written:
            lens.click("#predict button >> nth=0")
        experiment()
        controls = page.locator(CONTROLS)
        places = [at for at, text in enumerate(controls.all_text_contents()) if text not in ENDLESS]
        if not IS_THOROUGH:
            places = Random(f"{name} {number}").sample(places, min(CONTROLS_A_STEP, len(places)))
        for at in places:
            if not controls.nth(at).is_visible():
                continue
            work(controls.nth(at))
            counts["controls"] += 1
            check()
            if len(lens.request.get("inputs") or lens.request.get("texts") or ()) > 1:
                page.evaluate("async () => (await import('lens/store.js')).store.look({ row: 1 })")
                check()
            experiment()
    lens.excuse_refusals()
    assert counts["controls"]
    print(f"\nwalked {name} {number + 1}: {dict(counts)}")
