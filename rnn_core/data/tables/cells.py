"""What one cell holds, and its number as people write it."""

import re
from typing import Literal, TypeAlias

from rnn_core.data.tables.dates import is_date

Decimal: TypeAlias = Literal["point", "comma"]
Content: TypeAlias = Literal["number", "date", "text", "nothing"]

MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "?", "-", "--", "–", "—", ".", "..", ":"}
_DECORATION = re.compile(
    r"\b[A-Z]{1,3}\$|[$€£¥₹₩₽%]|;$|\b(?:USD|EUR|GBP|CHF|CAD|AUD|JPY|CNY|INR|kr|zł)\b|(?<=\d)['’\s](?=\d{3}\b)"
)
# With a unit or a currency that is not known. A whole number after letters is more likely a name.
LIKE_A_NUMBER = re.compile(r"\D{0,5}\d[\d\s]*[.,]\d[\d.,]*\D{0,8}|-?\d+ ?[^\d\s]{1,6}")
_EXPONENT = r"(?:[eE][-+]?\d{1,3})?"
_NUMBERS: dict[Decimal, re.Pattern[str]] = {
    "point": re.compile(
        rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:,\d\d)*(?:,\d{{3}})+)(?:\.\d*)?|\.\d+){_EXPONENT}"
    ),
    "comma": re.compile(rf"[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:\.\d{{3}})+)(?:,\d*)?|,\d+){_EXPONENT}"),
}
_MULTIPLES = {"K": 1e3, "M": 1e6, "B": 1e9}
LARGEST = 1e18


def number(cell: str, decimal: Decimal) -> float | None:
    if len(cell) > 40:
        return None
    factor = 1.0
    if not _NUMBERS[decimal].fullmatch(cell):
        if cell[-1:] in _MULTIPLES:
            cell, factor = cell[:-1], _MULTIPLES[cell[-1]]
        cell = re.sub(r"^\((.*)\)$", r"-\1", _DECORATION.sub("", cell).replace("−", "-").strip())
        cell = re.sub(r"^([-+])\s+", r"\1", cell)
        if not _NUMBERS[decimal].fullmatch(cell):
            return None
    value = float(cell.replace(",", "") if decimal == "point" else cell.replace(".", "").replace(",", "."))
    return value * factor if abs(value * factor) < LARGEST else None


def is_number(cell: str) -> bool:
    return number(cell, "point") is not None or number(cell, "comma") is not None


def content_of(cell: str) -> Content:
    if cell.casefold() in MISSING:
        return "nothing"
    return "number" if is_number(cell) else "date" if is_date(cell) else "text"
