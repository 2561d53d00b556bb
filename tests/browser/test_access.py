"""No page has a serious violation of WCAG, and every chart has a text alternative."""

import pytest

from app.paths import ROOT
from tests.support import sample

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
_VIOLATIONS = """async () => {
  const { violations } = await axe.run({ resultTypes: ["violations"] });
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ nodes }) => nodes.slice(0, 4).map((node) => `${node.target} ${node.failureSummary}`));
}"""
_UNNAMED_CHARTS = """() => [...document.querySelectorAll("main svg, main canvas")]
  .filter((each) => each.checkVisibility() && each.getBoundingClientRect().width > 60)
  .filter((each) => !each.closest("[role][aria-label], [aria-hidden]"))
  .map((each) => each.parentElement.outerHTML.slice(0, 150))"""
PAGES = {
    "": "#step-on",
    "#v=1&model=opinion": "#open-gallery",
    "glossary": None,
    "#v=1&model=sunspots": "#share",
    "learn": None,
    "learn/padding": "#predict button",
    "train": '[data-dataset="digits"]',
    "models": None,
    "docs": ".opblock-summary-control",
    "worksheet?seed=1": None,
}


@pytest.mark.skipif(not AXE.exists(), reason="axe is missing. Run: npm install")
@pytest.mark.parametrize("link", sample(PAGES, 1, always=["", "train"]))
def test_axe_finds_nothing_serious_in_light_or_dark(lens, link):
    page = lens.page
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"./{link}")
    if PAGES[link]:
        page.click(PAGES[link])
    if link[:4] not in ("docs", "work") and link not in ("learn", "glossary"):
        lens.drawn()
    page.evaluate(AXE.read_text("utf-8"))
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        page.wait_for_timeout(300)
        assert page.evaluate(_VIOLATIONS) + page.evaluate(_UNNAMED_CHARTS) == [], scheme


def test_the_first_tab_stop_skips_the_settings(lens):
    lens.open()
    for key in ("Tab", "Enter", "Tab"):
        lens.press(key)
    assert lens.page.evaluate("document.activeElement.matches('main :is(button, a)')")
