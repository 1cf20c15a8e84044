"""The values in a KB. They are the tails of those relations that mostly have values: a film may be called "1984"."""

import numpy as np
import pandas as pd

from kb.errors import IrmieError
from kb.graph import triples
from kb.knowledge import KnowledgeBase
from pipeline.data.values import DATE, NUMBER, Value
from pipeline.values.amounts import parse_amount
from pipeline.values.dates import parse_date

_MOSTLY = 0.5
_HAS_NUMBER = r"\d|(?i:\b(?:thousand|m(?:illio|l)?n|b(?:illio|l)?n)\b)"


def value_tails(kb: KnowledgeBase) -> dict[int, Value]:
    """By the entity's row."""
    names, values = kb.entities["name"], dict[int, Value]()
    has_number = names.str.contains(_HAS_NUMBER).to_numpy(bool)
    for relation, tails in pd.concat([triples(kb), kb.hidden]).groupby("relation")["tail"]:
        if has_number[tails].mean() >= _MOSTLY:
            rows = np.unique(tails[has_number[tails]])
            parsed = pd.Series(_parse_column(names.iloc[rows].tolist(), kb.relations[relation]), rows, object).dropna()
            if tails.isin(parsed.index).mean() >= _MOSTLY:
                values |= parsed.to_dict()
    return values


def _parse_column(cells: list[str], relation: str) -> list[Value | None]:
    """The cells explain one another: 25/12/1990 shows how to read 03/04/1990, and 350 that 1500 is no year."""
    dates = _parse_dates(cells, relation)
    amounts = [
        None if date and not cell.isdigit() else parse_amount(cell) for cell, date in zip(cells, dates, strict=True)
    ]
    plain_numbers = sum(
        not date and bool(amount and amount.kind == NUMBER) for date, amount in zip(dates, amounts, strict=True)
    )
    if plain_numbers > _MOSTLY * sum(map(bool, dates)):
        return [amount or date for date, amount in zip(dates, amounts, strict=True)]
    early_years = [Value(DATE, cell.zfill(4)) if cell.isdecimal() and len(cell) < 4 else None for cell in cells]
    return [date or year or amount for date, year, amount in zip(dates, early_years, amounts, strict=True)]


def _parse_dates(cells: list[str], relation: str) -> list[Value | None]:
    dates = list(map(parse_date, cells))
    ambiguous = [cell for cell, date in zip(cells, dates, strict=True) if not date and parse_date(cell, day_first=True)]
    if not ambiguous:
        return dates
    # The library reads 12/25 rightly even when told that days come first, so the order is taken from its results.
    clear = [(cell, date.meaning) for cell, date in zip(cells, dates, strict=True) if date and cell[-4:].isdigit()]
    day_first = {cell[:2] == iso[8:] for cell, iso in clear if iso[8:] > "12" and not any(map(str.isalpha, cell))}
    if len(day_first) != 1:
        cause = f"in the facts of {relation!r}, the date {ambiguous[0]} may have its day or its month first"
        raise IrmieError(cause, "Write the dates like 1952-03-11 or 11 March 1952.")
    return [parse_date(cell, *day_first) for cell in cells]
