"""Tables over time: how they are read, split, scaled and forecast."""

import io
from datetime import date, datetime, timedelta

import numpy as np
import openpyxl
import pytest

import rnn_core
from rnn_core import InputError, TooLargeError
from rnn_core.data.for_models.backtest import backtest
from rnn_core.data.sets.hints import Hints
from rnn_core.data.sets.reading import read_dataset
from rnn_core.training.recipe import Recipe, recipe_for
from rnn_core.training.trainer import Trainer
from tests.media import sales, sales_csv

DAYS = [date(2021, 1, 5) + timedelta(at) for at in range(60)]
VALUES = [round(950.25 + 7.5 * at + at % 3, 2) for at in range(60)]


def read(content, **hints):
    return read_dataset(content.encode() if isinstance(content, str) else content, "own.csv", Hints(**hints))


def table(day="%Y-%m-%d", value=str, separator=",", days=DAYS):
    rows = [
        f"{each.strftime(day)}{separator}{value(number)}" for each, number in zip(days, VALUES, strict=False)
    ]
    return [f"Date{separator}Price", *rows]


def german(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,"))


def workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [["Prices"], [], ["Date", "Price"], *zip(DAYS, VALUES, strict=True)]:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


SPELLINGS = ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%Y%m%d", "%d-%b-%y", '"%B %d, %Y"', "%Y/%m/%d 00:00:00"]
AS_SAVED = {
    **{spelling: table(spelling) for spelling in [*SPELLINGS, '"%a, %d %b %Y"', "%Y-%m-%dT00:00:00-05:00"]},
    "dollars": table(value=lambda number: f'"${number:,.2f}"'),
    "euros": table("%d.%m.%Y", lambda number: f"{german(number)} €", ";"),
    "spaced thousands": table(value=lambda number: german(number).replace(".", "\u202f"), separator="\t"),
    "newest first": [table()[0], *table()[:0:-1]],
    "titled": ["Prices of 2021", "Updated,2021-04-01 by us", "", *table(), "", "Source: the shop"],
    "no header": table()[1:],
    "numbered": [f"{at - 1 if at else ''},{row}" for at, row in enumerate(table())],
    "a shop's number first": [
        f"{'1' if at else 'Store'},{row},{'2.5M' if at else 'Vol.'}" for at, row in enumerate(table())
    ],
    "seconds since 1970": [
        "unix,close",
        *(
            f"{(day - date(1970, 1, 1)).days * 86400},{value}"
            for day, value in zip(DAYS[::-1], VALUES[::-1], strict=True)
        ),
    ],
    "ticker": ["Price,Close", "Ticker,X", "Date,", *table()[1:]],
}


@pytest.mark.parametrize("name", [*AS_SAVED, "workbook"])
def test_a_series_is_the_same_however_it_was_saved(name):
    dataset, _ = read(workbook() if name == "workbook" else "\r\n".join(AS_SAVED[name]))
    assert (dataset.line.times, dataset.line.columns) == (list(map(str, DAYS)), [VALUES])


@pytest.mark.parametrize(
    "spelling", ["{0}-{1:02}", "{1}/{0}", "{2} {0}", "{0},{1}", "{0}-{1:02}-01", "{0}M{1:02}"]
)
def test_months_are_spelled_in_many_ways(spelling):
    head = "year,month,sales" if spelling == "{0},{1}" else "when,sales"
    rows = [f"{spelling.format(y, m, date(y, m, 1).strftime('%b'))},{value}" for y, m, value in sales()]
    assert read("\n".join([head, *rows]))[0].line == read(sales_csv())[0].line


@pytest.mark.parametrize(
    ("content", "field", "answer", "first"),
    [
        (table("%d/%m/%Y", days=[date(2001 + at, 2, 3) for at in range(40)]), "day_first", True, "2001-02"),
        (
            table(value=lambda number: f"{number / 500:.3f}".replace(".", ","), separator=";"),
            "decimal",
            "comma",
            "2021-01-05",
        ),
    ],
)
def test_what_is_ambiguous_is_asked(content, field, answer, first):
    with pytest.raises(InputError, match="Say which") as refusal:
        read("\n".join(content))
    assert refusal.value.where == (field,)
    line = read("\n".join(content), **{field: answer})[0].line
    assert (line.times[0], line.columns[0][0] < 1000) == (first, True)


def test_gaps_take_the_value_before_and_are_never_an_answer():
    rows = table()
    rows[21] = f"{DAYS[20]},NA"
    del rows[31]
    dataset, account = read("\n".join(rows), window=4)
    assert dataset.line.times == list(map(str, DAYS))
    assert [dataset.line.columns[0][at] for at in dataset.line.filled] == [VALUES[19], VALUES[29]]
    assert len(dataset.examples) == 60 - 4 - 2
    assert f"Filled 2 gaps with the value before: “{DAYS[20]}”" in account.notes[-1].message


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(f"{each:,}" for each in VALUES),
        "\n".join(str(each).replace(".", ",") for each in VALUES),
        ", ".join(map(str, VALUES)),
    ],
    ids=["thousands", "decimal commas", "one line"],
)
def test_a_bare_series_is_not_cut_at_its_commas(content):
    assert read(content)[0].line.columns == [VALUES]


