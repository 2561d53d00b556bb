"""A lecture hall on one server, as Markdown: python -m scripts.benchmark_hall [network | FLAGS]"""

import asyncio
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Browser, Page

from scripts.benchmark_page import KEYSTROKE, OPENING
from scripts.live_page import LAPTOP, chromium, new_page, wait_until_drawn
from scripts.live_server import running
from scripts.measuring import spread
from scripts.replaying import Sent, Timed, Visitor, recorded

PEOPLE, ARRIVING, PAUSE = 200, 20, (3, 12)  # seconds
_KEY_EVERY = 250  # ms, which is 48 words a minute
_WIFI = {"offline": False, "latency": 40, "downloadThroughput": 1.25e6, "uploadThroughput": 1.25e6}
_OWN = "qq"  # Each person has another word in its place, so that nobody's typing is answered from a cache.

Activity = list[list[Sent]]  # its actions, with a pause after each


@contextmanager
def _tab(browser: Browser, port: int, *, is_slow: bool = False) -> Iterator[Page]:
    with browser.new_context(viewport=LAPTOP, base_url=f"http://127.0.0.1:{port}/") as context:
        page = new_page(context)
        if is_slow:
            session = context.new_cdp_session(page)
            session.send("Network.enable")
            session.send("Network.emulateNetworkConditions", _WIFI)
        yield page


def _choose(page: Page, model: str) -> None:
    page.click("#open-gallery")
    page.click(f'#gallery [data-model="{model}"]')


def _type(page: Page, sentence: str) -> None:
    page.fill("#sentences", _OWN)
    page.locator("#sentences").press_sequentially(f" {sentence}", delay=_KEY_EVERY)


def _inspect(page: Page, number: int) -> None:
    page.locator('[data-panel="network"] [data-name="rnn0.h"] text.number').nth(number).click(force=True)


def _activities(page: Page) -> dict[str, list[Callable[[], object]]]:
    def step() -> None:
        page.locator("#predict button").first.click()
        wait_until_drawn(page)
        page.click("#do-it")

    choose, typing, onward = partial(_choose, page), partial(_type, page), partial(page.click, "#next-step")
    return {
        "Opening": [partial(page.goto, "./")],
        "Typing on `opinion`, and the inspector": [
            partial(typing, "was not bad at all"),
            *(partial(_inspect, page, number) for number in (3, 8, 13)),
        ],
        "A lesson": [partial(page.goto, "learn/padding"), step, onward, step],
        "`translate`": [partial(page.goto, "./"), partial(choose, "translate"), partial(typing, "is happy.")],
        "Other trained models": [partial(choose, name) for name in ("sentiment", "digits", "shakespeare")],
    }


async def _hall(port: int, activities: dict[str, Activity]) -> dict[str, list[Timed]]:
    timed: dict[str, list[Timed]] = {name: [] for name in activities}

    async def person(number: int) -> None:
        random, visitor, (opening, *others) = Random(number), Visitor(port), activities
        await asyncio.sleep(random.uniform(0, ARRIVING))
        for name in (opening, *random.sample(others, len(others))):
            for action in activities[name]:
                word = f'"{_OWN}'.encode(), f'"w{number}'.encode()
                timed[name] += await visitor.replay(
                    [it._replace(body=it.body.replace(*word)) for it in action]
                )
                await asyncio.sleep(random.uniform(*PAUSE))
        visitor.leave()

    await asyncio.gather(*map(person, range(PEOPLE)))
    return timed


async def _visit(port: int, opening: list[Sent], people: int) -> None:
    for _ in range(people):
        await (visitor := Visitor(port)).replay([sent._replace(after=0) for sent in opening])
        visitor.leave()


def _processor_time(process: int) -> float:
    parent = psutil.Process(process)
    return float(sum(sum(each.cpu_times()[:2]) for each in (parent, *parent.children(recursive=True))))


def hall(*flags: str) -> None:
    def report(title: str, answers: list[Timed]) -> None:
        failed = sum(answer.status != 200 for answer in answers)
        print(f"| {title} | {len(answers):,} | {failed} | {spread([each.seconds for each in answers])} |")

    with running() as (port, _), chromium() as browser, _tab(browser, port) as page:
        activities = {name: [recorded(page, act) for act in acts] for name, acts in _activities(page).items()}
    with running(*flags) as (port, process):
        start, spent = time.perf_counter(), _processor_time(process)
        timed = asyncio.run(_hall(port, activities))
        took, spent = time.perf_counter() - start, _processor_time(process) - spent
        print("| | answers | errors | median | 95% within |\n|---|--:|--:|--:|--:|")
        report("Everything", [answer for answers in timed.values() for answer in answers])
        for name, answers in timed.items():
            report(name, [answer for answer in answers if not answer.sent.path.startswith("/static/")])
        print(f"\nThe last person leaves after {took:.0f} s, of which the server works {spent:.0f} s.")

        [opening] = activities["Opening"]
        spent = _processor_time(process)
        asyncio.run(_visit(port, opening, 100))
        size = sum(sent.size for sent in opening) / 1e6
        print(
            f"A first visit is {len(opening)} requests and {size:.1f} MB, "
            f"and costs the server {10 * (_processor_time(process) - spent):.0f} ms."
        )


def network() -> None:
    def keystroke(page: Page, number: int) -> tuple[float, int]:
        times = []
        sent = recorded(page, lambda: times.append(page.evaluate(KEYSTROKE, number)))
        return times[0], sum(each.size for each in sent)

    with running() as (port, _), chromium() as browser:
        openings = []
        for _ in range(5):
            with _tab(browser, port, is_slow=True) as page:
                page.add_init_script(OPENING)
                page.goto("./", wait_until="commit")
                openings.append(page.evaluate("window.opening"))
        diagram, heatmaps = (median(times) / 1000 for times in zip(*openings, strict=True))
        print(
            f"A first visit shows the diagram after {diagram:.1f} s, and the heatmaps after {heatmaps:.1f} s."
        )
        print("\n| A keystroke on | moves at most | is redrawn in | slowest |\n|---|--:|--:|--:|")
        with _tab(browser, port, is_slow=True) as page:
            page.goto("./")
            for model in page.eval_on_selector_all(
                "#gallery [data-model]", "all => all.map(it => it.dataset.model)"
            ):
                _choose(page, model)
                wait_until_drawn(page)
                if page.is_visible("#sentences") and "[" not in page.input_value("#sentences"):
                    times, sizes = zip(*(keystroke(page, number) for number in range(6)), strict=True)
                    redrawn = f"{median(times):.0f} ms | {max(times):.0f} ms"
                    print(f"| `{model}` | {max(sizes) / 1000:.0f} kB | {redrawn} |", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.environ["RNN_LENS_DATA"] = folder
        network() if sys.argv[1:] == ["network"] else hall(*sys.argv[1:])
