"""A seeded random walk over whatever controls the workbench shows.

RNN_LENS_WALK=1,2,3:200 takes 200 actions with each of the seeds 1, 2 and 3.
Every third seed walks on a phone.
"""

import os
import random
from pathlib import Path

import pytest

from scripts.live_page import LAPTOP, new_page
from tests.browser.lens import Lens

SEEDS, _, LENGTH = os.environ.get("RNN_LENS_WALK", "1:7").partition(":")
PHONE = {"width": 390, "height": 844}
PROBE = f"window.walk = {Path(__file__).with_name('walk.js').read_text('utf-8')}"
WORDS = ["the", "film", "was", "good", "bad", "not", "my", "name", "é", "<b>", "paris:City", "!"]
SAME_IN_A_LINK = ["request", "settings", "view", "typed", "narration", "selected", "question", "options"]


class Walk:
    """`lens` takes the actions, and `friend` opens its link after each."""

    def __init__(self, lens, friend, seed):
        self.lens, self.friend, self.page = lens, friend, lens.page
        self.random = random.Random(seed)
        self.actions = []
        self.left = {}  # what was last seen in each entry of the history

    def start(self):
        """In the middle of a text that is wider than the window, where there is a place to lose."""
        self.lens.open({"texts": [" ".join(self.random.choices(WORDS[:8], k=24)), "my name"]})
        self.lens.type("15", into="#scrubber")

    def step(self):
        weights = {
            self.use_a_control: 14,
            self.press_a_key: 2,
            self.scroll: 2,
            self.travel: 2,
            self.reload: 1,
        }
        [action] = self.random.choices(list(weights), list(weights.values()))
        action()
        self.lens.drawn()
        link, seen = self.page.evaluate("walk.link()"), self.page.evaluate("walk.seen()")
        entry = self.page.evaluate("navigation.currentEntry.key")
        assert_controls_equal_the_request(seen)
        if action in (self.travel, self.reload) and entry in self.left:
            assert_same_view(self.left[entry], seen)
        self.left[entry] = seen

        # Mostly into a page that is already open, which is quicker and must work as well.
        if self.random.random() < 0.1 or "#" not in link or self.friend.page.url in (link, "about:blank"):
            self.friend.page.goto("about:blank")
        self.friend.page.goto(link)
        self.friend.drawn()
        assert_same_view(seen, self.friend.page.evaluate("walk.seen()"))
        for tab in (self.lens, self.friend):
            tab.excuse_refusals()
            assert tab.problems == []

    def use_a_control(self):
        """An area first, or those with many buttons would get all the visits."""
        controls = self.page.evaluate("walk.controls().map(walk.describe)")
        area = self.random.choice(sorted({each["area"] for each in controls}))
        at = self.random.choice([at for at, each in enumerate(controls) if each["area"] == area])
        control, element = controls[at], self.page.evaluate_handle("(at) => walk.controls()[at]", at)
        value = self.value_for(control)
        self.actions.append(f"{area}: {control['kind']} {control['name']!r} ← {value!r}")
        if control["kind"] == "select-one":
            element.select_option(value)
        elif isinstance(value, str):
            element.fill(value)
            if not value:  # an emptied box shows its default only once it is left
                element.evaluate("(control) => control.blur()")
        elif point := element.evaluate("(control, shares) => walk.pointOn(control, ...shares)", value):
            self.page.mouse.click(*point)

    def value_for(self, control):
        """What to enter, or where on the control to click."""
        least, most = int(control["min"]), int(control["max"])
        match control["kind"]:
            case "select-one":
                return self.random.choice(control["options"])
            case "range":
                return str(self.random.randint(least, most))
            case "number":
                numbers = [least, 1, 2, 3, 7, 30] if control["isWhole"] else [least, 0.3, 0.5, 2]
                return str(self.random.choice([*numbers, ""]))
            case "text":
                return self.random.choice(WORDS)
            case "textarea":
                lengths = self.random.choices([1, 2, 3, 5, 12, 30], k=self.random.randint(1, 3))
                return "\n".join(" ".join(self.random.choices(WORDS, k=length)) for length in lengths)
            case "picture":
                return [round(self.random.uniform(0.05, 0.95), 2) for _ in "xy"]
        return [0.5, 0.5]

    def press_a_key(self):
        key = self.random.choice(["ArrowRight", "ArrowRight", "ArrowLeft", "Home", "End", "Control+z"])
        self.actions.append(f"press {key}")
        self.page.evaluate("document.activeElement.blur()")
        self.page.keyboard.press(key)

    def scroll(self):
        across, down = self.random.choice([0, 300, 900]), self.random.randrange(0, 1500, 50)
        self.actions.append(f"scroll to {across}, {down}")
        script = "([x, y]) => (document.querySelector('.scrollbar').scrollTo(x, 0), scrollTo(0, y))"
        self.page.evaluate(script, [across, down])

    def travel(self):
        ways = [way for way in ("Back", "Forward") if self.page.evaluate(f"navigation.canGo{way}")]
        if ways:
            self.actions.append(way := self.random.choice(ways))
            self.page.go_back() if way == "Back" else self.page.go_forward()

    def reload(self):
        self.actions.append("reload")
        self.page.reload()


def assert_controls_equal_the_request(seen):
    assert seen["isDrawn"] or seen["error"]
    for path, shown, usual in seen["settings"]:
        value = seen["request"]
        for name in ["initial_state", "rnn0.h"] if path == "initial_state" else path.split("."):
            value = value.get(name) if isinstance(value, dict) else None
        if shown == "" and value is None:
            continue  # an empty box stands for the usual value
        if value is None and path == "teacher_forcing":
            continue  # its usual value depends on the wiring
        if path == "model.cell" and "equations" in seen["request"].get("model", {}):
            value = "typed"
        expected = usual if value is None else value
        if isinstance(expected, bool | str):
            assert shown == expected, path
        elif not isinstance(expected, list):
            assert float(shown) == expected, path


def assert_same_view(seen, again):
    assert again["request"] == seen["request"]
    assert again["error"] == seen["error"]
    if seen["error"]:
        return  # each keeps whatever picture it had
    for name in SAME_IN_A_LINK:
        assert again[name] == seen[name], name
    is_same_place = abs(again["start"] - seen["start"]) <= 1
    if seen["view"]["cursor"] >= 0:
        # Whoever has scrolled away from the cursor may come back to where they were.
        assert again["showsCursor"] or (is_same_place and not seen["showsCursor"])
    elif not seen["view"]["selected"]:
        assert is_same_place
    if panel := seen["panel"]:
        assert again["isAtTheFoot"] or abs(again["tops"][panel] - seen["tops"][panel]) < 3, panel
    else:
        # On a phone the text box stands above the panels, and its tokens may wrap anew.
        assert again["scroll"] == seen["scroll"] == 0


@pytest.mark.parametrize("seed", [int(seed) for seed in SEEDS.split(",")])
def test_a_random_walk_never_loses_its_place(browser, address, seed):
    viewport = LAPTOP if seed % 3 else PHONE
    with browser.new_context(base_url=address, viewport=viewport, reduced_motion="reduce") as context:
        context.add_init_script(PROBE)
        walk = Walk(Lens(new_page(context), address), Lens(new_page(context), address), seed)
        walk.start()
        try:
            for _ in range(int(LENGTH or 100)):
                walk.step()
        except Exception as error:
            error.add_note("\n".join([f"Seed {seed}, after:", *walk.actions, f"at {walk.page.url[:2000]}"]))
            raise
