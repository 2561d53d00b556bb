"""A column of dates in any usual spelling. One spelling has to fit the whole column."""

import re
from contextlib import suppress
from datetime import UTC, datetime, time
from functools import lru_cache

from rnn_core.errors import InputError
from rnn_core.tracing.checks import some

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_CLOCK = re.compile(
    r"[ T,]+(\d{1,2})(:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:([ap])\.?m\.?)? ?(?:Z|UTC|GMT|([-+]\d\d:?\d\d))?$", re.I
)
_NOISE = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\bof\b")
# The order of the parts: Year, two-digit year, month, named Month, day, quarter. The likelier come first.
_ORDERS = ["Ymd", "dmY", "mdY", "dMY", "MdY", "YMd", "dmy", "mdy", "ymd", "dMy", "Mdy"]
_ORDERS += ["Ym", "mY", "MY", "YM", "My", "yM", "Yq", "qY"]
_PARTS = {"Y": r"[12]\d{3}", "y": r"\d\d", "m": r"\d\d?", "d": r"\d\d?", "q": "q[1-4]", "M": "[a-z]{3,9}"}
_PATTERNS = {order: re.compile(" ".join(f"({_PARTS[part]})" for part in order)) for order in _ORDERS}
_SAMPLE = 400


def is_date(cell: str) -> bool:
    return any(parse(cell, order) for order in _ORDERS)


def read_dates(cells: list[str], day_first: bool | None) -> list[datetime | None]:
    """None stands for a cell that is no date."""
    sample = cells[:: len(cells) // _SAMPLE + 1]
    allowed = [order for order in _ORDERS if day_first is None or order[:2] != ("md" if day_first else "dm")]
    fits = {order: sum(bool(parse(cell, order)) for cell in sample) for order in allowed}
    best = [order for order in allowed if fits[order] == max(fits.values())]
    # A sample may miss the one 13th that settles it.
    readings = [[parse(cell, order) for cell in cells] for order in best if order[:2] in ("dm", "md")]
    readings.sort(key=lambda dates: dates.count(None))
    if len(readings) > 1 and readings[0].count(None) == readings[1].count(None):
        doubted = [cell for cell, one, other in zip(cells, *readings, strict=False) if one != other]
        if doubted:
            message = f"In dates such as {some(doubted, 1)}, either the day or the month may come first."
            raise InputError(f"{message} Say which does.", "day_first")
    return readings[0] if readings else [parse(cell, best[0]) for cell in cells]


def parse(cell: str, order: str) -> datetime | None:
    if len(cell) > 50:
        return None
    clock = _CLOCK.search(cell)
    day = _day(cell[: clock.start()] if clock else cell, order)
    if not (day and clock):
        return day
    hour = int(clock[1]) % 12 + 12 * (clock[3].lower() == "p") if clock[3] else int(clock[1])
    with suppress(ValueError):
        moment = datetime.combine(day, time.fromisoformat(f"{hour:02}{clock[2]}{clock[4] or ''}"))
        # Prices by the day carry an offset that follows summer time. They are days all the same.
        is_shifted = clock[4] and moment.time() != time()
        return (moment.astimezone(UTC) if is_shifted else moment).replace(tzinfo=None)
    return None


@lru_cache(maxsize=256)
def _day(written: str, order: str) -> datetime | None:
    if re.fullmatch(r"\d+[.,]\d+", written):  # a number
        return None
    written = re.sub(r"^((?:1[6-9]|20)\d\d)m?(\d\d)(\d\d)?$", r"\1 \2 \3", written.lower())
    words = re.findall(r"q\d|\d+|[^\W\d]+|[^-/.,'\s]", _NOISE.sub(" ", written))
    if not (match := _PATTERNS[order].fullmatch(" ".join(words))):
        return None
    parts = dict(zip(order, match.groups(), strict=True))
    with suppress(ValueError):
        year = int(parts["Y"]) if "Y" in parts else datetime.strptime(parts["y"], "%y").year
        month = 3 * int(parts["q"][1]) - 2 if "q" in parts else int(parts.get("m", 0))
        return datetime(
            year, _MONTHS.index(parts["M"][:3]) + 1 if "M" in parts else month, int(parts.get("d", 1))
        )
    return None
