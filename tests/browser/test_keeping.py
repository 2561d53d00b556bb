"""Nothing typed or set is lost without a word, and the controls always show the request."""

import pytest

from tests.browser.lens import example

CHIPS = "#edits li:not(.waiting) bdi"


def choose(lens, shape):
    if lens.page.is_hidden("[data-shape=aligned]"):
        lens.click("#wiring summary")
    lens.click(f'[data-shape="{shape}"]')
    assert lens.page.is_hidden("#error"), lens.text("#error")


@pytest.mark.thorough
def test_answers_and_settings_outlast_every_shape_and_a_reload(lens):
    lens.open(
        {
            "texts": ["a b", "c", "d e"],
            "batch": {"padding": "pre", "max_len": 4},
            "model": {"readout": "last_step", "bidirectional": True},
        }
    )
    lens.type("good\n\ngood", into="#answers")
    labelled = lens.request
    assert labelled["targets"] == ["good", None, "good"]

    choose(lens, "encoder-decoder")
    assert lens.request["model"] == {"readout": "decoder", "bidirectional": True}
    lens.type("x\ny\nz", into="#answers")
    choose(lens, "one-to-many")
    assert lens.request["model"] == {"readout": "feedback"}
    assert "your labels, “Read in both directions”, “Padding”" in lens.text("#aside")
    choose(lens, "aligned")
    lens.type("a b:B\nc\nd e")
    choose(lens, "one-to-one")

    lens.page.wait_for_url("**max_len%22:1*")
    lens.visit("#" + lens.page.url.split("#")[1])
    choose(lens, "many-to-one")
    assert lens.request == labelled
    assert lens.page.input_value("#answers") == "good\n\ngood"

    lens.type("oh a b\nc\nd e")
    choose(lens, "aligned")
    assert lens.page.input_value("#sentences") == "oh a b:B\nc\nd e"
    lens.type("oh a b:B\nd e")
    choose(lens, "encoder-decoder")
    assert lens.request["target_texts"] == ["x", "z"]


def test_an_example_keeps_its_settings_and_loses_a_note_that_is_no_longer_true(lens):
    lens.open()
    lens.set("batch.padding", "pre")
    for shape in ("one-to-many", "encoder-decoder", "one-to-one"):
        choose(lens, shape)
    assert lens.request == example("one-to-one") | {"batch": {"padding": "pre", "max_len": 1}}
    assert "H₀ = 0" in lens.text("#example-note")
    lens.set("initial_state", 0.5)
    assert lens.text("#example-note") == ""

    lens.page.wait_for_url("**initial_state*")
    lens.set("model.units", 7)
    lens.page.wait_for_url("**units*")
    lens.page.evaluate("history.back()")
    lens.page.wait_for_url(lambda url: "units" not in url)
    lens.drawn()
    assert lens.page.input_value('[id="model.units"]:focus') == "4"


def test_typed_vectors_outlast_the_shapes_that_cannot_read_them(lens):
    lens.open(example("context"))
    lens.type("5", into=".vectors input >> nth=0")
    typed = lens.request
    for shape in ("one-to-many", "one-to-one"):
        choose(lens, shape)
        assert "your vectors" in lens.text("#aside")
    choose(lens, "aligned")
    assert lens.request == typed


def test_edits_follow_their_words_or_wait_for_them(lens):
    edits = [{"tensor": "embedding", "index": [2, 0], "value": 3}]
    lens.open({"texts": ["hello my name", "good film"], "edits": edits}, tool="what-if", row=1)
    lens.page.fill(".edit-list .swap input", "bad")
    lens.press("Enter")
    assert lens.words()[:2] == ["bad", "film"]
    chips = ["E[2,0] = 3 (“my”)", "“good” → “bad” (sentence 2)"]
    assert lens.texts(CHIPS) == chips

    lens.type("hello ohmy name\ngood film\n")
    assert lens.text("#toast") == f"Taken off: {chips[0]}. “my” is no longer in this run."
    assert lens.texts("#edits .waiting bdi") == chips[:1]
    lens.type("hello oh my name\ngood film\n")
    assert lens.page.input_value("#sentences").endswith("\n")
    lens.set("batch.padding", "pre")
    assert lens.texts(CHIPS) == ["E[3,0] = 3 (“my”)", chips[1]]
    assert lens.answer()["tokens"][1] == ["<pad>", "<pad>", "bad", "film"]
    lens.click('#edits label:has-text("Difference")')

    lens.type("hello oh my name")
    assert lens.page.is_hidden("#error")
    assert "Its sentence is gone" in lens.text("#toast")
    lens.choose("example", "four-sentences")
    assert lens.page.is_hidden("#edits")


def test_undo_gives_the_value_before_and_the_same_unit_is_silenced(lens):
    lens.open(example("four-sentences"), selected="weights/rnn0.W_h/0,1", tool="units")
    for value in "23":
        lens.page.fill(".actions input", value)
        lens.press("Enter")
    assert lens.texts(CHIPS) == ["Wh[1,0] = 3"]
    lens.click("#undo")
    assert lens.text(".explanation h3 output") == lens.page.input_value(".actions input") == "2"
    lens.click("#undo")

    silenced = []
    for _ in range(3):
        lens.click("text=Silence it")
        silenced.append(lens.request.get("edits"))
    assert len(silenced[0]) == 1
    assert silenced[1:] == [None, silenced[0]]


def test_only_a_step_that_raised_the_loss_is_said_to_overshoot(lens):
    lens.open(example("four-sentences"), tool="descent", selected="weights/head.b/1")
    lens.click("text=Take one step")
    lens.page.fill(".actions input", "2")
    lens.press("Enter")
    answer = lens.answer()
    assert answer["loss"] > answer["loss_curve"][0]
    assert "overshoots" not in lens.text(".tool-body .note")

    lens.open(
        example("one-to-many", seed=11) | {"edits": [{"steps": 1, "learning_rate": 0.05}]}, tool="descent"
    )
    assert "overshoots" not in lens.text(".tool-body .note")
    lens.open(example("four-sentences") | {"edits": [{"steps": 1, "learning_rate": 3}]}, tool="descent")
    assert "The step raised it" in lens.text(".tool-body .note")


@pytest.mark.thorough
def test_the_inspector_names_each_term_and_gets_over_a_dropped_connection(lens):
    lens.open(example("four-sentences"), selected="weight_gradients/rnn0.W_x/0,0")
    tokens = lens.answer()["tokens"]
    places = [map(int, index.split(",")) for (index,) in lens.data('.products [data-name="x"]', "index")]
    assert lens.texts(".products .subject") == [
        f"“{tokens[row][step]}”, sentence {row + 1}" for row, step, _ in places
    ]

    for route, button, where in (
        ("check", "text=Check this gradient", ".check"),
        ("explain", ".twin button", ".explanation"),
    ):
        lens.page.route(f"**/api/v1/{route}", lambda asked: asked.abort())
        lens.page.click(button)
        lens.page.wait_for_selector(f"{where} .problem")
        lens.page.unroute(f"**/api/v1/{route}")
        lens.page.wait_for_selector(f"{where} :is(table, h3)")
        assert lens.page.locator(f"{where} .problem").count() == 0
    lens.problems[:] = [problem for problem in lens.problems if "ERR_FAILED" not in problem]
