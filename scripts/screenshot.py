"""Takes the README's picture: python -m scripts.screenshot"""

from scripts.live_page import LAPTOP, chromium, new_page, wait_until_drawn
from scripts.live_server import ROOT, serving


def main() -> None:
    with serving() as port, chromium() as browser:
        page = new_page(browser.new_context(viewport=LAPTOP, color_scheme="light"))
        page.goto(f"http://127.0.0.1:{port}/")
        wait_until_drawn(page)
        number = page.locator('[data-panel="network"] [data-name="rnn0.h"] [data-index="0,2,1"]')
        number.click(force=True)
        page.mouse.move(0, 0)
        wait_until_drawn(page)
        page.screenshot(path=ROOT / "docs" / "screenshot.png")


if __name__ == "__main__":
    main()