def test_a_code_for_missing_and_an_empty_line_are_gaps():
    assert read("\n".join(map(str, [*VALUES[:9], -99, *VALUES[9:20], "", *VALUES[20:]])))[0].line.filled == [
        9,
        21,
    ]


@pytest.mark.parametrize(
    ("head", "row", "first", "last"),
    [
        ("month", lambda at: date(1945 + at, 1, 1).strftime("%b-%y"), "1945-01", "2004-01"),
        (
            "time",
            lambda at: f"{datetime(2021, 3, 1) + timedelta(hours=at)}+01:00",
            "2021-02-28 23:00",
            "2021-03-03 10:00",
        ),
        ("date,hour", lambda at: f"{DAYS[at // 24]},{at % 24}", "2021-01-05 00:00", "2021-01-07 11:00"),
        ("year,quarter", lambda at: f"{2000 + at // 4},{at % 4 + 1}", "2000-01", "2014-10"),
        ("week", lambda at: f"{DAYS[0] + timedelta(7 * at):%G-W%V}", "2021-01-04", "2022-02-21"),
    ],
)
def test_other_clocks_are_read(head, row, first, last):
    line = read("\n".join([f"{head},sales", *(f"{row(at)},{each}" for at, each in enumerate(VALUES))]))[
        0
    ].line
    assert (line.times[0], line.times[-1], line.columns) == (first, last, [VALUES])


def test_weekends_are_not_gaps():
    days = [day for at in range(90) if (day := DAYS[0] + timedelta(at)).weekday() < 5]
    dataset, account = read("\n".join(table(days=days)))
    assert (dataset.line.filled, [note.code for note in account.notes]) == ([], ["uneven"])


@pytest.mark.parametrize(
    ("rows", "hints", "cause"),
    [
        ([*table()[:9], f"{DAYS[8]},12 apples", *table()[10:]], {}, "Line 10 has “12 apples”"),
        (table() + table()[1:], {}, "several series"),
        (table()[:8], {}, "too few"),
        (table(), {"columns": "cost"}, "no column “cost”"),
        (table(value=lambda number: number - 1000), {"change": "log_difference"}, "above 0"),
        (["a,b", "c,d"], {"kind": "series"}, "No numbers"),
    ],
)
def test_a_series_that_cannot_be_used_is_told_why(rows, hints, cause):
    with pytest.raises(InputError, match=cause):
        read("\n".join(rows), **hints)


def test_of_too_many_windows_some_are_taken_from_all_over_and_a_note_says_so():
    dataset, account = read("\n".join(map(str, range(30_000))), window=1000)
    answers = [answer[0] for _, answer in dataset.examples]
    assert (answers[:2], answers[-1]) == ([1000, 1002], 29_998)
    assert "one in 2" in account.notes[-1].message


def trained(content, steps, **hints):
    dataset, _ = read(content, **hints)
    trainer = Trainer(dataset, recipe_for("forecast", "series", {"max_steps": steps}))
    list(trainer.run())
    return trainer.best_model()


def test_a_trend_with_a_season_beats_persistence_with_no_settings():
    model = trained(sales_csv(), 200)
    assert (model.interface.medium.change, model.interface.medium.window) == ("log_difference", 14)
    assert model.card.score.value < model.card.score.baseline / 2


@pytest.mark.parametrize("scaling", ["z-score", "min-max"])
def test_the_last_fifth_has_no_part_in_training(scaling):
    rows = sales_csv().splitlines()
    other = rows[:97] + [f"{row[:7]},{9 + at}" for at, row in enumerate(rows[97:])]
    one, two = (trained("\n".join(each), 30, scaling=scaling, horizon=3) for each in (rows, other))
    assert one.interface == two.interface
    assert all(np.array_equal(one.weights[name], two.weights[name]) for name in one.weights)


