"""Each kind of data in the page, with a person's own input."""

import gzip
import re

import numpy as np
import pytest

from rnn_core.data.tasks.builtin import FILES
from tests.core.test_media import SEVEN
from tests.media import STROKES, animated, moving, sales, sounding
from tests.support import sample

# The browser films a canvas, as a screen recorder would.
_DROP_A_VIDEO = """async () => {
  const canvas = Object.assign(document.createElement("canvas"), { width: 160, height: 120 });
  const [pen, recorder] = [canvas.getContext("2d"), new MediaRecorder(canvas.captureStream())];
  const filmed = new Promise((resolve) => (recorder.ondataavailable = ({ data }) => resolve(data)));
  recorder.start();
  for (let y = 90; y > 5; y -= 5) {
    Object.assign(pen, { fillStyle: "tan" }).fillRect(0, 0, 160, 120);
    Object.assign(pen, { fillStyle: "navy" }).fillRect(50, y, 25, 25);
    await new Promise((resume) => setTimeout(resume, 50));
  }
  recorder.stop();
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([await filmed], "clip.webm", { type: "video/webm" }));
  dispatchEvent(new DragEvent("drop", { dataTransfer }));
}"""
# A microphone that hears these samples.
_MICROPHONE = """(samples) => {
  navigator.mediaDevices.getUserMedia = async () => {
    const context = new AudioContext();
    const buffer = context.createBuffer(1, samples.length, 8000);
    buffer.copyToChannel(Float32Array.from(samples), 0);
    const source = new AudioBufferSourceNode(context, { buffer });
    const output = context.createMediaStreamDestination();
    source.connect(output);
    source.start(context.currentTime + 0.4);
    return output.stream;
  };
}"""


def give(lens, name, content, kind="text/csv", into="#media-file"):
    lens.page.set_input_files(into, {"name": name, "mimeType": kind, "buffer": content})
    lens.drawn()


def said(lens):
    return lens.texts("#said li b")


@pytest.mark.thorough
def test_digits_drawn_off_centre_and_at_any_size_are_mostly_read_right(lens):
    lens.visit("#v=1&model=digits")
    assert "values.x" in lens.assert_drawn_as_in_the_api()
    [pad], mouse, read = lens.boxes("#pad"), lens.page.mouse, []
    for number, (digit, strokes) in enumerate(sample(STROKES.items(), 3)):
        height, left, top = [(50, 130, 10), (150, 10, 15), (80, 15, 85)][number % 3]
        lens.page.click("#wipe")
        for stroke in strokes:
            first, *rest = [
                (pad["left"] + left + x * height, pad["top"] + top + y * height) for x, y in stroke
            ]
            mouse.move(*first)
            mouse.down()
            for point in rest:
                mouse.move(*point)
            with lens.page.expect_response("**/inputs"):
                mouse.up()
        lens.drawn()
        read.append(said(lens) == [digit])
    assert sum(read) >= int(0.8 * len(read))
    assert lens.texts(".guess-so-far")[-1].startswith(said(lens)[0])


@pytest.mark.thorough
def test_a_recording_is_heard_drawn_in_line_and_played_with_the_cursor(lens):
    lens.visit("#v=1&model=spoken_digits")
    lens.page.evaluate(_MICROPHONE, (0.7 * SEVEN).tolist())
    with lens.page.expect_response("**/v1/inputs"):
        lens.page.click("#record")
    lens.drawn()
    assert said(lens) == ["7"]

    lens.open()  # a file that is dropped on any model goes to the one of its kind
    give(lens, "seven.flac", sounding(0.5 * SEVEN, form="FLAC"), "audio/flac", "#model-file")
    assert said(lens) == ["7"]
    [wave], [bands] = lens.boxes("#raw .wave"), lens.boxes("#raw image")
    assert (wave["left"], wave["right"]) == pytest.approx((bands["left"], bands["right"]), abs=3)
    lens.page.click("#listen")
    lens.page.locator("#narration", has_text=f"“{20 * (len(lens.request['inputs'][0]) - 1)} ms”").wait_for()
    assert lens.boxes("#raw .cursor")[0]["right"] == pytest.approx(bands["right"], abs=2)


def test_a_gif_and_a_video_are_read_and_reversing_flips_the_answer(lens):
    lens.visit("#v=1&model=motion")
    give(lens, "clip.gif", animated(moving("left", 8)), "image/gif")
    assert (said(lens), lens.page.locator("#raw image").count()) == (["left"], 8)
    lens.click("#reverse")
    assert said(lens) == ["right"]
    with lens.page.expect_response("**/v1/inputs"):
        lens.page.evaluate(_DROP_A_VIDEO)
    lens.drawn()
    assert said(lens) == ["up"]


def test_a_sensor_file_is_labelled_window_by_window(lens):
    head, *rows = gzip.decompress((FILES / "activity.csv.gz").read_bytes()).decode().splitlines()
    chosen = [
        row for label in ("TRAP", "ROW") for row in [each for each in rows if each.endswith(label)][40:120]
    ]
    lens.visit("#v=1&model=activity")
    give(lens, "watch.csv", "\n".join([head.upper(), *chosen]).replace(",", ";").encode())
    assert said(lens) == ["TRAP", "TRAP", "ROW", "ROW"]
    lens.type("80", into="#window")
    assert said(lens) == ["TRAP", "ROW", "ROW"]


@pytest.mark.thorough
def test_a_series_is_asked_about_trained_on_and_forecast_beside_the_last_value(lens):
    page, rows = lens.page, [f'01/{month:02}/{year},"${value:,}"' for year, month, value in sales()]
    lens.visit("train")
    give(lens, "shop.csv", "\n".join(["Shop", "Date,<b>Sales", *rows[::-1]]).encode(), into="#file")
    assert "either the day or the month" in lens.text("#preview .problem")
    lens.excuse_refusals()
    page.select_option("#read-day_first", "true")
    lens.drawn()
    page.fill("#read-horizon", "2")
    lens.press("Enter")
    page.fill("#window", "14")
    assert lens.texts(".windows .chosen td")[::2] == ["2011-02", f"{sales()[14][2]:,}, {sales()[15][2]:,}"]
    lens.set("max_steps", 400)
    page.click("#train")
    page.click("text=Open in the workbench")
    page.locator("#line .forecast.dot").first.wait_for(state="attached")
    lens.drawn()
    assert lens.words()[-1] in ("2019-11", "2019-12")
    error, baseline = (float(re.sub(r"[^\d.]", "", each)) for each in lens.texts("#line .line-key b"))
    assert error < baseline / 2

    give(lens, "later.csv", "\n".join(rows[:108]).encode())
    lens.click('#media-read button:text-is("day first")')
    lens.excuse_refusals()
    forecast = [float(each.replace(",", "")) for each in said(lens)[-1].split(", ")]
    assert np.allclose(forecast, [value for *_, value in sales()[108:110]], rtol=0.02)
    assert "values.y" in lens.assert_drawn_as_in_the_api()
