"""A trace in a real JupyterLab."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

import rnn_core
from tests.browser.lens import assert_printed
from tests.imported import FOLDER, captured

SAVED = str(FOLDER / "captures" / "keras_masked.safetensors")
CELL = f"import rnn_core\nrnn_core.trace(model=rnn_core.load({SAVED!r}))"


@contextmanager
def jupyter_lab(folder, *sources):
    """Gives the address of a notebook with these cells."""
    cell = {"cell_type": "code", "metadata": {}, "execution_count": None, "outputs": []}
    cells = [cell | {"id": f"cell-{at}", "source": source} for at, source in enumerate(sources)]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    (folder / "look.ipynb").write_text(
        json.dumps({"cells": cells, "metadata": kernel, "nbformat": 4, "nbformat_minor": 5})
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    own = {
        f"JUPYTER{name}_DIR": str(folder / name)
        for name in ("_CONFIG", "_DATA", "_RUNTIME", "LAB_WORKSPACES")
    }
    options = [
        f"--port={port}",
        "--ip=127.0.0.1",
        "--no-browser",
        "--allow-root",
        "--IdentityProvider.token=test",
    ]
    options += ["--LabApp.news_url=", "--LabApp.extension_manager=readonly"]  # it asks no other host
    options += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    environment = os.environ | own | {"PYTHONPATH": str(Path(__file__).parents[2])}
    with subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options], cwd=folder, env=environment, stderr=subprocess.DEVNULL
    ) as lab:
        try:
            for _ in range(300):
                with suppress(httpx.TransportError):
                    httpx.get(f"http://127.0.0.1:{port}/api", trust_env=False)
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/lab/tree/look.ipynb?token=test"
        finally:
            lab.terminate()


def run_next_cell(page, address=None):
    if address:
        page.goto(address)
        page.locator("#jp-main-statusbar", has_text="| Idle").wait_for()
        page.click(".jp-Cell .cm-content")
    page.keyboard.press("Shift+Enter")


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1440, "height": 1100}) as context:
        context.set_default_timeout(90_000)
        yield context.new_page()


@pytest.mark.thorough
def test_a_trace_is_stepped_and_a_number_opened_through_the_kernel(page, tmp_path):
    with jupyter_lab(tmp_path, CELL) as address:
        run_next_cell(page, address)
        frame = page.frame_locator("iframe.rnn-lens")
        frame.locator('[data-row="rnn0.h"][data-node]').first.wait_for()
        frame.locator("#step-on").click()
        frame.locator("#narration", has_text="“w0”").wait_for()
        frame.locator("#show-all").click()
        number = frame.locator('[data-panel="state"] g[data-name="rnn0.h"]').locator("text.number").first
        index = tuple(map(int, number.get_attribute("data-index").split(",")))
        number.click(force=True)
        value = rnn_core.trace(model=captured("keras_masked")).values["rnn0.h"][index]
        assert_printed(frame.locator(".explanation h3 output").text_content(), value)
        assert not page.is_visible(".jp-RenderedImage img")

        with page.expect_response(lambda it: it.request.method == "PUT" and "look.ipynb" in it.url):
            page.click('[data-command="docmanager:save"]')
    outputs = json.loads((tmp_path / "look.ipynb").read_bytes())["cells"][0]["outputs"]
    assert outputs[0]["data"]["image/png"]
    assert (tmp_path / "look.ipynb").stat().st_size < 100_000
