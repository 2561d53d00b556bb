"""Lessons, played to their end with the page's own controls."""

import pytest

from tests.browser.lesson_screen import assert_true_of_the_screen, listening
from tests.lesson_oracle import LESSONS
from tests.support import sample

GUESSED = [name for name, lesson in LESSONS.items() if "predict" in lesson["steps"][0]]
GATE, WEIGHT = '.edit-list dt:has-text("forget") + dd', ".edit-list dd"
# The experiments that are not a setting, an option or a model: by lesson and step, what is clicked.
CLICKS = {
    ("batch", 1): '.sentence[data-row="2"]',
    ("one-at-a-time", 0): 'label:has([data-view="folded"])',
    ("matrices", 0): f'{WEIGHT} button:text-is("Wh")',
    ("matrices", 1): f'{WEIGHT} button:text-is("WhX")',
    ("weights-and-states", 1): 'button:text-is("Take one step")',
    ("bptt", 0): "#start-at-loss",
    ("bptt", 3): 'button:text-is("Take one step")',
    ("cell-state", 1): f'{GATE} button:text-is("shut")',
    ("what-h-remembers", 1): 'button:text-is("Silence it")',
    ("forecast", 0): "#baseline",
    ("porting", 2): "#do-it",
}
# In one go, or the page would ask and draw for each notch on the way.
SLIDE_TO = """(field, value) => {
  const [input, shown] = ["input", "b"].map((tag) => field.querySelector(tag));
  for (let notch = 0; notch <= Number(input.max); notch++) {
    input.value = notch;
    input.dispatchEvent(new Event("input"));
    if (shown.textContent.split(/[ ×]/).at(-1) === value) return;
  }
}"""


def set_option(lens, name, value):
    field = lens.page.locator(f'[data-option="{name}"]')
    if isinstance(value, bool):
        field.locator("input").set_checked(value)
    elif field.locator("select").count():
        field.locator("select").select_option(value)
    elif isinstance(value, str):
        field.locator(f'label:has([value="{value}"])').click()
    elif field.locator("[type=number]").count():
        field.locator("input").fill(str(value))
    else:
        field.evaluate(SLIDE_TO, str(value))


def experiment(lens, place, do):
    if place in CLICKS:
        lens.page.click(CLICKS[place])
    elif place == ("matrices", 2):
        lens.page.fill(".actions input", "1")
        lens.page.keyboard.press("Enter")
    elif place == ("bptt", 1):
        lens.page.locator(".tool-body .pickable text.number").nth(3).click(force=True)
    elif place == ("where-a-memory-is-kept", 2):
        lens.page.locator("#scale-of-wh").evaluate(SLIDE_TO, "0.25")
    elif place == ("decoding", 2):
        lens.page.locator('[data-option="temperature"]').evaluate(SLIDE_TO, "greedy")
    elif "model" in do:
        lens.choose("model", do["model"])
    else:
        for path, value in do.get("change", {}).items():
            if path == "texts":
                lens.type("\n".join(value))
            elif path == "model.equations":
                lens.type(value, into="#equations")
            elif path == "initial_state":
                lens.set(path, value["rnn0.h"])
            else:
                lens.set(path, True if value is None else value)
        for name, value in do.get("options", {}).items():
            set_option(lens, name, value)


@pytest.mark.parametrize(
    "name", sample(GUESSED, 0, always=["shapes", "build-a-gru", "where-a-memory-is-kept"])
)
def test_a_lesson_plays_to_its_end(lens, name):
    shown = lens.page.request.get(f"api/v1/lessons/{name}").json()["steps"]
    with listening(lens) as asked:
        lens.visit(f"learn/{name}")
        for number, step in enumerate(LESSONS[name]["steps"]):
            if number:
                lens.click("#next-step")
            lens.page.locator("#predict button").nth(step["predict"]["answer"] - 1).click()
            if "do" in step:
                assert lens.page.is_hidden("#result")
                experiment(lens, (name, number), step["do"])
            lens.page.locator("#reveal data").first.wait_for(timeout=20_000)
            lens.drawn()
            assert lens.text("#verdict").startswith("✓")
            assert assert_true_of_the_screen(lens, asked, shown[number], step)
            assert lens.page.is_hidden("#outdated")
            assert lens.page.locator("main .panel:visible").count()
    assert lens.page.is_visible("#to-workbench")


@pytest.mark.thorough
def test_the_tour_is_offered_once_remembered_and_ends_in_the_workbench(lens):
    lens.visit("")
    lens.page.click("#tour-offer")
    for number in range(5):
        lens.click("#do-it")
        assert lens.page.is_visible("#reveal data >> nth=0")
        lens.page.click("#next-step" if number < 4 else "#ending .primary")
    lens.page.locator("#predict button").first.click()
    assert lens.page.locator("[data-setting]:visible").count() == 1
    assert lens.page.is_hidden('[data-panel="network"]')
    lens.page.locator("dfn", has_text="padding").hover()
    assert lens.text("#tip").endswith("length of the others.")
    lens.click("#do-it")
    assert "Not what you expected" in lens.text("#verdict")
    lens.page.hover("#reveal .pointer")
    assert lens.page.locator("#cubes .mark.source").count() == 1

    lens.click('#steps button:text-is("3")')
    lens.visit("learn/batch")
    assert lens.text("#steps [aria-current]") == "3"
    lens.page.locator("#predict button").first.click()
    lens.click("#do-it")
    request = lens.request
    lens.page.click("#to-workbench")
    lens.page.locator('[data-panel="gradient"] .figure').wait_for()
    assert lens.request == request

    lens.visit("")
    assert lens.page.is_hidden("#tour-offer")
    lens.page.click("text=Learn")
    lens.page.locator('#take-tour[href$="one-at-a-time"]').wait_for()
    assert lens.text('[data-lesson="batch"] .progress') == "✓ done"