@pytest.mark.parametrize("change", ["none", "difference", "log_difference"])
def test_forecasts_targets_and_scores_are_in_the_series_own_units(change):
    model = trained(sales_csv(), 10, change=change, horizon=3, window=6)
    values = np.array([value for *_, value in sales()])
    windows = [values[end - 6 : end, None] for end in range(96, 118)]
    right = np.array([values[end : end + 3] for end in range(96, 118)])
    said = np.array(rnn_core.trace(inputs=windows, model=model).predictions)
    assert rnn_core.trace(inputs=windows, targets=said, model=model).loss < 1e-6
    for score in (model.card.score, backtest(model, model.card.line).score):
        assert score.value == pytest.approx(np.sqrt(np.mean((said - right) ** 2)), rel=1e-4)
        assert score.baseline == pytest.approx(np.sqrt(np.mean((values[95:117, None] - right) ** 2)))


def recording(people=5):
    start, rows = datetime(2024, 1, 1), ["time,subject,x,y,activity"]
    for at in range(people * 200):
        label, pace = ("Walk", 0.2) if at // 100 % 2 else ("Run", 0.6)
        rows.append(f"{start + timedelta(seconds=at)},p{at // 200},{np.sin(at * pace):.3f},{at % 11},{label}")
    return "\n".join(rows)


def test_a_recording_is_cut_into_windows_and_whole_people_are_held_out():
    dataset, account = read(recording(), window=30)
    assert (dataset.kind, dataset.features) == ("sensors", ["x", "y"])
    assert [(len(source), label) for source, label in dataset.examples[2:4]] == [(30, "Run"), (30, "Walk")]
    assert "Left out 100 rows" in account.notes[0].message
    held = set(map(id, Trainer(dataset, Recipe(validation=0.2)).held_out))
    people = [group for group, each in zip(dataset.groups, dataset.examples, strict=True) if id(each) in held]
    assert (len(set(people)), len(people)) == (1, 6)


def test_rows_that_are_separate_things_are_windows_of_one():
    random = np.random.default_rng(0)
    rows = [f"{random.normal(at // 50):.2f},{random.normal():.2f},{'ab'[at // 50]}" for at in range(100)]
    dataset, _ = read("\n".join(["length,depth,kind", *rows]))
    assert (dataset.medium.window, len(dataset.examples)) == (1, 100)


MONTHS = [f"{date(2000, month, 1):%b}" for month in range(1, 13)]
BY_YEAR = [[2010 + at, *(value for *_, value in sales()[12 * at : 12 * at + 12])] for at in range(10)]
WIDE = {
    "a row a year": [["Year", *MONTHS], *BY_YEAR],
    "with a title and totals": [
        ["Sales"],
        ["", *map(str.upper, MONTHS), "Total"],
        *([*row, sum(row[1:])] for row in BY_YEAR[::-1]),
        ["Mean", *[1] * 13],
    ],
    "months in the order of the alphabet": list(
        zip(*sorted(zip(["Year", *MONTHS], *BY_YEAR, strict=True)), strict=True)
    ),
    "a column a year": list(zip(["month", *MONTHS], *BY_YEAR, strict=True)),
    "a column a year, and months by number": list(zip(["Month", *range(1, 13)], *BY_YEAR, strict=True)),
    "in Italian": [["Anno,Gen,Feb,Mar,Apr,Mag,Giu,Lug,Ago,Set,Ott,Nov,Dic"], *BY_YEAR],
    "with thousands in the years": [["Year", *MONTHS], *([f'"{year:,}"', *row] for year, *row in BY_YEAR)],
    "with a provisional year": [["Year", *MONTHS], *BY_YEAR[:-1], ["2019 (p)", *BY_YEAR[-1][1:]]],
    "transposed, with Date in the corner": [
        ["Date", *(f"{year}-{month:02}" for year, month, _ in sales())],
        ["Sales", *(value for *_, value in sales())],
    ],
    "a column a date": [
        ["Shop", "Code", *(f"{year}-{month:02}" for year, month, _ in sales()), "Total"],
        ["North", "N", *(value for *_, value in sales())],
        ["South", "S", *range(120)],
    ],
}


def written(rows):
    return "\n".join(",".join(map(str, row)) for row in rows)


@pytest.mark.parametrize("name", WIDE)
def test_time_may_run_along_the_rows(name):
    dataset, account = read(written(WIDE[name]))
    assert dataset.line == read(sales_csv())[0].line
    assert account.notes[0].code == "layout"


