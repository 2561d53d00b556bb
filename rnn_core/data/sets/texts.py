"""A file of texts as a data set: labelled, tagged, in pairs, or plain."""

import re
from collections.abc import Iterator
from typing import Any

from rnn_core.checks import counted
from rnn_core.data import text
from rnn_core.data.sets import running
from rnn_core.data.sets.dataset import LONGEST, Dataset, Example, TaskName, Tokens
from rnn_core.data.sets.hints import Account, Hints, lines_of, note_rows
from rnn_core.data.sets.labels import with_tidy_labels
from rnn_core.data.tables.files import DataFile, is_packed
from rnn_core.data.tables.rows import Row, Table, usual_width
from rnn_core.data.tables.separated import SEPARATORS, find_separator
from rnn_core.data.tables.text_columns import Columns, find_columns
from rnn_core.errors import InputError, Notice

# As many whole words as fit, or else a part of one.
_PIECE = re.compile(rf".{{1,{LONGEST}}}(?!\S)|.{{1,{LONGEST}}}", re.DOTALL)


def read_texts(name: str, file: DataFile, hints: Hints) -> tuple[Dataset, Account]:
    found = _table_or_text(file, hints)
    notes: list[Notice] = []
    task: TaskName = "generate"
    if isinstance(found, str) and _is_stream(found, hints, notes):
        dataset = Dataset(name, "stream", running.as_lines(found), hints.tokenizer or "characters")
        return dataset, Account("running text", notes)
    if hints.task == "stream":
        raise InputError("This is a table. Save a running text as a plain .txt file.", "task")
    if isinstance(found, str):
        examples, account = (
            [Example(line.strip()) for line in text.lines(found)],
            Account("lines of text", notes),
        )
    else:
        task = hints.task or _guess_task(found)
        columns = find_columns(found, task, hints.header, hints.source_column, hints.answer_column)
        note_rows(notes, "title", "above the table", columns.titles)
        note_rows(notes, "header", "that seems to name the columns", columns.doubted)
        examples = list(_tagged(columns, notes) if task == "tag" else _paired(columns, task, notes))
        answer = None if task == "generate" else columns.answer + 1
        account = Account(found.form, notes, columns.names, columns.has_header, columns.source + 1, answer)
    if not examples:
        raise InputError("The file has no examples. Choose another file, or other columns.", "file")
    if task in ("classify", "tag"):
        examples = with_tidy_labels(examples, task, notes)
    tokenizer = hints.tokenizer or _guess_tokenizer(examples, task)
    examples = _within_length(examples, task, tokenizer, notes)
    return Dataset(name, task, examples, tokenizer), account


def _is_stream(content: str, hints: Hints, notes: list[Notice]) -> bool:
    if hints.task == "stream" or not (why := running.why_it_runs_on(content)):
        return hints.task == "stream"
    if hints.task is None:
        other = "If each line is an example of its own, choose the task generate."
        notes.append(Notice("stream", f"It is read as one running text, since {why}. {other}"))
    else:
        other = "To learn what follows across lines, choose the task stream."
        notes.append(Notice("list", f"Each line is read as an example of its own, though {why}. {other}"))
    return hints.task is None


def _table_or_text(file: DataFile, hints: Hints) -> Table | str:
    if (hints.task != "stream" or is_packed(file.data)) and file.own_table:
        return file.own_table
    if not (content := file.text).strip():
        raise InputError("The file is empty. Choose another.", "file")
    if hints.task == "stream":
        return content
    is_named_a_table = file.path.suffix.lower() in (".csv", ".tsv", ".conll", ".conllu")
    if hints.task == "generate" and not (is_named_a_table or hints.source_column):
        return content
    is_expected = is_named_a_table or hints.task is not None
    candidates = [mark for mark in SEPARATORS if mark != " " or hints.task in ("tag", None)]
    separator = find_separator(content, candidates, 0.5 if is_expected else 0.8)
    table = file.separated_by(separator) if separator else None
    # Paragraphs may well have as many commas each.
    is_prose = separator in (",", ";") and not is_expected and running.why_it_runs_on(content)
    if table and is_prose and _guess_task(table) == "translate":
        return content
    if table and (separator != " " or hints.task or _guess_task(table) == "tag"):
        return table
    if hints.task in ("generate", None):
        return content
    raise InputError(
        "No separator cuts the lines into the same columns. Put a tab between each text and its answer, or "
        'use commas with the text in "quotes".',
        "file",
    )


