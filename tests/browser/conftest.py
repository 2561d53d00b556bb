"""A live server, a Chromium, and `lens`: a tab that fails its test if anything goes wrong inside it."""

import pytest

from scripts.live_page import LAPTOP, NO_CHROMIUM, chromium, find_chromium, new_page
from scripts.live_server import serving
from tests.browser.lens import Lens


@pytest.fixture(scope="session")
def address():
    with serving() as port:
        yield f"http://127.0.0.1:{port}/"


# Not for the session: Playwright keeps an event loop running, and no anyio test can start beside it.
@pytest.fixture(scope="module")
def browser():
    if find_chromium() is None:
        pytest.skip(f"THE PAGE WAS NOT TESTED. {NO_CHROMIUM}")
    with chromium() as browser:
        yield browser


# A module's tabs share a cache, so that Plotly is compiled once.
@pytest.fixture(scope="module")
def context(browser, address):
    with browser.new_context(base_url=address, viewport=LAPTOP, color_scheme="light") as context:
        yield context


@pytest.fixture
def lens(context, address):
    with new_page(context) as page:
        lens = Lens(page, address)
        yield lens
        if page.url.startswith(address):
            page.evaluate("localStorage.clear()")
    assert lens.problems == []
