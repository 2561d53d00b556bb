"""Times the page in Chromium, and prints Markdown: python -m scripts.benchmark_page"""

import json
import time
from collections.abc import Sequence
from statistics import median, quantiles
from typing import Any
from urllib.parse import quote
from urllib.request import urlopen

from playwright.sync_api import Browser, Page

from scripts.live_page import LAPTOP, chromium, new_page, wait_until_drawn
from scripts.live_server import serving

ROUNDS = 40
_STARTS = (
    "From `rnn-lens` to its first answer",
    "Opening, to the batch and network",
    "Opening, to the heatmaps",
)

# From the key to the paint that follows the new run: the request, the drawing and Plotly are all inside.
KEYSTROKE = """async (round) => {
  const { store } = await import("lens/store.js");
  const box = document.querySelector("#sentences");
  const ended = new AbortController();
  const start = performance.now();
  const arrived = new Promise((resolve) => store.on(["run"], resolve, ended.signal));
  // Never the same text twice, which the server would answer from its cache.
  box.value = box.value.slice(0, round + 1) + box.value.slice(round);
  box.dispatchEvent(new Event("input"));
  await arrived;
  ended.abort();
  do await new Promise((drawn) => setTimeout(drawn));
  while (store.run.supply.fetching);
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return performance.now() - start;
}"""

# The script, style and layout of one step, which must fit in a frame.
_STEP = """async (round) => {
  await new Promise(requestAnimationFrame);
  const start = performance.now();
  document.querySelector(round % 12 < 6 ? "#step-on" : "#step-back").click();
  await null;
  document.body.getBoundingClientRect();
  return performance.now() - start;
}"""

# From choosing a number to the paint of its explanation: values, gradients and weights' gradients in turn.
_EXPLANATION = """async (round) => {
  const { select } = await import("lens/model/address.js");
  const kind = ["values", "gradients", "weight_gradients"][round % 3];
  const [name, index] = round % 3 < 2 ? ["rnn0.h", [0, round, 7]] : ["rnn0.W_h", [round, 7]];
  return (UNTIL_FILLED)(".explanation", () => select({ kind, name, index }));
}"""

# From asking for another unit's triangle to its paint.
_TRIANGLE = """async (round) => {
  const { store } = await import("lens/store.js");
  const options = { shown: "entries", unit: round + 1 };
  return (UNTIL_FILLED)(".tool-body", () => store.look({ tool: "bptt", options }));
}"""

_UNTIL_FILLED = """async (selector, act) => {
  const start = performance.now();
  act();
  const box = document.querySelector(selector);
  await new Promise((filled) => new MutationObserver(filled).observe(box, { childList: true }));
  await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
  return performance.now() - start;
}"""


# From the start of the navigation to the paint of the network, and to that of the last heatmap.
OPENING = """(() => {
  const painted = async (selector) => {
    do await new Promise(requestAnimationFrame);
    while (!document.querySelector(selector));
    await new Promise((done) => setTimeout(done));
    return performance.now();
  };
  window.opening = Promise.all(["[data-status=ready]", "#score .figure .hm image"].map(painted));
})()"""


def _cold_start(browser: Browser) -> tuple[float, ...]:
    """A new server, and a browser with nothing in its cache."""
    start = time.perf_counter()
    with serving() as port:
        urlopen(f"http://127.0.0.1:{port}/healthz").close()
        answered = 1000 * (time.perf_counter() - start)
        with browser.new_context(viewport=LAPTOP) as context:
            (page := context.new_page()).add_init_script(OPENING)
            page.goto(f"http://127.0.0.1:{port}/", wait_until="commit")
            return answered, *page.evaluate("window.opening")


def _report(title: str, times: Sequence[float]) -> None:
    within = quantiles(times, n=20, method="inclusive")[-1]
    print(f"| {title} | {median(times):,.0f} ms | {within:,.0f} ms |", flush=True)


def _times(page: Page, script: str) -> list[float]:
    times = []
    for number in range(ROUNDS):
        times.append(page.evaluate(script.replace("UNTIL_FILLED", _UNTIL_FILLED), number))
        wait_until_drawn(page)
    return times


def _sentences(rows: int, words: int) -> list[str]:
    return [" ".join(f"w{(row * 7 + at) % 90}" for at in range(words)) for row in range(rows)]


def main() -> None:
    long = {"texts": _sentences(1, 200), "model": {"units": 256}}
    wide = {"texts": _sentences(4, 50), "model": {"cell": "lstm", "units": 256, "embed_dim": 100}}
    hundred = {"texts": _sentences(1, 100), "model": {"cell": "lstm", "units": 64}}
    cases: list[tuple[str, dict[str, Any] | None, str]] = [
        ("A keystroke, on the first screen", None, KEYSTROKE),
        ("A step, on the first screen", None, _STEP),
        ("A keystroke, 200 words × RNN(256)", long, KEYSTROKE),
        ("A step, 200 words × RNN(256)", long, _STEP),
        ("An explanation, 4 × 50 words × LSTM(256)", wide, _EXPLANATION),
        ("The BPTT triangle, 100 words × LSTM(64)", hundred, _TRIANGLE),
    ]
    with serving() as port, chromium() as browser:
        print(f"Chromium {browser.version}\n\n| | median | 95% within |\n|---|--:|--:|")
        starts = zip(*(_cold_start(browser) for _ in range(ROUNDS // 4)), strict=True)
        for title, times in zip(_STARTS, starts, strict=True):
            _report(title, times)
        for title, request, script in cases:
            with browser.new_context(viewport=LAPTOP) as context:
                page = new_page(context)
                link = f"#v=1&request={quote(json.dumps(request))}" if request else ""
                page.goto(f"http://127.0.0.1:{port}/{link}")
                wait_until_drawn(page)
                _report(title, _times(page, script))


if __name__ == "__main__":
    main()
