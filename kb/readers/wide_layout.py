"""Tell whether a table is a wide sheet, and which of its columns name the entities."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from kb.errors import IrmieError
from kb.readers.columns import ENTITIES, FACTS, Columns, TableShapeError, cell_text, header_key, is_query_header

PREFIX = "column "  # keeps a user's column from being taken for one of ours
REFERENCE = re.compile(r".*([\W_][Ii][Dd]|[a-z]I[Dd])")  # "Deal ID", "owner_id", "ownerId"
NUMERIC = r"[-+(]?[$€£¥]? ?\d[\d .,:/TZ%+)-]*"  # a number or a date
_NUMBERED = re.compile(r"(?P<stem>.*[^\W\d_]{4})[ _#]*[1-9]\d?")  # "Owner 2", but neither "P31" nor "Owner 2020"
_SAYS_NOTHING = {"column", "field", "relation", "property", "attribute"}
_RELATION_NAME = "|".join(
    (
        "[a-z]+(_[a-z]+)+",  # made_by
        "[A-Z]+(_[A-Z]+)+",  # MADE_BY
        "[a-z]{2,}([A-Z][a-z]+)+",  # madeBy
        "[a-z ]+ (of|in|for|by|to|at|with)",  # made by
        r"/\w+/\S+",  # a path, as in Freebase
        r"P\d+",  # a number, as in Wikidata
    )
)


class EveryColumn(Columns):
    """All the named columns, if the header is not that of a table with a row for each fact."""

    def find(self, header: Sequence[Any]) -> dict[str, int]:
        names = [" ".join(cell_text(name).split()) for name in header]
        return {PREFIX + name: at for at, name in enumerate(names) if name or at == 0}

    def fits(self, header: Sequence[Any]) -> bool:
        return "head" in self.chosen and len(header) > 1 and header_key(self.chosen["head"]) in map(header_key, header)

    def locate(self, header: Sequence[Any], source: object, line: int | None) -> dict[str, int]:
        names = [name for cell in header if (name := cell_text(cell).strip())]
        keys, found = set(map(header_key, names)), FACTS.find(header)
        is_long = "relation" in found or bool(keys & {"tail", "object"})
        if "head" in self.chosen:
            is_wide = self.fits(header)
        elif is_query_header(names):
            is_wide = True
        else:
            is_edge_list = "head" in found and found["head"] < found.get("tail", -1)
            is_data = any(re.fullmatch(rf"{NUMERIC}|\S+://\S+", name) for name in names)
            is_wide = len(self.find(header)) > 2 and not (is_edge_list or is_data or "text" in keys)
        if is_long or not is_wide:
            raise TableShapeError("its header is not that of a wide sheet", "", source, line)
        for name in names:
            if names.count(name) > 1:
                raise IrmieError(f"two columns are named {name!r}", "Rename one.", source, line)
        return self.find(header)


Things = dict[str, dict[str, str]]  # for a column of entities, the columns with their `name`, `id`, `type`, `aliases`


def entity_columns(table: pd.DataFrame, columns: Mapping[str, str]) -> Things:
    return _query_variables(table) if is_query_header(list(table)) else _own_columns(table, columns)


def _own_columns(table: pd.DataFrame, columns: Mapping[str, str]) -> Things:
    """A column called `name` or the like may come with the other columns of an entities table."""
    header = list(table)
    parts = {ours: header[at] for ours, at in ENTITIES.choose(columns).find(header).items()}
    if "name" not in parts:
        return {}
    before = [name for name in header[: header.index(parts["name"])] if name not in parts.values()]
    if "head" in columns:
        is_head = header_key(columns["head"]) == header_key(parts["name"])
    else:
        is_head = not any(_holds_names(table, name) for name in before)  # in "Person, Title", a title is a job
    return {parts["name"]: parts} if is_head else {}


def _query_variables(table: pd.DataFrame) -> Things:
    """The label service adds ?xLabel, ?xAltLabel and ?xDescription to ?x."""
    things = {}
    for name in table:
        if name.endswith("Label") and not name.endswith("AltLabel"):
            x = name.removesuffix("Label")
            parts = {"name": name, "id": x, "aliases": f"{x}AltLabel", "description": f"{x}Description"}
            things[name] = {ours: column for ours, column in parts.items() if column in table}
    return things


def head_column(table: pd.DataFrame, things: Things, columns: Mapping[str, str]) -> str:
    """The one that the user chose, or else the first that holds names."""
    for name in table:
        owner = next((thing for thing, parts in things.items() if name in parts.values()), name)
        if header_key(name) == header_key(columns["head"]) if "head" in columns else _holds_names(table, owner):
            return owner
    raise TableShapeError("it has no column of names")


def _holds_names(table: pd.DataFrame, name: str) -> bool:
    cells = table.loc[table[name] != "", name]
    is_reference = header_key(name) in ("id", "no", "nr", "key", "ref", "date") or REFERENCE.fullmatch(name)
    return not is_reference and cells.str.contains(r"^\W*\d|^\w+ \d+, \d{4}$").mean() < 0.5


def numbered_columns(table: pd.DataFrame, names: Sequence[str]) -> dict[str, list[str]]:
    """The relations whose tails are spread over several columns of names, such as "Owner 1" and "Owner 2"."""
    groups: dict[str, list[str]] = {}
    for name in names:
        numbered = _NUMBERED.fullmatch(name)
        stem = numbered["stem"] if numbered else name
        if header_key(stem) not in _SAYS_NOTHING and _holds_names(table, name):
            groups.setdefault(stem, []).append(name)
    return {stem: group for stem, group in groups.items() if len(group) > 1}


def is_long_or_headless(table: pd.DataFrame, others: list[str]) -> bool:
    """Whether a column holds the names of relations, or the first row is only one more row of data."""
    repeats_header = any(name and (table[name] == name).any() for name in table)
    is_lower_case_middle = len(table.columns) == 3 and table.iloc[:, 1].str.match("[a-z]").all()
    is_verb_between_names = is_lower_case_middle and not table.iloc[:, 2].str.fullmatch(NUMERIC).all()
    holds_relations = any(table[name].str.fullmatch(_RELATION_NAME).mean() > 0.5 for name in others[:-1])
    return bool(repeats_header or is_verb_between_names or holds_relations)
