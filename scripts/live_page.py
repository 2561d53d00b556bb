"""Drives the page in a real Chromium, for the browser tests, the page's benchmark and the screenshot."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, BrowserContext, Page, ViewportSize, sync_playwright

LAPTOP: ViewportSize = {"width": 1440, "height": 900}
_COMMANDS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
)
_WITHOUT_A_GPU = ["--disable-gpu", "--disable-software-rasterizer"]  # or it would emulate one
NO_CHROMIUM = f"No Chromium on PATH. Install one as any of: {', '.join(_COMMANDS)}."

# The page's status covers only the trace. Panels out of sight redraw on a short timer, and tools fetch
# for themselves, so both are counted from outside. Longer timers (history, playback) draw nothing now.
_COUNT_PENDING_WORK = """(() => {
  const { setTimeout, clearTimeout, fetch } = window;
  const [requests, timers] = [new Set(), new Map()];
  window.pendingWork = { requests, timers };
  const awaited = (promise) => {
    requests.add(promise);
    return promise.finally(() => requests.delete(promise));
  };
  window.setTimeout = (callback, delay = 0, ...rest) => {
    const fire = () => (window.clearTimeout(timer), callback(...rest));
    const timer = setTimeout(fire, delay);
    if (delay <= 250) timers.set(timer, fire);
    return timer;
  };
  window.clearTimeout = (timer) => (timers.delete(timer), clearTimeout(timer));
  window.fetch = (...request) => awaited(fetch(...request));
  const { json } = Response.prototype;
  Response.prototype.json = function () { return awaited(json.call(this)); };
})()"""

# Playwright's own polling evaluates a string, which the page's Content-Security-Policy forbids.
_UNTIL_DRAWN = """async () => {
  const unfinished = () => {
    const { status } = document.body.dataset;
    if (status !== "ready" && status !== "error") return `its status is ${status}`;
    if (pendingWork.requests.size > 0) return "a request is pending";
    if (pendingWork.timers.size > 0) {
      // Nothing else is left to happen first, so there is no need to wait them out.
      for (const [timer, fire] of [...pendingWork.timers]) if (pendingWork.timers.has(timer)) fire();
      return "a timer is pending";
    }
    const figures = [...document.querySelectorAll("#score .figure")];
    if (status === "ready" && !figures.every((figure) => figure.data)) return "Plotly has not drawn";
    const isEnding = ({ playState, effect }) =>
      playState === "running" && effect.getComputedTiming().endTime < Infinity;
    return document.getAnimations().some(isEnding) && "an animation is running";
  };
  const deadline = performance.now() + 30_000;
  // Three frames in a row, since a change of size or of scroll is reported late, and then asks for numbers.
  for (let calm = 0; calm < 3; ) {
    await new Promise(requestAnimationFrame);
    const reason = unfinished();
    if (reason && performance.now() > deadline) throw new Error(`The page never settled: ${reason}.`);
    calm = reason ? 0 : calm + 1;
  }
}"""


def find_chromium() -> str | None:
    return next(filter(None, map(shutil.which, _COMMANDS)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    path = find_chromium()
    if path is None:
        raise SystemExit(NO_CHROMIUM)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=_WITHOUT_A_GPU) as browser,
    ):
        yield browser


def new_page(context: BrowserContext) -> Page:
    """A tab on which `wait_until_drawn` works."""
    page = context.new_page()
    page.add_init_script(_COUNT_PENDING_WORK)
    return page


def wait_until_drawn(page: Page) -> None:
    """Returns when every panel shows the newest run, or the page has said why there is none."""
    page.evaluate(_UNTIL_DRAWN)
