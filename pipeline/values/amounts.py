"""Find amounts of money, percentages, quantities and plain numbers. An amount means its number and its unit."""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from text_to_num import text2num

from pipeline.data.values import MONEY, NUMBER, PERCENT, QUANTITY, Value, ValueSpan
from pipeline.values.currencies import MAX_WORDS, named_currency, signs

if TYPE_CHECKING:
    from pint import UnitRegistry

_POWERS = {"thousand": 3, "million": 6, "mln": 6, "mn": 6, "billion": 9, "bln": 9, "bn": 9, "trillion": 12, "tn": 12}
_MONEY_POWERS = {"k": 3, "m": 6, "mm": 6, "b": 9}  # only after a currency's sign, as "5 m" are metres
_NUMBER_WORD = (
    "(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|"
    "(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)"
)
_AMOUNTS = re.compile(
    rf"""(?<![\w/])(?<!\d[.,:])
    (?P<minus>(?<![^\s(])[-−])?
    (?:(?P<sign>(?:U\.S\.|[A-Z]{{1,3}})?[$£€¥₹₩₪₫₱]|[A-Z]{{3}})\s?)?
    (?: (?P<digits>\d{{1,3}}(?:,\d{{3}}){{1,6}}(?:\.\d{{1,20}})?|\d{{0,20}}\.\d{{1,20}}|\d{{1,20}})
        (?:[- ](?P<above>\d\d?)/(?P<below>[1-9]\d?))?(?![.,:/]?\d)
      | (?P<words>(?i:{_NUMBER_WORD}(?:[- ](?:hundred(?:\ and)?|{_NUMBER_WORD})){{0,4}}))(?<!and)\b)
    (?:[\s-]?(?P<power>(?i:{"|".join(_POWERS)})|(?(sign)(?i:{"|".join(_MONEY_POWERS)})|(?!)))\b)?""",
    re.VERBOSE,
)
_PERCENT = re.compile(r"\s?%|[\s-](?:percent|per\s?cent|pct)\b", re.IGNORECASE)
_NEXT_WORD = re.compile(r"[\s-]?(U\.S\.|[$£€¥]|°?[^\W\d_]+[23]?(?:/[a-zA-Z]+)?)")
_RATE = re.compile(r"[\s-](?:(?:per|an?)[\s-]([a-z]+)\b(?!\s(?:ago|earlier|later|before|after|of)\b)|each\b|apiece\b)")
_OF = re.compile(r"\sof\b")
_ORDINARY_WORDS = {"a", "am", "are", "as", "at", "in", "pm", "us", "point", "points", "count", "th", "st", "nd", "rd"}


def find_amounts(text: str, quantities: bool = True) -> Iterator[ValueSpan]:
    """Without `quantities`, units of measure are not looked up, and "5 km" is the number 5."""
    for match in _AMOUNTS.finditer(text):
        currency = signs().get(match["sign"] or "")
        if (number := _number(match, bool(currency))) is None:
            continue
        kind, unit, end = (MONEY, currency, match.end()) if currency else _unit(text, match.end(), quantities)
        if kind == MONEY and (rate := _RATE.match(text, end)):  # "$5 a day" is no sum of money
            kind, unit, end = QUANTITY, f"{unit} per {rate[1] or 'piece'}", rate.end()
        if text[end : end + 1].isalnum() or text.endswith("0s", 0, end):  # "3rd", "1980s"
            continue
        start = (
            match.end("sign") + (text[match.end("sign")] == " ") if match["sign"] and not currency else match.start()
        )
        yield ValueSpan(start, end, Value(kind, f"{number.normalize():f} {unit}".strip()))


def parse_amount(cell: str) -> Value | None:
    """A whole cell of a table."""
    found = next(find_amounts(cell), None) if _AMOUNTS.match(cell) else None
    return found.value if found and (found.start, found.end) == (0, len(cell)) else None


def _number(match: re.Match, is_money: bool) -> Decimal | None:
    power = (match["power"] or "").lower()
    if power in _MONEY_POWERS and not is_money:
        return None
    try:
        number = Decimal(
            match["digits"].replace(",", "") if match["digits"] else text2num(match["words"].lower(), "en")
        )
    except ValueError:  # "one two"
        return None
    if match["above"]:
        number += round(Decimal(match["above"]) / Decimal(match["below"]), 6)
    return (-number if match["minus"] else number).scaleb((_POWERS | _MONEY_POWERS).get(power, 0))


def _unit(text: str, at: int, quantities: bool) -> tuple[str, str, int]:
    """The kind of the number that ends here, its unit, and where that ends."""
    if percent := _PERCENT.match(text, at):
        return PERCENT, "%", percent.end()
    words, ends = list[str](), [at]
    while len(words) < MAX_WORDS and (word := _NEXT_WORD.match(text, ends[-1])):
        words.append(word[1])
        ends.append(word.end())
    is_weight = bool(words) and words[0].startswith("pound") and _OF.match(text, ends[1])  # "5 pounds of flour"
    for count in range(len(words), 0, -1):
        if not is_weight and (currency := named_currency(words[:count])):
            return MONEY, currency, ends[count]
        if quantities and (unit := _unit_of_measure(*words[:count])):
            return QUANTITY, unit, ends[count]
    return NUMBER, "", at


@lru_cache(maxsize=2**14)
def _unit_of_measure(*words: str) -> str:
    """Its full name, as "kilometer" for "km" and "kilometres"."""
    if words[0].lower() in _ORDINARY_WORDS or words[-1].lower() in _ORDINARY_WORDS:
        return ""
    is_one_unit = len(words) == 1 or words[0] in ("square", "sq", "cubic") or (len(words) == 3 and words[1] == "per")
    try:
        return str(_units().parse_units(re.sub(r"([23])\b", r"**\1", " ".join(words)))) if is_one_unit else ""
    except Exception:  # Pint evaluates the words as a formula, and fails in many ways on those that are none
        return ""


@cache
def _units() -> UnitRegistry:
    from pint import UnitRegistry  # takes half a second

    return UnitRegistry()
