"""Records the README's animation of the first minute: python -m scripts.animation"""

from collections.abc import Iterator
from io import BytesIO

from PIL import Image
from playwright.sync_api import Page

from scripts.live_page import LAPTOP, chromium, new_page, wait_until_drawn
from scripts.live_server import ROOT, serving

SIZE = (1152, 720)


def first_minute(page: Page) -> Iterator[int]:
    """After each action, for how many milliseconds its result is shown."""
    yield 2200
    others = page.input_value("#sentences").partition("\n")[2]
    words = ["the", "food", "was", "not", "good", "but", "we", "loved", "it"]
    for count in range(1, len(words) + 1):
        page.fill("#sentences", f"{' '.join(words[:count])}\n{others}")
        yield 600
    yield 1200
    for _ in range(5):
        page.click("#step-on")
        yield 700
    page.click("#show-all")
    wait_until_drawn(page)
    page.locator('[data-panel="network"] [data-name="rnn0.h"] [data-index="0,4,1"]').click(force=True)
    yield 2500
    page.click("#deselect")
    page.focus("#question-search")
    page.click('[data-tool="states"]')
    yield 3000


def main() -> None:
    frames, durations = [], []
    with serving() as port, chromium() as browser:
        page = new_page(browser.new_context(viewport=LAPTOP, color_scheme="light"))
        page.goto(f"http://127.0.0.1:{port}/")
        wait_until_drawn(page)
        for duration in first_minute(page):
            page.mouse.move(0, 0)
            wait_until_drawn(page)
            frame = Image.open(BytesIO(page.screenshot())).convert("RGB")
            frames.append(frame.resize(SIZE, Image.Resampling.LANCZOS))
            durations.append(duration)
    path = ROOT / "docs" / "first-minute.webp"
    frames[0].save(
        path, save_all=True, append_images=frames[1:], duration=durations, quality=70, minimize_size=True
    )


if __name__ == "__main__":
    main()