def test_a_wide_table_tells_what_it_left_out_and_where_a_mistake_is():
    assert "line 1, 13." in read(written(WIDE["with a title and totals"]))[1].notes[1].message
    head, north, south = WIDE["a column a date"]
    assert read(written([head, north, south]), columns="south")[0].line.columns == [[*range(120)]]
    with pytest.raises(InputError, match="Column 122 has “many” in “North”"):
        read(written([head, [*north[:-1], "many"], south]))
    with pytest.raises(TooLargeError, match="5,000 rows is a series"):
        read(written([head, *[north] * 5000]))


def test_quarters_are_joined_and_a_year_may_be_unfinished():
    rows = [[year, *range(4 * year, 4 * year + 4)] for year in range(2000, 2015)]
    line = read(written([["Year", "Q1", "Q2", "Q3", "Q4"], *rows, [2015, 8060, "***", "***"]]))[0].line
    assert (line.times[-2:], line.columns) == (["2014-10", "2015-01"], [[*range(8000, 8061)]])


def test_a_financial_year_runs_on_into_the_next():
    rows = [[2010 + at, *range(12 * at, 12 * at + 12)] for at in range(8)]
    line = read(written([["Year", *MONTHS[3:], *MONTHS[:3]], *rows]))[0].line
    assert (line.times[0], line.times[-1], line.columns) == ("2010-04", "2018-03", [[*range(96)]])


def test_a_survey_with_a_year_and_four_questions_is_not_taken_for_quarters():
    rows = [[2020 + at % 3, *[at % 5] * 6, f"it was day {at}", at % 2] for at in range(90)]
    dataset, _ = read(written([["Year", *(f"Q{at}" for at in range(1, 7)), "text", "label"], *rows]))
    assert dataset.task == "classify"


def test_a_column_beside_the_months_is_named_and_can_be_asked_for():
    table = written(
        [["Year", "Yield", *MONTHS], *([1950 + at, at * at, *BY_YEAR[0][1:]] for at in range(40))]
    )
    assert "Not read: “Yield”" in read(table)[1].notes[0].message
    assert read(table, columns="yield")[0].line.columns == [[at * at for at in range(40)]]


def test_year_in_the_corner_names_the_header_where_names_stand_below_it():
    rows = [["Year", *range(1960, 2020)], ["GDP", *range(5, 65)], ["CO2", *range(100, 160)]]
    dataset, account = read(written(rows))
    assert (dataset.kind, account.columns) == ("series", ["Year", "GDP", "CO2"])


def test_the_rows_of_a_turned_table_are_named_by_what_tells_them_apart():
    rows = [[7, "Chad", name, *range(at, at + 40)] for at, name in enumerate(["GDP", "Input"])]
    _, account = read(written([["id", "Country", "Series", *(f"Y{1960 + at}" for at in range(40))], *rows]))
    assert account.columns == ["Year", "GDP", "Input"]


@pytest.mark.parametrize(
    "names", [[f"{hour:02}:00" for hour in range(24)], [f"{month}-24" for month in MONTHS], range(2000, 2020)]
)
def test_dates_down_the_side_are_the_time_whatever_the_header_says(names):
    rows = [[f"{year}-{month:02}", *[value] * len(names)] for year, month, value in sales()]
    assert read(written([["when", *names], *rows]))[0].line == read(sales_csv())[0].line


@pytest.mark.parametrize(
    "rows",
    [
        [["Year", *np.repeat(MONTHS, 2)], *([year, *values, *values] for year, *values in BY_YEAR)],
        [["", *np.repeat(range(2000, 2020), 4)], ["", *["Q1", "Q2", "Q3", "Q4"] * 20], ["GDP", *range(80)]],
        [
            ["", *(cell for year in range(2000, 2020) for cell in (year, ""))],
            ["", *["H1", "H2"] * 20],
            ["GDP", *range(40)],
        ],
    ],
)
def test_several_columns_for_each_time_are_refused(rows):
    with pytest.raises(InputError, match="line 1, but each time has several columns"):
        read(written(rows))


@pytest.mark.parametrize("names", [["q1", "q2", "q3", "q4"], [f"ch{at}" for at in range(12)]])
def test_readings_that_look_like_years_are_not_taken_for_them(names):
    readings = np.random.default_rng(0).integers(2040, 2060, (300, len(names))).tolist()
    rows = [[1700 + at, *row, "*" * (1 + at // 100)] for at, row in enumerate(readings)]
    dataset, _ = read(written([["t", *names, "label"], *rows]))
    assert (dataset.kind, {example.answer for example in dataset.examples}) == ("sensors", {"*", "**", "***"})
