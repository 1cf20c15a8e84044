"""Find dates, and write each in ISO 8601, as precise as its text: 1952-03-11, 1952-03 or 1952."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from functools import lru_cache

from dateutil import parser
from dateutil.relativedelta import relativedelta

from pipeline.data.values import DATE, Value, ValueSpan

_MONTH_NAMES = sorted((name for names in parser.parserinfo.MONTHS for name in names), key=len, reverse=True)
_MONTH = rf"(?i:{'|'.join(_MONTH_NAMES)})\b\.?"
_DAY = r"\d\d?(?i:st|nd|rd|th)?"
_TIME = r"(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?|Z)?"
_GAP = r"(?:\s*,\s*|\s+|-)"
_DATES = re.compile(
    rf"""(?=[\w+])(?<![\w$£€¥#/])(?<!\d[.,:])(?:
        \+?(?P<iso>\d{{4}}-\d\d-\d\d){_TIME}
      | (?P<numeric>\d\d?[./-]\d\d?[./-]\d{{4}})
      | (?P<spelled>
            \d{{4}}[./]\d\d?[./]\d\d?
          | {_DAY}(?:\.?\s+(?:of\s+)?|-){_MONTH}{_GAP}(?:of\s+)?\d{{3,4}}
          | {_MONTH},?\s*{_DAY}{_GAP}\d{{3,4}}
          | \d{{4}}\s+{_MONTH}\s+{_DAY}(?!{_GAP}\d{{4}})
          | {_MONTH}{_GAP}(?:of\s+)?\d{{4}})
      | (?P<yearless>{_DAY}\s+(?:of\s+)?(?=[A-Z]){_MONTH} | (?=[A-Z]){_MONTH}\s+{_DAY})
      | (?P<relative>(?i:yesterday|today|tomorrow|(?:last|this|next)\s+(?:year|month|{_MONTH})))
      | (?P<year>1\d{{3}}|20\d\d)
    )(?![\w%]|[.,:]\d)""",
    re.VERBOSE,
)
_YEAR_AND_MONTH = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])")
_STEPS = {"yesterday": -1, "today": 0, "tomorrow": 1, "last": -1, "this": 0, "next": 1}
_YEAR, _YEAR_MONTH, _WHOLE = 4, 7, 10  # characters of an ISO date
_ONE_DEFAULT, _OTHER_DEFAULT = (
    datetime(2000, 1, 1),
    datetime(2004, 3, 3),
)  # a part that a text gives is alike under both


def find_dates(text: str, written: date | None = None) -> Iterator[ValueSpan]:
    """Words such as "last year" and "March 25" count from the day that the text was `written`, if that is known."""
    for match in _DATES.finditer(text):
        if iso := _iso(match, written, None):
            yield ValueSpan(match.start(), match.start() + len(match[0].rstrip(".")), Value(DATE, iso))


def parse_date(cell: str, day_first: bool | None = None) -> Value | None:
    """A whole cell of a table. There "1952-03" is a month, where in a text it would be a run of years."""
    if _YEAR_AND_MONTH.fullmatch(cell):
        return Value(DATE, cell)
    iso = _iso(match, None, day_first) if (match := _DATES.fullmatch(cell)) else ""
    return Value(DATE, iso) if iso else None


def day_written(cell: str) -> date | None:
    """A document's own date, if it names a day."""
    found = next(find_dates(cell), None)
    return date.fromisoformat(found.value.meaning) if found and len(found.value.meaning) == _WHOLE else None


def _iso(match: re.Match, written: date | None, day_first: bool | None) -> str:
    """Empty if the words name no date, or may name two."""
    kind = match.lastgroup or ""
    words = " ".join(match[kind].split())
    if kind == "year":
        return words
    if kind == "iso":
        return (
            words[:_YEAR] if "-00-" in words else words.removesuffix("-00") if words.endswith("-00") else _read(words)
        )
    if kind == "spelled":
        return _read(words)
    if kind == "numeric":
        readings = {_read(words, order) for order in ((True, False) if day_first is None else (day_first,))}
        return readings.pop() if len(readings) == 1 else ""
    if not written:
        return ""
    return _nearest(words, written) if kind == "yearless" else _relative(words.lower(), written)


@lru_cache(maxsize=2**16)
def _read(words: str, day_first: bool = False) -> str:
    try:
        one, other = (parser.parse(words, default=day, dayfirst=day_first) for day in (_ONE_DEFAULT, _OTHER_DEFAULT))
    except ValueError, OverflowError:
        return ""
    return "" if one.year != other.year else one.isoformat()[: _WHOLE if one.day == other.day else _YEAR_MONTH]


def _nearest(day_and_month: str, written: date) -> str:
    days = filter(None, (_read(f"{day_and_month} {written.year + step}") for step in (-1, 0, 1)))
    return min(days, key=lambda day: abs(date.fromisoformat(day) - written), default="")


def _relative(words: str, written: date) -> str:
    which, _, period = words.partition(" ")
    step = _STEPS[which]
    if not period:
        return (written + relativedelta(days=step)).isoformat()
    if period == "year":
        return str(written.year + step)
    if period == "month":
        return (written + relativedelta(months=step)).isoformat()[:_YEAR_MONTH]
    # "Last May" is this year's if that is over, and "next May" if that is still to come.
    month = parser.parserinfo().month(period.rstrip(".")) or written.month
    return f"{written.year + (0 if (month - written.month) * step > 0 else step)}-{month:02}"
