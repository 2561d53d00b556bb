"""A table as rows of text cells, whatever file it came from."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class Row(NamedTuple):
    """It is kept as one text and divided when it is read, since a large table has millions of cells."""

    line: int
    text: str = ""  # empty, in a blank row
    separator: str | None = "\0"  # None stands for any spaces

    @classmethod
    def of(cls, line: int, cells: list[str]) -> "Row":
        return cls(line, "\0".join(cells) if any(map(str.strip, cells)) else "")

    @property
    def cells(self) -> list[str]:
        return list(map(str.strip, self.text.split(self.separator))) if self.text else []

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def width(self) -> int:
        """Up to its last cell that is not empty."""
        if self.separator is None:
            return len(self.text.split())
        return self.text.rstrip(f"{self.separator} \t").count(self.separator) + 1

    def at(self, column: int) -> str:
        cells = self.text.split(self.separator, column + 1)
        return cells[column].strip() if column < len(cells) else ""


@dataclass(frozen=True)
class Table:
    rows: list[Row]
    form: str  # as it is told to the user
    separator: str = ""
    names: list[str] | None = None  # some formats have them apart from the rows
    # Of a table that was set upright:
    layout: str = ""  # what was done, as it is told to the user
    row_is_a: Literal["Line", "Column"] = "Line"  # of the file
    left_out: list[Row] = field(default_factory=list)


def usual_width(rows: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows[:: len(rows) // 2000 + 1] if row.filled > 1)
    return max(widths, key=widths.__getitem__, default=0)
