"""Pictures, sounds and clips, as a built-in model's input and as labelled sets."""

import struct
import zipfile
import zlib
from functools import cache
from random import Random

import numpy as np
import pytest
import soxr
from PIL import Image

import rnn_core
from rnn_core import InputError, TooLargeError
from rnn_core.data.for_models.prepared import read_material
from rnn_core.data.media import audio
from rnn_core.data.sets.hints import Hints
from rnn_core.data.sets.reading import read_dataset
from rnn_core.data.tasks import motion
from rnn_core.data.tasks.builtin import FILES
from tests.media import STROKES, animated, drawn, moving, saved, sounding, tone, zipped

with zipfile.ZipFile(FILES / "spoken_digits.zip") as archive:
    SEVEN = audio.decode(archive.read("7/f2.mp3"))


@cache
def model(name):
    return rnn_core.load(name)


def inputs(name, data, steps=None):
    return read_material(model(name), data, Hints(), steps).inputs


def answer(name, data, steps=None):
    return rnn_core.trace(inputs=inputs(name, data, steps), model=model(name)).predictions[0]


def test_digits_of_any_size_place_and_pen_are_mostly_read_right():
    random, right = Random(0), []
    for digit in [*STROKES] * 6:
        height = random.randint(30, 220)
        at = (random.randint(10, 160), random.randint(10, 250 - height))
        picture = drawn(digit, height, at, pen=random.randint(2, height // 8))
        right.append(
            answer("digits", saved(picture.rotate(random.uniform(-6, 6), fillcolor="white"))) == digit
        )
    assert np.mean(right) > 0.85


def sideways():
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(drawn("3").rotate(90, expand=True), "JPEG", exif=exif)


def photographed():
    shade = np.linspace(0.55, 0.95, 300) + np.random.default_rng(0).normal(0, 0.02, (260, 300))
    return saved(
        Image.fromarray(
            (np.asarray(drawn("3", ink="#555").convert("L")) * shade).clip(0, 255).astype(np.uint8)
        )
    )


@pytest.mark.parametrize(
    "make",
    [
        lambda: saved(drawn("3", ink="yellow", ground="navy"), "WEBP"),
        lambda: saved(drawn("3", mode="RGBA", ground=(0, 0, 0, 0))),
        lambda: saved(drawn("3", mode="RGBA", ink="white", ground=(0, 0, 0, 0))),
        lambda: saved(Image.fromarray(np.asarray(drawn("3").convert("L"), np.uint16) * 257)),
        lambda: saved(drawn("3", 900, (900, 500), 12, size=(3000, 2000)), "JPEG"),
        sideways,
        photographed,
    ],
)
def test_a_picture_is_the_same_however_it_was_saved(make):
    clean, other = (np.array(inputs("digits", data)) for data in (saved(drawn("3")), make()))
    assert np.abs(clean - other).mean() < 1.5


@pytest.mark.parametrize(
    ("rate", "channels", "form", "subtype"),
    [
        (44100, 2, "WAV", "PCM_24"),
        (11025, 1, "WAV", "PCM_U8"),
        (96000, 6, "WAV", "FLOAT"),
        (16000, 1, "FLAC", None),
        (48000, 2, "OGG", "VORBIS"),
        (22050, 1, "MP3", None),
    ],
)
def test_a_sound_is_heard_at_any_rate_depth_and_channel_count(rate, channels, form, subtype):
    wave = 0.6 * soxr.resample(np.pad(SEVEN, 6000), 8000, rate)
    data = sounding(wave[:, None] * (-1) ** np.arange(channels), rate, form, subtype)
    assert (
        abs(len(inputs("spoken_digits", data)[0]) - len(audio.log_mel(SEVEN))) <= 4
    )  # two quiet frames stay at each end
    assert answer("spoken_digits", data) == "7"


def test_a_tone_lights_the_band_of_its_pitch():
    centres = 700 * np.expm1(np.linspace(np.log1p(100 / 700), np.log1p(3800 / 700), 26))[1:-1]
    assert [audio.log_mel(tone(pitch))[5].argmax() for pitch in centres] == list(range(24))


@pytest.mark.parametrize(("way", "back"), [("left", "right"), ("down", "up")])
@pytest.mark.parametrize("form", ["GIF", "PNG", "WEBP"])
def test_a_reversed_clip_gets_the_opposite_answer(way, back, form):
    frames = moving(way, *{"GIF": (40,), "PNG": (6, "black", "cyan")}.get(form, ()))
    assert [answer("motion", animated(each, form)) for each in (frames, frames[::-1])] == [way, back]


def test_motion_is_told_on_new_clips_but_not_from_one_frame():
    sources, labels = zip(*motion.dataset(200, seed=5).examples, strict=True)
    whole, single = (
        np.mean(np.array(rnn_core.trace(inputs=rows, model=model("motion")).predictions) == labels)
        for rows in (sources, [source[[len(source) // 2]] for source in sources])
    )
    assert single < 0.4 < 0.95 <= whole


def png_of(width, height):
    """A header that promises more than the file holds."""
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return (
        saved(Image.new("L", (1, 1)))[:12]
        + header
        + struct.pack(">I", zlib.crc32(header))
        + saved(Image.new("L", (1, 1)))[33:]
    )


@pytest.mark.parametrize(
    ("name", "make", "error", "cause"),
    [
        ("digits", lambda: png_of(9000, 9000), TooLargeError, "pixels in one picture"),
        ("digits", lambda: png_of(90_000, 90_000), TooLargeError, "pixels in one picture"),
        ("digits", lambda: saved(drawn("3"))[:200], InputError, "damaged"),
        ("digits", lambda: saved(Image.new("RGB", (50, 50), "grey")), InputError, "blank"),
        ("spoken_digits", lambda: sounding(np.zeros(901 * 100), rate=100), TooLargeError, "901 seconds"),
        ("spoken_digits", lambda: sounding(np.zeros(8000)), InputError, "silent"),
        ("spoken_digits", lambda: sounding(tone(440, 0.01)), InputError, "too short"),
        ("spoken_digits", lambda: saved(drawn("3")), InputError, "not a sound"),
        (
            "motion",
            lambda: animated([Image.new("L", (4, 4), at % 2 * 99) for at in range(601)]),
            TooLargeError,
            "601 frames",
        ),
        ("motion", lambda: saved(drawn("3")), InputError, "one still picture"),
        ("activity", lambda: b"a,b\n1,2\n3,4", InputError, "reads 6 numbers"),
    ],
)
def test_input_that_cannot_be_used_is_told_why(name, make, error, cause):
    with pytest.raises(error, match=cause):
        inputs(name, make())


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("digits", lambda: saved(drawn("3", 20, (4, 4), 2, size=(30, 30)))),
        ("spoken_digits", lambda: sounding(SEVEN[:900], subtype="FLOAT")),
        ("motion", lambda: animated(moving("up", 4, size=(24, 24)))),
        ("sunspots", lambda: b"year,n\n" + b"".join(b"%d,%d\n" % (1900 + at, at) for at in range(20))),
    ],
)
def test_a_damaged_file_is_read_or_refused(name, make):
    random, whole, outcomes = Random(0), make(), set()
    for _ in range(60):
        data = bytearray(whole)
        for _ in range(random.randint(1, 3)):
            data[random.randrange(random.choice([60, len(data)]))] = random.choice(
                [random.randrange(256), *b"0,-\n"]
            )
        try:
            outcomes.add(bool(np.isfinite(inputs(name, bytes(data[: random.choice([None, 70])]))[0]).all()))
        except InputError:
            outcomes.add("refused")
    assert "refused" in outcomes
    assert False not in outcomes


MAKERS = {
    "images": (".png", lambda label, at: saved(drawn("17"[label], 60 + 9 * at)), (16, 16)),
    "audio": (".WAV", lambda label, at: sounding(tone(300 + 900 * label + 20 * at)), (15, 24)),
    "video": (".gif", lambda label, at: animated(moving(["up", "down"][label], offset=at)), (10, 100)),
}


@pytest.mark.parametrize("kind", MAKERS)
def test_a_zip_of_folders_is_a_labelled_set(kind):
    ending, make, shape = MAKERS[kind]
    files = {
        f"set/{name}/{at}{ending}": make(label, at) for label, name in enumerate("ab") for at in range(3)
    }
    litter = {
        f"__MACOSX/set/a/._0{ending}": b"x",
        "set/.DS_Store": b"x",
        "notes.txt": b"x",
        f"set/a/torn{ending}": b"x",
    }
    dataset, account = read_dataset(zipped(files | litter), "set.zip", Hints())
    assert dataset.kind == kind
    assert [(source.shape, label) for source, label in dataset.examples] == [
        (shape, each) for each in "aaabbb"
    ]
    assert [note.message.split("“")[1].split("”")[0] for note in account.notes[-2:]] == [
        "notes.txt",
        f"torn{ending}",
    ]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({f"good/{at}.txt": b"a review" for at in range(30)}, "no pictures or sounds"),
        ({f"only/{at}.png": saved(drawn("1")) for at in range(3)}, "fewer than two folders"),
        ({f"{at % 2}/{at}.png": png_of(7000, 7000) for at in range(250)}, "to be decoded"),
    ],
)
def test_a_zip_that_cannot_be_used_is_told_why(files, cause):
    with pytest.raises(InputError, match=cause):
        read_dataset(zipped(files), "set.zip", Hints())


def test_a_table_of_pixels_is_a_set_of_pictures():
    pictures = [np.asarray(drawn(digit, 18, (8, 5), 2, 255, 0, "L", (28, 28))) for digit in "1717"]
    rows = [",".join([digit, *map(str, each.ravel())]) for digit, each in zip("1717", pictures, strict=True)]
    dataset, _ = read_dataset("\n".join(rows).encode(), "mnist.csv", Hints())
    assert [label for _, label in dataset.examples] == [*"1717"]
    assert np.array_equal([source for source, _ in dataset.examples], pictures)
