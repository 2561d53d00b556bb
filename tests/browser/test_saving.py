"""What is on screen is also in the saved file."""

import re
import shutil
import subprocess
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image

from scripts.live_page import new_page
from tests.browser.lens import Lens, example

ANSWER = '[data-panel="investigate"] .tool-body'


def saved(lens, button, path):
    with lens.page.expect_download() as download:
        lens.page.click(button)
    download.value.save_as(path)
    return path


@contextmanager
def opened_offline(lens, file):
    with lens.page.context.browser.new_context(offline=True, viewport=lens.page.viewport_size) as context:
        offline = Lens(new_page(context), file.as_uri())
        offline.page.goto(file.as_uri())
        offline.drawn()
        yield offline
        assert offline.problems == []


@pytest.mark.thorough
def test_a_saved_page_keeps_the_open_question_and_the_forecast_chart(lens, tmp_path):
    lens.open({"texts": ["secretword one two three"]}, tool="chunks")
    lens.choose("model", "sunspots")
    lens.type("3", into='[data-option="length"] input')
    answer, chart = lens.text(ANSWER), lens.text("#line .line-keys")
    assert "RMSE" in chart
    lens.click("#share")
    file = saved(lens, "#save-page", tmp_path / "run.html")
    assert "secretword" not in file.read_text("utf-8")

    with opened_offline(lens, file) as offline:
        assert offline.page.is_visible(ANSWER)
        assert (offline.text(ANSWER), offline.text("#line .line-keys")) == (answer, chart)
        assert offline.page.locator("#line .plot .forecast").count() == 2
        offline.click('[data-panel="investigate"] .tool-controls button')
        assert "cannot be changed" in offline.text("#toast")
        assert (offline.text(ANSWER), offline.page.is_visible("#error")) == (answer, False)
        offline.type("0", into='[data-option="length"] input')
        assert "only the answer that was on screen" in offline.text(ANSWER)


def test_a_saved_svg_has_colours_that_other_programs_know(lens, tmp_path):
    lens.open(example("four-sentences"), tool="shares")
    lens.click("#share")
    for panel in ("batch", "investigate", "network"):
        lens.page.select_option("#pictured", panel)
        file = saved(lens, "#save-svg", tmp_path / "panel.svg")
        paints = re.findall(r' (?:fill|stroke)="([^"]*)"', file.read_text("utf-8"))
        assert {paint.partition("(")[0] for paint in paints if paint[0] != "#"} <= {"rgb", "url", "none"}
        if shutil.which("rsvg-convert"):
            subprocess.run(["rsvg-convert", file, "-o", tmp_path / "drawn.png"], check=True)
            assert (np.array(Image.open(tmp_path / "drawn.png").convert("L")) < 10).mean() < 0.005
