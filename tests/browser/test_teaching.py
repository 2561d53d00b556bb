"""Links, slides, large type, and what a teacher takes away."""

import re
import struct
from xml.etree import ElementTree

import numpy as np
import segno

from scripts.live_page import new_page
from tests.browser.lens import Lens, assert_printed, example


def saved(lens, button):
    with lens.page.expect_download() as download:
        lens.page.click(button)
    return download.value


def test_a_link_opens_on_its_step_and_number_with_controls_hidden(lens):
    lens.open(example("four-sentences"), cursor=1, selected="values/rnn0.h/0,1,2")
    narration = lens.text("#narration")
    lens.click("#share")
    assert "only on this machine" in lens.text("#link-warnings")
    for label in ("Settings", "Gradient"):
        lens.page.locator("#shown").get_by_label(label).uncheck()
    lens.type("10.1.2.3:8000", into="#server")
    link = lens.page.input_value("#link")
    assert link.startswith("http://10.1.2.3:8000/#v=1&")
    assert lens.text("#link-warnings") == ""

    squares = segno.make_qr(link, error="l", mode="byte").matrix
    drawn = np.zeros(np.shape(squares), int)
    for x, y, width in re.findall(r"M(\d+) (\d+)h(\d+)", lens.page.get_attribute("#qr path", "d")):
        drawn[int(y), int(x) : int(x) + int(width)] = 1
    assert np.array_equal(drawn, squares)

    lens.visit("#" + link.partition("#")[2])
    assert (lens.text("#narration"), lens.text(".explanation h3 span")) == (narration, "H₂[2]")
    assert lens.page.locator('[data-setting]:visible, [data-panel="gradient"]:visible').count() == 0
    lens.click("#show-hidden")
    assert lens.page.is_visible('[data-setting="model.units"]')


def test_moments_are_collected_and_advanced_like_slides(lens):
    lens.open()
    for text in ("first <b>", "then this"):
        lens.type(text)
        lens.click("#share")
        lens.page.fill("#caption", text)
        lens.press("Enter")
        lens.press("Escape")
    lens.click("#share")
    lens.click("#present")
    assert (lens.text("#slideshow p"), lens.words()[0]) == ("first <b>", "first")
    lens.press("PageDown")
    lens.page.wait_for_url("**%22at%22:1*")
    lens.page.evaluate("localStorage.clear()")
    lens.visit("#" + lens.page.url.partition("#")[2])
    assert (lens.text("#slideshow output"), lens.words()) == ("2 of 2", ["then", "this"])


def test_in_large_type_a_click_still_lands_on_its_number(lens):
    lens.open()
    number = lens.page.locator('[data-panel="network"] [data-name="rnn0.h"] [data-index="0,2,3"]')
    small = number.bounding_box()["height"]
    lens.click("#large")
    assert number.bounding_box()["height"] > 1.25 * small
    number.click(force=True)
    lens.drawn()
    assert lens.text(".explanation h3 span") == "H₃[3]"


def test_every_panel_saves_as_svg_and_png(lens):
    lens.open({"texts": ["a <b> c"]}, tool="bptt")
    lens.click("#share")
    for panel in ("batch", "investigate", "network", "state", "output", "gradient"):
        lens.page.select_option("#pictured", panel)
        picture = ElementTree.parse(saved(lens, "#save-svg").path()).getroot()
        texts = {"".join(each.itertext()) for each in picture.iter("{http://www.w3.org/2000/svg}text")}
        assert {"<", *(number.text for number in lens.numbers(f'[data-panel="{panel}"]'))} <= texts
    size = struct.unpack(">II", saved(lens, "#save-png").path().read_bytes()[16:24])
    assert size == (2 * int(picture.get("width")), 2 * int(picture.get("height")))


def test_a_saved_run_plays_from_disk_with_the_network_off(lens, browser, tmp_path):
    lens.open(
        {
            "texts": [["</script>", "b"], ["c"]],
            "model": {"cell": "gru"},
            "edits": [{"tensor": "rnn0.b", "value": 1}],
        }
    )
    numbers = lens.numbers("main")
    lens.click("#share")
    saved(lens, "#save-page").save_as(file := tmp_path / "run.html")

    with browser.new_context(offline=True, viewport=lens.page.viewport_size) as context:
        offline = Lens(new_page(context), file.as_uri())
        offline.page.goto(file.as_uri())
        offline.drawn()
        assert set(offline.numbers("main")) >= {each for each in numbers if each.name == "rnn0.h"}
        assert offline.heatmaps("state")
        offline.press("ArrowRight")
        assert "“</script>” and H₀ make H₁" in offline.text("#narration")
        offline.click('.sentence[data-row="1"]')
        assert offline.words() == ["c", "pad"]
        offline.press("Space")
        offline.page.locator("#narration", has_text="Gradient").wait_for()
        assert offline.problems == []


def test_the_worksheet_prints_on_two_pages_and_its_key_is_the_trace(lens):
    page, sheets = lens.page, set()
    for seed in range(4):
        page.goto(f"worksheet?seed={seed}")
        sheets.add(lens.text(".key"))
    for paper in ("A4", "Letter"):
        assert page.pdf(format=paper).count(b"/Type /Page\n") == 2
    assert len(sheets) == 4
    assert not "".join(lens.texts(".questions .answer, .questions .blank")).strip()
    key = {
        address: lens.texts(f'.key [data-tensor="{address}"] td')
        for (address,) in lens.data(".key .answer", "tensor")
    }
    loss = lens.text("#loss")

    lens.visit(page.get_attribute("#in-workbench", "href").removeprefix("./"))
    answer = lens.answer()
    assert len(key) == 14
    assert_printed(loss, answer["loss"])
    for address, printed in key.items():
        kind, name, index = address.split("/")
        values = np.array(answer[kind][name])[tuple(map(int, index.split(",")))]
        for text, value in zip(printed, values, strict=True):
            assert_printed(text, value, address)
