"""Takes the pictures of the gallery and of the course from the page itself: python -m scripts.thumbnails"""

from io import BytesIO

from PIL import Image
from playwright.sync_api import Page

from scripts.live_page import chromium, new_page, wait_until_drawn
from scripts.live_server import ROOT, serving

FOLDER = ROOT / "static" / "thumbnails"
SIZE = (440, 220)
_STYLE = """
.panel > header, .tool-controls, .key, #player, .top, .zoom, .axis-note, .turn { display: none !important }
.time-axis { position: static !important }
"""
# The others show their open question, or else their states.
_BY_THEIR_BATCH = {"four-sentences", "context", "sunspots", "stocks", "reverse_no_attention"}
_BY_THEIR_DIAGRAM = {"rnn-256", "opinion", "sentiment", "entities", "translate", "dates", "penguins"}
_QUESTIONS_WITH_A_PICTURE = {
    "states",
    "attention",
    "beams",
    "vanishing",
    "surprise",
    "units",
    "padding",
    "chunks",
    "bptt",
    "summary",
}


def save(page: Page, name: str, panel: str) -> None:
    """The panel alone, under the time axis if it stands on it."""
    page.evaluate(
        """([name, rules]) => {
          const style = new CSSStyleSheet();
          style.replaceSync(`${rules} main .panel:not([data-panel="${name}"]) { display: none !important }`);
          document.adoptedStyleSheets = [style];
          scrollTo(0, 0);
        }""",
        [panel, _STYLE],
    )
    page.mouse.move(0, 0)
    wait_until_drawn(page)
    whole = Image.open(BytesIO(page.locator(".batch" if panel == "batch" else "#score").screenshot()))
    part = whole.convert("RGB").crop((0, 0, whole.width, min(whole.height, whole.width * 11 // 20)))
    part.thumbnail(SIZE, Image.Resampling.LANCZOS)
    picture = Image.new("RGB", SIZE, "white")
    picture.paste(part, ((SIZE[0] - part.width) // 2, (SIZE[1] - part.height) // 2))
    picture.save(FOLDER / f"{name}.webp", quality=60, method=6)
    page.evaluate("document.adoptedStyleSheets = []")


def of_the_gallery(page: Page) -> None:
    page.goto("./")
    choices = page.eval_on_selector_all(
        "#gallery li button", "all => all.map(it => Object.entries(it.dataset)[0])"
    )
    for kind, name in choices:
        page.click("#open-gallery")
        page.click(f'#gallery [data-{kind}="{name}"]')
        wait_until_drawn(page)
        panel = "investigate" if page.is_visible('[data-panel="investigate"]') else "state"
        if name in _BY_THEIR_BATCH | _BY_THEIR_DIAGRAM:
            panel = "batch" if name in _BY_THEIR_BATCH else "network"
        save(page, f"{kind}-{name}", panel)


def of_the_lessons(page: Page) -> None:
    for lesson in page.request.get("api/v1/lessons").json()["lessons"]:
        steps = page.request.get(f"api/v1/lessons/{lesson['name']}").json()["steps"]
        tools = [step["start"]["view"].get("tool") for step in steps]
        number = next((at for at, tool in enumerate(tools) if tool in _QUESTIONS_WITH_A_PICTURE), 0)
        page.goto(f"learn/{lesson['name']}#step={number + 1}")
        wait_until_drawn(page)
        panels = [name for name in ("network", "state", "batch") if name in steps[number]["show"]]
        panel = "investigate" if tools[number] in _QUESTIONS_WITH_A_PICTURE else [*panels, "network"][0]
        page.evaluate("async name => (await import('lens/controls/parts.js')).showOnly([name])", panel)
        save(page, f"lesson-{lesson['name']}", panel)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    with serving() as port, chromium() as browser:
        context = browser.new_context(
            base_url=f"http://127.0.0.1:{port}/",
            viewport={"width": 1340, "height": 900},
            color_scheme="light",
            reduced_motion="reduce",
        )
        page = new_page(context)
        of_the_gallery(page)
        of_the_lessons(page)


if __name__ == "__main__":
    main()
