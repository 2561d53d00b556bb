"""Files as people save them."""

import csv
import io
import json
import zipfile
from random import Random

import openpyxl
import pytest

from rnn_core import InputError, TooLargeError, limits
from rnn_core.data.sets.dataset import Example
from rnn_core.data.sets.hints import Hints
from rnn_core.data.sets.reading import read_dataset
from rnn_core.data.tasks.builtin import BUILT_IN

REVIEWS = [
    ["Crisp, warm; très bon", "good"],
    ['The "special" was not', "bad"],
    ['"Never again', "bad"],
    ["A fine\u0085lunch", "good"],
    ['Cold as ice"', "bad"],
    ["Lovely", "good"],
]
HEADER = [["review", "label"]]
TAGGED = [
    Example(["Rain", "in", "Oslo", '"'], ["O", "O", "B-city", "O"]),
    Example(["#", "Lima"], ["O", "B-city"]),
]


def saved(rows, separator=",", **dialect):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, **dialect).writerows(rows)
    return file.getvalue().encode()


def typed(rows, separator="\t", end="\n"):
    return end.join(map(separator.join, rows)).encode()


def workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Reviews")
    for row in rows:
        sheet.append(row)
    book.save(file)
    return file.getvalue()


def read(data, name="file", **hints):
    return read_dataset(data, name, Hints(**hints))


