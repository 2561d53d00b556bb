"""The workbench as a test sees it. Every action returns once the page has finished drawing."""

import json
import re
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import numpy as np

from scripts.live_page import wait_until_drawn

_REFUSAL = re.compile(r"status of 4(13|22)\b.*/api/v1/")


class Number(NamedTuple):
    kind: str
    name: str
    index: tuple[int, ...]
    text: str


class Lens:
    def __init__(self, page, address):
        self.page = page
        self.problems = []

        def on_console(message):
            if message.type == "error":
                self.problems.append(f"console: {message.text} ({message.location['url']})")

        def on_request(request):
            if not request.url.startswith((address, "data:", f"blob:{address}")):
                self.problems.append(f"request to another host: {request.url}")

        page.on("console", on_console)
        page.on("request", on_request)
        page.on("pageerror", lambda error: self.problems.append(f"uncaught: {error.stack or error}"))

    def open(self, request=None, **view):
        """Follows a link to `request`, or to the four sentences. `view` takes the store's view keys."""
        if request is None:
            request, view = _request_of("four-sentences"), {"example": "four-sentences"} | view
        fields = {"v": 1, "request": request, "view": view}
        self.visit("#" + "&".join(f"{name}={quote(json.dumps(value))}" for name, value in fields.items()))

    def choose(self, kind, name):
        """An "example" or a "model", from the gallery."""
        self.page.click("#open-gallery")
        self.click(f'#gallery [data-{kind}="{name}"]')

    def ask(self, tool):
        """Opens a question, or closes it."""
        self.page.focus("#question-search")
        self.click(f'#questions [data-tool="{tool}"]')

    def questions(self):
        self.page.focus("#question-search")
        return [tool for [tool] in self.data("#questions [data-tool]:visible", "tool")]

    def visit(self, link):
        if self.page.url != "about:blank":
            self.page.goto("about:blank")  # or a change of the fragment alone would load nothing
        self.page.goto(f"./{link}")
        self.drawn()

    def drawn(self):
        wait_until_drawn(self.page)

    def click(self, selector):
        self.page.click(selector)
        self.drawn()

    def press(self, key):
        self.page.keyboard.press(key)
        self.drawn()

    def type(self, text, into="#sentences"):
        if into == "#answers" and self.page.is_hidden(into):
            self.page.click("#answers-title")
        self.page.fill(into, text)
        self.drawn()

    def set(self, path, value):
        """Uses the control for a setting such as "model.units", first opening the section that holds it."""
        field = self.page.locator(f'[data-setting="{path}"]')
        if (tucked := self.page.locator('#show-settings[aria-expanded="false"]:visible')).count():
            tucked.click()
        folded = self.page.locator("details:not([open])", has=field)
        if folded.count():
            folded.locator("summary").click()
        if isinstance(value, bool):
            field.locator("input").set_checked(value)
        elif not isinstance(value, str):
            field.locator("[type=number]").fill("" if value is None else str(value))
        elif field.locator(f'option[value="{value}"]').count():
            field.locator("select").select_option(value)
        else:
            field.locator(f'label:has([value="{value}"])').click()
        self.drawn()

    @property
    def request(self):
        """The trace that the page has asked for."""
        return self.page.evaluate("async () => (await import('lens/store.js')).store.request")

    def answer(self, request=None, route="trace"):
        """The API's plain JSON, which the page itself never reads. By default, for the page's request."""
        response = self.page.request.post(f"api/v1/{route}", data=json.dumps(request or self.request))
        assert response.ok, response.text()
        return response.json()

    def excuse_refusals(self):
        """Chromium logs each refused request as an error."""
        self.problems[:] = [problem for problem in self.problems if not _REFUSAL.search(problem)]

    def refusal(self):
        """The error on show."""
        assert self.page.is_visible("#error")
        self.excuse_refusals()
        return self.text("#error")

    def text(self, selector):
        return self.page.text_content(selector, strict=True)

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def data(self, selector, *keys):
        """For each match, a tuple of these data attributes."""
        script = "(all, keys) => all.map((each) => keys.map((key) => each.dataset[key]))"
        return list(map(tuple, self.page.eval_on_selector_all(selector, script, keys)))

    def boxes(self, selector):
        """For each match, its left, right, top, bottom, width and height in the window."""
        script = "(all) => all.map((each) => each.getBoundingClientRect().toJSON())"
        return self.page.eval_on_selector_all(selector, script)

    def words(self):
        """Along the time axis."""
        return self.texts("text.word[data-column]")

    def numbers(self, within):
        """Every number printed in a grid or on a heatmap."""
        found = self.page.eval_on_selector_all(
            f"{within} g[data-kind][data-name] text.number[data-index]",
            """(all) => all.map((text) => {
              const { kind, name } = text.closest("[data-kind]").dataset;
              return [kind, name, text.dataset.index.split(",").map(Number), text.textContent];
            })""",
        )
        return [Number(kind, name, tuple(index), text) for kind, name, index, text in found]

    def heatmaps(self, panel):
        """What Plotly was given: a list of ("values.rnn0.h", units × columns)."""
        found = self.page.eval_on_selector(
            f'[data-panel="{panel}"] .figure', "({ data }) => data.map(({ name, z }) => [name, z])"
        )
        return [(name, np.array(z, dtype=float)) for name, z in found]

    def assert_drawn_as_in_the_api(self, within="main"):
        """Holds every printed number to the API's, as closely as it is printed. Gives the tensors seen."""
        answer, numbers = self.answer(self.request | {"include": ["*"]}), self.numbers(within)
        for number in numbers:
            assert_printed(number.text, np.array(answer[number.kind][number.name])[number.index], number)
        return {f"{number.kind}.{number.name}" for number in numbers}


def assert_printed(text, value, context=None):
    """`text` is `value`, rounded to the digits that it shows."""
    if text == "≈0":
        assert abs(value) < 0.005, context
        return
    printed = Decimal(text.replace("−", "-"))
    half_a_digit = 0 if text == "0" else 0.5001 * 10.0 ** printed.as_tuple().exponent
    assert abs(float(printed) - value) <= half_a_digit + 1e-6 * abs(value), (text, value, context)


def _request_of(name):
    [path] = (Path(__file__).parents[2] / "static" / "examples").glob(f"*-{name}.json")
    return json.loads(path.read_bytes())["request"]


def example(name, **model):
    request = _request_of(name)
    return request | {"model": request.get("model", {}) | model}
