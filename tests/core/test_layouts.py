"""Files shaped like the public ones that tutorials use, in the formats that they come in."""

import gzip
import io
import sys
import zipfile
from base64 import b64decode
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import rnn_core
from rnn_core import InputError, TooLargeError, limits
from rnn_core.data.for_models.prepared import read_material
from rnn_core.data.media import audio
from rnn_core.data.sets.hints import Hints
from rnn_core.data.sets.reading import read_dataset

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # `train` passes the notes on

FOLDER = Path(__file__).parents[1] / "fixtures" / "misread"
DAYS = (np.datetime64("2020-01-01") + np.arange(60)).astype(str)


def read(name, data=None, **hints):
    return read_dataset(FOLDER / name if data is None else data, name, Hints(**hints))


def table(*rows):
    return "\n".join(",".join(map(str, row)) for row in rows).encode()


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def picture(colour):
    image = Image.new("RGB", (20, 20), "white")
    image.paste(colour, (5, 5, 12, 15))
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def notes_of(account):
    return " ".join(note.message for note in account.notes)


@pytest.mark.parametrize("has_a_post_a_day", [False, True])
def test_sentences_beside_labels_are_a_classification_whatever_else_is_there(has_a_post_a_day):
    header, *rows = (line.split(",") for line in (FOLDER / "dated_posts.csv").read_text().splitlines())
    if has_a_post_a_day:
        days = (np.datetime64("2020-01-01") + np.arange(120)).astype(str)
        rows = [[at * 37 % 1009, *row[1:3], days[at], *row[4:]] for at, row in enumerate(rows)]
    dataset, account = read("posts.csv", table(header, *rows))
    assert (dataset.task, dataset.examples) == ("classify", [tuple(row[4:]) for row in rows])
    assert len(account.candidates) == 1


@pytest.mark.parametrize("name", ["series_a_row.csv", "series_a_row.arff", "series_a_row.ts", "ucr.tsv"])
def test_a_labelled_series_in_each_row(name):
    rows = np.loadtxt(FOLDER / "series_a_row.csv", delimiter=",")
    label_first = "\n".join("\t".join([f"{row[-1]:.0f}", *map(str, row[:-1]), "NaN"]) for row in rows)
    dataset, account = read(name, label_first.encode() if name == "ucr.tsv" else None)
    assert (dataset.task, account.read_as, account.notes) == ("classify", "rows", [])
    assert np.array_equal([source for source, _ in dataset.examples], rows[:, :-1, None])
    assert [int(label) for _, label in dataset.examples] == rows[:, -1].tolist()


