"""Somebody's own model in the workbench."""

import json

import numpy as np
import pytest

from tests.core.test_importing_cells import GATED
from tests.handmade import torch_file
from tests.imported import CASES, FOLDER, TRAPS, WHOLE
from tests.support import MODEL_CASES, MODEL_FILES, sample


def give(lens, *files):
    """Each is a path, or the name of a recorded file."""
    named = [(it, MODEL_FILES[it]) if isinstance(it, str) else (it.name, it.read_bytes()) for it in files]
    chosen = [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in named]
    lens.page.set_input_files("#model-file", chosen)


def drop(lens, *files):
    lens.open()
    give(lens, *files)
    lens.page.locator("#assumptions h2").wait_for()
    lens.drawn()


def open_tool(lens, tool):
    lens.ask(tool)


@pytest.mark.parametrize(
    ("name", "tensor"),
    sample(
        [("mixed3.keras", "norm0.out"), ("flattened2.h5", "dense1.out"), ("masked2.h5", "rnn0_back.h")], 1
    ),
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
    drop(lens, TRAPS["torch_module_groupnorm"].path)
    lens.page.set_viewport_size({"width": 390, "height": 800})
    assert lens.page.is_visible("#partial-import")
    assert "stops before norm (GroupNorm)" in lens.text("#partial-import")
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


@pytest.mark.parametrize("name", sample(WHOLE, 0, always=["conv_lstm", "seq2seq_attention"]))
def test_a_graph_is_drawn_played_and_asked_about(lens, name):
    drop(lens, CASES[name].path)
    rows = {row for [row] in lens.data("[data-node]", "row")}
    assert {each.removeprefix("values.") for each in lens.assert_drawn_as_in_the_api()} & rows
    for key in ("ArrowRight", "End", "ArrowLeft"):
        lens.press(key)
    for tool in sample(lens.questions(), 3):
        open_tool(lens, tool)
        assert lens.page.locator(".tool-body .problem").count() == 0, tool


def test_a_window_stands_over_the_steps_that_it_reads(lens):
    drop(lens, CASES["conv_lstm"].path)

    def middle(row, step):
        [box] = lens.boxes(f'[data-node][data-row="{row}"][data-step="{step}"] g[data-kind] >> nth=0')
        return (box["left"] + box["right"]) / 2

    assert middle("conv0.out", 0) == pytest.approx(middle("x", 1), abs=1)
    assert middle("pool0.out", 1) == pytest.approx(
        (middle("conv0.out", 2) + middle("conv0.out", 3)) / 2, abs=1
    )


@pytest.mark.thorough
def test_both_inputs_of_an_encoder_decoder_can_be_typed(lens):
    drop(lens, CASES["seq2seq_attention"].path)
    lens.type("tensor([[4, 7, 1],\n        [7, 7, 2]])")
    lens.type("1 2", into="#decoder-ids")
    assert (lens.request["ids"], lens.request["decoder_ids"]) == ([[4, 7, 1], [7, 7, 2]], [[1, 2]])
    assert np.shape(lens.answer()["values"]["y"])[:2] == (2, 2)
    assert lens.page.locator(".attending").count() > 0


@pytest.mark.parametrize("order", sample([[[0, 1, 2]], [[0], [2], [1]]], 1))
def test_a_forecaster_speaks_the_units_of_its_table(lens, order):
    files = [FOLDER / "forecaster" / name for name in ("prices.keras", "scaler.joblib", "prices.csv")]
    forecast = f"{json.loads((FOLDER / 'forecaster' / 'forecast.json').read_bytes()):,.2f}"
    drop(lens, *(files[at] for at in order[0]))
    for later in order[1:]:
        give(lens, *(files[at] for at in later))
        lens.drawn()
    for _ in ("as dropped", "after a reload"):
        lens.page.locator("#said", has_text=forecast).wait_for()
        lens.page.locator("#baseline-key", has_text="same as the last value").wait_for(state="attached")
        assert lens.page.input_value("#scaling") == "given"
        lens.page.reload()
        lens.drawn()
    lens.page.fill("#assume-max_len", "5")
    lens.press("Enter")
    lens.page.wait_for_function(
        "async () => (await import('lens/store.js')).store.request.inputs[0].length === 5"
    )
    lens.page.select_option("#scaling", "none")
    lens.page.locator("#scaling", has_not_text="as below").wait_for()


@pytest.mark.thorough
def test_changed_assumptions_are_offered_for_keeping_and_outlast_a_new_vocabulary(lens):
    drop(lens, "last.pt")
    lens.page.select_option("#assume-readout", "mean")
    lens.drawn()
    assert "Read out" in lens.text("#unkept")
    give(lens, "tokenizer.json")
    lens.page.locator("#assume-tokenizer").wait_for()
    lens.visit(f"#v=1&model={lens.request['model']['id']}")
    assert (lens.page.input_value("#assume-readout"), lens.page.is_visible("#unkept")) == ("mean", False)


@pytest.mark.thorough
def test_a_data_file_may_follow_its_graph(lens):
    lens.open()
    give(lens, FOLDER / "exports" / "default.onnx")
    lens.page.locator("#import-problem", has_text="second file").wait_for()
    give(lens, FOLDER / "exports" / "default.onnx.data")
    lens.page.locator("#assumptions h2").wait_for()
    lens.excuse_refusals()


def test_a_hand_written_cell_is_typed_and_matched(lens, tmp_path):
    (path := tmp_path / "own.pt").write_bytes(torch_file(GATED))
    lens.open()
    give(lens, path)
    lens.page.fill("#own-equations", "h = tanh(x @ V + h_prev @ U)\nV is\nU is cell.weight.T")
    lens.page.click("#matching button:has-text('gate.weight.T')")
    lens.page.click("text=Open the model")
    lens.page.locator("#matching .problem", has_text="U would have to be 4×4, and is 7×4").wait_for()
    mended = lens.page.input_value("#own-equations").replace("V is", "V is cell.weight.T[:3] +") + "[3:]"
    lens.page.fill("#own-equations", mended)
    lens.page.click("text=Open the model")
    lens.page.locator("#model-card", has_text="your cell(4)").wait_for()
    lens.excuse_refusals()
