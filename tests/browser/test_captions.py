"""The words beside a picture are true of the run that it shows."""

import re

import pytest

from tests.browser.lens import example

BODY = ".tool-body"


def show(lens, request, **view):
    """As a link would, but without loading the page again."""
    script = "async ([request, view]) => (await import('lens/store.js')).store.load(request, view)"
    lens.page.evaluate(script, [request, view])
    lens.drawn()


def caption(lens, panel):
    return lens.text(f'[data-panel="{panel}"] > header p')


def test_each_panel_speaks_of_the_run_on_screen(lens):
    one = example("one-to-one")
    lens.open(one)
    assert "from H₀ = 0" in caption(lens, "network")
    assert "looked up as vectors" in caption(lens, "batch")
    assert "luck" in caption(lens, "output")
    show(lens, one | {"initial_state": {"rnn0.h": 0.5}, "edits": [{"steps": 1}]})
    assert "H₀ is not 0" in caption(lens, "network")
    assert "random" not in caption(lens, "output")
    show(lens, example("one-to-one", cell="lstm"))
    assert "Dense" not in caption(lens, "network")

    show(lens, example("context"))
    assert "nothing is looked up" in caption(lens, "batch")
    show(lens, {"texts": ["a b"], "model": {"readout": "final"}})
    assert "the top score" in caption(lens, "gradient")
    assert "loss" not in caption(lens, "network") + caption(lens, "output")

    two_way = example("four-sentences", bidirectional=True, mask=False)
    show(lens, two_way, lane="rnn0")
    assert "from right to left." in caption(lens, "gradient")
    assert "padding" not in caption(lens, "state")
    show(lens, two_way | {"loss": {"chunk": 2}, "stateful": False}, lane="rnn0_back", row=1)
    assert "from left to right, and stops at each cut" in caption(lens, "gradient")
    for said in ("read from right to left", "the padding is read too", "starts again from 0"):
        assert said in caption(lens, "state")

    show(lens, example("four-sentences"), wholeBatch=True)
    assert lens.texts(".own-words") == ["hellomyname", "whatpadpad", "mynameis", "slimshadypad"]


def test_the_output_panel_says_what_is_not_scored(lens):
    lens.open(example("one-to-many", seed=3))
    assert lens.page.locator(".loss-chip").count() == 1
    assert "nothing: it begins with <end>" in lens.text(".total")
    assert "5 later targets go unscored" in lens.text(".total")
    show(lens, example("one-to-many", seed=3) | {"teacher_forcing": True})
    assert "unscored" not in lens.text(".total")
    assert "Given the right word at each step" in lens.text(".total")
    show(lens, example("one-to-many", seed=11) | {"max_steps": 2})
    assert "stopped after 2 steps" in lens.text(".total")

    blown = {"edits": [{"tensor": name, "value": 1e30} for name in ("rnn0.W_h", "rnn0.b")]}
    show(lens, example("many-to-one", activation="relu") | blown, tool="bptt")
    assert "overflowed" in lens.text(".total")
    assert "It says" not in lens.text(".total")
    for tool in ("bptt", "shares", "chunks", "padding"):
        show(lens, lens.request, tool=tool)
        assert "overflowed" in lens.text(BODY), tool
        assert not re.search("exactly|very states", lens.text(BODY)), tool


def test_influence_on_a_text_in_chunks_opens_on_the_answer_and_reaches_every_word(lens):
    lens.open(example("long-text"), tool="influence")
    last = len(lens.answer()["mask"][0]) - 1
    assert lens.words()[-1] == "home"
    pulls = lens.page.locator(f"{BODY} .bars").first.locator("text")
    assert pulls.last.get_attribute("data-step") == str(last)
    assert "0" not in pulls.all_text_contents()
    assert "looks through them" in lens.text(BODY)


def test_an_answer_draws_its_conclusion_from_its_own_numbers(lens):
    lens.open(example("rnn-256"), tool="padding", row=1)
    assert lens.texts('[data-variant$="true"] .distance') == ["the same"] * 2
    assert "With one, padding leaves the final state as it is" in lens.text(BODY)
    assert "first 32 of 256 units" in lens.text(BODY)
    shut = example("four-sentences", cell="lstm") | {"edits": [{"tensor": "rnn0.o", "value": 0}]}
    show(lens, shut, tool="padding")
    assert set(lens.texts(f"{BODY} text.number")) == {"0"}
    assert "Without a mask, padding leaves" in lens.text(BODY)
    assert "held at every step" in lens.text(BODY)

    sixty = {"texts": [" ".join(f"w{number}" for number in range(60)), "two words"]}
    show(lens, sixty, tool="vanishing")
    assert "only the first 50 of this sentence's 60 words" in lens.text(BODY)
    show(lens, sixty, tool="vanishing", row=1)
    assert "2 words, repeated to fill 50 steps" in lens.text(BODY)

    show(lens, {"texts": ["a b c d e"]}, tool="chunks", options={"length": 3})
    assert "it reaches 2 of these states, and in one pass 5" in lens.text(BODY)
    show(lens, lens.request, tool="chunks", options={"length": 5})
    assert "nothing is cut" in lens.text(BODY)

    show(lens, example("four-sentences"), tool="returns", row=1, options={"framework": "pytorch"})
    assert "rnn(packed)" in lens.text(f"{BODY} pre")
    assert not re.search("Keras|return_sequences", lens.text(BODY))

    show(lens, example("four-sentences", dropout=0.3), tool="code")
    assert "outputs that are drawn here" not in lens.text('[data-panel="investigate"]')
    show(lens, lens.request, tool="diagnosis")
    assert "✓" not in lens.text(BODY)
    assert "too small for some checks" in lens.text(BODY)


@pytest.mark.thorough
def test_a_question_outlasts_a_dropped_connection(lens):
    lens.open({"texts": ["a b c"]})
    lens.page.route("**/api/v1/padding", lambda route: route.abort())
    lens.page.focus("#question-search")
    lens.page.click('#questions [data-tool="padding"]')
    lens.page.locator(f"{BODY} .problem").wait_for()
    lens.page.unroute("**/api/v1/padding")
    lens.page.locator(f"{BODY} .conclusion").wait_for()
    assert lens.texts(f"{BODY} .problem") == []
    lens.problems[:] = [problem for problem in lens.problems if "ERR_FAILED" not in problem]


def test_the_worst_rows_go_when_the_batch_is_another(lens):
    lens.open({"model": "sentiment", "texts": ["a"]}, tool="worst-rows")
    rows = {"name": "rows.tsv", "mimeType": "text/plain", "buffer": b"great\tnegative\nlovely\tpositive"}
    lens.page.set_input_files("#labelled-file", rows)
    lens.page.locator(".judged").wait_for()
    lens.type("something\nelse")
    assert lens.text(BODY) == ""