def _guess_task(table: Table) -> TaskName:
    filled = [row for row in table.rows if row.text]
    # From all over, since a file may be sorted by label.
    rows = [row for row in filled[:: len(filled) // 3000 + 1] if row.filled > 1]
    if not rows:
        return "generate"
    width = usual_width(rows)
    kinds = [len({row.at(column) for row in rows} - {""}) for column in range(width)]
    has_labels = any(1 < count <= min(100, len(rows) / 2 + 1) for count in kinds)
    names = {name.casefold() for name in table.names or rows[0].cells}
    has_breaks = sum(not row.text for row in table.rows) > len(filled) / 200 + 1
    are_words = sum(" " in cell for row in rows for cell in row.cells) < len(rows) / 20
    # Two cells with as many words each: a sentence, and its tags.
    are_aligned = all(
        len({cell.count(" ") for cell in row.cells if " " in cell}) < 2
        and sum(" " in cell for cell in row.cells) != 1
        for row in rows[1:]
    )
    if (names & {"tag", "tags", "ner_tags"} and (are_words or are_aligned)) or (
        has_labels and has_breaks and are_words
    ):
        return "tag"
    return "classify" if has_labels or names & {"label", "class", "tag", "tags"} else "translate"


def _paired(columns: Columns, task: TaskName, notes: list[Notice]) -> Iterator[Example]:
    wanted = [columns.source] if task == "generate" else [columns.source, columns.answer]
    incomplete = []
    for row in columns.body:
        cells = [row.at(column) for column in wanted]
        if all(map(text.is_visible, cells)):
            yield Example(*cells)
        elif row.text:
            incomplete.append(row)
    if tall := [row for row in columns.body if "\n" in row.text]:
        notes.append(
            Notice(
                "line_breaks",
                "A text runs over several lines, and is read as one example. It begins on line "
                f"{lines_of(tall)}.",
            )
        )
    note_rows(notes, "incomplete", "without a text or without its answer", incomplete)


def _tagged(columns: Columns, notes: list[Notice]) -> Iterator[Example]:
    """A token a row, with a blank row or a new sentence number between sentences; or a sentence a row."""
    names = [name.casefold() for name in columns.names]
    numbering = next(
        (at for at, name in enumerate(names) if name.startswith("sentence") and at != columns.source), None
    )
    is_by_sentence = sum(" " in row.at(columns.answer) for row in columns.body) > len(columns.body) / 10
    words: list[str] = []
    tags: list[str] = []
    left_out: dict[str, list[Row]] = {
        "marking a document or a comment": [],
        "without one tag for each word": [],
    }
    marks, unmatched = left_out.values()
    number = ""
    for row in [*columns.body, Row(0)]:
        is_new = numbering is not None and row.at(numbering) not in ("", number)
        number = row.at(numbering) if numbering is not None and is_new else number
        if words and (is_new or is_by_sentence or not row.cells):
            yield Example(words, tags)
            words, tags = [], []
        if not row.cells:
            continue
        word, tag = row.at(columns.source), row.at(columns.answer)
        more_words, more_tags = (word.split(), tag.split()) if is_by_sentence else ([word], [tag])
        if word == "-DOCSTART-" or (row.cells[0].startswith("#") and len(row.cells) != len(names)):
            marks.append(row)
        elif not (word and tag) or len(more_words) != len(more_tags) or any(row.cells[len(names) :]):
            unmatched.append(row)
        else:
            words += more_words
            tags += more_tags
    for why, rows in left_out.items():
        note_rows(notes, "left_out", why, rows)


def _guess_tokenizer(examples: list[Example], task: TaskName) -> Tokens:
    if task in ("generate", "tag"):
        return "characters" if task == "generate" else "words"
    sample = [str(example.source) for example in examples[:500]]
    return "characters" if sum(" " not in source for source in sample) > 0.8 * len(sample) else "words"


def _within_length(
    examples: list[Example], task: TaskName, tokenizer: Tokens, notes: list[Notice]
) -> list[Example]:
    def is_long(part: Any) -> bool:
        return len(part or "") > LONGEST and (
            task == "tag" or len(text.TOKENIZERS[tokenizer](part[: 40 * LONGEST])) > LONGEST
        )

    is_cut = task in ("classify", "translate")
    suspects = [each for each in examples if max(len(each.source), len(each.answer or "")) > LONGEST]
    every = len(suspects) // 2000 + 1 if is_cut else 1  # dividing a large set into words takes seconds
    if not (long := every * sum(any(map(is_long, example)) for example in suspects[::every])):
        return examples
    found = f"{'About ' * (every > 1)}{counted(long, 'example')} had more than {LONGEST} {tokenizer}"
    if is_cut:
        notes.append(Notice("long", f"{found}. Training reads the first {LONGEST} of each."))
        return examples
    notes.append(Notice("long", f"{found}. Each was divided into shorter ones."))
    pieces: list[Example] = []
    for source, answer in examples:
        if isinstance(source, str):
            wrapped = _PIECE.findall(source) if is_long(source) else [source]
            pieces += [Example(piece.strip()) for piece in wrapped if text.is_visible(piece)]
        elif answer:
            pieces += [
                Example(source[at : at + LONGEST], answer[at : at + LONGEST])
                for at in range(0, len(source), LONGEST)
            ]
    return pieces
