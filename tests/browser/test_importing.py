"""Somebody's own model in the workbench."""

import numpy as np
import pytest

from tests.support import MODEL_CASES, MODEL_FILES


def drop(lens, *names):
    lens.open()
    files = [
        {"name": name, "mimeType": "application/octet-stream", "buffer": MODEL_FILES[name]} for name in names
    ]
    lens.page.set_input_files("#model-file", files)
    lens.page.locator("#assumptions h2").wait_for()
    lens.drawn()


def open_tool(lens, tool):
    lens.click(f'#questions [data-tool="{tool}"]')


@pytest.mark.parametrize(
    ("name", "tensor"),
    [("mixed3.keras", "norm0.out"), ("flattened2.h5", "dense1.out"), ("masked2.h5", "rnn0_back.h")],
)
def test_every_layer_and_cell_is_drawn_as_in_the_api(lens, name, tensor):
    drop(lens, name)
    assert f"values.{tensor}" in lens.assert_drawn_as_in_the_api()
    lens.click("#open-cell")
    assert ("values.rnn0.reset" in lens.assert_drawn_as_in_the_api(".wiring")) == (name == "masked2.h5")


def test_parity_leads_to_the_right_assumptions(lens):
    drop(lens, "last.pt", "tokenizer.json")
    lens.type("the cat sat")
    assert lens.answer()["ids"] == [[2, 5, 3]]
    truth = lens.request | {
        "model": lens.request["model"]
        | {"assumptions": MODEL_CASES["last.pt"]["assumptions"] | {"readout": "mean"}}
    }
    open_tool(lens, "parity")
    lens.type(str(np.array(lens.answer(truth)["values"]["y"])), into="#expected")
    lens.click("text=Assume that")
    assert lens.text(".tool-body h3") == "✓ They match."
    assert lens.page.input_value("#assume-readout") == "mean"


def test_pasted_numbers_are_diagnosed_and_scaled(lens):
    drop(lens, "nested3.keras")
    lens.type("\n".join(f"{400 + step}\t{step}" for step in range(6)), into="#pasted-numbers")
    lens.click('[data-code="unscaled_inputs"] button')
    assert lens.text(".explanation h3 output") == "405"
    lens.page.select_option("#scaling", "min-max")
    lens.drawn()
    assert lens.text(".explanation h3 output") == "1"
    assert lens.page.locator('[data-code="unscaled_inputs"]').count() == 0
    open_tool(lens, "parity")
    assert lens.text(".given-input").startswith("[[[0,0],[0.2,0.2],")
    table = {"name": "rows.csv", "mimeType": "text/csv", "buffer": b"1,2\n3,4"}
    lens.page.set_input_files("#numbers-file", table)
    assert lens.page.input_value("#pasted-numbers") == ""


def test_a_partial_import_says_so_on_a_phone_and_gets_no_tick(lens):
    drop(lens, "attention3.keras")
    lens.page.set_viewport_size({"width": 390, "height": 800})
    assert lens.page.is_visible("#partial-import")
    assert "stops before Attention" in lens.text("#partial-import")
    assert "made up" in lens.text(".tool-body")
    assert "✓" not in lens.text(".tool-body")


def test_the_worst_rows_of_a_file_open_in_the_batch(lens):
    lens.open({"model": "sentiment", "texts": ["a"]}, tool="worst-rows")
    rows = b"great\tnegative\nawful\tnegative\nlovely\tpositive"
    lens.page.set_input_files(
        "#labelled-file", {"name": "rows.tsv", "mimeType": "text/plain", "buffer": rows}
    )
    lens.page.locator(".judged").wait_for()
    assert (lens.request["texts"], lens.request["targets"]) == (["great", "awful"], ["negative"] * 2)