def test_many_channels_without_a_header_are_not_taken_for_series_in_rows():
    channels = np.sin(np.arange(400)[:, None] / 20 + 2 * np.arange(14)).round(3).tolist()
    rows = [[*row, ["sit", "run"][at // 100 % 2]] for at, row in enumerate(channels)]
    _, account = read("a.csv", table(*rows))
    assert [each.kind for each in account.candidates] == ["sensors", "rows"]


def test_a_code_for_a_gap_is_not_trained_on():
    dataset, account = read("gas_with_minus_200.csv")
    assert (len(dataset.line.filled), min(dataset.line.columns[0]) > 0) == (13, True)
    assert "Read -200 as a gap, 13 times." in notes_of(account)


@pytest.mark.parametrize("name", ["canadian_dollars.csv", "dividend_rows.csv"])
def test_prices(name):
    dataset, _ = read(name)
    assert dataset.features[0].startswith("Close")
    assert (dataset.line.columns[0][-1], dataset.line.filled) == (1445.76, [])


def test_a_column_that_looks_like_numbers_is_named_and_never_passed_over():
    rows = [[day, f"{70 + at / 10:.1f} kg", 5000 + at * 31 % 97] for at, day in enumerate(DAYS)]
    data = table(["Date", "Weight", "Steps"], *rows)
    with pytest.raises(InputError, match=r"“70\.0 kg” in “Weight”"):
        read("a.csv", data)
    assert "“Weight” looks like numbers" in notes_of(read("a.csv", data, columns="Steps")[1])


def test_times_that_are_no_dates_are_no_texts_either():
    dataset, _ = read("year_number_month.csv")
    assert (dataset.task, dataset.features, len(dataset.line.times)) == ("forecast", ["Units"], 36)


def test_no_window_spans_two_series():
    dataset, account = read("engines.txt", columns="5")
    assert (dataset.line.starts, "5 series" in notes_of(account)) == ([60, 120, 180, 240], True)
    engines = np.loadtxt(FOLDER / "engines.txt")[:, 4].reshape(5, 60)
    expected = np.lib.stride_tricks.sliding_window_view(engines, 13, axis=1).reshape(-1, 13)
    assert np.array_equal([[*source[:, 0], *answer] for source, answer in dataset.examples], expected)

    model = rnn_core.train(FOLDER / "engines.txt", max_steps=2)
    assert model.card.score.examples == 48


def test_series_that_take_turns_are_told_apart_by_a_name():
    rows = [[day, state, 100 * own + at] for at, day in enumerate(DAYS) for own, state in enumerate("AB")]
    dataset, _ = read("a.csv", table(["date", "state", "cases"], *rows))
    assert dataset.line.columns == [[*range(60), *range(100, 160)]]
    assert dataset.line.times[60] == "B: 2020-01-01"


def test_where_two_readings_are_plausible_both_are_given_with_their_evidence():
    rows = [[day, at * 7 % 23, ["sun", "rain"][at // 15 % 2]] for at, day in enumerate(DAYS)]
    _, account = read("a.csv", data := table(["date", "wind", "weather"], *rows))
    assert [(each.kind, each.evidence[:9]) for each in account.candidates] == [
        ("series", "“date” te"),
        ("sensors", "“weather”"),
    ]
    assert read("a.csv", data, kind="sensors")[0].task == "classify"


@pytest.mark.parametrize("separator", ",;\t ")
def test_series_in_rows_may_each_have_a_length_of_their_own(separator):
    lengths = [200 if row == 7 else 15 + row * 7 % 40 for row in range(300)]  # no sample meets the longest
    rows = [[row % 3, *np.sin(np.arange(length) / 5 + row).round(3)] for row, length in enumerate(lengths)]
    dataset, _ = read("a.csv", table(*rows).replace(b",", separator.encode()))
    assert [[int(label), *np.ravel(steps)] for steps, label in dataset.examples] == rows


def test_a_row_with_a_cell_too_many_is_named():
    def sales(odd):
        days = np.datetime64("2020-01-01") + np.arange(400)
        return table(
            ["date", "sales"], *([day, odd if at == 7 else 900 + at % 50] for at, day in enumerate(days))
        )

    with pytest.raises(InputError, match="Line 9 has a cell too many, and “1,234”"):
        read("a.csv", sales("1,234"))
    with pytest.raises(InputError, match="Line 9 has a cell too many"):
        read_material(rnn_core.load("sunspots"), sales("1,234"), Hints())
    with pytest.raises(InputError, match="Line 9 has a cell too many"):
        read("a.csv", sales("1,234").replace(b"\n", b",\n"))
    with pytest.raises(InputError, match="Line 2 has a cell too many"):
        read("a.csv", sales(950).replace(b",9", b",1,9"))
    for remark in ("estimated", "1", "revised,2021"):
        dataset, account = read("a.csv", sales(f"950,{remark}"))
        assert dataset.line.columns[0][7] == 950
        assert ["line 9" in note.message for note in account.notes] == [True]


def test_a_remark_does_not_hide_the_label_at_the_end_of_each_row():
    rows = [[*np.sin(np.arange(40) / 5 + row).round(3), row % 2] for row in range(90)]
    rows[3].append("check")
    dataset, account = read("a.csv", table(*rows))
    assert (account.read_as, {label for _, label in dataset.examples}) == ("rows", {"0", "1"})
    assert "line 4" in notes_of(account)


def test_lines_of_whole_numbers_are_tokens():
    random = np.random.default_rng(0)
    tunes = table(*(random.integers(50, 80, random.integers(10, 40)) for _ in range(200)))
    assert read("a.txt", tunes.replace(b",", b" "))[0].task == "generate"


def test_a_header_may_be_a_comment():
    rows = table(*([1980 + at // 12, at % 12 + 1, 330.5 + at * 5 % 13] for at in range(120)))
    assert read("a.txt", b"# year month ppm\n" + rows.replace(b",", b" "))[0].features == ["ppm"]


def test_evenly_rising_sales_are_forecast_beside_dates_that_were_saved_as_numbers():
    rows = ([43831 + at, 900 + 7 * at, at * 5 % 13] for at in range(60))
    assert read("a.csv", table(["date", "sales", "price"], *rows))[0].features == ["sales"]
    rows = ([round(1990 + at / 12, 3), 199001 + at // 12 * 100 + at % 12, at * 5 % 13] for at in range(60))
    assert read("a.csv", table(["decimal", "date", "sales"], *rows))[0].features == ["sales"]


def test_numbered_sentences_are_text():
    lines = [f"{at * 7 % 101} the {['cat', 'dog'][at % 2]} sat down here" for at in range(80)]
    assert read("a.txt", "\n".join(lines).encode())[0].task == "generate"


@pytest.mark.parametrize("name", ["table.parquet", "table.xls", "table.ods", "a.csv.gz", "a.zip"])
def test_a_table_is_the_same_in_every_format(name):
    expected = read("table.parquet")[0].line
    rows = table(["Date", "Close"], *zip(expected.times, expected.columns[0], strict=True))
    data = {"a.csv.gz": gzip.compress(rows), "a.zip": zipped({"a/a.csv": rows, "a/README": "Prices"})}
    dataset, account = read(name, data.get(name))
    assert (dataset.features, len(dataset.line.times), dataset.line) == (["Close"], 80, expected)
    assert ("Not read: “a/README”" in notes_of(account)) == (name == "a.zip")


def test_without_its_reader_parquet_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(InputError, match=r"Parquet file.*pip install pyarrow"):
        read("table.parquet")


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (picture("red"), "PNG"),
        (b"%PDF-1.4\n1 0 obj", "PDF"),
        (b"<!DOCTYPE html>\n<p>404", "HTML"),
        (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "DOCX"),
        (gzip.compress(b"SQLite format 3" + bytes(90)), "SQLITE"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_format_is_named(data, name):
    with pytest.raises(InputError, match=f"format is {name}"):
        read("data.csv", data)


def test_a_limit_holds_for_what_is_compressed_and_can_be_moved():
    data = gzip.compress(b"1\n" * 2**20)
    limits.allow_data(1)
    try:
        with pytest.raises(TooLargeError, match="--max-data"):
            read("a.gz", data)
    finally:
        limits.allow_data(limits.USUAL_DATA)


def test_a_telephone_recording_is_a_sound_and_of_a_long_one_the_start_is_read():
    model = rnn_core.load("spoken_digits")
    assert (
        np.shape(read_material(model, (FOLDER / "telephone_gsm.wav").read_bytes(), Hints()).inputs)[2] == 24
    )
    minute = b64decode(audio.playable(np.sin(np.arange(60 * audio.RATE))))
    found = read_material(model, minute, Hints())
    assert (len(found.inputs[0]), found.notes) == (
        1000,
        ["Of this sound, only the first 20 seconds are read."],
    )


@pytest.mark.parametrize("layout", ["pets/{label}/{other}", "{split}/{label}", "{split}/{label}/{other}"])
def test_the_label_is_the_outer_folder_but_no_split(layout):
    files = {
        f"{layout.format(label=label, split=split, other=other)}/{other}{split}.png": picture(colour)
        for label, colour in (("cat", "red"), ("dog", "blue"))
        for split in ("train", "test")
        for other in ("indoor", "outdoor")
    }
    dataset, account = read("pets.zip", zipped(files))
    assert sorted(label for _, label in dataset.examples) == ["cat"] * 4 + ["dog"] * 4
    assert "Colour is dropped" in notes_of(account)
    if "other" in layout:
        assert {label for _, label in read("a.zip", zipped(files), answer_column="2")[0].examples} == {
            "indoor",
            "outdoor",
        }


def test_thirty_rows_give_a_model_that_knows_them():
    dataset, _ = read("thirty_rows.csv")
    model = rnn_core.train(FOLDER / "thirty_rows.csv")
    texts, labels = zip(*dataset.examples, strict=True)
    assert np.mean(np.array(rnn_core.trace(list(texts), model=model).predictions) == labels) >= 0.9


def test_a_slip_at_a_tables_edge_does_not_change_what_it_is():
    rows = (FOLDER / "series_a_row.csv").read_bytes()
    assert read("a.csv", rows.replace(b"\n", b",\n").replace(b"\r", b""))[1].read_as == "rows"
    with pytest.raises(InputError, match="Line 1 has “about"):
        read("a.csv", b"about " + rows)
    months = (FOLDER / "year_number_month.csv").read_bytes().replace(b"184.4", b"n/a", 1)
    dataset, account = read("a.csv", months + b"\nTotal,9000")
    assert (dataset.features, len(dataset.line.times)) == (["Units"], 35)
    assert "Left out 2 rows around the table" in notes_of(account)


def test_what_only_tells_the_series_apart_is_not_forecast():
    rows = [
        [day, f"c{at % 20}", f"s{at // 20}", 1000 + at, 7 * at + step]
        for step, day in enumerate(DAYS[:20])
        for at in range(40)
    ]
    dataset, account = read("a.csv", table(["date", "county", "state", "fips", "cases"], *rows))
    assert (dataset.features, len(dataset.line.starts)) == (["cases"], 39)
    assert "Other series are trained on at the same times" in notes_of(account)


def test_a_class_may_be_called_train_and_a_test_folder_is_no_class():
    files = {f"all/{label}/{at}.png": picture("red") for label in ("ship", "train") for at in range(2)}
    assert {label for _, label in read("a.zip", zipped(files))[0].examples} == {"ship", "train"}
    files = {name.replace("all/", "train/"): it for name, it in files.items()} | {
        "test/9.png": picture("red")
    }
    dataset, account = read("a.zip", zipped(files))
    assert (len(dataset.examples), "“9.png”" in notes_of(account)) == (4, True)


def test_a_column_that_is_mostly_empty_is_no_label():
    rows = [[f"flight {at} was so late", "xyz"[at % 3], "ab"[at % 2] * (at < 4)] for at in range(60)]
    assert len(read("a.csv", table(["text", "mood", "gold"], *rows))[0].examples) == 60


def test_the_quirks_of_well_known_files():
    air = [f"{day};{hour:02}.00.00;{hour},5;;" for day in DAYS[:3] for hour in range(24)]
    assert read("a.csv", "\n".join(["Date;Time;CO;;", *air]).encode())[0].line.times[1] == "2020-01-01 01:00"
    walks = [
        [33, ["Jog", "Sit"][at // 100], 10**9 + 50 * at, np.sin(at / 9), f"{np.cos(at / 9)};"]
        for at in range(200)
    ]
    assert read("a.txt", table(*walks), kind="sensors")[0].examples[0].source[0, -2:].tolist() == [0, 1]
    reviews = "\n".join(f"__label__{at % 2} Title: well, review {at}" for at in range(9))
    assert read("a.txt", reviews.encode())[0].examples[1] == ("Title: well, review 1", "1")
    with pytest.raises(InputError, match="needs a label"):
        read("a.csv", table([f"pixel{at}" for at in range(64)], *[range(at, at + 64) for at in range(30)]))
