"""Nobody loses their place: a link, a reload and Back bring the view back with the run."""

from tests.browser.lens import example

LONG = {"texts": [" ".join(f"w{at}" for at in range(60))]}


def top_of(lens, panel):
    return lens.boxes(f'[data-panel="{panel}"]')[0]["top"]


def scroll_to(lens, panel):
    lens.page.eval_on_selector(f'[data-panel="{panel}"]', "(panel) => panel.scrollIntoView()")
    lens.drawn()


def test_a_link_a_reload_and_back_keep_the_word_and_the_panel(lens):
    lens.open(LONG)
    lens.page.fill("#scrubber", "30")
    scroll_to(lens, "output")
    place = lens.words(), round(top_of(lens, "output"))
    assert "w30" in place[0]

    def assert_in_place():
        lens.drawn()
        assert (lens.words(), round(top_of(lens, "output"))) == place
        assert lens.page.is_visible("#score > .cursor")

    lens.click("#share")
    shared = "#" + lens.page.input_value("#link").partition("#")[2]
    lens.page.reload()
    assert_in_place()

    lens.choose("example", "four-sentences")
    scroll_to(lens, "batch")
    lens.page.go_back()
    assert_in_place()

    lens.page.click('.top nav [href="learn"]')
    lens.page.wait_for_url("**/learn")
    lens.page.click("text=Explore")
    lens.page.wait_for_url("**w30**")
    assert_in_place()

    lens.page.set_viewport_size({"width": 390, "height": 844})
    lens.visit(shared)
    assert "w30" in lens.words()
    assert 0 < top_of(lens, "output") < 400


def test_a_reload_keeps_a_change_that_the_address_does_not_show_yet(lens):
    lens.open()
    lens.page.evaluate(
        "import('lens/store.js').then(({ store }) => [1, 2].forEach((row) => store.look({ row })))"
    )
    lens.page.reload()
    lens.drawn()
    assert lens.page.evaluate("import('lens/store.js').then(({ store }) => store.row)") == 2


def test_a_released_link_opens_on_its_cursor_or_its_number(lens):
    lens.open(LONG, cursor=23)
    assert "w23" in lens.words()
    assert lens.page.is_visible("#score > .cursor")
    lens.open(LONG, selected="values/rnn0.h/0,40,1")
    assert "w40" in lens.words()


def test_the_sticky_bars_take_the_focus_without_scrolling(lens):
    lens.open()
    scroll_to(lens, "gradient")
    top = top_of(lens, "gradient")
    lens.page.focus("#play")
    for key in ["Tab"] * 2 + ["Shift+Tab"] * 2:
        lens.press(key)
        assert top_of(lens, "gradient") == top


def test_a_question_from_the_foot_of_the_page_opens_on_its_answer(lens):
    lens.open(LONG)
    lens.page.evaluate("scrollTo(0, document.body.scrollHeight)")
    for tool in ("bptt", "influence"):
        lens.ask(tool)
        assert lens.boxes(".time-axis")[0]["bottom"] <= top_of(lens, "investigate") < 250
    assert "w59" in lens.words()


def test_a_decoder_after_a_long_sentence_is_in_sight(lens):
    request = example("encoder-decoder") | {"texts": ["a b c d e f g h i j k"], "target_texts": ["x y z"]}
    lens.open(request)
    assert {"k", "<start>", "x"} <= set(lens.words())
    lens.page.eval_on_selector(".scrollbar", "(bar) => bar.scrollTo(0, 0)")
    lens.drawn()
    assert "x" not in lens.words()
    lens.ask("bptt")
    assert "x" in lens.words()


def test_a_redraw_does_not_scroll_to_the_focused_sentence(lens):
    lens.open({"texts": ["a b c"]})
    scroll_to(lens, "output")
    top = round(top_of(lens, "output"))
    lens.type("c b a")
    lens.click('.stages [aria-pressed="true"]')
    lens.page.go_back()
    lens.drawn()
    assert round(top_of(lens, "output")) == top
