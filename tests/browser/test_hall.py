"""The page on a shared server: few bytes, a token, a course's frame, and a record to hand in."""

from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import numpy as np
import pytest

from scripts.live_page import LAPTOP, new_page, wait_until_drawn
from scripts.live_server import serving
from scripts.replaying import recorded


def test_a_keystroke_moves_little_and_what_is_scrolled_to_arrives(lens):
    page = lens.page
    lens.visit("")
    lens.choose("model", "sentiment")
    assert sum(sent.size for sent in recorded(page, lambda: lens.type("not bad at all"))) < 100_000

    weights = page.locator(".weight").first
    assert weights.locator("figcaption").is_hidden()  # it says nothing about numbers that it lacks
    weights.scroll_into_view_if_needed()
    lens.drawn()
    assert weights.locator("figcaption").is_visible()
    for panel in ("state", "gradient"):
        page.locator(f'[data-panel="{panel}"] .figure').scroll_into_view_if_needed()
        lens.drawn()
        for name, drawn in lens.heatmaps(panel):
            kind, _, tensor = name.partition(".")
            told = lens.answer(lens.request | {"include": [name]})[kind][tensor][0]
            assert abs(drawn[0, 2] - told[1][0]) < 1e-6 or abs(drawn[0, 1] - told[1][0]) < 1e-6, name


def test_of_a_long_text_only_the_steps_on_screen_move_and_the_rest_arrive_in_the_same_colours(lens):
    page, text = lens.page, "To be, or not to be. " * 15
    lens.open({"model": {"id": "shakespeare"}, "texts": [text]}, panel="state", column=100)
    assert sum(sent.size for sent in recorded(page, lambda: lens.type(f"O{text}"))) < 250_000
    told = np.array(lens.answer(lens.request | {"include": ["values.rnn0.c"]})["values"]["rnn0.c"][0])

    def first_step_and_scale():
        drawn = dict(lens.heatmaps("state"))["values.rnn0.c"].T
        first = int(np.abs(told - drawn[0]).max(axis=1).argmin())
        np.testing.assert_allclose(drawn, told[first : first + len(drawn)], atol=1e-6)
        return first, page.eval_on_selector(
            '[data-panel="state"] .figure', "({ data }) => data.map((it) => it.zmax)"
        )

    first, scale = first_step_and_scale()
    page.eval_on_selector(".scrollbar", "(bar) => bar.scrollTo(1e6, 0)")
    lens.drawn()
    assert first == 99
    last, scale_at_the_end = first_step_and_scale()
    assert last > 280
    assert scale_at_the_end == pytest.approx(scale)


@pytest.fixture
def course(tmp_path):
    """Another site, which serves the files in `tmp_path`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        Thread(target=site.serve_forever).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


def test_a_link_with_a_token_opens_inside_a_courses_page(browser, course, tmp_path):
    with (
        serving("--token", "open-sesame", "--embed-in", course) as port,
        browser.new_context(viewport=LAPTOP) as context,
    ):
        page = new_page(context)
        page.goto(f"http://127.0.0.1:{port}/#v=1&model=names")
        page.fill("[name=token]", "open-sesame")
        page.click("button")
        page.wait_for_selector("[data-status=ready]")
        page.click("#share")
        page.wait_for_selector("#embed:visible")
        frame = page.input_value("#embed input")
        assert "?token=open-sesame#v=1" in frame

        context.clear_cookies()
        (tmp_path / "index.html").write_text(frame, "utf-8")
        page.goto(course)
        inside = page.frames[1]
        inside.wait_for_selector("[data-status=ready]")
        wait_until_drawn(inside)
        assert (inside.is_hidden(".top nav"), inside.is_visible("#whole-window")) == (True, True)
        assert ("names" in inside.url, "sesame" in inside.url) == (True, False)


def test_a_learner_saves_a_record_of_the_lessons_done(lens):
    page = lens.page
    lens.visit("learn/first-minute#step=5")
    lens.click("#do-it")
    page.goto("learn")
    page.fill("#record input", "<b>Ada")
    with page.expect_download() as download:
        page.click("#record button")
    record = Path(download.value.path()).read_text("utf-8")
    assert ("the lessons of <b>Ada\n1 of 28 finished" in record, record.count("[x]")) == (True, 1)


def test_numbers_that_do_not_arrive_are_named_as_missing_and_not_as_overflow(lens):
    lens.visit("#v=1&model=translate")
    gone = {"detail": [{"loc": [], "msg": "There is no such model.", "type": "missing"}]}
    lens.page.route("**/trace", lambda route: route.fulfill(status=422, json=gone))
    lens.page.locator('[data-panel="gradient"] .figure').scroll_into_view_if_needed()
    lens.page.get_by_text("Some numbers are missing. There is no such model.").wait_for(timeout=10_000)
    lens.drawn()
    assert "overflow" not in lens.text('[data-panel="gradient"]')
    lens.excuse_refusals()
