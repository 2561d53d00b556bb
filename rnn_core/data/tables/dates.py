"""A column of dates in any usual spelling. One spelling has to fit the whole column."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta
from functools import lru_cache

import numpy as np

from rnn_core.arrays import Array
from rnn_core.checks import some
from rnn_core.errors import InputError

DAY = 86400  # seconds
_EPOCH = datetime(1970, 1, 1)  # also the day of a time that has none
# How each begins, in English, German, French and Spanish.
_MONTHS = ["jan|jän|ene", "feb|f[eé]v", "mar|mär|mrz", "apr|avr|abr", "ma[yi]", "jun|juin", "jul|juil"]
_MONTHS += ["aug|ao[uû]|ago", "sep", "o[ck]t", "nov", "de[cz]|déc|dic"]
_CLOCK = re.compile(
    r"[ T,]?(\d{1,2})(:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:([ap])\.?m\.?)? ?(?:Z|UTC|GMT|([-+]\d\d:?\d\d))?",
    re.I,
)
_NOISE = re.compile(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\bof\b")
# The order of the parts: Year, short year, month, named Month, day, quarter, week. The likelier come first.
_ORDERS = ["Ymd", "dmY", "mdY", "dMY", "MdY", "YMd", "dmy", "mdy", "ymd", "dMy", "Mdy"]
_ORDERS += ["Ym", "mY", "MY", "YM", "My", "yM", "Yq", "qY", "Yw"]
_PARTS = {
    "Y": r"[12]\d{3}",
    "y": r"\d\d",
    "m": r"\d\d?",
    "d": r"\d\d?",
    "q": "q[1-4]",
    "w": r"w\d\d",
    "M": r"[^\W\d]{3,10}",
}
_PATTERNS = {order: re.compile(" ".join(f"({_PARTS[part]})" for part in order)) for order in _ORDERS}
_SAMPLE = 400  # days


def is_date(cell: str) -> bool:
    day, clock = _halves(cell)
    if len(cell) > 50 or not cell or np.isnan(_time_of_day(clock)[0]):
        return False
    return any(_day(day, order) for order in _ORDERS)


def month_of(name: str) -> int:
    """From 1. It is 0 if `name` is no month's."""
    return next((at for at, start in enumerate(_MONTHS, start=1) if re.match(start, name, re.I)), 0)


def read_dates(cells: list[str], day_first: bool | None) -> Array:
    """In seconds since 1970, with NaN for a cell that is no date. Each day and each time is read once."""
    days, clocks = zip(*map(_halves, cells), strict=True)
    distinct = list(dict.fromkeys(days))
    midnights = {
        day: (date - _EPOCH).total_seconds() if date else np.nan
        for day, date in zip(distinct, _read_days(distinct, day_first), strict=True)
    }
    times = {clock: _time_of_day(clock) for clock in set(clocks)}
    # Prices by the day carry an offset that follows summer time. They are days all the same.
    are_days = not any(seconds > 0 for seconds, _ in times.values())
    since = {clock: seconds - (0 if are_days else offset) for clock, (seconds, offset) in times.items()}
    return np.array(
        [midnights[a] + since[b] if a or b else np.nan for a, b in zip(days, clocks, strict=True)]
    )


def _read_days(days: list[str], day_first: bool | None) -> list[datetime | None]:
    sample = days[:: len(days) // _SAMPLE + 1]
    allowed = [order for order in _ORDERS if day_first is None or order[:2] != ("md" if day_first else "dm")]
    fits = {order: sum(bool(_day(day, order)) for day in sample) for order in allowed}
    best = [order for order in allowed if fits[order] == max(fits.values())]
    # A sample may miss the one 13th that settles it.
    readings = [[_day(day, order) for day in days] for order in best if order[:2] in ("dm", "md")]
    readings.sort(key=lambda dates: dates.count(None))
    if len(readings) > 1 and readings[0].count(None) == readings[1].count(None):
        doubted = [day.strip() for day, one, other in zip(days, *readings[:2], strict=True) if one != other]
        if doubted:
            message = f"In dates such as {some(doubted[:1])}, either the day or the month may come first."
            raise InputError(f"{message} Say which does.", "day_first")
    dates = readings[0] if readings else [_day(day, best[0]) for day in days]
    return _with_centuries(dates) if "y" in best[0] else dates


def _with_centuries(dates: list[datetime | None]) -> list[datetime | None]:
    """For years of two digits: those that keep the rows in order, and out of the far future."""
    read = np.array([date.year for date in dates if date])
    years = np.unwrap(read, period=100).astype(int)
    if len({*np.sign(np.diff(years))} - {0}) > 1:
        years = read
    years -= 100 * (years.max(initial=0) > datetime.now().year + 5)
    later = iter(years.tolist())
    return [date and date.replace(year=next(later), day=1) + timedelta(date.day - 1) for date in dates]


def _halves(cell: str) -> tuple[str, str]:
    """The day, and the time of day. An hour has at most two digits before its colon."""
    cut = max(0, cell.find(":") - 2) if ":" in cell else len(cell)
    return cell[:cut], cell[cut:]


def _time_of_day(written: str) -> tuple[float, float]:
    """In seconds, with its offset from UTC."""
    if not (clock := _CLOCK.fullmatch(written)):
        return (np.nan if written else 0), 0
    hour = int(clock[1]) % 12 + 12 * (clock[3].lower() == "p") if clock[3] else int(clock[1])
    with suppress(ValueError):
        read = time.fromisoformat(f"{hour:02}{clock[2]}{clock[4] or ''}")
        seconds = (datetime.combine(_EPOCH, read, None) - _EPOCH).total_seconds()
        return seconds, (read.utcoffset() or timedelta()).total_seconds()
    return np.nan, 0


@lru_cache(maxsize=256)
def _day(written: str, order: str) -> datetime | None:
    if not written:
        return _EPOCH
    if len(written) > 50 or re.fullmatch(r"\d+[.,]\d+", written):  # a number
        return None
    written = re.sub(r"(?<=\d)T$|[ ,]+$", "", written)
    written = re.sub(r"^((?:1[6-9]|20)\d\d)m?(\d\d)(\d\d)?$", r"\1 \2 \3", written.lower())
    words = re.findall(r"q\d|w\d\d|\d+|[^\W\d]+|[^-/.,'\s]", _NOISE.sub(" ", written))
    if not (match := _PATTERNS[order].fullmatch(" ".join(words))):
        return None
    parts = dict(zip(order, match.groups(), strict=True))
    with suppress(ValueError):
        year = int(parts["Y"]) if "Y" in parts else datetime.strptime(parts["y"], "%y").year
        if "w" in parts:
            return datetime.fromisocalendar(year, int(parts["w"][1:]), 1)
        month = 3 * int(parts["q"][1]) - 2 if "q" in parts else int(parts.get("m", 0))
        if "M" in parts:
            month = month_of(parts["M"])
        return datetime(year, month, int(parts.get("d", 1)))
    return None
