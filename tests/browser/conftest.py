"""A live server, a Chromium, and `lens`: a tab that fails its test if anything goes wrong inside it."""

import pytest

from scripts.live_page import LAPTOP, NO_CHROMIUM, chromium, find_chromium, new_page
from scripts.live_server import serving
from tests.browser.lens import Lens


@pytest.fixture(scope="session")
def address():
    with serving() as port:
        yield f"http://127.0.0.1:{port}/"


@pytest.fixture(scope="session")
def browser():
    if find_chromium() is None:
        pytest.skip(f"THE PAGE WAS NOT TESTED. {NO_CHROMIUM}")
    with chromium() as browser:
        yield browser


# One for each server. A new tab would compile Plotly again, which takes most of a short test.
@pytest.fixture(scope="session")
def tabs():
    return {}


@pytest.fixture
def lens(browser, tabs, address):
    if address not in tabs:
        context = browser.new_context(base_url=address, viewport=LAPTOP, color_scheme="light")
        tabs[address] = Lens(new_page(context), address)
    tab = tabs[address]
    tab.problems.clear()
    yield tab
    problems = list(tab.problems)
    if tab.page.url.startswith(address):
        tab.page.evaluate("localStorage.clear(), sessionStorage.clear()")
    tab.page.unroute_all(behavior="ignoreErrors")
    tab.page.goto("about:blank")
    tab.page.set_viewport_size(LAPTOP)
    tab.page.emulate_media(color_scheme="light", reduced_motion="no-preference")
    assert problems == []
