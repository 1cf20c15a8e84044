"""Cells of a wide sheet that list several names as a sentence would: "Ann Lee, Bo Holm and Ida Reed".

A comma or an "and" may also lie within one name, as in "Leeds, England" and "Bolt & Tone". So the header must ask
for several, and each part must look like a name of its own.
"""

import re

import pandas as pd

from kb.readers.entities import tidy

_LEGAL_FORM = r"(?i:inc|ltd|llc|plc|co|corp|company|corporation|limited)\.?"
_NO_ENDING = rf"(?!(?:{_LEGAL_FORM}|[JS]r\.?|Sons)(?:$|,| and | & ))"  # "Bolt, Inc." and "Tom Lee, Jr." stay whole
_ANY_SEPARATOR = re.compile(rf"(?:,? and |,? & |, ){_NO_ENDING}")
_COMMA_OR_AND = re.compile(rf"(?:,? and |, ){_NO_ENDING}")
_COMMA = re.compile(rf", {_NO_ENDING}")
_ENDS_IN_LEGAL_FORM = re.compile(rf" {_LEGAL_FORM}$")
_ONE_OR_MORE = re.compile(r"(?i)\(e?s\)")  # "Owner(s)"
_PLURAL = re.compile(r"(?i)(?<![sui])s$")


def split_lists(cells: pd.Series, header: str) -> pd.Series:
    """The cells tidied, with | between the names. Only under a header such as "Owner(s)" may a name be one word."""
    is_one_or_more = bool(_ONE_OR_MORE.search(header))
    if not (is_one_or_more or _PLURAL.search(header)):
        return tidy(cells)
    has_plain_separator = _has_plain_separator(cells)
    cells = tidy(cells.astype("str").str.strip().str.replace(r",?\s*\n\s*", "|", regex=True))  # a name a line
    if has_plain_separator:
        return cells
    lists = _full_names(cells)
    if is_one_or_more:
        lists = _short_names(cells) | lists
    return cells.map({cell: "|".join(names) for cell, names in lists.items()}).astype("str").fillna(cells)


def first_unsplit_list(cells: pd.Series) -> str:
    """A cell that looks like a list of full names, or "" if the column has none."""
    return "" if _has_plain_separator(cells) else next(iter(_full_names(cells)), "")


def _has_plain_separator(cells: pd.Series) -> bool:
    return bool(cells.astype("str").str.contains(r"; |\|").any())


def _full_names(cells: pd.Series) -> dict[str, list[str]]:
    """The names in each cell that lists names of several words."""
    parts = {cell: _ANY_SEPARATOR.split(cell) for cell in cells[cells.str.contains(", | and | & ")].unique()}
    lists = {cell: names for cell, names in parts.items() if _are_full_names(names)}
    # Beside "Leeds, England", "Santa Fe, New Mexico" is one place too.
    has_commas_in_names = any(_COMMA.search(cell) and cell not in lists for cell in parts)
    return {cell: names for cell, names in lists.items() if not has_commas_in_names or re.search(" and | & ", cell)}


def _are_full_names(names: list[str]) -> bool:
    is_firm = [bool(_ENDS_IN_LEGAL_FORM.search(name)) for name in names]
    is_one_firm = is_firm == [False, True]  # "Northern Wire and Cable Company"
    words = [name.split() for name in names]
    are_full = all(len(own) > 1 and own[0][0].isupper() and own[-1][0].isupper() for own in words)
    return len(names) > 1 and are_full and not is_one_firm


def _short_names(cells: pd.Series) -> dict[str, list[str]]:
    """The names in each cell that has a comma. The year of "March 2, 1987" is none."""
    parts = {cell: _COMMA_OR_AND.split(cell) for cell in cells.unique() if _COMMA.search(cell)}
    return {cell: names for cell, names in parts.items() if all(re.search(r"[^\W\d]", name) for name in names)}
