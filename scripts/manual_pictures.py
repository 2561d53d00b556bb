"""Takes the manual's pictures from the page itself: python -m scripts.manual_pictures"""

import json
import os
from io import BytesIO
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from PIL import Image
from playwright.sync_api import Page

from scripts.live_page import LAPTOP, chromium, new_page, wait_until_drawn
from scripts.live_server import ROOT, serving

FOLDER = ROOT / "docs" / "pictures"
_SALES = "month,sales\n" + "".join(
    f"{2015 + at // 12}-{at % 12 + 1:02},{200 + at + 9 * abs(at % 12 - 6)}\n" for at in range(96)
)


def save(page: Page, name: str, part: str | None = None) -> None:
    page.mouse.move(0, 0)
    wait_until_drawn(page)
    taken = page.locator(part).screenshot() if part else page.screenshot()
    Image.open(BytesIO(taken)).save(FOLDER / f"{name}.webp", quality=70, method=6)


def visit(page: Page, request: dict[str, Any], **view: Any) -> None:
    page.goto("about:blank")
    page.goto(f"./#v=1&request={quote(json.dumps(request))}&view={quote(json.dumps(view))}")
    wait_until_drawn(page)


def of_the_workbench(page: Page) -> None:
    four = {"texts": ["hello my name is", "what", "my name is", "slim shady"], "batch": {"max_len": 3}}
    visit(page, four)
    save(page, "page")
    save(page, "batch", '[data-panel="batch"]')
    page.click("#open-gallery")
    page.wait_for_load_state("networkidle")
    save(page, "models")
    visit(page, four, selected="values/rnn0.h/0,1,2")
    save(page, "explaining")
    visit(page, four | {"model": {"cell": "min_gru"}}, editing=True)
    save(page, "cells")
    visit(
        page, {"texts": ["good morning"], "target_texts": ["guten morgen"], "model": {"readout": "decoder"}}
    )
    save(page, "wirings")
    visit(
        page, {"texts": ["A..B..c."], "model": {"id": "flip_flop"}}, tool="states", options={"show": "fixed"}
    )
    save(page, "states")
    visit(page, {"texts": ["xqz vvk good"], "model": {"id": "sentiment"}}, tool="diagnosis")
    save(page, "importing")
    for name, model in {"language": "shakespeare", "attention": "translator", "media": "sunspots"}.items():
        page.goto("about:blank")
        page.goto(f"./#v=1&model={model}")
        save(page, name)


def of_the_questions(page: Page) -> None:
    six_words = {"texts": ["hello my name is slim shady"]}
    requests: dict[str, Any] = {
        "padding": {"texts": ["hello my name"]},
        "chunks": six_words,
        "bptt": six_words,
        "vanishing": six_words,
        "beams": {"texts": ["w"], "model": {"id": "names"}},
        "units": {"texts": ["snow in Norway tomorrow"], "model": {"id": "entities"}},
    }
    for tool, request in requests.items():
        visit(page, request, tool=tool)
        save(page, tool, '[data-panel="investigate"]')


def of_the_other_pages(page: Page) -> None:
    page.goto("learn/padding")
    page.locator("#predict button").first.click()
    page.click("#do-it")
    save(page, "teaching")
    page.goto("train")
    wait_until_drawn(page)
    page.get_by_role("button", name="Train", exact=True).click()
    page.get_by_text("Open in the workbench").first.wait_for(timeout=90_000)
    save(page, "training")
    page.goto("about:blank")
    page.goto("train")
    wait_until_drawn(page)
    file: Any = {"name": "sales.csv", "mimeType": "text/csv", "buffer": _SALES.encode()}
    page.locator("input[type=file]").first.set_input_files(file)
    save(page, "data")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    with TemporaryDirectory() as folder:
        os.environ["RNN_LENS_DATA"] = folder
        with serving() as port, chromium() as browser:
            address = f"http://127.0.0.1:{port}/"
            page = new_page(browser.new_context(base_url=address, viewport=LAPTOP, reduced_motion="reduce"))
            of_the_workbench(page)
            of_the_questions(page)
            of_the_other_pages(page)


if __name__ == "__main__":
    main()
