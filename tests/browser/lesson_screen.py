"""Holds a lesson's figures to what the page asked the server, and to what it prints."""

import json
import re
from contextlib import contextmanager
from decimal import Decimal

from app.lessons.options import asked_by_the_page
from tests.lesson_oracle import Screen, assert_figures, undone

_NUMBER = re.compile(r"[−-]?(?:\d[\d,]*\.?\d*|\.\d+)(?:e[−-]?\d+)?")
# A heatmap, a painted word and the map give their numbers to the pointer. The map repeats them in a table.
_PRINTED = """() => {
  const shown = (css) => [...document.querySelectorAll(css)].filter((each) => each.checkVisibility());
  const leaves = shown(":is(main, .rail.side, #said) *").flatMap((each) => [...each.childNodes]);
  return [
    ...leaves.filter((node) => node instanceof Text).map((node) => node.data),
    ...shown(".as-table").flatMap((table) => [...table.querySelectorAll("td")].map((td) => td.textContent)),
    ...shown(".found-points select").map((list) => [...list.options].map((each) => each.text).join(" ")),
    ...shown(".painted [title]").map((word) => word.title),
    ...shown("#score .figure").flatMap(({ data }) => data.flatMap(({ z }) => z.flatMap((row) => [...row]))),
  ].join(" ");
}"""
_STATE = """async () => {
  const { store } = await import("lens/store.js");
  return JSON.stringify({ request: store.request, view: { ...store.view, row: store.row } });
}"""


@contextmanager
def listening(lens):
    """Gives the last body that the page has sent to each route."""
    asked = {}

    def note(request):
        if request.method == "POST":
            asked[request.url.rpartition("/")[2]] = request.post_data_json

    lens.page.on("request", note)
    try:
        yield asked
    finally:
        lens.page.remove_listener("request", note)


def state_of(lens):
    return json.loads(lens.page.evaluate(_STATE))


def assert_true_of_the_screen(lens, asked, step, written):
    """`step` is as the API gives it, and `written` as its file has it. Gives whether there is a result."""

    def post(route, body):
        reply = lens.page.request.fetch(f"api/v1/{route}", method="POST" if body else "GET", data=body)
        assert reply.ok, reply.text()
        return reply.text()

    state = state_of(lens)
    now = Screen(post, state, step["show"], lambda: asked[state["view"]["tool"]])
    classes = lens.page.eval_on_selector_all("#say data", "(all) => all.map((each) => each.className)")
    outdated = [at for at, name in enumerate(classes) if name == "outdated"]
    if lens.page.is_hidden("#error"):
        assert_figures(written["say"], lens.texts("#say data"), now, outdated=outdated)
    if lens.page.is_hidden("#result"):
        assert not lens.page.locator("#predict .right").count()
        return False

    assert lens.page.is_hidden("#error")
    then = undone(state, written.get("do", {}), step["start"])
    before = Screen(
        post, then, step["show"], lambda: asked_by_the_page(then["request"], then["view"], now.row), float
    )
    quoted = assert_figures(written["reveal"], lens.texts("#reveal data"), now, before)
    printed = _NUMBER.findall(lens.page.evaluate(_PRINTED)) if quoted else []
    for value in quoted:
        assert any(_is_printed_as(value, text) for text in printed), f"{value} is quoted, but not on screen."
    return True


def _is_printed_as(value, text):
    number = Decimal(text.replace("−", "-").replace(",", ""))
    is_whole = not set(text) & set(".e")
    last_digit = (number.normalize() if is_whole else number).as_tuple().exponent
    allowed = 0 if is_whole and abs(number) < 10 else 0.501 * 10.0**last_digit
    return abs(float(number) - value) <= allowed + 1e-6 * abs(value)
