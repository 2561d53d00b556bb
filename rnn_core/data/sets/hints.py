"""What a person can say about a file, and the account that they get of how it was read."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from rnn_core.checks import counted, some
from rnn_core.data.media.medium import Change, Kind, ScalingName
from rnn_core.data.sets.dataset import TaskName, Tokens
from rnn_core.data.tables.cells import Decimal
from rnn_core.data.tables.files import Encoding
from rnn_core.data.tables.measurements import Sheet
from rnn_core.data.tables.rows import Row
from rnn_core.errors import Notice

ReadAs: TypeAlias = Kind | Literal["text", "rows"]  # rows: a labelled series in each row


@dataclass(frozen=True)
class Hints:
    """Whatever is left out is guessed. docs/training.md and docs/media.md describe each."""

    task: TaskName | None = None
    encoding: Encoding | None = None
    header: bool | None = None
    source_column: str | None = None
    answer_column: str | None = None
    tokenizer: Tokens | None = None

    kind: ReadAs | None = None
    columns: str | None = None
    day_first: bool | None = None
    decimal: Decimal | None = None
    window: int | None = None
    horizon: int | None = None
    change: Change | None = None
    scaling: ScalingName | None = None
    size: int | None = None
    isolate: bool | None = None

    @property
    def column_names(self) -> list[str]:
        return [name for name in (self.columns or "").split(",") if name.strip()]


@dataclass(frozen=True)
class Candidate:
    """One way to read a table."""

    kind: ReadAs
    evidence: str  # it completes “…, since”


@dataclass(frozen=True)
class Account:
    form: str
    notes: list[Notice]
    columns: list[str] = field(default_factory=list)
    header: bool = False
    source_column: int | None = None  # counted from 1
    answer_column: int | None = None
    numeric_columns: list[int] = field(default_factory=list)  # those that could be read
    chosen_columns: list[int] = field(default_factory=list)
    read_as: ReadAs = "text"
    encoding: Encoding | None = None  # none, for a file that is no text
    candidates: list[Candidate] = field(default_factory=list)  # if there are several, the first was taken


def note_rows(notes: list[Notice], code: str, why: str, rows: list[Row]) -> None:
    if rows:
        notes.append(Notice(code, f"Left out {counted(len(rows), 'row')} {why}: line {lines_of(rows)}."))


def note_layout(notes: list[Notice], sheet: Sheet) -> None:
    if sheet.table.layout:
        notes.append(Notice("layout", sheet.table.layout))
    note_rows(notes, "title", "around the table", sheet.around)
    for column in sheet.unreadable:
        name, cell = some([sheet.names[column]]), some(sheet.sample[column][:1])
        message = f"{name} looks like numbers, but cannot be read as them: {cell}."
        notes.append(Notice("unreadable", f"{message} To use it, take the units or signs out of its cells."))


def lines_of(rows: list[Row]) -> str:
    lines = list(dict.fromkeys(row.line for row in rows))  # one line of a wide table gives many rows
    return ", ".join(map(str, lines[:10])) + " and more" * (len(lines) > 10)