RECORDS = [{"id": at, "label": label, "text": text} for at, (text, label) in enumerate(REVIEWS)]
SAVINGS = {
    **{f"quoted with {mark!r}": saved(HEADER + REVIEWS, mark) for mark in ",;|\t"},
    **{f"stray quotes, ending in {end!r}": typed(REVIEWS, end=end) for end in ("\n", "\r\n", "\r")},
    "no header": saved(REVIEWS),
    "all quoted": saved(HEADER + REVIEWS, quoting=csv.QUOTE_ALL),
    "byte order mark": b"\xef\xbb\xbf" + saved(HEADER + REVIEWS),
    "title": saved([["Lunch survey"], [], *HEADER, *REVIEWS]),
    "title in two cells": saved([["Exported", "Monday"], *HEADER, *REVIEWS]),
    "unknown header": saved([["Kritik", "Urteil"], *REVIEWS]),
    "separator line": b"sep=;\r\n" + saved(HEADER + REVIEWS, ";"),
    "blank rows": saved([*HEADER, [], *REVIEWS[:3], ["", ""], *REVIEWS[3:], []]),
    "header twice": saved([*HEADER, *REVIEWS[:3], *HEADER, *REVIEWS[3:]]),
    "label first": saved(row[::-1] for row in REVIEWS),
    "index column": saved([["", *HEADER[0]], *([at, *row] for at, row in enumerate(REVIEWS))]),
    "padded cells": typed(REVIEWS, "  \t "),
    "json lines": "\n".join(map(json.dumps, RECORDS)).encode(),
    "json list": json.dumps(RECORDS, indent=2).encode(),
    "json in an object": json.dumps({"count": 6, "data": RECORDS}, indent=1).encode(),
    "json pairs": json.dumps(REVIEWS, indent=1).encode(),
    "nested json": "\n".join(
        json.dumps({"id": at, "row": record}) for at, record in enumerate(RECORDS)
    ).encode(),
    "a column called tag": saved([["post", "tag"], *REVIEWS]),
    "a column called name": saved(
        [["name", "body", "label"], *([f"u{at}", *row] for at, row in enumerate(REVIEWS))]
    ),
    "workbook": workbook([["Lunch survey"], [], *HEADER, *REVIEWS]),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("task", ["classify", None])
def test_every_saving_of_a_table_gives_the_same_examples(saving, task):
    dataset, _ = read(SAVINGS[saving], "survey.csv", task=task)
    assert (dataset.task, dataset.examples) == ("classify", [Example(*row) for row in REVIEWS])


@pytest.mark.parametrize("encoding", ["utf-16", "windows-1252"])
def test_excels_own_encodings_are_read_and_named_and_another_can_be_chosen(encoding):
    data = "très bon\tgood\r\nfade\tbad".encode(encoding)
    for given in (None, encoding):
        dataset, account = read(data, task="classify", encoding=given)
        assert (dataset.examples[0].source, account.encoding) == ("très bon", encoding)
    with pytest.raises(InputError, match="not text in the encoding utf-8"):
        read(data, task="classify", encoding="utf-8")


def test_a_cell_may_hold_several_lines():
    assert (
        read(saved([["one, then\ntwo", "good"], *REVIEWS]), task="classify")[0].examples[0].source
        == "one, then\ntwo"
    )


def test_one_stray_quote_spoils_no_other_row():
    data = saved([["one, then\ntwo, too", "good"], *REVIEWS[:2]]) + b'"Oops" he said,bad'
    assert [text for text, _ in read(data, task="classify")[0].examples][::3] == [
        "one, then\ntwo, too",
        '"Oops" he said',
    ]


def test_every_row_that_is_left_out_or_changed_is_reported():
    rows = [["Survey"], *HEADER, *REVIEWS, ["no label", ""], ["loud", "GOOD"], ["Total"]]
    dataset, account = read(saved(rows), task="classify")
    assert dataset.examples[-1] == ("loud", "good")
    notes = {note.code: note.message for note in account.notes}
    assert notes.keys() == {"title", "incomplete", "merged_labels"}
    assert notes["incomplete"].endswith("line 9, 11.")


def test_columns_can_be_chosen_by_name_or_number():
    data = saved([["Text", "Stars", "Label"], ["a b", 1, "x"], ["c d", 5, "y"]])
    assert read(data, task="classify")[0].examples[1] == ("c d", "y")
    assert read(data, task="classify", answer_column="stars")[0].examples[1] == ("c d", "5")
    assert read(data, task="translate", source_column="3", answer_column="1")[0].examples[1] == ("y", "c d")
    assert read(data, task="translate", header=False)[0].examples[0] == ("Text", "Stars")


def conll(*between):
    return [
        row
        for words, tags in TAGGED
        for row in [*([word, *between, tag] for word, tag in zip(words, tags, strict=True)), []]
    ]


@pytest.mark.parametrize(
    "data",
    [
        typed(conll()),
        typed(conll(), " ", "\r\n"),
        typed([["-DOCSTART-", "-X-", "O"], [], *conll("NN")], " "),
        typed([["Weather", "questions,", "tagged", "by", "machine"], *conll()], " "),
        saved([["word", "tag"], *conll()]),
        workbook(conll()),
        saved(
            [
                ["Sentence #", "Word", "Tag"],
                *(
                    [f"s{n}" if at == 0 else "", *pair]
                    for n, each in enumerate(TAGGED)
                    for at, pair in enumerate(zip(*each, strict=True))
                ),
            ]
        ),
        "\n".join(json.dumps({"tokens": words, "tags": tags}) for words, tags in TAGGED).encode(),
    ],
    ids=["tabs", "spaces", "conll 2003", "title", "csv", "workbook", "numbered", "json lines"],
)
def test_tagged_words_are_read_in_each_layout(data):
    assert read(data, task="tag")[0].examples == TAGGED


def test_pairs_are_not_cut_at_their_commas():
    pairs = [[f"Friday, May {day}, 2042", f"vendredi {day} mai"] for day in range(9)]
    dataset, _ = read(typed([["English", "French"], *pairs]))
    assert (dataset.task, dataset.examples) == ("translate", [Example(*pair) for pair in pairs])


def test_running_text_is_divided_and_none_of_it_lost():
    dataset, account = read(b"First, a line.\n\n" + b"word " * 300 + b"x" * 500 + b"\nThe end")
    assert (dataset.task, dataset.tokenizer, account.notes[0].code) == ("generate", "characters", "long")
    assert max(len(example.source) for example in dataset.examples) <= 200
    assert (
        "".join(example.source for example in dataset.examples).replace(" ", "")
        == "First,aline." + "word" * 300 + "x" * 500 + "Theend"
    )


@pytest.mark.parametrize(
    ("data", "hints", "cause"),
    [
        (b" \n", {}, "empty"),
        (b"one two\nthree", {}, "No separator"),
        (b"a,x\nb,y\nc, and d,x\ne,y", {}, "Line 3 has 3 cells"),
        (b"a,x\nb,x", {"header": False}, "same label"),
        (b"text,label\n", {}, "no examples"),
        (b"a,x\nb,y", {"source_column": "review"}, "no such column"),
        (b'{"text": "a", "label": "x"}\n{"text": ', {}, "Line 2 is not valid JSON"),
        (workbook(REVIEWS)[:900], {}, "damaged"),
        (b"\xd0\xcf\x11\xe0 and so on", {}, "damaged, or locked"),
        (typed([[f"text {at}", f"label {at}"] for at in range(600)]), {}, "different labels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_is_told_why(data, hints, cause):
    with pytest.raises(InputError, match=cause):
        read(data, task="classify", **hints)


def test_a_workbook_that_inflates_is_refused_unread(monkeypatch):
    monkeypatch.setattr(limits.DATA_BYTES, "most", 2**20)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("[Content_Types].xml", "")
        archive.writestr("xl/sharedStrings.xml", bytes(2**21))
    with pytest.raises(TooLargeError, match="unpacked"):
        read(file.getvalue())


def test_a_damaged_file_is_read_or_refused_and_nothing_else():
    random, outcomes = Random(0), set()
    for _ in range(600):
        data = bytearray(random.choice(list(SAVINGS.values())))
        for _ in range(random.randint(1, 4)):
            at = random.randrange(len(data) or 1)
            data[at : at + random.choice([0, 1, 40])] = random.choice(
                [b"", b'"', b"\n", b",", b"\t", b"{}", b" "]
            )
        try:
            outcomes.add(
                bool(
                    read(bytes(data), task=random.choice([None, "classify", "tag", "translate", "generate"]))[
                        0
                    ].examples
                )
            )
        except InputError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_the_puzzles_are_labelled_rightly():
    for text, label in BUILT_IN["brackets"].dataset().examples[:500]:
        rest = text.replace("x", "")
        while "()" in rest:
            rest = rest.replace("()", "")
        assert label == ("unbalanced" if rest else "balanced")
    assert {len(text) for text, _ in BUILT_IN["recall"].dataset(30).examples} == {31}
    assert {label for text, label in BUILT_IN["negation"].dataset().examples if text.endswith("not bad")} == {
        "positive"
    }
