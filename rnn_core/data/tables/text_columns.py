"""Where a table's examples begin, and which columns hold them."""

import re
from collections import Counter
from dataclasses import dataclass

from rnn_core.checks import some
from rnn_core.data.sets.dataset import TaskName
from rnn_core.data.tables.dates import is_date
from rnn_core.data.tables.rows import Row, Table, usual_width
from rnn_core.errors import InputError

# Column names, the likeliest first.
_TEXTS = ["text", "sentence", "review", "message", "tweet", "comment", "content", "headline", "post"]
_SOURCES: dict[TaskName, list[str]] = {
    "classify": _TEXTS,
    "tag": ["word", "words", "token", "tokens", *_TEXTS],
    "translate": ["source", "src", "input", "question", *_TEXTS],
    "generate": [*_TEXTS, "name"],
}
_LABELS = ["label", "labels", "class", "category", "sentiment", "target", "tag", "tags", "ner_tags", "intent"]
_RATINGS = r".*[ _](label|sentiment|class)|rating|stars|score|polarity"
_TRANSLATIONS = ["target", "tgt", "translation", "output", "answer"]
_LANGUAGES = {
    "english",
    "french",
    "german",
    "spanish",
    "italian",
    "portuguese",
    "dutch",
    "russian",
    "chinese",
}
_LANGUAGES |= {"en", "fr", "de", "es", "it", "pt", "nl", "ru", "zh"}
_NUMBER = re.compile(r"[-+]?[\d.,]*")
_MOST_TITLES = 10


@dataclass(frozen=True)
class Columns:
    names: list[str]
    has_header: bool
    doubted: list[Row]  # a header whose names are not the usual ones
    titles: list[Row]  # above the table
    body: list[Row]
    source: int
    answer: int


def find_columns(
    table: Table, task: TaskName, header: bool | None, source: str | None, answer: str | None
) -> Columns:
    """`header`, `source` and `answer` override the guesses. A column is a name, or a number from 1."""
    filled = [row for row in table.rows if row.text]
    least = 1 if task == "generate" else 2
    width = usual_width(filled)
    is_spaced = table.separator == " "  # then a title has several cells too
    start = next(
        (
            at
            for at, row in enumerate(filled)
            if row.filled >= least and (not is_spaced or len(row.cells) == width)
        ),
        None,
    )
    if start is None:
        raise InputError("No row has both a text and its answer. Put them in two columns.", "file")

    head = None
    if table.names is None and header is not False:
        head = _header_at(filled, start, task, width)
        head = start if head is None and header else head
    start = 0 if table.names else start if head is None else head
    heading = filled[start].cells if head is not None else []
    # A file that was joined from several repeats its header.
    body = [
        row for row in table.rows if row.line >= filled[start].line and not (heading and row.cells == heading)
    ]
    if not any(row.text for row in body):
        raise InputError("There is a header, but no examples under it. Add some.", "file")
    given = table.names or heading
    names = [
        (given[at] if at < len(given) else "") or f"column {at + 1}"
        for at in range(max(width, len(given), 1))
    ]
    if table.separator and task != "tag":
        _check_widths(body, len(names))
    chosen = _choose(
        body, names, task, _column(names, source, "source_column"), _column(names, answer, "answer_column")
    )
    doubted = [filled[start]] if heading and header is None and not _is_named(filled[start], task) else []
    return Columns(names, bool(given), doubted, filled[:start], body, *chosen)


def _is_named(row: Row, task: TaskName) -> bool:
    cells = {cell.casefold() for cell in row.cells}
    if task == "translate" and (len(cells & _LANGUAGES) > 1 or "english" in cells):
        return max(map(len, cells)) < 12
    sources = {name for names in _SOURCES.values() for name in names}
    return bool(cells & sources and (task == "generate" or cells & {*_LABELS, *_TRANSLATIONS}))


def _header_at(rows: list[Row], start: int, task: TaskName, width: int) -> int | None:
    """A header is known by its names, or by standing above columns that it is unlike."""
    top = list(enumerate(rows[: start + _MOST_TITLES]))[start:]
    for at, row in top:
        if _is_named(row, task):
            return at
    if task != "classify" or len(rows) - start < 6:
        return None
    counts = [Counter(row.at(column).casefold() for row in rows[start:]) for column in range(width)]
    repeating = [
        column for column in range(width) if 2 <= len(+counts[column]) <= (len(rows) - start) / 3 + 1
    ]
    head = None
    for at, row in top:
        if not repeating or any(
            row.at(column) and counts[column][row.at(column).casefold()] > 1 for column in repeating
        ):
            break
        head = at if row.filled > 1 else head
    return head


def _check_widths(body: list[Row], width: int) -> None:
    for row in body:
        if any(row.cells[width:]):
            raise InputError(
                f"Line {row.line} has {len(row.cells)} cells, where the others have {width}. If its text "
                'holds the separator, put the text in "quotes", or separate the columns with tabs.',
                "file",
            )


def _column(names: list[str], given: str | None, field: str) -> int | None:
    if given is None:
        return None
    if given.isascii() and given.isdigit() and len(given) < 5 and 1 <= int(given) <= len(names):
        return int(given) - 1
    if (at := _named(names, [given.strip().casefold()], None)) is None:
        raise InputError(
            f"There is no such column. Give a number up to {len(names)}, or one of: {some(names, 12)}.",
            field,
        )
    return at


def _named(names: list[str], wanted: list[str], taken: int | None) -> int | None:
    folded = [name.casefold() for name in names]
    return next(
        (folded.index(name) for name in wanted if name in folded and folded.index(name) != taken), None
    )


def _choose(
    body: list[Row], names: list[str], task: TaskName, source: int | None, answer: int | None
) -> tuple[int, int]:
    if source is not None and source == answer and task != "generate":
        raise InputError("The text and its answer are the same column. Choose two.", "answer_column")
    sample = body[:: len(body) // 2000 + 1]
    values = [[row.at(column) for row in sample if row.at(column)] for column in range(len(names))]

    def best(taken: int | None, key: list[float]) -> int:
        others = [column for column in range(len(names)) if column != taken]
        return max(others, key=lambda column: (bool(values[column]), key[column]), default=0)

    is_text = [not all(map(_NUMBER.fullmatch, column)) for column in values]
    first_text = [wordy - at / len(names) for at, wordy in enumerate(is_text)]
    longest = [
        wordy * sum(map(len, column)) / max(1, len(column))
        for wordy, column in zip(is_text, values, strict=True)
    ]
    filled = max(map(len, values))
    fewest = [
        -len({*column})
        if len({*column}) > 1 and len(column) > filled / 2 and not is_date(column[0])
        else -1e9
        for column in values
    ]

    if source is None:
        source = _named(names, _SOURCES[task], answer)
    if source is None:
        source = best(answer, first_text if task in ("translate", "tag") else longest)
    if answer is None:
        answer = _named(names, _TRANSLATIONS if task == "translate" else _LABELS, source)
    if answer is None and task == "classify":
        rated = (at for at, name in enumerate(names) if re.fullmatch(_RATINGS, name, re.IGNORECASE))
        answer = next((at for at in rated if at != source and fewest[at] >= -20), None)
    if answer is None:
        last = [
            float(at == 3 and len(names) == 10) + at / len(names) for at in range(len(names))
        ]  # CoNLL-U's is fourth
        answer = best(source, {"translate": first_text, "tag": last}.get(task, fewest))
    return source, answer
