"""On a laptop and on a phone, no text lies over other text or is cut off, and a lesson's subject is in view.

This takes a seeded sample of the examples, models and lessons. RNN_LENS_THOROUGH=1 takes every one.
"""

from pathlib import Path

import pytest

from app.pages import examples
from rnn_core.model.shipped import IDS
from scripts.live_page import LAPTOP
from tests.lesson_oracle import LESSONS
from tests.support import sample

PHONE = {"width": 390, "height": 844}
SIZES = pytest.mark.parametrize("size", [LAPTOP, PHONE], ids=["laptop", "phone"])
SCRIPT = (Path(__file__).parent / "legibility.js").read_text("utf-8")


def faults(lens):
    lens.page.evaluate(f"() => {{ {SCRIPT} }}")
    return lens.page.evaluate("illegible()")


@SIZES
def test_the_examples_and_the_models(lens, size):
    lens.page.set_viewport_size(size)
    lens.visit("")
    found = {}
    for each in sample(examples(), 2):
        lens.page.evaluate("async (it) => (await import('lens/controls/examples.js')).openExample(it)", each)
        lens.drawn()
        found[each["id"]] = faults(lens)
    for name in sample(IDS, 2, always=["opinion", "translate", "stocks"]):
        lens.choose("model", name)
        found[name] = faults(lens)
    assert {name: faults for name, faults in found.items() if faults} == {}


@SIZES
@pytest.mark.parametrize("name", sample(LESSONS, 0, always=["first-minute", "matrices"]))
def test_each_step_of_a_lesson(lens, name, size):
    lens.page.set_viewport_size(size)
    lens.visit(f"learn/{name}")
    found = {}
    for number in range(1, len(LESSONS[name]["steps"]) + 1):
        if number > 1:
            lens.click(f'#steps [aria-label="Step {number}"]')
        found[number] = faults(lens)
        subject, in_view, height = lens.page.evaluate("subjectInView()")
        if in_view < min(height - 2, 200):
            found[number].append(f"only {in_view:.0f} px of {subject} are in view")
        assert lens.page.is_visible("#say")
    assert {number: faults for number, faults in found.items() if faults} == {}


def test_the_check_finds_what_it_is_for(lens):
    lens.open()
    lens.page.evaluate(
        """() => {
          const [first, second] = document.querySelectorAll("text.word");
          second.setAttribute("x", first.getAttribute("x"));
          document.querySelector("#share").style.cssText = "flex: none; width: 20px";
        }"""
    )
    found = "\n".join(faults(lens))
    assert "“hello” in score overlaps “my”" in found
    assert "“Share” in share is cut off by button" in found
